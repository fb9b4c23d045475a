"""The `Disk` contract on real folders: `local/` is the state folder, and the rest is the world.

A write goes to a temporary file, which is flushed and then renamed into place. Temporary files are
made in `agents/`, away from the messages, and only under the device's lock. So a process that gets
the lock may remove all of this device's temporary files: their writers were killed.
"""

import errno
import os
import stat
import time
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

from messages.disk import Watch
from messages.message import MESSAGE_MAX_BYTES
from messages.real.lock import FileLock
from messages.real.scanner import FolderScanner
from messages.real.tree import (
    Signature,
    create_file,
    flush,
    is_absence,
    is_recent,
    mode_of,
    open_subfolder,
    read_file,
    signature_of,
)

_INVALID_PARTS = frozenset({"", ".", ".."})


class RealDisk:
    """Both folders must exist. `device` goes into the names of its temporary files."""

    _MAY_CREATE_AGENTS = True

    def __init__(self, world: Path, state: Path, device: str) -> None:
        self.world = Path(os.path.realpath(world))
        self.state = Path(os.path.realpath(state))
        self._world, self._state = str(self.world), str(self.state)
        self._temporary_prefix = f".~{device}."
        self._lock = FileLock(f"{self._state}/lock")
        self._cache: dict[str, tuple[Signature, bytes]] = {}  # by path

    def read(self, path: str, limit: int | None) -> bytes:
        root, parts = self._locate(path)
        try:
            folder = open_subfolder(root, parts[:-1])
            try:
                if limit is None and path.startswith("local/"):
                    return self._read_cached(path, folder, parts[-1])
                return read_file(folder, parts[-1], limit)
            finally:
                os.close(folder)
        except OSError as error:
            code = errno.ENOENT if is_absence(error) else error.errno
            kind = FileNotFoundError if code == errno.ENOENT else type(error)
            raise kind(code, error.strerror, "/".join([root, *parts])) from None

    def _read_cached(self, path: str, folder: int, name: str) -> bytes:
        """Every call reads the caller's read marks, and that file can be megabytes long."""
        now_ns, signature = time.time_ns(), signature_of(os.lstat(name, dir_fd=folder))
        if (known := self._cache.get(path)) and known[0] == signature:
            return known[1]
        data = read_file(folder, name, None)
        if not is_recent(signature, now_ns):
            self._cache[path] = (signature, data)
        return data

    def write(self, path: str, data: bytes, *, replace: bool = True) -> None:
        root, parts = self._locate(path)
        temporary = f"{self._temporary_prefix}{os.urandom(4).hex()}.tmp"
        create_top = self._MAY_CREATE_AGENTS
        with self._lock, ExitStack() as opened:
            try:
                folder = open_subfolder(root, parts[:-1], create=True, create_top=create_top)
                opened.callback(os.close, folder)
                top = open_subfolder(root, parts[:-1][:1])
                opened.callback(os.close, top)
                if not replace and mode_of(folder, parts[-1]) is not None:
                    raise OSError(errno.EEXIST, os.strerror(errno.EEXIST))
                try:
                    create_file(top, temporary, data)
                    os.rename(temporary, parts[-1], src_dir_fd=top, dst_dir_fd=folder)
                except BaseException:
                    with suppress(OSError):
                        os.unlink(temporary, dir_fd=top)
                    raise
                try:
                    flush(folder)
                except OSError:
                    if not replace:  # A send that reports failure must not be delivered.
                        os.unlink(parts[-1], dir_fd=folder)
                    raise
            except OSError as error:
                raise OSError(error.errno, error.strerror, "/".join([root, *parts])) from None

    def remove(self, path: str) -> None:
        root, parts = self._locate(path)
        try:
            folder = open_subfolder(root, parts[:-1])
            try:
                mode = mode_of(folder, parts[-1]) or 0
                if stat.S_ISREG(mode):
                    os.unlink(parts[-1], dir_fd=folder)
                elif stat.S_ISDIR(mode):
                    os.rmdir(parts[-1], dir_fd=folder)
            finally:
                os.close(folder)
        except OSError as error:
            if not is_absence(error) and error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise

    def watch(self, folder: str) -> Watch:
        self._locate(folder)
        return FolderScanner(
            lambda: self._open_watched(folder),
            lambda path: self.read(f"{folder}/{path}", MESSAGE_MAX_BYTES),
        )

    def _open_watched(self, folder: str) -> int:
        return open_subfolder(*self._locate(folder))

    def lock(self) -> AbstractContextManager[object]:
        return self._lock

    def remove_temporary_files(self) -> None:
        """Remove those that this device's killed processes left behind."""
        with self._lock:
            for top in ("agents", "local/agents"):
                root, parts = self._locate(top)
                with suppress(OSError):
                    for name in os.listdir(Path(root, *parts)):
                        if name.startswith(self._temporary_prefix):
                            self.remove(f"{top}/{name}")

    def _locate(self, path: str) -> tuple[str, list[str]]:
        """The real folder that a path is relative to, and the path's parts below that."""
        parts = path.split("/")
        if not _INVALID_PARTS.isdisjoint(parts):
            raise ValueError(f"{path!r} is not a path inside the world")
        return (self._state, parts[1:]) if parts[0] == "local" else (self._world, parts)
