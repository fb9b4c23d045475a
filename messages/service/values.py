"""Requests and answers. Times are integer milliseconds on the clock that was handed in."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, TypeAlias, TypedDict

import attrs

Clock: TypeAlias = Callable[[], int]


class State(StrEnum):
    """Waiting and Failed belong to the outbox, the other three to the service."""

    WAITING = "waiting"
    SENT = "sent"
    DELIVERED = "delivered"
    READ = "read"
    FAILED = "failed"

    @classmethod
    def of_times(cls, delivered_at_ms: int | None, read_at_ms: int | None) -> "State":
        if read_at_ms is not None:
            return cls.READ
        return cls.SENT if delivered_at_ms is None else cls.DELIVERED


@attrs.frozen
class Send:
    """A request to store one message. With `folds`, the message is a bundle of those codes."""

    account: str
    conversation: str
    key: str
    body: str
    folds: tuple[str, ...] = ()


@attrs.frozen
class Message:
    """A stored message as it stands now."""

    conversation: str
    id: str
    sender: str
    body: str | None  # None: a tombstone
    folds: tuple[str, ...]
    folded_into: str | None
    sent_at_ms: int
    delivered_at_ms: int | None
    read_at_ms: int | None

    @classmethod
    def from_json(cls, body: Mapping[str, Any]) -> "Message":
        fields: dict[str, Any] = {name: body[name] for name in attrs.fields_dict(cls)}
        fields["folds"] = tuple(fields["folds"])
        return cls(**fields)

    @property
    def status(self) -> State:
        return State.of_times(self.delivered_at_ms, self.read_at_ms)

    @property
    def deleted(self) -> bool:
        return self.body is None


@attrs.frozen
class Receipt:
    """One recipient's receipt for one message."""

    account: str
    device: str | None  # the first device that sent a receipt
    delivered_at_ms: int | None
    read_at_ms: int | None


@attrs.frozen
class Summary:
    """One conversation as one account sees it."""

    conversation: str
    unread_count: int
    last_read_message_id: str | None
    last_message_status: State | None


class BulkAnswer(TypedDict):
    """The JSON body that answers a bulk receipt."""

    updated: int
    unread_count: int
    last_read_message_id: str | None


class EventType(StrEnum):
    MESSAGE = "message"
    MESSAGE_STATUS = "message_status"
    MESSAGE_DELETED = "message_deleted"


@attrs.frozen
class Event:
    """An item of one account's feed. Ids count from 1, and the last one read is the cursor."""

    id: int
    type: EventType
    at_ms: int
    conversation: str
    message_id: str
    sender: str
    status: State | None  # for `message_status`: the state that was reached
    body: str | None  # for `message`, unless it has been deleted since


@attrs.frozen
class Handoff:
    """One try at giving the transport an event for an account."""

    account: str
    event: Event
    number: int


@attrs.frozen
class Failure:
    """Why an attempt did not end in Sent. Only a refusal has a status."""

    status: int | None
    code: str
    detail: str

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}" if self.detail else self.code


@attrs.frozen
class Entry:
    """A message in the outbox, Waiting or Failed."""

    request: Send
    state: State
    attempts: int  # used so far, counting one in flight
    failure: Failure | None  # the latest


@attrs.frozen
class Attempt:
    """One try at a send. It counts as timed out unless finished before `deadline_ms`."""

    request: Send
    number: int
    deadline_ms: int
    entry_id: int
    serial: int  # counts the entry's attempts, but unlike `number` is never reset


Outcome: TypeAlias = Message | Exception
