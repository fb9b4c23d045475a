"""A tree of files in memory."""

from collections.abc import Collection


class Crash(BaseException):
    """The machine stopped. No handler for ordinary errors may catch this."""


class FileTree:
    """Folders exist while they hold something."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._folders: dict[str, dict[str, None]] = {}

    def names(self, folder: str) -> Collection[str]:
        return self._folders.get(folder, ())

    def store(self, path: str, data: bytes | None) -> None:
        """Set a file, or with None remove it."""
        if data is not None:
            if path not in self.files:
                self._add_entry(path)
            self.files[path] = data
        elif self.files.pop(path, None) is not None:
            self._remove_entry(path)

    def _add_entry(self, path: str) -> None:
        folder, _, name = path.rpartition("/")
        if folder not in self._folders:
            self._folders[folder] = {}
            if folder:
                self._add_entry(folder)
        self._folders[folder][name] = None

    def _remove_entry(self, path: str) -> None:
        folder, _, name = path.rpartition("/")
        names = self._folders[folder]
        names.pop(name, None)
        if not names and folder:
            del self._folders[folder]
            self._remove_entry(folder)
