"""What can be asked of the service, as plain values."""

from typing import Literal

import attrs

Word = Literal["delivered", "read"]


@attrs.frozen
class Request:
    account: str
    conversation: str  # empty where the request is about the account
    viewing: str | None = attrs.field(default=None, kw_only=True)

    @property
    def reader(self) -> str:
        return self.viewing or self.account


@attrs.frozen
class Store(Request):
    key: str
    body: str
    folds: tuple[str, ...] = ()


@attrs.frozen
class Import(Request):
    """Many delivered messages at once, written past the library."""

    key: str
    count: int


@attrs.frozen
class Enrol(Request):
    """Make the account a member of the group, or no member."""

    member: bool


@attrs.frozen
class OnMessage(Request):
    code: str


@attrs.frozen
class Erase(OnMessage):
    pass


@attrs.frozen
class Mark(OnMessage):
    kind: Word
    device: str


@attrs.frozen
class MarkUpTo(OnMessage):
    kind: Word
    device: str | None


@attrs.frozen
class GetMessage(OnMessage):
    pass


@attrs.frozen
class GetReceipts(OnMessage):
    pass


@attrs.frozen
class GetHistory(Request):
    before: str | None
    limit: int


@attrs.frozen
class GetSummary(Request):
    pass


@attrs.frozen
class GetFeed(Request):
    after: int
    limit: int


FETCHES = (GetMessage, GetReceipts, GetHistory, GetSummary, GetFeed)
IMPORTED_BODY = "imported"


@attrs.frozen
class Refusal:
    """Any answer but success. It has a status only if the library gave it."""

    status: int | None
    code: str
    detail: str


BUSY = Refusal(None, "busy", "the service is busy")
OFFLINE = Refusal(None, "offline", "the device has no network")
UNREACHABLE = Refusal(None, "unreachable", "the service is down, or the link is dead")
