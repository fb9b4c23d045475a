"""What a run of the service protocol leaves in its trace."""

from enum import Enum, StrEnum, auto
from typing import TYPE_CHECKING, Literal

import attrs

from sim.kernel.trace import Event
from sim.service.requests import AnyRequest, Refusal, SendMessage

if TYPE_CHECKING:
    from messages.service import Attempt, Entry, Handoff, Message, Send

SERVICE, TRANSPORT = "service", "transport"
SCRIPT, AUDIT = "", "@audit"  # callers that are not devices


class Trouble(StrEnum):
    OFFLINE = "offline"  # a device
    DOWN = "down"  # a device or the service
    BUSY = "busy"  # the service
    DECLINING = "declining"  # the transport


@attrs.define
class MessageNamed(Event):
    """A step has made a message, and may have given it a label."""

    label: str | None
    request: AnyRequest


@attrs.define
class TroubleChanged(Event):
    place: str
    trouble: Trouble
    began: bool  # False: it ended
    account: str = ""  # whose handoffs the transport is declining


@attrs.define
class RequestPacket:
    request: AnyRequest


@attrs.define
class AnswerPacket:
    request: AnyRequest
    answer: object


@attrs.define
class HandoffPacket:
    """The handoffs for one account that came due together."""

    account: str
    handoffs: tuple["Handoff", ...]
    has_first_try: bool  # Settling waits for first tries, but for retries only if they can succeed.


@attrs.define
class HandoffAnswerPacket:
    offered: HandoffPacket
    accepted: bool


Packet = RequestPacket | AnswerPacket | HandoffPacket | HandoffAnswerPacket


class PacketStatus(StrEnum):
    ARRIVED = "arrived"
    REPEATED = "repeated"  # a second copy arrived
    LOST = "lost"
    UNREACHABLE = "unreachable"  # its target was offline or down


@attrs.define
class PacketEnded(Event):
    """A packet has reached the far end of the link, or been lost."""

    source: str
    target: str
    packet: Packet
    sent_ms: int
    sent_after: int  # the index of the last event before it left
    status: PacketStatus


@attrs.define
class RequestServed(Event):
    """The library has answered a request."""

    caller: str
    request: AnyRequest
    answer: object
    wrote: bool  # whether the database changed


@attrs.define
class CallAbandoned(Event):
    """A device has given up a call that cannot reach the service."""

    device: str
    request: AnyRequest
    refusal: Refusal


@attrs.define
class HandoffsStarted(Event):
    packet: HandoffPacket


@attrs.define
class HandoffsFinished(Event):
    """The library has been given the transport's answer."""

    packet: HandoffAnswerPacket


@attrs.define
class Queue:
    request: SendMessage


@attrs.define
class StartAttempts:
    attempts: tuple["Attempt", ...]


@attrs.define
class FinishAttempt:
    attempt: "Attempt"
    outcome: "Message | Refusal"


@attrs.define
class RetryOrDiscard:
    choice: Literal["retry", "discard"]
    key: str


class PlainCall(Enum):
    """The calls to an outbox that take no arguments."""

    LIST = auto()
    DISCONNECT = auto()
    RECONNECT = auto()


OutboxCall = Queue | StartAttempts | FinishAttempt | RetryOrDiscard | PlainCall


@attrs.define
class OutboxCalled(Event):
    """A device has called its outbox. The last two fields show the outbox afterwards."""

    device: str
    call: OutboxCall
    refusal: Refusal | None
    entries: tuple["Entry", ...] | None  # None: not listed this time
    next_attempt_ms: int | None


def request_of(send: "Send") -> SendMessage:
    return SendMessage(send.account, send.conversation, send.key, send.body, send.folds)
