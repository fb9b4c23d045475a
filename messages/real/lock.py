"""A lock between processes. The kernel frees it when its holder dies, however that happens."""

import fcntl
import os


class FolderLock:
    """Exclusive and re-entrant. It is held on the folder itself, so taking it writes nothing."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._depth = 0
        self._folder = -1

    def __enter__(self) -> None:
        if self._depth == 0:
            self._folder = os.open(self._path, os.O_RDONLY | os.O_DIRECTORY)
            try:
                fcntl.flock(self._folder, fcntl.LOCK_EX)
            except BaseException:
                os.close(self._folder)
                raise
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            os.close(self._folder)
