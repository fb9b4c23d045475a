"""Joining, renaming and leaving, and the calls that belong to an engine."""

from typing import TYPE_CHECKING

import attrs

from sim.files.events import Call, Caller
from sim.files.verbs.base import CallVerb
from sim.scenario.model import NO_REPLY, Reply, Verb

if TYPE_CHECKING:
    from sim.files.cast import Cast
    from sim.files.machine import Machine
    from sim.files.world import World


@attrs.frozen
class Join(CallVerb):
    """An agent's session starts. A handle used before is the same reader, back."""

    word = "join"

    agent: str
    engine: str
    name: str
    account: str | None = None

    def caller(self, cast: "Cast") -> Caller:
        return Caller(self.engine, self.agent)

    def check_fields(self, cast: "Cast") -> None:
        cast.check_newcomer(self.agent, self.account)

    def change(self, cast: "Cast") -> None:
        cast.agents[self.agent] = self.engine
        cast.handles[self.name] = self.agent
        cast.unnamed.pop(self.agent, None)

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> None:
        self.enter(machine)

    def enter(self, machine: "Machine") -> None:
        machine.engine.join(self.agent, self.name, self.account)

    def remember(self, world: "World", machine: "Machine", call: Call) -> None:
        machine.open_session(self.agent, self.name, self.account)


@attrs.frozen
class Leave(CallVerb):
    """An agent's session ends."""

    word = "leave"
    heeds = "nothing"
    bare = "agent"

    agent: str

    def caller(self, cast: "Cast") -> Caller:
        return cast.agent(self.agent)

    def change(self, cast: "Cast") -> None:
        del cast.agents[self.agent]
        cast.left.add(self.agent)

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> None:
        self.enter(machine)

    def enter(self, machine: "Machine") -> None:
        machine.engine.leave(self.agent)

    def remember(self, world: "World", machine: "Machine", call: Call) -> None:
        machine.close_session(self.agent, cut_short=call.crashed)


@attrs.frozen
class Rename(CallVerb):
    """An agent, or a person on one engine, takes another name."""

    word = "rename"

    who: str
    name: str

    def caller(self, cast: "Cast") -> Caller:
        return cast.agent(self.who) if self.who in cast.unnamed else cast.caller(self.who)

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> None:
        if handle is None:
            machine.engine.rename_person(self.name)
        else:
            machine.engine.rename(handle, self.name)

    def remember(self, world: "World", machine: "Machine", call: Call) -> None:
        machine.rename(call.handle, self.name)


@attrs.frozen
class EngineCall(CallVerb):
    engine: str

    def caller(self, cast: "Cast") -> Caller:
        return Caller(self.engine, None)


@attrs.frozen
class Frame(EngineCall):
    """A presence frame reaches an engine. It renames the agent if that is in session there."""

    word = "frame"
    heeds = "nothing"

    agent: str
    name: str

    def check_fields(self, cast: "Cast") -> None:
        if self.agent not in cast.left:
            cast.agent(self.agent)

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> None:
        machine.engine.presence_frame({"agent": self.agent, "name": self.name})

    def remember(self, world: "World", machine: "Machine", call: Call) -> None:
        machine.rename(self.agent, self.name)


@attrs.frozen
class Setting(EngineCall):
    """Change the chat setting on a device."""

    word = "setting"

    show: bool = attrs.field(metadata={"key": "showOtherAccountsAgentsInChat"})

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> None:
        machine.engine.set_setting("showOtherAccountsAgentsInChat", self.show)


@attrs.frozen
class Forget(EngineCall):
    """One engine takes another off the roster."""

    word = "forget"
    heeds = "the roster"

    other: str

    def check_fields(self, cast: "Cast") -> None:
        cast.engine(self.other)

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> None:
        machine.engine.forget(self.other)


@attrs.frozen
class Watch(EngineCall):
    """For the rest of its run, an engine posts notices to its person too."""

    word = "watch"
    bare = "engine"

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> None:
        machine.engine.notify_person()
        machine.watching = True


@attrs.frozen
class Connect(Verb):
    """Declare a caller that the roster does not name, so that `by` can give its key."""

    word = "connect"

    caller: str
    engine: str

    def check(self, cast: "Cast") -> None:
        cast.check_newcomer(self.caller, None)
        cast.unnamed[self.caller] = cast.engine(self.engine)

    async def play(self, world: "World") -> Reply:
        return NO_REPLY


VERBS = (Join, Rename, Leave, Frame, Connect, Setting, Watch, Forget)
