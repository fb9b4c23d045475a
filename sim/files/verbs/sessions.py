"""Joining, renaming and leaving, and the calls that belong to an engine."""

import attrs

from sim.files import spec
from sim.files.actors.world import World
from sim.files.port import requests
from sim.files.scope import Caller, ScriptScope
from sim.files.verbs.base import CallVerb, FilesVerb
from sim.scenario.model import NO_REPLY, Reply


@attrs.frozen
class Join(CallVerb):
    """An agent's session starts. A handle used before is the same reader, back."""

    word = "join"
    makes = requests.Join
    name_fields = ("name",)

    agent: str
    engine: str
    name: str
    account: str | None = None

    def caller(self, scope: ScriptScope) -> Caller:
        return Caller(self.engine, self.agent)

    def check_fields(self, scope: ScriptScope) -> None:
        scope.check_newcomer(self.agent, self.account)

    def change(self, scope: ScriptScope) -> None:
        scope.agents[self.agent] = self.engine
        scope.handles[self.name] = self.agent
        scope.unnamed.pop(self.agent, None)

    def request(self, world: World, caller: Caller) -> requests.Join:
        account = self.account or world.devices[self.engine].present[None].account
        return requests.Join(self.agent, self.name, account)


@attrs.frozen
class Leave(CallVerb):
    """An agent's session ends."""

    word = "leave"
    makes = requests.Leave
    shorthand = "agent"

    agent: str

    def caller(self, scope: ScriptScope) -> Caller:
        return scope.agent(self.agent)

    def change(self, scope: ScriptScope) -> None:
        del scope.agents[self.agent]
        scope.left.add(self.agent)


@attrs.frozen
class Rename(CallVerb):
    """An agent, or a person on one engine, takes another name."""

    word = "rename"
    makes = requests.Rename
    name_fields = ("name",)

    who: str
    name: str

    def caller(self, scope: ScriptScope) -> Caller:
        return scope.agent(self.who) if self.who in scope.unnamed else scope.caller(self.who)

    def request(self, world: World, caller: Caller) -> requests.Rename:
        entry = world.devices[caller.engine].present.get(caller.handle)
        return requests.Rename(caller.handle, self.name, entry.name if entry else self.who)


@attrs.frozen
class EngineCall(CallVerb):
    engine: str

    def caller(self, scope: ScriptScope) -> Caller:
        return Caller(self.engine, None)


@attrs.frozen
class Frame(EngineCall):
    """A presence frame reaches an engine. It renames the agent if that is in session there."""

    word = "frame"
    makes = requests.Frame
    name_fields = ("name",)

    agent: str
    name: str

    def check_fields(self, scope: ScriptScope) -> None:
        if self.agent not in scope.left:
            scope.agent(self.agent)

    def request(self, world: World, caller: Caller) -> requests.Frame:
        entry = world.devices[self.engine].present.get(self.agent)
        return requests.Frame(None, self.agent, self.name, entry.name if entry else None)


@attrs.frozen
class Setting(EngineCall):
    """Change the chat setting on a device."""

    word = "setting"
    makes = requests.SetSetting

    show: bool = attrs.field(metadata={"key": spec.CHAT_SETTING})

    def request(self, world: World, caller: Caller) -> requests.SetSetting:
        return requests.SetSetting(None, spec.CHAT_SETTING, self.show)


@attrs.frozen
class Forget(EngineCall):
    """One engine takes another off the roster."""

    word = "forget"
    makes = requests.Forget

    other: str

    def check_fields(self, scope: ScriptScope) -> None:
        scope.engine(self.other)

    def request(self, world: World, caller: Caller) -> requests.Forget:
        return requests.Forget(None, self.other)


@attrs.frozen
class Watch(EngineCall):
    """For the rest of its run, an engine posts notices to its person too."""

    word = "watch"
    makes = requests.Watch
    shorthand = "engine"


@attrs.frozen
class Connect(FilesVerb):
    """Declare a caller that the roster does not name, so that `by` can give its key."""

    word = "connect"
    name_fields = ("caller",)

    caller: str
    engine: str

    def check(self, scope: ScriptScope) -> None:
        scope.check_newcomer(self.caller, None)
        scope.unnamed[self.caller] = scope.engine(self.engine)

    async def play(self, world: World) -> Reply:
        return NO_REPLY


VERBS = (Join, Rename, Leave, Frame, Connect, Setting, Watch, Forget)
