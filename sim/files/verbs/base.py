"""What the verbs have in common, above all those that make a request."""

from collections.abc import Iterator
from typing import Any, ClassVar

import attrs

from sim.files import spec
from sim.files.actors.engine import PendingCall
from sim.files.actors.world import World
from sim.files.names import is_plain_name
from sim.files.port.requests import Request, camel_case
from sim.files.scope import Caller, ScriptScope
from sim.scenario.model import NO_REPLY, BadScenario, Reply, Verb

FLAG_FEATURES = {
    "explicit": "explicit",
    "clash": "freshIds",
    "one_shot": "oneShot",
    "unseen": "handover",
}


class FilesVerb(Verb[ScriptScope, World]):
    __slots__ = ()
    name_fields: ClassVar[tuple[str, ...]] = ()  # those that hold a name, or several

    def needs(self) -> Iterator[str]:
        """The calls and features that an implementation must support to play it."""
        for field in self.name_fields:
            value = getattr(self, field)
            if value is None or (field == "to" and value == spec.EVERYONE):
                continue
            if not all(map(is_plain_name, [value] if isinstance(value, str) else value)):
                yield "nameChecks"


@attrs.frozen
class CallVerb(FilesVerb):
    is_call = True
    makes: ClassVar[type[Request]]

    # The engine crashes before the call's n-th write or removal, or else right after the call.
    crash_at: int | None = attrs.field(default=None, kw_only=True)
    # What is on its way to the engine lands before the call's n-th operation on a synced file.
    # With 0 it lands just before the call.
    arrive_at: int | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.crash_at == 0:
            raise ValueError("writes are counted from 1")

    def needs(self) -> Iterator[str]:
        yield camel_case(self.makes.method)
        yield from super().needs()
        yield from (need for flag, need in FLAG_FEATURES.items() if getattr(self, flag, False))

    def check(self, scope: ScriptScope) -> None:
        engine = scope.running(self.caller(scope).engine)
        if engine in scope.failing and not isinstance(self, ParticipantCall):
            raise BadScenario(f"{self.word} is not simulated while the disk has a fault")
        self.check_fields(scope)
        if not scope.refused:
            self.change(scope)
        if self.crash_at is not None:
            scope.stop(engine)

    async def play(self, world: World) -> Reply:
        caller = self.caller(world.scope)
        engine, request = world.engines[caller.engine], self.request(world, caller)
        label, one_shot = getattr(self, "as_", None), getattr(self, "one_shot", False)
        faults = engine.faults
        faults.crash_in, faults.arrive_in = self.crash_at, self.arrive_at
        faults.clash = getattr(self, "clash", False)
        call = await world.call(caller, PendingCall(request, label, one_shot, self.arrive_at == 0))
        faults.arrive_in, faults.clash = None, False
        if self.crash_at is not None and caller.engine in world.engines:
            world.crash(caller.engine)
        if call.refusal:
            return Reply(None, call.refusal, call.reason + _hint(world, call.refusal))
        return NO_REPLY if call.crashed else Reply(self.shown(world, caller, call.answer))

    def caller(self, scope: ScriptScope) -> Caller:
        raise NotImplementedError

    def check_fields(self, scope: ScriptScope) -> None:
        """Raise `BadScenario` for a field that names something unknown."""

    def change(self, scope: ScriptScope) -> None:
        """Tell the scope what the call adds or takes away."""

    def request(self, world: World, caller: Caller) -> Request:
        return self.makes(caller.handle)

    def shown(self, world: World, caller: Caller, answer: Any) -> object:
        """The answer in the terms of `expect`."""
        return answer if self.expects else None


def _hint(world: World, refusal: str) -> str:
    in_flight = world.link.last_arrival_ms > world.kernel.now_ms
    is_stale = in_flight and refusal in ("unknown-name", "ambiguous-name")
    return "\nFiles are still on their way. Did you mean to `settle` first?" if is_stale else ""


@attrs.frozen
class ParticipantCall(CallVerb):
    # How often `sim fuzz` makes it, beside a send's 120, with every field but `by` and `id` left
    # at its default. A verb whose other fields matter has a move in the generator instead.
    weight: ClassVar[int] = 0

    by: str
    one_shot: bool = attrs.field(default=False, kw_only=True)  # from a second process

    def caller(self, scope: ScriptScope) -> Caller:
        return scope.caller(self.by)


@attrs.frozen
class AboutMessage(ParticipantCall):
    id: str

    def check_fields(self, scope: ScriptScope) -> None:
        scope.check_labels([self.id])
