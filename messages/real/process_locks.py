"""Names, such as agents' handles, that running processes hold.

Each holder keeps a shared lock on the name's file in the state folder. The kernel drops that lock
when the process ends, so any later process can tell that it has, even after SIGKILL.
"""

import fcntl
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from messages.keys import decode_key, encode_key, is_encoded_key
from messages.real.disk import RealDisk

_LEAVING_MARK = b"leaves when its last host ends\n"


class ProcessLocks:
    def __init__(self, disk: RealDisk, folder: str) -> None:
        self._disk = disk
        self._folder = disk.state / folder

    def hold(self, name: str, *, leaving: bool = False) -> BinaryIO:
        """Hold a name until the returned file is closed."""
        with self._disk.lock():
            self._folder.mkdir(exist_ok=True)
            # On NFS a shared lock needs read access, and an exclusive one needs write access.
            file = (self._folder / encode_key(name)).open("a+b", buffering=0)
            try:
                fcntl.flock(file, fcntl.LOCK_SH)
                if leaving and file.tell() == 0:
                    file.write(_LEAVING_MARK)
            except BaseException:
                file.close()
                raise
            return file

    def sweep(self, on_leave: Callable[[str], None] | None = None) -> set[str]:
        """Remove the files of names that no process holds, and return the names still held.

        `on_leave` is called for each removed name that was held with `leaving`.
        """
        names = set()
        with self._disk.lock():
            for path in self._folder.glob("*"):
                if is_encoded_key(path.name):
                    names.add(name := decode_key(path.name))
                    with path.open("r+b") as file, suppress(BlockingIOError):
                        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        if on_leave and file.read(1):
                            on_leave(name)
                        path.unlink()
                        names.remove(name)
        return names
