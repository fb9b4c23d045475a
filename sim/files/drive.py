"""An engine's disk under simulation: it records each operation, and can fail between any two."""

from collections.abc import Callable
from fnmatch import fnmatchcase

from sim.files.events import Denied, Loaded, Op, Removed, Wrote
from sim.kernel.disk import Crash, MemoryDisk
from sim.kernel.link import Link

_LOCAL = "local/"
_MAIL = ("agents/messages/", "agents/chat/")
_WATCHED_READS = (*_MAIL, "agents/receipts/")


class ReadOnly(OSError):
    """The simulated disk's answer to a write while it is read-only."""


class Drive(MemoryDisk):
    def __init__(self, name: str, link: Link, on_change: Callable[[str, bytes | None], None]):
        super().__init__()
        self.ops: list[Op] = []  # of the call in progress
        self.crash_in: int | None = None  # counts down writes and removals
        self.arrive_in: int | None = None  # counts down operations on synced files
        self.clash = False  # whether the next message's path is taken just before it is written
        self.read_only = False  # The world takes no write from the engine. Its state folder does.
        self._name = name
        self._link = link
        self._on_change = on_change

    def read(self, path: str, limit: int | None) -> bytes:
        if self.arrive_in is not None:
            self._count_arrival(path)
        if not path.startswith(_WATCHED_READS):
            return super().read(path, limit)
        loaded = Loaded(path, 0)
        self.ops.append(loaded)
        data = super().read(path, limit)
        loaded.size_bytes = len(data)
        return data

    def write(self, path: str, data: bytes, *, replace: bool = True) -> None:
        self._before_change(path)
        if self.clash and path.startswith(_MAIL):
            self.clash = False
            self._link.occupy(path, self._name)
        super().write(path, data, replace=replace)
        self.ops.append(Wrote(path, data))
        self._changed(path, data)

    def remove(self, path: str) -> None:
        if path in self.files:
            self._before_change(path)
            super().remove(path)
            self.ops.append(Removed(path))
            self._changed(path, None)

    def staged(self) -> tuple[str, ...]:
        """What staging takes: each synced file that no `.zmignore` above it rules out."""
        patterns = {
            path.removesuffix(".zmignore"): data.decode(errors="replace").split()
            for path, data in self.files.items()
            if path.endswith("/.zmignore")
        }
        return tuple(
            path
            for path in sorted(self.files)
            if not path.startswith(_LOCAL)
            and not any(
                path.startswith(folder)
                and path != folder + ".zmignore"
                and any(fnmatchcase(path.removeprefix(folder), each) for each in globs)
                for folder, globs in patterns.items()
            )
        )

    def _before_change(self, path: str) -> None:
        if self.read_only and not path.startswith(_LOCAL):
            self.ops.append(Denied(path))
            raise ReadOnly(path)
        if self.arrive_in is not None:
            self._count_arrival(path)
        if self.crash_in is not None:
            self.crash_in -= 1
            if self.crash_in <= 0:
                raise Crash

    def _count_arrival(self, path: str) -> None:
        if self.arrive_in is not None and not path.startswith(_LOCAL):
            self.arrive_in -= 1
            if self.arrive_in <= 0:
                self.arrive_in = None
                self._link.hurry(self._name)

    def _changed(self, path: str, data: bytes | None) -> None:
        if not path.startswith(_LOCAL):
            self._on_change(path, data)
