"""What goes wrong with the link, the machines and their clocks."""

from collections.abc import Iterator
from itertools import permutations

import attrs

from sim.files.actors.world import World
from sim.files.events import ClockJumped
from sim.files.port.host import DiskFault
from sim.files.scope import ScriptScope
from sim.files.setup import account_of
from sim.files.verbs.base import FilesVerb
from sim.scenario.model import NO_REPLY, BadScenario, Reply
from sim.scenario.values import Offset
from sim.text import quoted


@attrs.frozen
class Partition(FilesVerb):
    """Cut the link between groups of engines. Those not named form one more group."""

    word = "partition"
    shorthand = "groups"

    groups: tuple[tuple[str, ...], ...]

    def check(self, scope: ScriptScope) -> None:
        named = [scope.engine(name) for group in self.groups for name in group]
        if len(set(named)) < len(named):
            raise BadScenario("an engine can be in one group only")

    async def play(self, world: World) -> Reply:
        group_of = {name: number for number, group in enumerate(self.groups) for name in group}
        for source, target in permutations(world.devices, 2):
            if group_of.get(source) != group_of.get(target):
                world.link.cut(source, target)
        return NO_REPLY


@attrs.frozen
class Cut(FilesVerb):
    """Cut the link one way. A third engine can still pass files on."""

    word = "cut"

    from_: str
    to: str

    def check(self, scope: ScriptScope) -> None:
        if scope.engine(self.from_) == scope.engine(self.to):
            raise BadScenario("a cut is between two engines")

    async def play(self, world: World) -> Reply:
        world.link.cut(self.from_, self.to)
        return NO_REPLY


@attrs.frozen
class OnOneFile(FilesVerb):
    id: str
    to: str

    def check(self, scope: ScriptScope) -> None:
        scope.check_labels([self.id])
        scope.engine(self.to)


@attrs.frozen
class Hold(OnOneFile):
    """Keep one message's file from an engine, by any route."""

    word = "hold"

    async def play(self, world: World) -> Reply:
        world.link.hold(world.labels.path_of(self.id), self.to)
        return NO_REPLY


@attrs.frozen
class Release(OnOneFile):
    """End one hold."""

    word = "release"

    async def play(self, world: World) -> Reply:
        world.link.release(world.labels.path_of(self.id), self.to)
        return NO_REPLY


@attrs.frozen
class Redeliver(OnOneFile):
    """The file lands on an engine again. A removed file returns as a new write, which syncs."""

    word = "redeliver"

    async def play(self, world: World) -> Reply:
        world.link.redeliver(world.labels.path_of(self.id), self.to)
        return NO_REPLY


@attrs.frozen
class Heal(FilesVerb):
    """End every partition, cut and hold."""

    word = "heal"

    async def play(self, world: World) -> Reply:
        world.link.heal()
        return NO_REPLY


@attrs.frozen
class Crash(FilesVerb):
    """End an engine's run. Its replica goes on syncing."""

    word = "crash"
    shorthand = "engine"

    engine: str

    def check(self, scope: ScriptScope) -> None:
        scope.stop(scope.running(self.engine))

    async def play(self, world: World) -> Reply:
        world.crash(self.engine)
        return NO_REPLY


@attrs.frozen
class Start(FilesVerb):
    """Begin an engine's next run, in which its agents resume. With `person`, another signs in."""

    word = "start"
    shorthand = "engine"
    name_fields = ("person",)

    engine: str
    crash_at: int | None = None
    person: str | None = None
    account: str | None = None

    def __attrs_post_init__(self) -> None:
        if self.person is not None:
            account_of(self.person, self.account)
        elif self.account is not None:
            raise ValueError('"account" goes with "person"')

    def check(self, scope: ScriptScope) -> None:
        if scope.engine(self.engine) not in scope.down:
            raise BadScenario(f"{quoted(self.engine)} is running. Did you mean to crash it first?")
        if self.person is not None:
            scope.sign_in(self.engine, self.person)
        if self.crash_at is None:
            scope.down.remove(self.engine)

    async def play(self, world: World) -> Reply:
        if self.person is not None:
            world.devices[self.engine].sign_in(self.person, account_of(self.person, self.account))
        await world.start(self.engine, self.crash_at)
        return NO_REPLY


@attrs.frozen
class Clock(FilesVerb):
    """Step the wall clock of an engine's machine."""

    word = "clock"

    engine: str
    jump: Offset

    def check(self, scope: ScriptScope) -> None:
        scope.jump(self.engine, self.jump)

    async def play(self, world: World) -> Reply:
        device = world.devices[self.engine]
        device.clock.jump(self.jump)
        world.kernel.trace.append(ClockJumped(world.kernel.now_ms, device.machine, int(self.jump)))
        for engine in world.engines.values():
            if engine.device.machine == device.machine:
                engine.wake()
        return NO_REPLY


@attrs.frozen
class Disk(FilesVerb):
    """Give a running engine's disk one fault. With no fault given, or after a crash, it works."""

    word = "disk"

    engine: str
    read_only: bool = False
    unreadable: bool = False  # Reads of synced files fail.
    gone: bool = False  # It is not there at all, as when a drive is unmounted.

    def __attrs_post_init__(self) -> None:
        if self.read_only + self.unreadable + self.gone > 1:
            raise ValueError("a disk has one fault at a time")

    @property
    def fault(self) -> DiskFault | None:
        if self.read_only:
            return "readOnly"
        return "unreadable" if self.unreadable else "gone" if self.gone else None

    def needs(self) -> Iterator[str]:
        yield "diskFaults"

    def check(self, scope: ScriptScope) -> None:
        (scope.failing.add if self.fault else scope.failing.discard)(scope.running(self.engine))

    async def play(self, world: World) -> Reply:
        world.set_disk_fault(self.engine, self.fault)
        return NO_REPLY


VERBS = (Partition, Cut, Hold, Release, Heal, Redeliver, Crash, Start, Clock, Disk)
