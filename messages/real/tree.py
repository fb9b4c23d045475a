"""Plain files and folders under one root.

Other people fill the tree, so each step down is taken from an open folder and follows no link.
Whatever is neither a plain file nor a folder counts as absent.
"""

import errno
import fcntl
import os
import stat
from contextlib import suppress

from messages.disk import TooLarge

FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_FILE_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK  # A FIFO would wait for a writer.
_ABSENT = {errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENXIO, errno.ENAMETOOLONG}
_UNSUPPORTED = {errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS, errno.ENOTTY}

_SECOND_NS = 10**9
_FINE_TICK_NS = _SECOND_NS // 40  # Kernels stamp files from a clock that moves every 1 to 10 ms.
_COARSE_TICK_NS = 2 * _SECOND_NS + _FINE_TICK_NS  # FAT counts in steps of two seconds.

Signature = tuple[int, int, int, int]


def signature_of(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_fresh(signature: Signature, now_ns: int) -> bool:
    """Whether the file is so new that another write might leave its signature as it is."""
    ctime_ns = signature[3]
    if ctime_ns - now_ns > 60 * _SECOND_NS:  # The clock was set back. A write would show.
        return False
    return now_ns - ctime_ns < (_FINE_TICK_NS if ctime_ns % _SECOND_NS else _COARSE_TICK_NS)


def flush(descriptor: int) -> None:
    """Send a file or a folder through to the device, as far as its file system can."""
    if full_fsync := getattr(fcntl, "F_FULLFSYNC", None):  # macOS's fsync stops at a cache.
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


def open_path(
    root: str, steps: list[str], *, create: bool = False, create_top: bool = False
) -> int:
    """A descriptor of the folder at `steps` below `root`, for the caller to close.

    `create` makes the missing steps after the first, and `create_top` the first as well.
    """
    if steps and not create_top:
        folder, steps = os.open(f"{root}/{steps[0]}", FOLDER_FLAGS), steps[1:]
    else:
        folder = os.open(root, FOLDER_FLAGS)
    for step in steps:
        parent = folder
        try:
            folder = _open_step(parent, step, create)
        finally:
            os.close(parent)
    return folder


def _open_step(parent: int, name: str, create: bool) -> int:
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
    """The file up to the size it had when opened. If it is still growing, a watch will tell."""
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
    """Write a new file through to the device."""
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
