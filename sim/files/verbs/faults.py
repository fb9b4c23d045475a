"""What goes wrong with the link, the machines and their clocks."""

from itertools import permutations
from typing import TYPE_CHECKING

import attrs

from messages.text import quoted
from sim.files.events import Jumped
from sim.scenario.model import NO_REPLY, BadScenario, Reply, Verb
from sim.scenario.values import Offset

if TYPE_CHECKING:
    from sim.files.cast import Cast
    from sim.files.world import World


@attrs.frozen
class Partition(Verb):
    """Cut the link between groups of engines. Those not named form one more group."""

    word = "partition"
    bare = "groups"

    groups: tuple[tuple[str, ...], ...]

    def check(self, cast: "Cast") -> None:
        named = [cast.engine(name) for group in self.groups for name in group]
        if len(set(named)) < len(named):
            raise BadScenario("an engine can be in one group only")

    async def play(self, world: "World") -> Reply:
        group_of = {name: number for number, group in enumerate(self.groups) for name in group}
        for source, target in permutations(world.machines, 2):
            if group_of.get(source) != group_of.get(target):
                world.link.cut(source, target)
        return NO_REPLY


@attrs.frozen
class Cut(Verb):
    """Cut the link one way. A third engine can still pass files on."""

    word = "cut"

    from_: str
    to: str

    def check(self, cast: "Cast") -> None:
        if cast.engine(self.from_) == cast.engine(self.to):
            raise BadScenario("a cut is between two engines")

    async def play(self, world: "World") -> Reply:
        world.link.cut(self.from_, self.to)
        return NO_REPLY


@attrs.frozen
class OnOneFile(Verb):
    id: str
    to: str

    def check(self, cast: "Cast") -> None:
        cast.check_labels([self.id])
        cast.engine(self.to)


@attrs.frozen
class Hold(OnOneFile):
    """Keep one message's file from an engine, by any route."""

    word = "hold"

    async def play(self, world: "World") -> Reply:
        world.link.hold(world.path_of(self.id), self.to)
        return NO_REPLY


@attrs.frozen
class Redeliver(OnOneFile):
    """The file lands on an engine again. A removed file returns as a new write, which syncs."""

    word = "redeliver"

    async def play(self, world: "World") -> Reply:
        world.link.redeliver(world.path_of(self.id), self.to)
        return NO_REPLY


@attrs.frozen
class Heal(Verb):
    """End every partition, cut and hold."""

    word = "heal"

    async def play(self, world: "World") -> Reply:
        world.link.heal()
        return NO_REPLY


@attrs.frozen
class Crash(Verb):
    """End an engine's run. Its replica goes on syncing."""

    word = "crash"
    bare = "engine"

    engine: str

    def check(self, cast: "Cast") -> None:
        cast.stop(cast.running(self.engine))

    async def play(self, world: "World") -> Reply:
        world.machines[self.engine].crash()
        return NO_REPLY


@attrs.frozen
class Start(Verb):
    """Begin an engine's next run, in which its agents resume their sessions."""

    word = "start"
    bare = "engine"

    engine: str
    crash_at: int | None = None

    def check(self, cast: "Cast") -> None:
        if cast.engine(self.engine) not in cast.down:
            raise BadScenario(f"{quoted(self.engine)} is running. Did you mean to crash it first?")
        if self.crash_at is None:
            cast.down.remove(self.engine)

    async def play(self, world: "World") -> Reply:
        machine = world.machines[self.engine]
        machine.drive.crash_in = self.crash_at
        await world.run(machine, machine.start)
        if machine.running and self.crash_at is not None:
            machine.crash()
        return NO_REPLY


@attrs.frozen
class Clock(Verb):
    """Step an engine's wall clock."""

    word = "clock"

    engine: str
    jump: Offset

    def check(self, cast: "Cast") -> None:
        cast.jump(self.engine, self.jump)

    async def play(self, world: "World") -> Reply:
        machine = world.machines[self.engine]
        machine.clock.jump(self.jump)
        world.kernel.trace.append(Jumped(world.kernel.now_ms, self.engine, int(self.jump)))
        machine.wake()
        return NO_REPLY


@attrs.frozen
class Disk(Verb):
    """Make the world read-only to a running engine, or writable again, as a crash does too."""

    word = "disk"

    engine: str
    read_only: bool

    def check(self, cast: "Cast") -> None:
        (cast.read_only.add if self.read_only else cast.read_only.discard)(
            cast.running(self.engine)
        )

    async def play(self, world: "World") -> Reply:
        world.machines[self.engine].mount(self.read_only)
        return NO_REPLY


VERBS = (Partition, Cut, Hold, Heal, Redeliver, Crash, Start, Clock, Disk)
