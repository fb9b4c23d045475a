"""What the calls have in common."""

from typing import TYPE_CHECKING, Any, Literal

import attrs

from sim.scenario.model import Reply, Verb
from sim.service.cast import Cast
from sim.service.requests import Refusal

if TYPE_CHECKING:
    from sim.service.world import World

Labels = tuple[str, ...]
Status = Literal["sent", "delivered", "read"]


@attrs.frozen
class CallVerb(Verb):
    is_call = True

    by: str

    def check(self, cast: Cast) -> None:
        cast.running(cast.device(self.by))


@attrs.frozen
class InConversation(CallVerb):
    in_: str

    def check(self, cast: Cast) -> None:
        super().check(cast)
        cast.conversation(self.in_)


@attrs.frozen
class AboutMessage(CallVerb):
    id: str

    def check(self, cast: Cast) -> None:
        cast.check_labels([self.id])
        cast.running(cast.device(self.by, self.id))

    def address(self, world: "World") -> tuple[str, str, str]:
        """The caller's account, and the message's conversation and code."""
        conversation = world.requests[self.id].conversation
        return world.device(self.by).account, conversation, world.code_of(self.id, conversation)


def check_view(cast: Cast, account: str | None) -> None:
    if account is not None:
        cast.account(account)


def reply(answer: Any, shown: Any = lambda _: None) -> Reply:
    """An answer in the terms of `refused`, or through `shown` in those of `expect`."""
    if type(answer) is Refusal:
        return Reply(None, answer.code, f"{answer.code}: {answer.detail}")
    return Reply(None if answer is None else shown(answer))
