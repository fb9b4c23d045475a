"""The `Disk` contract on real folders: `local/` is the state folder, and the rest is the world.

A write goes to a draft, which is flushed and then renamed into place. Drafts lie at the top of
`agents/`, apart from the messages, and exist only while their writer holds the device's lock.
So whoever holds that lock may remove any draft of this device: its writer was killed.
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
    is_fresh,
    mode_of,
    open_path,
    read_file,
    signature_of,
)

_NOT_STEPS = frozenset({"", ".", ".."})


class RealDisk:
    """Both folders must exist. `device` tells this device's drafts from those that sync in."""

    _CREATES_TOP = True  # whether a write may create `agents/`

    def __init__(self, world: Path, state: Path, device: str) -> None:
        self.world = world.resolve()
        self.state = state.resolve()
        self._world, self._state = str(self.world), str(self.state)
        self._draft_prefix = f".~{device}."
        self._lock = FileLock(f"{self._state}/lock")
        self._unchanged: dict[str, tuple[Signature, bytes]] = {}  # by path

    def read(self, path: str, limit: int | None) -> bytes:
        root, steps = self._locate(path)
        try:
            folder = open_path(root, steps[:-1])
            try:
                if limit is None and path.startswith("local/"):
                    return self._read_unless_unchanged(path, folder, steps[-1])
                return read_file(folder, steps[-1], limit)
            finally:
                os.close(folder)
        except OSError as error:
            code = errno.ENOENT if is_absence(error) else error.errno
            kind = FileNotFoundError if code == errno.ENOENT else type(error)
            raise kind(code, error.strerror, "/".join([root, *steps])) from None

    def _read_unless_unchanged(self, path: str, folder: int, name: str) -> bytes:
        """Every call looks at its reader's marks, which can run to megabytes."""
        now_ns, signature = time.time_ns(), signature_of(os.lstat(name, dir_fd=folder))
        if (known := self._unchanged.get(path)) and known[0] == signature:
            return known[1]
        data = read_file(folder, name, None)
        if not is_fresh(signature, now_ns):
            self._unchanged[path] = (signature, data)
        return data

    def write(self, path: str, data: bytes, *, replace: bool = True) -> None:
        root, steps = self._locate(path)
        draft = f"{self._draft_prefix}{os.urandom(4).hex()}.tmp"
        with self._lock, ExitStack() as opened:
            try:
                folder = open_path(root, steps[:-1], create=True, create_top=self._CREATES_TOP)
                opened.callback(os.close, folder)
                drafts = open_path(root, steps[:-1][:1])
                opened.callback(os.close, drafts)
                if not replace and mode_of(folder, steps[-1]) is not None:
                    raise OSError(errno.EEXIST, os.strerror(errno.EEXIST))
                try:
                    create_file(drafts, draft, data)
                    os.rename(draft, steps[-1], src_dir_fd=drafts, dst_dir_fd=folder)
                except BaseException:
                    with suppress(OSError):
                        os.unlink(draft, dir_fd=drafts)
                    raise
                try:
                    flush(folder)
                except OSError:
                    if not replace:  # A send that reports failure must not be delivered.
                        os.unlink(steps[-1], dir_fd=folder)
                    raise
            except OSError as error:
                raise OSError(error.errno, error.strerror, "/".join([root, *steps])) from None

    def remove(self, path: str) -> None:
        root, steps = self._locate(path)
        try:
            folder = open_path(root, steps[:-1])
            try:
                mode = mode_of(folder, steps[-1]) or 0
                if stat.S_ISREG(mode):
                    os.unlink(steps[-1], dir_fd=folder)
                elif stat.S_ISDIR(mode):
                    os.rmdir(steps[-1], dir_fd=folder)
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
        return open_path(*self._locate(folder))

    def lock(self) -> AbstractContextManager[object]:
        return self._lock

    def remove_drafts(self) -> None:
        """Clear up after this device's writers that were killed."""
        with self._lock:
            for top in ("agents", "local/agents"):
                root, steps = self._locate(top)
                with suppress(OSError):
                    for name in os.listdir(Path(root, *steps)):
                        if name.startswith(self._draft_prefix):
                            self.remove(f"{top}/{name}")

    def _locate(self, path: str) -> tuple[str, list[str]]:
        steps = path.split("/")
        if not _NOT_STEPS.isdisjoint(steps):
            raise ValueError(f"{path!r} is no path inside the world")
        return (self._state, steps[1:]) if steps[0] == "local" else (self._world, steps)
