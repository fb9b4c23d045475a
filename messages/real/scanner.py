"""What changed in a folder, found by comparing its files with how they were.

1. A file's signature is its inode, size, mtime and ctime. A sync tool can keep the first three as
   they were, but no program can set the ctime.
2. File times move in ticks, so a second write within a tick may leave the signature as it was.
   Until its tick is surely over, a file is compared by content too.
3. A subfolder's own signature changes when it gains or loses an entry, a renamed one included.
   Only a file rewritten in place takes a look inside, which the last few subfolders by name get.
4. In a large folder on Linux, only the entries that the kernel says were touched are compared.
   It does not hear of another machine's writes to a network mount, so all are compared whenever
   the folder changed without an event, and now and then in any case.
"""

import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from stat import S_ISDIR, S_ISREG
from typing import TYPE_CHECKING

from messages.real.tree import FOLDER_FLAGS, Signature, is_absence, is_fresh, signature_of

if TYPE_CHECKING:
    from messages.real.inotify import FolderEvents

Signatures = dict[str, Signature]  # by path below the folder

_LOOKED_INTO = 256
_LARGE_FROM = 128  # entries; a user has few event queues, so small folders go without
_FULL_SCAN_SHARE = 0.001  # of the time, at most, goes on full scans that nothing called for
_FULL_SCAN_GAP_MIN_S = 5.0


class FolderScanner:
    """A `Watch`. `read` takes a path below the folder that `open_folder` opens."""

    def __init__(self, open_folder: Callable[[], int], read: Callable[[str], bytes]) -> None:
        self._open_folder = open_folder
        self._read = read
        self._signatures: Signatures = {}
        self._fresh: dict[str, int | None] = {}  # path -> the hash of its content
        self._events: FolderEvents | None = None
        # These three serve only while there are events.
        self._paths_inside: dict[str, list[str]] = {}  # by subfolder
        self._folder_signature: Signature = (0, 0, 0, 0)
        self._full_scan_due_s = 0.0

    def __call__(self) -> Mapping[str, bool]:
        now_ns = time.time_ns()
        before, found = self._scan()
        if found == before and not self._fresh:
            return {}
        changed = [path for path, signature in found.items() if before.get(path) != signature]
        hashes = {path: self._hash(path) for path in self._fresh}
        changed += [path for path in hashes if hashes[path] != self._fresh[path]]
        self._fresh = {
            path: hashes[path] if path in hashes else self._hash(path)
            for path in (*changed, *hashes)
            if path in self._signatures and is_fresh(self._signatures[path], now_ns)
        }
        names = [path.partition("/")[0] for path in (*changed, *before.keys() - found.keys())]
        return {name: name in self._signatures for name in names}

    def _scan(self) -> tuple[Signatures, Signatures]:
        """Update the signatures. Returns those looked at, as they were and as they are now."""
        try:
            folder = self._open_folder()
        except OSError as error:
            if not is_absence(error):
                raise
            before, self._signatures, self._events = self._signatures, {}, None
            return before, {}
        try:
            touched = self._touched(folder)
            return self._scan_all(folder) if touched is None else self._scan_some(folder, touched)
        finally:
            os.close(folder)

    def _touched(self, folder: int) -> set[str] | None:
        """The entries that may have changed, or None if any may have."""
        if self._events is None:
            return None
        before, now = self._folder_signature, signature_of(os.fstat(folder))
        touched = self._events.take()
        if touched is None or now[0] != before[0] or (now != before and not touched):
            self._events = None
            return None
        if touched:
            self._folder_signature = signature_of(os.fstat(folder))
        return touched if time.monotonic() < self._full_scan_due_s else None

    def _scan_all(self, folder: int) -> tuple[Signatures, Signatures]:
        started_s, self._full_scan_due_s = time.thread_time(), 0.0
        names = os.listdir(folder)
        if self._events is None and len(names) >= _LARGE_FROM and sys.platform == "linux":
            from messages.real.inotify import FolderEvents  # ctypes is slow to import.

            with suppress(OSError):
                self._events = FolderEvents(folder)
                self._folder_signature = signature_of(os.fstat(folder))
            names = os.listdir(folder)  # Something may have come before the events began.
        found: Signatures = {}
        subfolders, now_ns = sorted(_sign(folder, names, "", found)), time.time_ns()
        fresh = [name for name in subfolders[:-_LOOKED_INTO] if is_fresh(found[name], now_ns)]
        newest, self._paths_inside = subfolders[-_LOOKED_INTO:], {}
        if self._events:
            self._events.keep_subfolders(set(newest))
            self._follow(folder, newest)
        self._look_into(folder, [*fresh, *newest], found)
        gap_s = (time.thread_time() - started_s) / _FULL_SCAN_SHARE
        self._full_scan_due_s = time.monotonic() + max(gap_s, _FULL_SCAN_GAP_MIN_S)
        before, self._signatures = self._signatures, found
        return before, found

    def _scan_some(self, folder: int, names: set[str]) -> tuple[Signatures, Signatures]:
        paths = [path for name in names for path in (name, *self._paths_inside.pop(name, ()))]
        before = {path: self._signatures.pop(path) for path in paths if path in self._signatures}
        found: Signatures = {}
        subfolders = sorted(_sign(folder, names, "", found))
        self._follow(folder, subfolders[-_LOOKED_INTO:])
        self._look_into(folder, subfolders, found)
        self._signatures.update(found)
        return before, found

    def _follow(self, folder: int, subfolders: list[str]) -> None:
        for name in subfolders:
            with suppress(OSError):  # Then a change in it shows at the next full scan.
                if self._events:
                    self._events.follow_subfolder(folder, name)

    def _look_into(self, folder: int, subfolders: list[str], found: Signatures) -> None:
        for name in subfolders:
            with suppress(OSError):
                inner = os.open(name, FOLDER_FLAGS, dir_fd=folder)
                try:
                    names = os.listdir(inner)
                    _sign(inner, names, name + "/", found)
                    self._paths_inside[name] = [f"{name}/{each}" for each in names]
                finally:
                    os.close(inner)

    def _hash(self, path: str) -> int | None:
        try:
            return hash(self._read(path))
        except OSError:
            return None


def _sign(folder: int, names: Iterable[str], prefix: str, found: Signatures) -> list[str]:
    """Add these entries of the folder to `found`. Returns those that are subfolders."""
    subfolders = []
    for name in names:
        try:
            status = os.lstat(name, dir_fd=folder)
        except OSError:
            continue  # It has gone, or is closed to us.
        if S_ISDIR(status.st_mode):
            subfolders.append(name)
        elif not S_ISREG(status.st_mode):
            continue
        found[prefix + name] = signature_of(status)
    return subfolders
