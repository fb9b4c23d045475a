"""Making git ignore driftpost's files, but not the user's own files in `agents/`."""

from messages.disk import Disk

_PATH = "agents/.gitignore"
_MAX_BYTES = 1024 * 1024

_ID, _DEVICE = b"[0-9]" * 13 + b"-*-??????", b"*-" + b"[0-9a-f]" * 8
_PATTERNS = [
    *(b"/%s/%s*.json*" % (folder, _ID) for folder in (b"messages", b"chat")),
    b"/receipts/%s/" % _ID,
    b"/presence/%s*.json*" % _DEVICE,
    b"/.zmignore",
    b"/.joined-%s" % _DEVICE,
    b"/.~*.tmp",
]
_OWN_PATTERN = b"/.gitignore"
_VERSION_1 = b"/messages /chat /receipts /presence /.zmignore /.gitignore /.~*.tmp".split()


def add_ignore_patterns(disk: Disk) -> None:
    """Add the missing patterns, and remove those of version 1, which hid whole folders."""
    try:
        before, exists = disk.read(_PATH, _MAX_BYTES), True
    except FileNotFoundError:  # This includes a symbolic link, which the write then leaves alone.
        before, exists = b"", False
    lines = before.splitlines()
    if set(_VERSION_1) <= set(lines):
        lines = [line for line in lines if line not in _VERSION_1]
    if missing := [pattern for pattern in _PATTERNS if pattern not in lines]:
        if not lines:  # A file that has the user's lines in it must stay visible to git.
            missing.append(_OWN_PATTERN)
    elif lines == before.splitlines():
        return
    newline = b"\r\n" if b"\r\n" in before else b"\n"
    disk.write(_PATH, newline.join([*lines, *missing, b""]), replace=exists)


def upgrade_ignore_patterns(disk: Disk) -> None:
    """Replace a file that has only version 1's patterns. Git ignores it, so sees no change."""
    if disk.read(_PATH, _MAX_BYTES).splitlines() == _VERSION_1:
        add_ignore_patterns(disk)
