"""What the verbs have in common."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import attrs

from sim.scenario.model import Reply, Verb
from sim.service.requests import Refusal
from sim.service.scope import ScriptScope
from sim.service.setup import account_of

if TYPE_CHECKING:
    from sim.service.world import World

Labels = tuple[str, ...]
T = TypeVar("T")


class MessageAddress(NamedTuple):
    """The first fields of a request about one message."""

    account: str  # the caller's
    conversation: str
    code: str


class ServiceVerb(Verb[ScriptScope, "World"]):
    __slots__ = ()


@attrs.frozen
class CallVerb(ServiceVerb):
    is_call = True

    by: str

    def check(self, scope: ScriptScope) -> None:
        scope.require_running(scope.device(self.by))


@attrs.frozen
class InConversation(CallVerb):
    in_: str

    def check(self, scope: ScriptScope) -> None:
        super().check(scope)
        scope.require_conversation(self.in_)


@attrs.frozen
class AboutMessage(CallVerb):
    id: str

    def check(self, scope: ScriptScope) -> None:
        scope.require_labels([self.id])
        scope.require_running(scope.device(self.by, self.id))

    def address(self, world: "World") -> MessageAddress:
        conversation = world.requests[self.id].conversation
        code = world.code_of(self.id, conversation)
        return MessageAddress(account_of(self.by), conversation, code)


def reply(answer: T | Refusal | None, as_expect: Callable[[T], object] = lambda _: None) -> Reply:
    """A step's reply. `as_expect` puts an answer into the form that the step's `expect` has."""
    if isinstance(answer, Refusal):
        return Reply(None, answer.code, f"{answer.code}: {answer.detail}")
    return Reply(None if answer is None else as_expect(answer))
