"""What an implementation answers with."""

from typing import Literal

import attrs

Recipients = str | tuple[str, ...]  # "*", or names


@attrs.define
class Cautions:
    """The two texts that go with every read and notice."""

    dm_note: str
    chat_warning: str


@attrs.define
class Timers:
    """Readings of the engine's clock at which it wants a tick although no file has changed."""

    wake_at_ms: int | None = None
    refresh_at_ms: int | None = None  # for periodic upkeep; a long wait skips all but the last


@attrs.define
class Participant:
    key: str
    name: str
    kind: Literal["agent", "person"]
    account: str | None = None


@attrs.define
class Roster:
    members: tuple[Participant, ...]  # each holder of each name, once
    ambiguous: tuple[str, ...]


@attrs.define
class Receipt:
    name: str
    notified_at_ms: int | None = None
    read_at_ms: int | None = None


@attrs.define
class Undelivered:
    name: str
    reason: str


@attrs.define
class Message:
    """A message, a post or a header. Each call says which of the optional fields it fills."""

    id: str
    sender: str
    kind: str
    at_ms: int
    account: str | None = None
    to: Recipients | None = None
    body: str | None = None
    reply_to: str | None = None
    read: bool | None = None
    receipts: tuple[Receipt, ...] | None = None
    undelivered: tuple[Undelivered, ...] = ()
    untrusted: bool = False


@attrs.define
class Opened:
    message: Message
    note: str


@attrs.define
class Chat:
    posts: tuple[Message, ...]
    warning: str


@attrs.define
class LoadResult:
    message: Message | None = None
    why: Literal["unreadable", "too_large", "malformed"] | None = None


@attrs.define
class Notice:
    id: str
    text: str


@attrs.define
class Period:
    name: str
    since_ms: int | None = None  # None: from the start
    until_ms: int | None = None  # None: still held
