"""Keeping a world's traffic out of git, and nothing else: `agents/` may hold a user's files too."""

from messages.disk import Disk

_PATH = "agents/.gitignore"
_MAX_BYTES = 1024 * 1024

_ID, _DEVICE = b"[0-9]" * 13 + b"-*-??????", b"*-" + b"[0-9a-f]" * 8
_OURS = [
    *(b"/%s/%s*.json*" % (folder, _ID) for folder in (b"messages", b"chat")),
    b"/receipts/%s/" % _ID,
    b"/presence/%s*.json*" % _DEVICE,
    b"/.zmignore",
    b"/.joined-%s" % _DEVICE,
    b"/.~*.tmp",
]
_ITSELF = b"/.gitignore"
_VERSION_1 = b"/messages /chat /receipts /presence /.zmignore /.gitignore /.~*.tmp".split()


def ignore_traffic(disk: Disk) -> None:
    """Add our patterns, in place of version 1's, which hid whole folders."""
    try:
        before, exists = disk.read(_PATH, _MAX_BYTES), True
    except FileNotFoundError:  # Or it is a link, which must stay.
        before, exists = b"", False
    lines = before.splitlines()
    if set(_VERSION_1) <= set(lines):
        lines = [line for line in lines if line not in _VERSION_1]
    if missing := [pattern for pattern in _OURS if pattern not in lines]:
        missing += [] if lines else [_ITSELF]  # A file with a user's lines in it is the user's.
    elif lines == before.splitlines():
        return
    newline = b"\r\n" if b"\r\n" in before else b"\n"
    disk.write(_PATH, newline.join([*lines, *missing, b""]), replace=exists)


def upgrade_own_file(disk: Disk) -> None:
    """Replace a file that holds only version 1's patterns. It hides itself, so is not tracked."""
    if disk.read(_PATH, _MAX_BYTES).splitlines() == _VERSION_1:
        ignore_traffic(disk)
