"""What an engine needs from a file system, and where it keeps things there.

Paths are relative to the world's `/source`. Everything under `local/` stays on the device.
"""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Protocol

IGNORE_FILE = "agents/.zmignore"
MESSAGES = "agents/messages"
CHAT = "agents/chat"
RECEIPTS = "agents/receipts"
PRESENCE = "agents/presence"

DEVICE_FILE = "local/agents/device.json"
SETTINGS_FILE = "local/agents/settings.json"
ACTIVITY_FILE = "local/agents/activity.json"
NAMES = "local/agents/names"
READERS = "local/agents/readers"
SENT = "local/agents/sent"
CHECKED = "local/agents/checked"
PUBLISHED = "local/agents/published"
LEDGER = "local/agents/receipts"

_IGNORE_MAX_BYTES = 64 * 1024

Watch = Callable[[], Mapping[str, bool]]
"""Gives a folder's entries that changed since it was last called, and whether each is there.

The first call gives every entry. A subfolder changes whenever an entry in it does, though among
hundreds of subfolders a change in an older one may show late, except to a watch on that one.
"""


class TooLarge(OSError):
    """The file is past the limit that the read was given, and was not loaded."""


class WorldGone(OSError):
    """The world is not there for now, as when its drive is unmounted.

    A disk raises this for every path outside `local/`, from a watch too, and changes nothing. An
    empty folder would say something else: that every file had been removed.
    """


class Disk(Protocol):
    """One replica of the world, together with the device's local state."""

    def read(self, path: str, limit: int | None) -> bytes:
        """The file's bytes. Raises `TooLarge`, or `FileNotFoundError` if no plain file is there."""

    def write(self, path: str, data: bytes, *, replace: bool = True) -> None:
        """Store the file atomically. Without `replace`, a taken path raises `FileExistsError`."""

    def remove(self, path: str) -> None:
        """Remove a file or an empty folder. Anything else at the path is left as it is."""

    def watch(self, folder: str) -> Watch:
        """Begin to follow a folder, which need not exist."""

    def lock(self) -> AbstractContextManager[object]:
        """Keep the device's other processes out for the length of a block. May be nested."""


def write_synced(
    disk: Disk, path: str, data: bytes, *, replace: bool = True, amend: bool = True
) -> None:
    """Write a file that syncs, after the ignore file that keeps it out of the history.

    Without `amend` an ignore file that is there stays as it is. It is part of the world's history,
    which a read must not change.
    """
    try:
        patterns = disk.read(IGNORE_FILE, _IGNORE_MAX_BYTES).splitlines()
    except FileNotFoundError:
        patterns, amend = [], True
    except TooLarge:
        patterns = []
    if amend and patterns[-1:] != [b"*"]:  # The last pattern that matches decides.
        disk.write(IGNORE_FILE, b"\n".join([*patterns, b"*\n"]))
    disk.write(path, data, replace=replace)
