"""A replica's files, in memory."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext

from messages.disk import TooLarge, Watch

_NO_LOCK = nullcontext()
_NOTHING: Mapping[str, bool] = {}


class Crash(BaseException):
    """The machine stopped. No handler for ordinary errors may catch this."""


class MemoryDisk:
    """The `messages.Disk` contract over a dictionary. Folders exist while they hold something."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._entries: dict[str, dict[str, bool]] = {}
        self._watchers: dict[str, list[dict[str, bool]]] = {}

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

    def watch(self, folder: str) -> Watch:
        pending = dict(self._entries.get(folder, ()))
        self._watchers.setdefault(folder, []).append(pending)

        def changes() -> Mapping[str, bool]:
            if not pending:
                return _NOTHING
            taken = pending.copy()
            pending.clear()
            return taken

        return changes

    def lock(self) -> AbstractContextManager[object]:
        return _NO_LOCK

    def put(self, path: str, data: bytes | None) -> None:
        """Set or remove a file, and tell the watchers."""
        self.store(path, data)
        self.tell_watchers(path)

    def store(self, path: str, data: bytes | None) -> None:
        if data is None:
            self.files.pop(path, None)
        else:
            self.files[path] = data

    def tell_watchers(self, path: str) -> None:
        exists = path in self.files
        while path:
            path, _, name = path.rpartition("/")
            entries = self._entries.setdefault(path, {})
            if exists:
                entries[name] = True
            else:
                entries.pop(name, None)
            for pending in self._watchers.get(path, ()):
                pending[name] = exists
            exists = bool(entries)

    def forget_watchers(self) -> None:
        self._watchers.clear()
