"""Which entries of a folder have changed, from Linux's inotify.

The kernel queues an event before the write that causes it returns. So, unlike a library that
relays events from a thread, this can say that nothing has changed up to the present moment.
"""

import ctypes
import os
import struct
import weakref
from collections.abc import Container
from contextlib import suppress

_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVE, _CREATE, _DELETE = 0x2, 0x4, 0x8, 0xC0, 0x100, 0x200
_OVERFLOW, _WATCH_ENDED, _ONLY_FOLDER, _NO_LINK = 0x4000, 0x8000, 0x1000000, 0x2000000
_WANTED = _MODIFY | _ATTRIB | _CLOSE_WRITE | _MOVE | _CREATE | _DELETE | _ONLY_FOLDER | _NO_LINK
_EVENT = struct.Struct("iIII")  # watch, mask, cookie, length of the name that follows

_libc = ctypes.CDLL(None, use_errno=True)


class FolderEvents:
    """Follows the open `folder`. Raises `OSError` if the kernel has no room for that."""

    def __init__(self, folder: int) -> None:
        self._queue = _checked(_libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))
        weakref.finalize(self, os.close, self._queue)
        self._process = os.getpid()
        self._own_watch = self._watch(folder, ".")
        self._subfolders: dict[int, str] = {}  # by watch

    def follow_subfolder(self, folder: int, name: str) -> None:
        """From now on, report a change inside the subfolder under the subfolder's name."""
        self._subfolders[self._watch(folder, name)] = name

    def keep_subfolders(self, names: Container[str]) -> None:
        """Stop following all other subfolders."""
        for watch, name in list(self._subfolders.items()):
            if name not in names:
                _libc.inotify_rm_watch(self._queue, watch)
                del self._subfolders[watch]

    def take(self) -> set[str] | None:
        """The entries touched since the last call, or None if some events were lost."""
        if os.getpid() != self._process:  # After a fork, the queue is the parent's.
            return None
        touched = set()
        with suppress(BlockingIOError):
            while data := os.read(self._queue, 1 << 16):
                end = 0
                while end < len(data):
                    watch, mask, _, length = _EVENT.unpack_from(data, end)
                    end += _EVENT.size + length
                    if mask & _OVERFLOW or (watch == self._own_watch and mask & _WATCH_ENDED):
                        return None
                    if watch in self._subfolders:
                        touched.add(self._subfolders[watch])
                    elif watch == self._own_watch and length:
                        touched.add(os.fsdecode(data[end - length : end].rstrip(b"\0")))
        return touched

    def _watch(self, folder: int, name: str) -> int:
        path = os.fsencode(f"/proc/self/fd/{folder}/{name}")
        return _checked(_libc.inotify_add_watch(self._queue, path, _WANTED))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
