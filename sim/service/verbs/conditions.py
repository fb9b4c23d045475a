"""Membership, and what goes wrong with devices, the service and the transport."""

from typing import TYPE_CHECKING, ClassVar, Literal

import attrs

from sim.scenario.model import NO_REPLY, BadScenario, Reply, Verb
from sim.service.cast import Cast
from sim.service.events import SCRIPT, SERVICE
from sim.service.requests import Enrol
from sim.service.verbs.base import reply
from sim.text import quoted

if TYPE_CHECKING:
    from sim.service.world import World


@attrs.frozen
class Membership(Verb):
    is_call = True
    member: ClassVar[bool]

    in_: str
    account: str

    def check(self, cast: Cast) -> None:
        if not cast.setup.is_group(cast.conversation(self.in_)):
            cause = f"the members of {quoted(self.in_)} are fixed."
            raise BadScenario(f"{cause} Did you mean to write it as {{group: [...]}}?")
        cast.account(self.account)
        cast.running(SERVICE)

    async def play(self, world: "World") -> Reply:
        request = Enrol(self.account, self.in_, self.member)
        return reply(await world.run(world.server, world.server.serve, SCRIPT, request))


@attrs.frozen
class Add(Membership):
    """Add an account to a group, at once."""

    word = "add"
    member = True


@attrs.frozen
class Remove(Membership):
    """Take an account out of a group, at once."""

    word = "remove"
    member = False


@attrs.frozen
class Connection(Verb):
    bare = "who"
    online: ClassVar[bool]

    who: str

    def check(self, cast: Cast) -> None:
        cast.devices_named(self.who)

    async def play(self, world: "World") -> Reply:
        for name in world.cast.devices_named(self.who):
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
class Service(Verb):
    """Have the service turn every request away as busy, or take them again."""

    word = "service"
    bare = "state"

    state: Literal["busy", "up"]

    async def play(self, world: "World") -> Reply:
        world.server.set_busy(self.state == "busy")
        return NO_REPLY


@attrs.frozen
class Handoff(Verb):
    """Whether the transport accepts handoffs for an account."""

    word = "handoff"

    to: str
    accept: bool

    def check(self, cast: Cast) -> None:
        cast.account(self.to)

    async def play(self, world: "World") -> Reply:
        world.transport.set_accepting(self.to, self.accept)
        world.wake_server()
        return NO_REPLY


@attrs.frozen
class Crash(Verb):
    """End the run of a device or of the service. Only what it has committed is left."""

    word = "crash"
    bare = "who"

    who: str

    def check(self, cast: Cast) -> None:
        cast.down.add(cast.running(cast.place(self.who)))

    async def play(self, world: "World") -> Reply:
        world.party(self.who).crash()
        return NO_REPLY


@attrs.frozen
class Start(Verb):
    """Begin the next run of a device or of the service."""

    word = "start"
    bare = "who"

    who: str

    def check(self, cast: Cast) -> None:
        if (place := cast.place(self.who)) not in cast.down:
            raise BadScenario(f"{quoted(place)} is running. Did you mean to crash it first?")
        cast.down.remove(place)

    async def play(self, world: "World") -> Reply:
        world.party(self.who).start()
        return NO_REPLY


VERBS = (Add, Remove, Offline, Online, Service, Handoff, Crash, Start)
