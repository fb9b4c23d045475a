"""Which agents a living process hosts.

Each host keeps a shared lock on its agent's file in the state folder. The kernel drops that lock
when the host ends, so any later process can tell that a session is over, even after SIGKILL.
"""

import fcntl
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from messages.keys import decode_key, encode_key, is_encoded_key
from messages.real.disk import RealDisk

_LEAVING = b"leaves when its last host ends\n"


class Sessions:
    def __init__(self, disk: RealDisk) -> None:
        self._disk = disk
        self._folder = disk.state / "sessions"

    def hold(self, handle: str, *, leaving: bool) -> BinaryIO:
        """Host an agent until the returned file is closed."""
        with self._disk.lock():
            self._folder.mkdir(exist_ok=True)
            file = (self._folder / encode_key(handle)).open("ab", buffering=0)
            try:
                fcntl.flock(file, fcntl.LOCK_SH)
                if leaving and file.tell() == 0:
                    file.write(_LEAVING)
            except BaseException:
                file.close()
                raise
            return file

    def reap(self, leave: Callable[[str], None]) -> set[str]:
        """End the sessions that nobody hosts any more. Returns the handles of the others."""
        hosted = set()
        with self._disk.lock():
            for path in self._folder.glob("*"):
                if is_encoded_key(path.name):
                    hosted.add(handle := decode_key(path.name))
                    with path.open("rb") as file, suppress(BlockingIOError):
                        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        if file.read(1):
                            leave(handle)
                        path.unlink()
                        hosted.remove(handle)
        return hosted
