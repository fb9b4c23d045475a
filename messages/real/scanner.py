"""What changed in a folder, found by comparing its files with the last scan.

1. A file's signature is its inode, size, mtime and ctime. A sync tool can preserve the first three,
   but no program can set the ctime.
2. File times are coarse, so a quick second write may leave the signature as it was. A file that
   has changed that recently is compared by content too.
3. A subfolder's own signature changes when an entry is added, removed or renamed, but not when a
   file is rewritten in place. So the files in the last few subfolders by name are compared too.
4. In a large folder on Linux, only the entries that inotify reports are compared. It misses
   another machine's writes to a network mount, so there is a full scan whenever the folder has
   changed without an event, and now and then in any case.
"""

import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from stat import S_ISDIR, S_ISREG
from typing import TYPE_CHECKING, NamedTuple

from messages.real.tree import FOLDER_FLAGS, Signature, is_absence, is_recent, signature_of

if TYPE_CHECKING:
    from messages.real.inotify import FolderEvents

Signatures = dict[str, Signature]  # by path below the folder

_SUBFOLDERS_ENTERED_MAX = 256
_INOTIFY_ENTRIES_MIN = 128  # Each user gets few inotify queues, so small folders go without.
_FULL_SCAN_TIME_SHARE = 0.001  # the most time that is spent on periodic full scans
_FULL_SCAN_GAP_MIN_S = 5.0


class _Scan(NamedTuple):
    """The signatures of the entries that one scan compared."""

    before: Signatures
    now: Signatures


class FolderScanner:
    """A `Watch`. `read` takes a path below the folder that `open_folder` opens."""

    def __init__(self, open_folder: Callable[[], int], read: Callable[[str], bytes]) -> None:
        self._open_folder = open_folder
        self._read = read
        self._signatures: Signatures = {}
        self._recent_hashes: dict[str, int | None] = {}  # by path, the content's hash
        self._events: FolderEvents | None = None
        # These three are used only together with `_events`.
        self._paths_inside: dict[str, list[str]] = {}  # by subfolder
        self._folder_signature = Signature(0, 0, 0, 0)
        self._full_scan_due_s = 0.0

    def __call__(self) -> Mapping[str, bool]:
        now_ns = time.time_ns()
        before, found = self._scan()
        if found == before and not self._recent_hashes:
            return {}
        changed = [path for path, signature in found.items() if before.get(path) != signature]
        hashes = {path: self._hash(path) for path in self._recent_hashes}
        changed += [path for path in hashes if hashes[path] != self._recent_hashes[path]]
        self._recent_hashes = {
            path: hashes[path] if path in hashes else self._hash(path)
            for path in (*changed, *hashes)
            if path in self._signatures and is_recent(self._signatures[path], now_ns)
        }
        names = [path.partition("/")[0] for path in (*changed, *before.keys() - found.keys())]
        return {name: name in self._signatures for name in names}

    def _scan(self) -> _Scan:
        try:
            folder = self._open_folder()
        except OSError as error:
            if not is_absence(error):
                raise
            before, self._signatures, self._events = self._signatures, {}, None
            return _Scan(before, {})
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
        if touched is None or now.inode != before.inode or (now != before and not touched):
            self._events = None
            return None
        if touched:
            self._folder_signature = signature_of(os.fstat(folder))
        return touched if time.monotonic() < self._full_scan_due_s else None

    def _scan_all(self, folder: int) -> _Scan:
        started_s, self._full_scan_due_s = time.thread_time(), 0.0
        names = os.listdir(folder)
        if self._events is None and len(names) >= _INOTIFY_ENTRIES_MIN and sys.platform == "linux":
            from messages.real.inotify import FolderEvents  # ctypes is slow to import.

            with suppress(OSError):
                self._events = FolderEvents(folder)
                self._folder_signature = signature_of(os.fstat(folder))
            names = os.listdir(folder)  # A file may have arrived before the watch began.
        found: Signatures = {}
        subfolders, now_ns = sorted(_stat_entries(folder, names, "", found)), time.time_ns()
        older, newest = subfolders[:-_SUBFOLDERS_ENTERED_MAX], subfolders[-_SUBFOLDERS_ENTERED_MAX:]
        recent = [name for name in older if is_recent(found[name], now_ns)]
        self._paths_inside = {}
        if self._events:
            self._events.keep_subfolders(set(newest))
            self._watch_subfolders(folder, newest)
        self._stat_subfolders(folder, [*recent, *newest], found)
        gap_s = (time.thread_time() - started_s) / _FULL_SCAN_TIME_SHARE
        self._full_scan_due_s = time.monotonic() + max(gap_s, _FULL_SCAN_GAP_MIN_S)
        before, self._signatures = self._signatures, found
        return _Scan(before, found)

    def _scan_some(self, folder: int, names: set[str]) -> _Scan:
        paths = [path for name in names for path in (name, *self._paths_inside.pop(name, ()))]
        before = {path: self._signatures.pop(path) for path in paths if path in self._signatures}
        found: Signatures = {}
        subfolders = sorted(_stat_entries(folder, names, "", found))
        self._watch_subfolders(folder, subfolders[-_SUBFOLDERS_ENTERED_MAX:])
        self._stat_subfolders(folder, subfolders, found)
        self._signatures.update(found)
        return _Scan(before, found)

    def _watch_subfolders(self, folder: int, subfolders: list[str]) -> None:
        for name in subfolders:
            with suppress(OSError):  # Then a change in it shows at the next full scan.
                if self._events:
                    self._events.follow_subfolder(folder, name)

    def _stat_subfolders(self, folder: int, subfolders: list[str], found: Signatures) -> None:
        for name in subfolders:
            with suppress(OSError):
                inner = os.open(name, FOLDER_FLAGS, dir_fd=folder)
                try:
                    names = os.listdir(inner)
                    _stat_entries(inner, names, name + "/", found)
                    self._paths_inside[name] = [f"{name}/{each}" for each in names]
                finally:
                    os.close(inner)

    def _hash(self, path: str) -> int | None:
        try:
            return hash(self._read(path))
        except OSError:
            return None


def _stat_entries(folder: int, names: Iterable[str], prefix: str, found: Signatures) -> list[str]:
    """Add these entries' signatures to `found`. Returns those that are subfolders."""
    subfolders = []
    for name in names:
        try:
            status = os.lstat(name, dir_fd=folder)
        except OSError:
            continue  # It has gone, or we lack permission.
        if S_ISDIR(status.st_mode):
            subfolders.append(name)
        elif not S_ISREG(status.st_mode):
            continue
        found[prefix + name] = signature_of(status)
    return subfolders
