"""What the reading calls give back."""

from collections.abc import Mapping, Sequence

import attrs

from messages.delivery import Undelivered
from messages.message import CHAT_WARNING, DM_NOTE, Message, Recipients
from messages.participant import Kind
from messages.receipt import Receipt


@attrs.frozen
class Header:
    """One line of `list`."""

    id: str
    sender: str
    kind: Kind
    account: str | None
    to: Recipients | None
    at_ms: int
    reply_to: str | None
    read: bool
    body: str | None  # only when asked for
    receipts: tuple[Receipt, ...] | None  # only on what the caller sent
    more_receipts: int = 0  # files past the limit on receipts
    undelivered: tuple[Undelivered, ...] = ()  # only on what the caller sent


@attrs.frozen
class Page:
    headers: Sequence[Header]
    remaining: int  # how many more follow


@attrs.frozen
class Unread:
    """How much waits for a reader."""

    messages: int
    posts: int
    senders: Mapping[str, int]  # the number of messages from each, the largest first


@attrs.frozen
class Opened:
    """A direct message that was read."""

    message: Message
    receipts: tuple[Receipt, ...] | None  # only on what the caller sent
    note: str = DM_NOTE
    more_receipts: int = 0  # files past the limit on receipts
    undelivered: tuple[Undelivered, ...] = ()  # only on what the caller sent


@attrs.frozen
class Chat:
    posts: tuple[Message, ...]
    warning: str = CHAT_WARNING
