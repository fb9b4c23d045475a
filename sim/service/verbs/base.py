"""What the verbs have in common."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import attrs

from sim.scenario.model import Reply, Verb
from sim.service.requests import Refusal
from sim.service.scope import ScriptScope

if TYPE_CHECKING:
    from sim.service.world import World

Labels = tuple[str, ...]
T = TypeVar("T")


class ServiceVerb(Verb):
    __slots__ = ()

    def check(self, scope: ScriptScope) -> None:
        pass

    async def play(self, world: "World") -> Reply:
        raise NotImplementedError


@attrs.frozen
class CallVerb(ServiceVerb):
    is_call = True

    by: str

    def check(self, scope: ScriptScope) -> None:
        scope.running(scope.device(self.by))


@attrs.frozen
class InConversation(CallVerb):
    in_: str

    def check(self, scope: ScriptScope) -> None:
        super().check(scope)
        scope.conversation(self.in_)


@attrs.frozen
class AboutMessage(CallVerb):
    id: str

    def check(self, scope: ScriptScope) -> None:
        scope.check_labels([self.id])
        scope.running(scope.device(self.by, self.id))

    def address(self, world: "World") -> tuple[str, str, str]:
        """The caller's account, and the message's conversation and code."""
        conversation = world.requests[self.id].conversation
        return world.device(self.by).account, conversation, world.code_of(self.id, conversation)


def reply(answer: T | Refusal | None, shown: Callable[[T], object] = lambda _: None) -> Reply:
    """A refusal as `refused` names it, or an answer as `expect` writes it, which `shown` gives."""
    if isinstance(answer, Refusal):
        return Reply(None, answer.code, f"{answer.code}: {answer.detail}")
    return Reply(None if answer is None else shown(answer))
