"""A model of a file sync tool between replicas.

1. Every write or removal is a new version of its path. Of two versions the later write wins.
2. A replica that lacks a version fetches it from its writer, or from any replica that it can
   reach and that has it. With no route, the fetch stalls until something changes.
3. A transfer can be lost, late, repeated or torn. A lost or torn one is made again, so the
   replicas agree in the end once nothing is cut.
4. A landing can leave a copy under a sync tool's name for it, and a removal can be undone.
5. As with Syncthing, a file can be absent while it is replaced, and of two concurrent writes the
   earlier can win after all, as when its clock was fast.
6. Each direction can have faults of its own. On a manual one, a transfer waits for `land`.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from random import Random

from sim.kernel.scheduler import Actor, Kernel, Runaway
from sim.kernel.traffic import Faults, FileVersion, Landed, LandingKind, Lost, Stalled
from sim.kernel.transfers import (
    COPY_NAMES,
    NO_VERSION,
    Arrival,
    Retry,
    Transfer,
    Version,
    are_concurrent,
    file_version,
)

_RETRY_MS = 200
_REWRITES_MAX = 200  # of one path in one step; past that, replicas are fighting over it
_ROUTINE_REWRITES_MAX = 1000  # A `settle` on a very slow link can span days of hourly writes.


class LinkActor(Actor):
    def __init__(
        self, kernel: Kernel, names: Iterable[str], land: Callable[[Landed], None]
    ) -> None:
        super().__init__("link")
        self.faults = Faults()
        self.delay_max_ms = self.faults.delay_max_ms  # in any direction
        self.last_arrival_ms = 0
        self.tied: set[str] = set()  # paths that two replicas wrote in the same millisecond
        self.rewrites: Counter[tuple[str, bool]] = Counter()  # The script clears it at each step.
        self._kernel = kernel
        self._land = land
        self._versions: dict[str, dict[str, Version]] = {name: {} for name in names}
        self._routes: dict[tuple[str, str], Faults] = {}  # (source, target), in place of `faults`
        self._latest: dict[str, Version] = {}  # by path
        self._awaiting_land: dict[int, str] = {}  # transfer -> target, on a manual link
        self._streams: dict[str, Random] = {}
        self._count = 0
        self._contents: dict[str, bytes] = {}  # what each path last held
        self._unoffered: dict[tuple[str, str], None] = {}  # (writer, path)
        self._cuts: set[tuple[str, str]] = set()  # (source, target)
        self._holds: set[tuple[str, str]] = set()  # (target, path)
        self.absent: set[str] = set()  # replicas that have not been set up to sync yet
        self._stalled: dict[str, dict[str, None]] = {}  # path -> targets
        self._in_flight: dict[str, dict[int, Transfer]] = {name: {} for name in self._versions}

    async def run(self, kernel: Kernel) -> None:
        while True:
            event = await kernel.receive(self)
            if type(event) is Arrival:
                self._arrive(*event)
            else:
                self._retry(*event)

    def wrote(
        self,
        writer: str,
        path: str,
        data: bytes | None,
        *,
        routine: bool = False,
        by_link: bool = False,
    ) -> None:
        """Take a change made on a replica. `settle` does not wait for a `routine` one."""
        self._count += 1
        before = self._versions[writer].get(path, NO_VERSION)
        awaited = before.awaited if routine else self._count
        based_on = before.based_on if before.writer == writer else before.number
        latest, now_ms = self._latest.get(path, NO_VERSION), self._kernel.now_ms
        if latest.written_ms == now_ms and latest is not before:
            self.tied.add(path)
        version = Version(self._count, data, writer, awaited, based_on, now_ms, by_link)
        self._versions[writer][path] = self._latest[path] = version
        if data is not None:
            self._contents[path] = data
        self.rewrites[path, routine] += 1
        if self.rewrites[path, routine] > (_ROUTINE_REWRITES_MAX if routine else _REWRITES_MAX):
            raise Runaway(f"{path} is rewritten again and again.")
        if not self._unoffered:
            self._kernel.after(0, None, self._offer)
        self._unoffered[writer, path] = None

    @property
    def settings(self) -> list[Faults]:
        return [self.faults, *self._routes.values()]

    @property
    def latest_version(self) -> int:
        return max((version.number for version in self._latest.values()), default=0)

    @property
    def is_obstructed(self) -> bool:
        return bool(self._cuts or self._holds)

    @property
    def may_relay(self) -> bool:
        """Whether a file may have to go by way of a third replica."""
        has_dead_route = self._routes and any(each.loss >= 1 for each in self.settings)
        return len(self._versions) > 2 and bool(self._cuts or has_dead_route)

    def set_faults(self, faults: Faults, routes: Iterable[tuple[str, str]] | None = None) -> None:
        """For the given (source, target) directions, or else for the whole link."""
        self._change_faults(faults, routes)
        self._retry_stalled()

    def _change_faults(self, faults: Faults, routes: Iterable[tuple[str, str]] | None) -> None:
        if routes is None:
            self.faults, self._routes = faults, {}
        else:
            self._routes.update(dict.fromkeys(routes, faults))
        self.delay_max_ms = max(each.delay_max_ms for each in self.settings)
        waiting, self._awaiting_land = self._awaiting_land, {}
        for transfer, target in waiting.items():
            if transfer in self._in_flight[target]:
                self._schedule(target, transfer)

    def connect(self, replica: str) -> None:
        """An `absent` replica begins to sync."""
        self.absent.discard(replica)
        self._retry_stalled()

    def cut(self, source: str, target: str) -> None:
        self._cuts.add((source, target))
        for number, transfer in list(self._in_flight[target].items()):
            if number in self._awaiting_land and transfer.source == source:
                self._reroute(target, transfer.path)  # No arrival will come to find the cut.

    def hold(self, path: str, target: str) -> None:
        self._holds.add((target, path))

    def release(self, path: str, target: str) -> None:
        self._holds.discard((target, path))
        self._pass_on(path)

    def heal(self) -> None:
        self._cuts.clear()
        self._holds.clear()
        self._retry_stalled()

    def reset(self) -> None:
        """Heal, and go back to the default settings."""
        self._change_faults(Faults(), None)
        self.heal()

    def land_all(self, target: str) -> None:
        """Let everything that is on its way to a replica arrive now."""
        for transfer in list(self._in_flight[target]):
            self._arrive(target, transfer)

    def on_its_way(self, target: str) -> list[FileVersion]:
        """The versions that could land on a replica now and be new to it, the oldest first."""
        own, found = self._versions[target], dict[int, FileVersion]()
        for number, (path, source, version, *_) in self._in_flight[target].items():
            is_new = version.number > own.get(path, NO_VERSION).number
            if is_new and self._is_open(source, target, path):
                found.setdefault(version.number, file_version(target, path, version, number))
        return [found[number] for number in sorted(found)]

    def has_landed(self, target: str) -> list[FileVersion]:
        """What could land on a replica again, the oldest first: others' files and removed ones."""
        found = [
            file_version(target, path, version, None)
            for path, version in self._versions[target].items()
            if (version.writer != target if version.data else version.data is None)
            and (target, path) not in self._holds
        ]
        return sorted(found, key=lambda each: each.version)

    def land(self, file: FileVersion) -> None:
        """Let something that is on its way arrive now."""
        assert file.transfer
        self._arrive(file.target, file.transfer)

    def tear(self, file: FileVersion) -> None:
        """The first half of something that is on its way lands now. The whole is still to come."""
        assert file.transfer
        path, source, version, sent_ms, _ = self._in_flight[file.target][file.transfer]
        half = version.data and version.data[: len(version.data) // 2]
        self._deliver(file.target, path, half, "torn", source, sent_ms)

    def redeliver(self, path: str, target: str) -> None:
        """Land a file on a replica again. A removed one comes back as a new write."""
        if (target, path) in self._holds or target in self.absent:
            return
        now_ms, own = self._kernel.now_ms, self._versions[target].get(path)
        version = own or max(
            (versions.get(path, NO_VERSION) for versions in self._versions.values()),
            key=lambda each: each.number,
        )
        if version.data is not None:
            self._versions[target][path] = version
            how: LandingKind = "again" if own else "whole"
            self._deliver(target, path, version.data, how, version.writer, now_ms)
            self._pass_on(path)
        elif path in self._contents:
            self._write(target, path, self._contents[path], "restored")

    def occupy(self, path: str, target: str) -> None:
        """A file from nowhere takes a path on a replica, and syncs."""
        self._write(target, path, b"{}", "copy")

    def _offer(self) -> None:
        unoffered, self._unoffered = self._unoffered, {}
        for writer, path in unoffered:
            for target in self._versions:
                if target != writer:
                    self._fetch(target, path, writer)

    def _faults_on(self, source: str, target: str) -> Faults:
        return self._routes.get((source, target), self.faults) if self._routes else self.faults

    def _is_alive(self, source: str, target: str, path: str) -> bool:
        return self._faults_on(source, target).loss < 1 and self._is_open(source, target, path)

    def _is_open(self, source: str, target: str, path: str) -> bool:
        if self.absent and (source in self.absent or target in self.absent):
            return False
        return (source, target) not in self._cuts and (target, path) not in self._holds

    def _fetch(self, target: str, path: str, source: str, *, tearable: bool = True) -> None:
        """Start to bring `target` the version of `path` that `source` has."""
        version = self._versions[source][path]
        if version.number <= self._versions[target].get(path, NO_VERSION).number:
            return
        if not self._is_alive(source, target, path):
            held = (target, path) in self._holds
            self._kernel.trace.append(Stalled(self._kernel.now_ms, target, path, held))
            self._reroute(target, path)
            return
        faults = self._faults_on(source, target)
        if self._happens(target, faults.loss):
            delay_ms = self._delay_ms(target, faults) + _RETRY_MS
            awaited = self._awaits(target, path, version)
            retry = Retry(target, path, source, self._kernel.now_ms, tearable)
            self._kernel.send(self, retry, delay_ms, awaited)
            self.last_arrival_ms = max(self.last_arrival_ms, self._kernel.now_ms + delay_ms)
            return
        damage: LandingKind | None = None
        if tearable and self._happens(target, faults.torn):
            damage = "torn"
        elif tearable and self._happens(target, faults.gap):
            damage = "gap"
        self._send(target, path, source, version, damage)
        if self._happens(target, faults.duplicate):
            # An engine takes in a whole millisecond at once, and would not see it land twice.
            self._send(target, path, source, version, None, extra_ms=1)

    def _retry(self, target: str, path: str, source: str, sent_ms: int, tearable: bool) -> None:
        self._kernel.trace.append(Lost(self._kernel.now_ms, target, path, source, sent_ms, False))
        self._fetch(target, path, source, tearable=tearable)

    def _reroute(self, target: str, path: str) -> None:
        """Fetch the newest version within reach, and stall if there is a newer one beyond."""
        numbers = {name: v.get(path, NO_VERSION).number for name, v in self._versions.items()}
        near = [n for n in numbers if self._is_alive(n, target, path)]
        best = max([target, *near], key=numbers.__getitem__)
        if numbers[best] < max(numbers.values()):
            self._stalled.setdefault(path, {})[target] = None
        if best != target:
            self._fetch(target, path, best)

    def _retry_stalled(self) -> None:
        for path in list(self._stalled):
            self._pass_on(path)

    def _pass_on(self, path: str) -> None:
        for target in self._stalled.pop(path, ()):
            self._reroute(target, path)

    def _awaits(self, target: str, path: str, version: Version) -> bool:
        return version.awaited > self._versions[target].get(path, NO_VERSION).number

    def _send(
        self,
        target: str,
        path: str,
        source: str,
        version: Version,
        damage: LandingKind | None,
        extra_ms: int = 0,
    ) -> None:
        self._count += 1
        transfer = Transfer(path, source, version, self._kernel.now_ms, damage)
        self._in_flight[target][self._count] = transfer
        self._schedule(target, self._count, extra_ms)

    def _schedule(self, target: str, transfer: int, extra_ms: int = 0) -> None:
        path, source, version, _, _ = self._in_flight[target][transfer]
        kernel, faults = self._kernel, self._faults_on(source, target)
        if faults.manual:
            self._awaiting_land[transfer] = target
            return
        delay_ms = self._delay_ms(target, faults) + extra_ms
        kernel.send(self, Arrival(target, transfer), delay_ms, self._awaits(target, path, version))
        self.last_arrival_ms = max(self.last_arrival_ms, kernel.now_ms + delay_ms)

    def _arrive(self, target: str, transfer: int) -> None:
        if transfer not in self._in_flight[target]:
            return  # A step has landed it already.
        path, source, version, sent_ms, damage = self._in_flight[target].pop(transfer)
        faults = self._faults_on(source, target)
        own = self._versions[target].get(path, NO_VERSION)
        if version.number < own.number:
            return
        if not self._is_open(source, target, path):
            lost = Lost(self._kernel.now_ms, target, path, source, sent_ms, cut=True)
            self._kernel.trace.append(lost)
            self._reroute(target, path)
        elif version is own:
            self._deliver(target, path, version.data, "again", source, sent_ms)
        elif damage and version.data and (own.data or damage == "torn"):
            part = version.data[: self._stream(target).randrange(2) * len(version.data) // 2]
            self._deliver(target, path, part if damage == "torn" else None, damage, source, sent_ms)
            self._fetch(target, path, source, tearable=False)
        elif (
            own.data
            and are_concurrent(target, own, version)
            and self._happens(target, faults.upset)
        ):
            self._versions[target][path] = version
            self._write(target, path, own.data, "upset")
        elif version.data is None and own.data and self._happens(target, faults.restore):
            self._write(target, path, own.data, "restored")
        else:
            self._versions[target][path] = version
            self._deliver(target, path, version.data, "whole", source, sent_ms)
            if version.data and not version.by_link and self._happens(target, faults.conflict):
                self._leave_copy(target, path, own.data or version.data)
            if self._stalled:
                self._pass_on(path)

    def _leave_copy(self, target: str, path: str, data: bytes) -> None:
        folder, _, name = path.rpartition("/")
        copy = self._stream(target).choice(COPY_NAMES).format(stem=name.removesuffix(".json"))
        self._write(target, f"{folder}/{copy}", data, "copy")

    def _write(self, target: str, path: str, data: bytes, how: LandingKind) -> None:
        self._deliver(target, path, data, how, target, self._kernel.now_ms)
        self.wrote(target, path, data, by_link=True)

    def _deliver(
        self,
        target: str,
        path: str,
        data: bytes | None,
        how: LandingKind,
        source: str,
        sent_ms: int,
    ) -> None:
        self._land(Landed(self._kernel.now_ms, target, path, data, how, source, sent_ms))

    def _happens(self, target: str, chance: float) -> bool:
        return chance > 0 and self._stream(target).random() < chance

    def _delay_ms(self, target: str, faults: Faults) -> int:
        low_ms, high_ms = faults.delay_min_ms, faults.delay_max_ms
        return low_ms + int(self._stream(target).random() * (high_ms - low_ms + 1))

    def _stream(self, target: str) -> Random:
        if target not in self._streams:
            self._streams[target] = self._kernel.stream(f"link/{target}")
        return self._streams[target]
