"""System calls on the plain files and folders under one root.

Other people's files sync into the tree, so a path is opened one folder at a time and no symbolic
link is followed. Whatever is neither a plain file nor a folder counts as absent.
"""

import errno
import fcntl
import os
import stat
from contextlib import suppress
from typing import NamedTuple

from messages.disk import TooLarge

FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_FILE_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK  # A FIFO would wait for a writer.
_ABSENT = {errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENXIO, errno.ENAMETOOLONG}
_UNSUPPORTED = {errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS, errno.ENOTTY}

_SECOND_NS = 10**9
_FINE_TICK_NS = _SECOND_NS // 40  # Kernels stamp files from a clock that moves every 1 to 10 ms.
_COARSE_TICK_NS = 2 * _SECOND_NS + _FINE_TICK_NS  # FAT counts in steps of two seconds.


class Signature(NamedTuple):
    """What `stat` says of a file, as far as a write changes it."""

    inode: int
    size: int
    mtime_ns: int
    ctime_ns: int


def signature_of(status: os.stat_result) -> Signature:
    return Signature(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def is_recent(signature: Signature, now_ns: int) -> bool:
    """Whether the file changed so recently that a second write could get the same timestamps."""
    ctime_ns = signature.ctime_ns
    if ctime_ns - now_ns > 60 * _SECOND_NS:  # The clock was set back, so a write changes the ctime.
        return False
    return now_ns - ctime_ns < (_FINE_TICK_NS if ctime_ns % _SECOND_NS else _COARSE_TICK_NS)


def flush(descriptor: int) -> None:
    """Make a file or a folder durable, if its file system supports that."""
    if full_fsync := getattr(fcntl, "F_FULLFSYNC", None):  # macOS's fsync skips the drive's cache.
        with suppress(OSError):
            fcntl.fcntl(descriptor, full_fsync)
            return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise


def is_absence(error: OSError) -> bool:
    return error.errno in _ABSENT


def open_subfolder(
    root: str, parts: list[str], *, create: bool = False, create_top: bool = False
) -> int:
    """A descriptor of the folder at `parts` below `root`, for the caller to close.

    `create` makes the missing folders below the first, and `create_top` the first as well.
    """
    if parts and not create_top:
        folder, parts = os.open(f"{root}/{parts[0]}", FOLDER_FLAGS), parts[1:]
    else:
        folder = os.open(root, FOLDER_FLAGS)
    for part in parts:
        parent = folder
        try:
            folder = _open_child(parent, part, create)
        finally:
            os.close(parent)
    return folder


def _open_child(parent: int, name: str, create: bool) -> int:
    try:
        return os.open(name, FOLDER_FLAGS, dir_fd=parent)
    except FileNotFoundError:
        if not create:
            raise
    with suppress(FileExistsError):
        os.mkdir(name, dir_fd=parent)
    flush(parent)
    return os.open(name, FOLDER_FLAGS, dir_fd=parent)


def read_file(folder: int, name: str, limit: int | None) -> bytes:
    """The file up to the size it had when opened. A watch reports any later growth."""
    file = os.open(name, _FILE_FLAGS, dir_fd=folder)
    try:
        status = os.fstat(file)
        if not stat.S_ISREG(status.st_mode):
            raise FileNotFoundError(errno.ENOENT, "Not a plain file", name)
        size = status.st_size
        if limit is not None and size > limit:
            raise TooLarge(errno.EFBIG, f"Over {limit} bytes", name)
        data = os.read(file, size)
        while len(data) < size and (more := os.read(file, size - len(data))):
            data += more
        return data
    finally:
        os.close(file)


def create_file(folder: int, name: str, data: bytes) -> None:
    """Write a new file and flush it."""
    file = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder)
    try:
        while data:
            data = data[os.write(file, data) :]
        flush(file)
    finally:
        os.close(file)


def mode_of(folder: int, name: str) -> int | None:
    try:
        return os.lstat(name, dir_fd=folder).st_mode
    except FileNotFoundError:
        return None
