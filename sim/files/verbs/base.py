"""What the verbs that enter the module have in common."""

from typing import TYPE_CHECKING, Any, ClassVar, Literal

import attrs

from sim.files.events import Call, Caller
from sim.scenario.model import BadScenario, Reply, Verb

if TYPE_CHECKING:
    from sim.files.cast import Cast
    from sim.files.machine import Machine
    from sim.files.world import World


@attrs.frozen
class CallVerb(Verb):
    is_call = True
    # What the call has to take in before it acts, should files have landed unheard.
    heeds: ClassVar[Literal["everything", "the roster", "nothing"]] = "everything"

    # The engine crashes before the call's n-th write or removal, or else right after the call.
    crash_at: int | None = attrs.field(default=None, kw_only=True)
    # What is on its way to the engine lands before the call's n-th operation on a synced file.
    # With 0 it lands just before the call, and nobody has told the engine.
    arrive_at: int | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.crash_at == 0:
            raise ValueError("writes are counted from 1")

    def check(self, cast: "Cast") -> None:
        engine = cast.running(self.caller(cast).engine)
        if engine in cast.read_only and not isinstance(self, ParticipantCall):
            raise BadScenario(f"{self.word} is not simulated while the disk is read-only")
        self.check_fields(cast)
        if not cast.refused:
            self.change(cast)
        if self.crash_at is not None:
            cast.stop(engine)

    async def play(self, world: "World") -> Reply:
        return await world.call(self.caller(world.cast), self)

    def caller(self, cast: "Cast") -> Caller:
        raise NotImplementedError

    def check_fields(self, cast: "Cast") -> None:
        """Raise `BadScenario` for a field that names something unknown."""

    def change(self, cast: "Cast") -> None:
        """Tell the cast what the call adds or takes away."""

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> Any:
        """Enter the module."""
        raise NotImplementedError

    def remember(self, world: "World", machine: "Machine", call: Call) -> None:
        """Note what the caller now believes. The call was not refused, but may have crashed."""

    def shown(self, world: "World", call: Call) -> object:
        """The answer in the terms of `expect`."""


@attrs.frozen
class ParticipantCall(CallVerb):
    by: str

    def caller(self, cast: "Cast") -> Caller:
        return cast.caller(self.by)
