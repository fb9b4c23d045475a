"""Steps that change a group's members, or give a device, the service or the transport a fault."""

from typing import TYPE_CHECKING, ClassVar, Literal

import attrs

from sim.scenario.model import NO_REPLY, BadScenario, Reply
from sim.service.events import SCRIPT, SERVICE
from sim.service.requests import SetMembership
from sim.service.scope import ScriptScope
from sim.service.verbs.base import ServiceVerb, reply
from sim.text import quoted

if TYPE_CHECKING:
    from sim.service.world import World


@attrs.frozen
class Membership(ServiceVerb):
    is_call = True
    is_member: ClassVar[bool]

    in_: str
    account: str

    def check(self, scope: ScriptScope) -> None:
        if not scope.setup.is_group(scope.require_conversation(self.in_)):
            cause = f"the members of {quoted(self.in_)} are fixed."
            raise BadScenario(f"{cause} Did you mean to write it as {{group: [...]}}?")
        scope.require_account(self.account)
        scope.require_running(SERVICE)

    async def play(self, world: "World") -> Reply:
        request = SetMembership(self.account, self.in_, self.is_member)
        return reply(await world.run_on(world.server, world.server.serve, SCRIPT, request))


@attrs.frozen
class Add(Membership):
    """Add an account to a group, at once."""

    word = "add"
    is_member = True


@attrs.frozen
class Remove(Membership):
    """Take an account out of a group, at once."""

    word = "remove"
    is_member = False


@attrs.frozen
class Connection(ServiceVerb):
    shorthand = "who"
    online: ClassVar[bool]

    who: str

    def check(self, scope: ScriptScope) -> None:
        scope.devices_named(self.who)

    async def play(self, world: "World") -> Reply:
        for name in world.scope.devices_named(self.who):
            world.devices[name].set_online(self.online)
        return NO_REPLY


@attrs.frozen
class Offline(Connection):
    """Take one device off the network, or all of an account's."""

    word = "offline"
    online = False


@attrs.frozen
class Online(Connection):
    """Put one device back on the network, or all of an account's."""

    word = "online"
    online = True


@attrs.frozen
class Service(ServiceVerb):
    """Have the service turn every request away as busy, or take them again."""

    word = "service"
    shorthand = "state"

    state: Literal["busy", "up"]

    async def play(self, world: "World") -> Reply:
        world.server.set_busy(self.state == "busy")
        return NO_REPLY


@attrs.frozen
class Handoff(ServiceVerb):
    """Have the transport accept, or decline, the handoffs for an account."""

    word = "handoff"

    to: str
    accept: bool

    def check(self, scope: ScriptScope) -> None:
        scope.require_account(self.to)

    async def play(self, world: "World") -> Reply:
        world.transport.set_accepting(self.to, self.accept)
        world.wake_server()
        return NO_REPLY


@attrs.frozen
class Crash(ServiceVerb):
    """End the run of a device or of the service. Only what it has committed survives."""

    word = "crash"
    shorthand = "who"

    who: str

    def check(self, scope: ScriptScope) -> None:
        scope.down.add(scope.require_running(scope.node(self.who)))

    async def play(self, world: "World") -> Reply:
        world.node(self.who).crash()
        return NO_REPLY


@attrs.frozen
class Start(ServiceVerb):
    """Begin the next run of a device or of the service."""

    word = "start"
    shorthand = "who"

    who: str

    def check(self, scope: ScriptScope) -> None:
        if (node := scope.node(self.who)) not in scope.down:
            raise BadScenario(f"{quoted(node)} is running. Did you mean to crash it first?")
        scope.down.remove(node)

    async def play(self, world: "World") -> Reply:
        world.node(self.who).start()
        return NO_REPLY


VERBS = (Add, Remove, Offline, Online, Service, Handoff, Crash, Start)
