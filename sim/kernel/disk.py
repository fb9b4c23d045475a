"""The library's `Disk` contract in memory, for examples and tests."""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, nullcontext

from messages.disk import TooLarge, Watch
from sim.kernel.files import FileTree

_NO_LOCK = nullcontext()
_NOTHING: Mapping[str, bool] = {}


class WatchedDisk:
    """The watches and the lock of a `Disk` that is told of each path that changes."""

    def __init__(self) -> None:
        self._watchers: dict[str, list[dict[str, None]]] = {}

    def names(self, folder: str) -> Collection[str]:
        raise NotImplementedError

    def watch(self, folder: str) -> Watch:
        pending: dict[str, None] = {"": None}  # The empty name stands for every entry.
        self._watchers.setdefault(folder, []).append(pending)

        def changes() -> Mapping[str, bool]:
            if not pending:
                return _NOTHING
            present = self.names(folder)
            taken = {name: name in present for name in (present if "" in pending else pending)}
            pending.clear()
            return taken

        return changes

    def lock(self) -> AbstractContextManager[object]:
        return _NO_LOCK

    def tell_watchers(self, path: str) -> None:
        while path:
            path, _, name = path.rpartition("/")
            for pending in self._watchers.get(path, ()):
                pending[name] = None


class MemoryDisk(FileTree, WatchedDisk):
    def __init__(self) -> None:
        FileTree.__init__(self)
        WatchedDisk.__init__(self)

    def read(self, path: str, limit: int | None) -> bytes:
        data = self.files.get(path)
        if data is None:
            raise FileNotFoundError(path)
        if limit is not None and len(data) > limit:
            raise TooLarge(path)
        return data

    def write(self, path: str, data: bytes, *, replace: bool = True) -> None:
        if not replace and path in self.files:
            raise FileExistsError(path)
        self.put(path, data)

    def remove(self, path: str) -> None:
        if path in self.files:
            self.put(path, None)

    def put(self, path: str, data: bytes | None) -> None:
        """Set or remove a file, and tell the watchers."""
        self.store(path, data)
        self.tell_watchers(path)
