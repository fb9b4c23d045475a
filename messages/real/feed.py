"""What changed in a folder, found by looking. It needs no events, so it can miss none.

1. A file's signature is its inode, size, mtime and ctime. A sync tool can keep the first three as
   they were, but no program can set the ctime.
2. File times move in ticks, so a second write within a tick may leave the signature as it was.
   Until its tick is surely over, a file is compared by content too.
3. A subfolder's own signature changes when it gains or loses an entry, a renamed one included.
   Only a file rewritten in place takes a look inside, which the last few subfolders by name get.
"""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from stat import S_ISDIR, S_ISREG

from messages.real.tree import FOLDER_FLAGS, is_absence

Signature = tuple[int, int, int, int]

_ABSENT: Signature = (0, 0, 0, 0)
_LOOKED_INTO = 256
_SECOND_NS = 10**9
_FINE_TICK_NS = _SECOND_NS // 40  # Kernels stamp files from a clock that moves every 1 to 10 ms.
_COARSE_TICK_NS = 2 * _SECOND_NS + _FINE_TICK_NS  # FAT counts in steps of two seconds.


class Feed:
    """A `Watch`. `read` takes a path below the folder that `open_folder` opens."""

    def __init__(self, open_folder: Callable[[], int], read: Callable[[str], bytes]) -> None:
        self._open_folder = open_folder
        self._read = read
        self._signatures: dict[str, Signature] = {}
        self._fresh: dict[str, int | None] = {}  # path -> the hash of its content

    def __call__(self) -> Mapping[str, bool]:
        now_ns = time.time_ns()
        before, found = self._signatures, self._scan()
        if found == before and not self._fresh:
            return {}
        changed = [path for path, signature in found.items() if before.get(path) != signature]
        hashes = {path: self._hash(path) for path in self._fresh}
        changed += [path for path in hashes if hashes[path] != self._fresh[path]]
        self._fresh = {
            path: hashes[path] if path in hashes else self._hash(path)
            for path in (*changed, *hashes)
            if _is_fresh(found.get(path, _ABSENT), now_ns)
        }
        self._signatures = found
        names = [path.partition("/")[0] for path in (*changed, *before.keys() - found.keys())]
        return {name: name in found for name in names}

    def _scan(self) -> dict[str, Signature]:
        found: dict[str, Signature] = {}
        try:
            folder = self._open_folder()
        except OSError as error:
            if is_absence(error):
                return found
            raise
        try:
            subfolders, now_ns = sorted(_sign_entries(folder, "", found)), time.time_ns()
            fresh = [name for name in subfolders[:-_LOOKED_INTO] if _is_fresh(found[name], now_ns)]
            for name in (*fresh, *subfolders[-_LOOKED_INTO:]):
                with suppress(OSError):
                    inner = os.open(name, FOLDER_FLAGS, dir_fd=folder)
                    try:
                        _sign_entries(inner, name + "/", found)
                    finally:
                        os.close(inner)
        finally:
            os.close(folder)
        return found

    def _hash(self, path: str) -> int | None:
        try:
            return hash(self._read(path))
        except OSError:
            return None


def _sign_entries(folder: int, prefix: str, found: dict[str, Signature]) -> list[str]:
    """Add the folder's entries to `found`. Returns the names of its subfolders."""
    subfolders = []
    for name in os.listdir(folder):
        try:
            s = os.lstat(name, dir_fd=folder)
        except OSError:
            continue  # It has gone since the listing, or is closed to us.
        if S_ISDIR(s.st_mode):
            subfolders.append(name)
        elif not S_ISREG(s.st_mode):
            continue
        found[prefix + name] = (s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns)
    return subfolders


def _is_fresh(signature: Signature, now_ns: int) -> bool:
    ctime_ns = signature[3]
    if ctime_ns - now_ns > 60 * _SECOND_NS:  # The clock was set back. A write would show.
        return False
    return now_ns - ctime_ns < (_FINE_TICK_NS if ctime_ns % _SECOND_NS else _COARSE_TICK_NS)
