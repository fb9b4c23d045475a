"""The choices of a files world, for `sim explore`, and the order that a run took."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any

import attrs

from sim.files.actors.world import World
from sim.files.events import Call, Removed, Wrote
from sim.files.link import SyncLink
from sim.files.places import place_of
from sim.files.verbs import faults, sessions
from sim.files.verbs.base import CallVerb
from sim.files.verbs.schedule import CrashAndStart, Duplicate, Land, OnOneVersion, Tear
from sim.kernel.trace import Event
from sim.kernel.traffic import FileVersion, Landed
from sim.scenario.events import Stepped
from sim.scenario.model import Settle, Step, Verb, Wait
from sim.scenario.schedules import Effect, Move, NextStep

# The key is the engine that crashes, or what lands.
_Move = Move[str | tuple[type[OnOneVersion], FileVersion]]

_ROSTER_CHANGES = (sessions.Join, sessions.Leave, sessions.Rename, sessions.Frame)


def bounds() -> tuple[str, ...]:
    return (
        "A fault is a repeated landing, a half-written one, or a crash with a restart at once, "
        "before any write or between steps.",
        "Files land one at a time between steps, in any order, and may stay on their way through a "
        "`wait`. A `settle` lands them all.",
        "Not varied: the seed, the clocks, landings inside a call or a wait, and the last "
        "listings of the ending. The link's own chances of faults are ignored.",
    )


class FilesChooser:
    def __init__(self, world: World) -> None:
        self._world = world
        self._link = world.link
        self._trace = world.kernel.trace
        self._before_script = world.link.latest_version
        self._events = self._at_ms = 0
        self._writes: list[int] = []

    def moves(self, with_faults: bool) -> list[_Move]:
        found: list[_Move] = []
        for name in self._world.devices:
            if with_faults:
                if name in self._world.engines:
                    found.append(_Move(name, name, is_fault=True))
                found += [self._move(Tear, file) for file in Tear.among(self._link, name)]
                landed = Duplicate.among(self._link, name)
                found += [
                    self._move(Duplicate, file)
                    for file in landed
                    if file.version > self._before_script
                ]
            found += [self._move(Land, file) for file in Land.among(self._link, name)]
        return found

    def _move(self, verb: type[OnOneVersion], file: FileVersion) -> _Move:
        device, path = self._world.devices[file.target], file.path
        # A new file takes its place in a folder's listing, so its order can be seen later.
        is_unnoticed = (
            file.has_bytes and path in device.disk.files and device.is_anothers_private_file(path)
        )
        if is_unnoticed and not self._link.may_relay:
            return _Move((verb, file), file.target, verb is not Land, path, runs_nothing=True)
        return _Move((verb, file), file.target, verb is not Land)

    def step_for(self, move: _Move) -> Step:
        if isinstance(move.key, str):
            return Step(CrashAndStart(move.key))
        verb, subject = move.key
        named = verb(to=subject.target, **self._description(subject))
        nth = named.matching(self._world).index(subject) + 1
        return Step(named if nth == 1 else attrs.evolve(named, nth=nth))

    def _description(self, file: FileVersion) -> dict[str, Any]:
        labels, place = self._world.labels, place_of(file.path)
        if place.area == "private":
            return {"presence": file.writer}
        if place.area == "receipts":
            label = labels.by_id.get(place.id)
            if label is not None and labels.id_of(label) == place.id:
                return {"receipt": label, "from_": file.writer}
        elif (label := labels.by_path.get(file.path)) and labels.path_of(label) == file.path:
            return {"id": label}
        return {"from_": file.writer}

    def next_step(self, step: Step) -> NextStep | None:
        if type(step.verb) is Settle and any(map(self._link.on_its_way, self._world.devices)):
            return None
        return NextStep(step)

    def healing_steps(self) -> list[Step]:
        world, verbs = self._world, list[Verb]()
        if any(each.loss >= 1 for each in self._link.settings):
            verbs.append(SyncLink(manual=True))
        if self._link.is_obstructed:
            verbs.append(faults.Heal())
        for name, device in world.devices.items():
            if name not in world.engines:
                verbs.append(faults.Start(name))
            elif device.fault:
                verbs.append(faults.Disk(name))
        return [Step(verb) for verb in verbs]

    def before_step(self) -> None:
        self._events, self._at_ms = len(self._trace), self._world.kernel.now_ms
        self._writes = [device.writes for device in self._world.devices.values()]

    def effect(self, step: Step) -> Effect:
        events = self._trace[self._events :]
        calls = [event for event in events if type(event) is Call]
        is_restored = any(type(event) is Landed and event.how == "restored" for event in events)
        changes = [op for call in calls for op in call.ops if isinstance(op, Wrote | Removed)]
        crashes = [
            Step(CrashAndStart(device.name, number))
            for device, before in zip(self._world.devices.values(), self._writes, strict=True)
            for number in range(1, device.writes - before + 1)
        ]
        return Effect(
            places={call.engine for call in calls},
            everywhere=is_restored or self._link.may_relay or not self._is_local(step.verb),
            time_passed=self._world.kernel.now_ms != self._at_ms,
            sent=bool(changes),
            written={_file_name(op.path) for op in changes},
            crashes=crashes,
        )

    def _is_local(self, verb: Verb) -> bool:
        """Whether it matters only where it makes the implementation run, and to the time."""
        if isinstance(verb, CallVerb):
            changes_served_roster = isinstance(verb, _ROSTER_CHANGES) and not self._world.own_roster
            return verb.arrive_at is None and not changes_served_roster
        if isinstance(verb, CrashAndStart):
            return verb.before_write is None
        return isinstance(verb, Wait | Settle | OnOneVersion)

    def tied(self) -> Collection[str]:
        return {_file_name(path) for path in self._link.tied}


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]


def order_of(trace: Sequence[Event]) -> Hashable:
    """What landed on each replica in each step, without the times and the random ids."""
    numbers: dict[str, int] = {}  # by id
    orders: defaultdict[str, list[object]] = defaultdict(list)
    step = 0
    for event in _with_operations(trace):
        if type(event) is Stepped:
            step = event.number
        elif isinstance(event, Wrote | Landed):
            place = place_of(event.path)
            number = numbers.setdefault(place.id, len(numbers))
            if isinstance(event, Landed) and step:
                file = (place.area, number, place.name, event.source)
                orders[event.replica].append((step, *file, event.how))
    return frozenset((replica, *order) for replica, order in orders.items())


def _with_operations(trace: Sequence[Event]) -> Iterator[object]:
    for event in trace:
        yield from event.ops if type(event) is Call else (event,)
