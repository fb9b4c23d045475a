"""Fetching, and sending receipts."""

from typing import TYPE_CHECKING, Literal, TypedDict

import attrs

from sim.scenario.model import BadScenario, Reply
from sim.service import requests
from sim.service.requests import PAGE_MAX, ReceiptKind, Status
from sim.service.scope import ScriptScope
from sim.service.setup import device_id_of
from sim.service.verbs.base import AboutMessage, CallVerb, InConversation, Labels, reply

if TYPE_CHECKING:
    from messages import service
    from sim.service.world import World


class BulkAnswer(TypedDict, total=False):
    updated: int
    unread_count: int
    last_read_message_id: str | None


class SummaryAnswer(TypedDict, total=False):
    unread_count: int
    last_read_message_id: str | None
    last_message_status: Status | None


@attrs.frozen
class ViewOfMessage(AboutMessage):
    for_: str | None = attrs.field(default=None, kw_only=True)

    def check(self, scope: ScriptScope) -> None:
        super().check(scope)
        scope.require_accounts([self.for_])


@attrs.frozen
class ViewOfConversation(InConversation):
    for_: str | None = attrs.field(default=None, kw_only=True)

    def check(self, scope: ScriptScope) -> None:
        super().check(scope)
        scope.require_accounts([self.for_])

    def label(self, world: "World", code: str | None) -> str | None:
        return code and world.label_of(self.in_, code)


@attrs.frozen
class State(ViewOfMessage):
    """A message's state: from the outbox while it is there, and otherwise from the service."""

    word = "state"
    expects = Literal["waiting", "sent", "delivered", "read", "failed"]

    async def play(self, world: "World") -> Reply:
        device = world.device(self.by, self.id)
        if self.for_ is None and (entry := device.entry(world.requests[self.id])):
            return Reply(str(entry.state))
        request = requests.GetMessage(*self.address(world), viewing=self.for_)
        return reply(await world.call(device, request), lambda message: str(message.status))


@attrs.frozen
class Receipt(ViewOfMessage):
    """Send a delivered or read receipt for one message."""

    word = "receipt"

    kind: ReceiptKind
    wait: bool = True

    async def play(self, world: "World") -> Reply:
        device = world.device(self.by, self.id)
        device_id = device_id_of(device.name)
        request = requests.MarkOne(*self.address(world), self.kind, device_id, viewing=self.for_)
        return reply(await world.call(device, request, wait=self.wait))


@attrs.frozen
class Receipts(ViewOfMessage):
    """Fetch the receipts for a message that the caller may see."""

    word = "receipts"
    expects = dict[str, Literal["nothing", "delivered", "read"]]
    expect_may_omit_keys = False

    async def play(self, world: "World") -> Reply:
        request = requests.GetReceipts(*self.address(world), viewing=self.for_)
        answer = await world.call(world.device(self.by, self.id), request)
        return reply(answer, lambda found: {each.account: _receipt_kind(each) for each in found})


@attrs.frozen
class Bulk(ViewOfConversation):
    """Send a delivered or read receipt for every message up to the one named."""

    word = "bulk"
    expects = BulkAnswer

    up_to: str
    kind: ReceiptKind
    wait: bool = True

    def check(self, scope: ScriptScope) -> None:
        super().check(scope)
        scope.require_labels([self.up_to])
        if scope.expects and not self.wait:
            raise BadScenario(
                "a bulk step with wait: false gets no answer, so it cannot have an expect"
            )

    async def play(self, world: "World") -> Reply:
        device, code = world.device(self.by), world.code_of(self.up_to, self.in_)
        device_id = device_id_of(self.by) if "@" in self.by else None
        request = requests.MarkUpTo(
            device.account, self.in_, code, self.kind, device_id, viewing=self.for_
        )
        answer = await world.call(device, request, wait=self.wait)
        return reply(
            answer,
            lambda body: {
                **body,
                "last_read_message_id": self.label(world, body["last_read_message_id"]),
            },
        )


@attrs.frozen
class Summary(ViewOfConversation):
    """The conversation's summary."""

    word = "summary"
    expects = SummaryAnswer

    async def play(self, world: "World") -> Reply:
        device = world.device(self.by)
        request = requests.GetSummary(device.account, self.in_, viewing=self.for_)
        return reply(
            await world.call(device, request),
            lambda summary: {
                "unread_count": summary.unread_count,
                "last_read_message_id": self.label(world, summary.last_read_message_id),
                "last_message_status": (status := summary.last_message_status) and str(status),
            },
        )


@attrs.frozen
class History(ViewOfConversation):
    """Fetch the newest messages, or those before the one named, without marking them."""

    word = "history"
    expects = Labels

    before: str | None = None
    limit: int = 100

    def check(self, scope: ScriptScope) -> None:
        super().check(scope)
        scope.require_labels([self.before])

    async def play(self, world: "World") -> Reply:
        device = world.device(self.by)
        before = None if self.before is None else world.code_of(self.before, self.in_)
        request = requests.GetHistory(
            device.account, self.in_, before, self.limit, viewing=self.for_
        )
        answer = await world.call(device, request)
        return reply(answer, lambda page: tuple(self.label(world, each.id) for each in page))


@attrs.frozen
class Feed(CallVerb):
    """Read the account's feed, starting where its last `feed` step stopped."""

    word = "feed"
    expects = Labels

    limit: int = PAGE_MAX  # of one request

    async def play(self, world: "World") -> Reply:
        device = world.device(self.by)
        labels: list[str] = []
        while True:
            cursor = world.cursors[device.account]
            request = requests.GetFeed(device.account, "", cursor, self.limit)
            page = await world.call(device, request)
            if not isinstance(page, tuple):
                return reply(page)
            statuses = (each for each in page if each.type == "message_status")
            labels += [world.label_of(each.conversation, each.message_id) for each in statuses]
            world.cursors[device.account] += len(page)
            if len(page) < self.limit:
                return Reply(tuple(labels))


def _receipt_kind(receipt: "service.Receipt") -> str:
    return "read" if receipt.read_at_ms else "delivered" if receipt.delivered_at_ms else "nothing"


VERBS = (State, Receipt, Receipts, Bulk, Summary, History, Feed)
