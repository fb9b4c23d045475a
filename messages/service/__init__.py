"""The service protocol: a durable outbox, five message states and explicit receipts."""

from messages.service.blocking import pump_handoffs, pump_outbox, send_and_wait, wait_until_sent
from messages.service.errors import Busy, Offline, Refused, SendFailed, StoreError
from messages.service.outbox import Outbox
from messages.service.service import Service
from messages.service.store import connect
from messages.service.values import (
    Attempt,
    BulkAnswer,
    Entry,
    Event,
    EventType,
    Failure,
    Handoff,
    Message,
    Outcome,
    Receipt,
    Send,
    State,
    Summary,
)

__all__ = [
    "Attempt",
    "BulkAnswer",
    "Busy",
    "Entry",
    "Event",
    "EventType",
    "Failure",
    "Handoff",
    "Message",
    "Offline",
    "Outbox",
    "Outcome",
    "Receipt",
    "Refused",
    "Send",
    "SendFailed",
    "Service",
    "State",
    "StoreError",
    "Summary",
    "connect",
    "pump_handoffs",
    "pump_outbox",
    "send_and_wait",
    "wait_until_sent",
]
