"""What the reading calls give back."""

import attrs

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


@attrs.frozen
class Opened:
    """A direct message that was read."""

    message: Message
    receipts: tuple[Receipt, ...] | None  # only on what the caller sent
    note: str = DM_NOTE


@attrs.frozen
class Chat:
    posts: tuple[Message, ...]
    warning: str = CHAT_WARNING
