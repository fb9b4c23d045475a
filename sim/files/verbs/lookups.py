"""The calls that an editor or a host makes about the roster, a reader's names and single files."""

from typing import TYPE_CHECKING, Any, Literal

import attrs

from sim.files.events import Call
from sim.files.verbs.base import ParticipantCall
from sim.files.verbs.calls import AboutMessage
from sim.scenario.values import Offset

if TYPE_CHECKING:
    from sim.files.machine import Machine
    from sim.files.world import World


@attrs.frozen
class Who(ParticipantCall):
    """The roster, as the caller's replica has it. Gives a name for each holder."""

    word = "who"
    heeds = "the roster"
    expects = list[str]

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> Any:
        return machine.engine.participants()

    def shown(self, world: "World", call: Call) -> object:
        return tuple(member.name for member in call.answer.members)


@attrs.frozen
class Names(ParticipantCall):
    """The caller's name periods, as `list` would find them. Gives the name of each."""

    word = "names"
    heeds = "nothing"
    expects = list[str]

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> Any:
        return machine.engine.held_for(machine.engine.caller(handle).me())

    def shown(self, world: "World", call: Call) -> object:
        return tuple(period.name for period in call.answer)


@attrs.frozen
class Engines(ParticipantCall):
    """The other engines, as the caller's replica has them. Gives their names."""

    word = "engines"
    heeds = "the roster"
    expects = list[str]

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> Any:
        return dict(machine.engine.engines())

    def shown(self, world: "World", call: Call) -> object:
        return tuple(call.answer)


@attrs.frozen
class Resolve(ParticipantCall):
    """Look recipients up as a send would. Gives the names, or `["*"]`."""

    word = "resolve"
    heeds = "the roster"
    expects = list[str]

    to: str | tuple[str, ...]

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> Any:
        return machine.engine.resolve(self.to)

    def shown(self, world: "World", call: Call) -> object:
        return tuple(call.answer)


@attrs.frozen
class Held(ParticipantCall):
    """Whether the caller's stored record has it holding `name` at `at` from its clock's now."""

    word = "held"
    heeds = "nothing"
    expects = bool

    name: str
    at: Offset = attrs.field(default=Offset(0))

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> bool:
        return machine.held_at(handle, self.name, machine.clock.read() + self.at)

    def shown(self, world: "World", call: Call) -> object:
        return call.answer


@attrs.frozen
class Load(AboutMessage):
    """Load one file, whoever it is for. Gives `message`, or the reason why it holds none."""

    word = "load"
    expects = Literal["message", "unreadable", "too_large", "malformed"]

    folder: Literal["messages", "chat"] = "messages"

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> Any:
        return machine.engine.load_message(self.folder, world.id_of(self.id))

    def shown(self, world: "World", call: Call) -> object:
        return str(call.answer) if isinstance(call.answer, str) else "message"


@attrs.frozen
class Stamp(AboutMessage):
    """Record a stamp on the caller's receipt, `at` from its clock's now, as a trusted host may."""

    word = "stamp"
    heeds = "nothing"

    field: Literal["notified", "read"] = "read"
    at: Offset = attrs.field(default=Offset(0))

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> None:
        me, at_ms = machine.engine.caller(handle).me(), machine.clock.read() + self.at
        field: Any = f"{self.field}At"
        machine.engine.record_receipt(world.id_of(self.id), me.key, me.name, field, at_ms)

    def remember(self, world: "World", machine: "Machine", call: Call) -> None:
        machine.wake()


VERBS = (Who, Engines, Resolve, Names, Held, Load, Stamp)
