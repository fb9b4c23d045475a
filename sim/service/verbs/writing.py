"""Making messages, and changing them."""

from typing import TYPE_CHECKING, ClassVar, Literal

import attrs

from sim.scenario.model import Reply
from sim.scenario.values import Text, size_of, spelt_out
from sim.service.actors.device import NO_KEY
from sim.service.events import SCRIPT, SERVICE, RetryOrDiscard
from sim.service.requests import DeleteMessage, ImportBacklog, Refusal, SendMessage
from sim.service.scope import ScriptScope
from sim.service.setup import account_of, check_names
from sim.service.verbs.base import AboutMessage, InConversation, Labels, ServiceVerb, reply

if TYPE_CHECKING:
    from sim.service.world import World


@attrs.frozen
class Send(InConversation):
    """Queue a message in the device's outbox."""

    word = "send"

    body: Text = "hello"
    key: str | None = None
    as_: str | None = None

    def __attrs_post_init__(self) -> None:
        check_names("key", [] if self.key is None else [self.key])

    def check(self, scope: ScriptScope) -> None:
        super().check(scope)
        scope.add_message(self.as_, scope.device(self.by), chars=size_of(self.body))

    async def play(self, world: "World") -> Reply:
        device, body = world.device(self.by), spelt_out(self.body)
        request, refusal = device.queue(self.in_, body, self.key, self.as_)
        world.assign_label(self.as_, request)
        return reply(refusal)


@attrs.frozen
class OutboxDecision(AboutMessage):
    choice: ClassVar[Literal["retry", "discard"]]

    async def play(self, world: "World") -> Reply:
        device = world.device(self.by, self.id)
        entry = device.entry(world.requests[self.id])
        call = RetryOrDiscard(self.choice, entry.request.key if entry else NO_KEY)
        return reply(device.retry_or_discard(call))


@attrs.frozen
class Retry(OutboxDecision):
    """Make a Failed message Waiting again."""

    word = choice = "retry"


@attrs.frozen
class Discard(OutboxDecision):
    """Drop a Failed message from the outbox."""

    word = choice = "discard"


@attrs.frozen
class Delete(AboutMessage):
    """Leave a tombstone in place of a message."""

    word = "delete"

    async def play(self, world: "World") -> Reply:
        device = world.device(self.by, self.id)
        return reply(await world.call(device, DeleteMessage(*self.address(world))))


@attrs.frozen
class Bundle(InConversation):
    """Fold messages behind a new one. It is a call, and does not pass through the outbox."""

    word = "bundle"

    ids: Labels
    as_: str | None = None

    def check(self, scope: ScriptScope) -> None:
        super().check(scope)
        scope.require_labels(self.ids)
        scope.add_message(self.as_, scope.device(self.by))

    async def play(self, world: "World") -> Reply:
        device = world.device(self.by)
        folds = tuple(world.code_of(label, self.in_) for label in self.ids)
        request = SendMessage(device.account, self.in_, world.fresh_key(), "bundle", folds)
        world.name_message(self.as_, request)
        if not folds:  # The service would take it for a plain message.
            return reply(Refusal(422, "validation_error", "a bundle needs a message to fold"))
        return reply(await world.call(device, request))


@attrs.frozen
class Backlog(ServiceVerb):
    """Put many delivered messages into the service at once. The label names the newest."""

    word = "backlog"
    is_call = True

    by: str
    in_: str
    count: int
    as_: str | None = None

    def __attrs_post_init__(self) -> None:
        if self.count < 1:
            raise ValueError("count must be 1 or more")

    def check(self, scope: ScriptScope) -> None:
        scope.require_running(SERVICE)
        scope.require_conversation(self.in_)
        scope.add_message(self.as_, scope.device(self.by), imported=self.count)

    async def play(self, world: "World") -> Reply:
        request = ImportBacklog(account_of(self.by), self.in_, world.fresh_key(), self.count)
        world.name_message(self.as_, request)
        return reply(await world.run_on(world.server, world.server.serve, SCRIPT, request))


VERBS = (Send, Retry, Discard, Delete, Bundle, Backlog)
