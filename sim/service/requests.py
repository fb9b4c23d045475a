"""What can be asked of the service, as plain values. Each request names its answer's type."""

from typing import TYPE_CHECKING, Generic, Literal, TypeAlias, TypeVar

import attrs

if TYPE_CHECKING:
    from messages.service import BulkAnswer, Event, Message, Receipt, Summary  # noqa: F401

ReceiptKind = Literal["delivered", "read"]
Status = Literal["sent", "delivered", "read"]

A_co = TypeVar("A_co", covariant=True)


@attrs.frozen
class Request(Generic[A_co]):
    account: str
    conversation: str  # empty for a feed
    viewing: str | None = attrs.field(default=None, kw_only=True)

    @property
    def reader(self) -> str:
        """The account whose conversations are asked for."""
        return self.viewing or self.account


AnyRequest: TypeAlias = Request[object]


@attrs.frozen
class SendMessage(Request["Message"]):
    key: str
    body: str
    folds: tuple[str, ...] = ()


@attrs.frozen
class ImportBacklog(Request["Message"]):
    """Write many Delivered messages straight into the database. The answer is the newest."""

    key: str  # makes two backlogs of one size unequal
    count: int


@attrs.frozen
class SetMembership(Request[None]):
    is_member: bool


@attrs.frozen
class MessageRequest(Request[A_co]):
    code: str


@attrs.frozen
class DeleteMessage(MessageRequest["Message"]):
    pass


@attrs.frozen
class MarkOne(MessageRequest["Message"]):
    kind: ReceiptKind
    device: str


@attrs.frozen
class MarkUpTo(MessageRequest["BulkAnswer"]):
    kind: ReceiptKind
    device: str | None


@attrs.frozen
class GetMessage(MessageRequest["Message"]):
    pass


@attrs.frozen
class GetReceipts(MessageRequest[tuple["Receipt", ...]]):
    pass


@attrs.frozen
class GetHistory(Request[tuple["Message", ...]]):
    before: str | None
    limit: int


@attrs.frozen
class GetSummary(Request["Summary"]):
    pass


@attrs.frozen
class GetFeed(Request[tuple["Event", ...]]):
    after: int
    limit: int


FETCHES = (GetMessage, GetReceipts, GetHistory, GetSummary, GetFeed)
IMPORTED_BODY = "imported"
PAGE_MAX = 1000


@attrs.frozen
class Refusal:
    """Any answer but success. It has a status only if it came from the library."""

    status: int | None
    code: str
    detail: str


BUSY = Refusal(None, "busy", "the service is busy")
OFFLINE = Refusal(None, "offline", "the device has no network")
UNREACHABLE = Refusal(None, "unreachable", "the service is down, or the link is dead")
