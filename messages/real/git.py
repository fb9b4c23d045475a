"""Keeping a world's traffic out of git."""

from messages.disk import CHAT, IGNORE_FILE, MESSAGES, PRESENCE, RECEIPTS, Disk

_PATH = "agents/.gitignore"
_MAX_BYTES = 1024 * 1024

# Not `*`: a repository may keep files of its own in a folder called `agents`.
_OURS = (MESSAGES, CHAT, RECEIPTS, PRESENCE, IGNORE_FILE, _PATH, "agents/.~*.tmp")
_PATTERNS = [path.removeprefix("agents").encode() for path in _OURS]


def ignore_traffic(disk: Disk) -> None:
    try:
        lines = disk.read(_PATH, _MAX_BYTES).splitlines()
    except FileNotFoundError:
        lines = []
    if missing := [pattern for pattern in _PATTERNS if pattern not in lines]:
        disk.write(_PATH, b"\n".join([*lines, *missing, b""]))
