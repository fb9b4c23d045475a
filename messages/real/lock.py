"""A lock between processes. The kernel frees it when its holder dies, however that happens."""

import fcntl
import os


class FileLock:
    """Exclusive and re-entrant. The file is opened for writing, which NFS needs for such a lock."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._depth = 0
        self._file = -1

    def __enter__(self) -> None:
        if self._depth == 0:
            self._file = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX)
            except BaseException:
                os.close(self._file)
                raise
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            os.close(self._file)
