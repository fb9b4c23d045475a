"""A model of a file sync tool between replicas.

1. Every write or removal is a new version of its path. Of two versions the later write wins.
2. A replica that lacks a version fetches it from its writer, or from any replica that it can
   reach and that has it. With no route, the fetch stalls until something changes.
3. A transfer can be lost, late, repeated or torn. A lost or torn one is made again, so the
   replicas agree in the end once nothing is cut.
4. A landing can leave a copy under a sync tool's name for it, and a removal can be undone.
5. As with Syncthing, a file can be absent while it is replaced, and of two writes made in
   ignorance of each other the earlier can win after all, as when its clock was fast.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from random import Random
from typing import NamedTuple

import attrs

from sim.kernel.agenda import Actor, Kernel, Runaway
from sim.kernel.traffic import Faults, How, Landed, Lost, Stalled

_RETRY_MS = 200
_REWRITES_MAX = 200  # of one path in one step; past that, replicas are fighting over it
_ROUTINE_REWRITES_MAX = 1000  # A `settle` on a very slow link can span days of hourly writes.
_COPY_NAMES = (
    ".syncthing.{stem}.json.tmp",
    "{stem}.sync-conflict-20260101-000000-IUXCQVT.json",
    "{stem}.json.1a2b3c4d.partial",
    "{stem}.json.conflict1",
    "{stem} (conflicted copy 2026-01-01).json",
    "{stem}-laptop.json",
    "{stem} 2.json",
)


@attrs.define
class _Version:
    number: int
    data: bytes | None
    writer: str
    awaited: int  # the number of the latest version, up to this one, that `settle` waits for
    knew: int  # the number of the latest version by another writer that this one follows from
    by_link: bool = False  # The link's own writes draw no further faults, so that they end.


class _Transfer(NamedTuple):
    path: str
    source: str
    version: _Version
    sent_ms: int
    mishap: How | None


_NEVER = _Version(0, None, "", 0, 0)


class _Arrival(NamedTuple):
    target: str
    transfer: int


class _Retry(NamedTuple):
    """A transfer was lost, and it is time to make it again."""

    target: str
    path: str
    source: str
    sent_ms: int
    tearable: bool


class Link(Actor):
    def __init__(
        self, kernel: Kernel, names: Iterable[str], land: Callable[[Landed], None]
    ) -> None:
        super().__init__("link")
        self.faults = Faults()
        self.last_arrival_ms = 0
        self.rewrites: Counter[tuple[str, bool]] = Counter()  # The script clears it at each step.
        self._kernel = kernel
        self._land = land
        self._versions: dict[str, dict[str, _Version]] = {name: {} for name in names}
        self._streams: dict[str, Random] = {}
        self._count = 0
        self._contents: dict[str, bytes] = {}  # what each path last held
        self._fresh: dict[tuple[str, str], None] = {}  # (writer, path), not offered yet
        self._cuts: set[tuple[str, str]] = set()  # (source, target)
        self._holds: set[tuple[str, str]] = set()  # (target, path)
        self.absent: set[str] = set()  # replicas that have not been set up to sync yet
        self._stalled: dict[str, dict[str, None]] = {}  # path -> targets
        self._in_flight: dict[str, dict[int, _Transfer]] = {name: {} for name in self._versions}

    async def run(self, kernel: Kernel) -> None:
        while True:
            event = await kernel.receive(self)
            if type(event) is _Arrival:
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
        before = self._versions[writer].get(path, _NEVER)
        awaited = before.awaited if routine else self._count
        knew = before.knew if before.writer == writer else before.number
        self._versions[writer][path] = _Version(self._count, data, writer, awaited, knew, by_link)
        if data is not None:
            self._contents[path] = data
        self.rewrites[path, routine] += 1
        if self.rewrites[path, routine] > (_ROUTINE_REWRITES_MAX if routine else _REWRITES_MAX):
            raise Runaway(f"{path} is rewritten again and again.")
        if not self._fresh:
            self._kernel.after(0, None, self._offer)
        self._fresh[writer, path] = None

    def set_faults(self, faults: Faults) -> None:
        self.faults = faults
        self._retry_stalled()

    def connect(self, replica: str) -> None:
        """An `absent` replica begins to sync."""
        self.absent.discard(replica)
        self._retry_stalled()

    def cut(self, source: str, target: str) -> None:
        self._cuts.add((source, target))

    def hold(self, path: str, target: str) -> None:
        self._holds.add((target, path))

    def heal(self) -> None:
        self._cuts.clear()
        self._holds.clear()
        self._retry_stalled()

    def hurry(self, target: str) -> None:
        """Let everything that is on its way to a replica arrive now."""
        for transfer in list(self._in_flight[target]):
            self._arrive(target, transfer)

    def redeliver(self, path: str, target: str) -> None:
        """Land a file on a replica again. A removed one comes back as a new write."""
        if (target, path) in self._holds or target in self.absent:
            return
        now_ms, own = self._kernel.now_ms, self._versions[target].get(path)
        version = own or max(
            (versions.get(path, _NEVER) for versions in self._versions.values()),
            key=lambda each: each.number,
        )
        if version.data is not None:
            self._versions[target][path] = version
            how: How = "again" if own else "whole"
            self._deliver(target, path, version.data, how, version.writer, now_ms)
            self._pass_on(path)
        elif path in self._contents:
            self._write(target, path, self._contents[path], "restored")

    def occupy(self, path: str, target: str) -> None:
        """A file from nowhere takes a path on a replica, and syncs."""
        self._write(target, path, b"{}", "copy")

    def _offer(self) -> None:
        fresh, self._fresh = self._fresh, {}
        for writer, path in fresh:
            for target in self._versions:
                self._fetch(target, path, writer)

    def _is_open(self, source: str, target: str, path: str) -> bool:
        if self.absent and (source in self.absent or target in self.absent):
            return False
        return (source, target) not in self._cuts and (target, path) not in self._holds

    def _fetch(self, target: str, path: str, source: str, *, tearable: bool = True) -> None:
        """Start to bring `target` the version of `path` that `source` has."""
        version = self._versions[source][path]
        if version.number <= self._versions[target].get(path, _NEVER).number:
            return
        if self.faults.loss >= 1 or not self._is_open(source, target, path):
            held = (target, path) in self._holds
            self._kernel.trace.append(Stalled(self._kernel.now_ms, target, path, held))
            self._reroute(target, path)
            return
        rng = self._stream(target)
        if self.faults.loss and rng.random() < self.faults.loss:
            delay_ms, awaited = self._delay_ms(rng) + _RETRY_MS, self._awaits(target, path, version)
            retry = _Retry(target, path, source, self._kernel.now_ms, tearable)
            self._kernel.send(self, retry, delay_ms, awaited)
            self.last_arrival_ms = max(self.last_arrival_ms, self._kernel.now_ms + delay_ms)
            return
        mishap: How | None = None
        if tearable and self._befalls(target, self.faults.torn):
            mishap = "torn"
        elif tearable and self._befalls(target, self.faults.gap):
            mishap = "gap"
        self._send(target, path, source, version, mishap)
        if self.faults.duplicate and rng.random() < self.faults.duplicate:
            self._send(target, path, source, version, None)

    def _retry(self, target: str, path: str, source: str, sent_ms: int, tearable: bool) -> None:
        self._kernel.trace.append(Lost(self._kernel.now_ms, target, path, source, sent_ms, False))
        self._fetch(target, path, source, tearable=tearable)

    def _reroute(self, target: str, path: str) -> None:
        """Fetch the newest version within reach, and stall if there is a newer one beyond."""
        numbers = {name: v.get(path, _NEVER).number for name, v in self._versions.items()}
        near = [n for n in numbers if self.faults.loss < 1 and self._is_open(n, target, path)]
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

    def _awaits(self, target: str, path: str, version: _Version) -> bool:
        return version.awaited > self._versions[target].get(path, _NEVER).number

    def _send(
        self, target: str, path: str, source: str, version: _Version, mishap: How | None
    ) -> None:
        kernel = self._kernel
        self._count += 1
        self._in_flight[target][self._count] = _Transfer(
            path, source, version, kernel.now_ms, mishap
        )
        delay_ms = self._delay_ms(self._stream(target))
        awaited = self._awaits(target, path, version)
        kernel.send(self, _Arrival(target, self._count), delay_ms, awaited)
        self.last_arrival_ms = max(self.last_arrival_ms, kernel.now_ms + delay_ms)

    def _arrive(self, target: str, transfer: int) -> None:
        if transfer not in self._in_flight[target]:
            return  # It was hurried.
        path, source, version, sent_ms, mishap = self._in_flight[target].pop(transfer)
        faults = self.faults
        own = self._versions[target].get(path, _NEVER)
        if version.number < own.number:
            return
        if not self._is_open(source, target, path):
            self._kernel.trace.append(
                Lost(self._kernel.now_ms, target, path, source, sent_ms, True)
            )
            self._reroute(target, path)
        elif version is own:
            self._deliver(target, path, version.data, "again", source, sent_ms)
        elif mishap and version.data and (own.data or mishap == "torn"):
            part = version.data[: self._stream(target).randrange(2) * len(version.data) // 2]
            self._deliver(target, path, part if mishap == "torn" else None, mishap, source, sent_ms)
            self._fetch(target, path, source, tearable=False)
        elif own.data and _collide(target, own, version) and self._befalls(target, faults.upset):
            self._versions[target][path] = version
            self._write(target, path, own.data, "upset")
        elif version.data is None and own.data and self._befalls(target, faults.restore):
            self._write(target, path, own.data, "restored")
        else:
            self._versions[target][path] = version
            self._deliver(target, path, version.data, "whole", source, sent_ms)
            if version.data and not version.by_link and self._befalls(target, faults.conflict):
                self._leave_copy(target, path, own.data or version.data)
            if self._stalled:
                self._pass_on(path)

    def _leave_copy(self, target: str, path: str, data: bytes) -> None:
        folder, _, name = path.rpartition("/")
        copy = self._stream(target).choice(_COPY_NAMES).format(stem=name.removesuffix(".json"))
        self._write(target, f"{folder}/{copy}", data, "copy")

    def _write(self, target: str, path: str, data: bytes, how: How) -> None:
        self._deliver(target, path, data, how, target, self._kernel.now_ms)
        self.wrote(target, path, data, by_link=True)

    def _deliver(
        self, target: str, path: str, data: bytes | None, how: How, source: str, sent_ms: int
    ) -> None:
        self._land(Landed(self._kernel.now_ms, target, path, data, how, source, sent_ms))

    def _befalls(self, target: str, chance: float) -> bool:
        return chance > 0 and self._stream(target).random() < chance

    def _delay_ms(self, rng: Random) -> int:
        low_ms, high_ms = self.faults.delay_min_ms, self.faults.delay_max_ms
        return low_ms + int(rng.random() * (high_ms - low_ms + 1))

    def _stream(self, target: str) -> Random:
        if target not in self._streams:
            self._streams[target] = self._kernel.stream(f"link/{target}")
        return self._streams[target]


def _collide(target: str, own: _Version, incoming: _Version) -> bool:
    """Whether a replica's own write and a later one were made in ignorance of each other."""
    mine = own.writer == target and not own.by_link
    return mine and incoming.writer != target and incoming.knew < own.number
