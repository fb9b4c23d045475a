"""Plain files and folders under one root.

Other people fill the tree, so each step down is taken from an open folder and follows no link.
Whatever is neither a plain file nor a folder counts as absent.
"""

import errno
import os
import stat
from contextlib import suppress

from messages.disk import TooLarge

FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_FILE_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK  # A FIFO would wait for a writer.
_ABSENT = {errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENXIO, errno.ENAMETOOLONG}


def is_absence(error: OSError) -> bool:
    return error.errno in _ABSENT


def open_path(root: str, steps: list[str], *, create: bool = False) -> int:
    """A descriptor of the folder at `steps` below `root`, for the caller to close."""
    if steps and not create:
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
    os.fsync(parent)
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
        os.fsync(file)
    finally:
        os.close(file)


def mode_of(folder: int, name: str) -> int | None:
    try:
        return os.lstat(name, dir_fd=folder).st_mode
    except FileNotFoundError:
        return None
