"""Writing reports without harm to anyone else's files.

1. A report's folder holds a manifest: the name and the hash of each file written there.
2. A file is the report's own only while it has a hash that the manifest gives for its name.
   Only such a file is replaced, or removed when stale. A symbolic link never is.
3. If any other file is in the way, nothing at all is written.
4. The manifest lists the old hashes and the new while the writing lasts, so a report that is
   killed half-way can be written again.
5. A file that the command read is not stale, even if an earlier report wrote it.
"""

import errno
import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

MANIFEST = ".sim-report"
JUNIT_START = '<?xml version="1.0" encoding="utf-8"?>\n<!-- Written by driftpost\'s sim. -->\n'

_MANIFEST_START = "# The files that driftpost's sim wrote here, and so may replace.\n"
_ENTRY = re.compile(r"^([0-9a-f]{64})  ([a-z0-9][a-z0-9.-]*)$", re.MULTILINE)

_Entries = set[tuple[str, str]]  # (hash, name)


def write_folder(folder: Path, files: Mapping[str, bytes], inputs: Iterable[Path] = ()) -> None:
    _make_folder(folder)
    manifest = folder / MANIFEST
    _check_replaceable(manifest, _MANIFEST_START)
    old: _Entries = set()
    if manifest.exists():
        old.update(_ENTRY.findall(manifest.read_text("ascii", "replace")))
    new = {(hashlib.sha256(data).hexdigest(), name) for name, data in files.items()}
    ours = old | new
    for name in files:
        if name.endswith(".xml"):  # `--junit` may have been pointed at it since.
            _check_replaceable(folder / name, JUNIT_START)
        elif os.path.lexists(folder / name) and not _is_listed(folder / name, ours):
            raise _in_the_way(folder / name)
    _replace(manifest, _manifest(ours))
    for name, data in files.items():
        _replace(folder / name, data)
    read = {path.resolve() for path in inputs}
    kept = {entry for entry in old if entry[1] not in files and folder.resolve() / entry[1] in read}
    for name in {name for _, name in old - kept}.difference(files):
        if _is_listed(folder / name, old):
            (folder / name).unlink()
    _replace(manifest, _manifest(new | kept))


def write_junit_file(path: Path, data: bytes) -> None:
    """It has no manifest, so its first lines show that sim wrote it."""
    _make_folder(path.parent)
    _check_replaceable(path, JUNIT_START)
    _replace(path, data)


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise NotADirectoryError(errno.ENOTDIR, "this is not a folder", str(folder)) from None


def _is_regular_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _is_listed(path: Path, entries: _Entries) -> bool:
    if not _is_regular_file(path):
        return False
    with path.open("rb") as file:
        return (hashlib.file_digest(file, "sha256").hexdigest(), path.name) in entries


def _check_replaceable(path: Path, start: str) -> None:
    """Raise unless the file is absent, is empty as from `mktemp`, or begins with `start`."""
    if _is_regular_file(path):
        with path.open("rb") as file:
            if file.read(len(start)) in (b"", start.encode()):
                return
    if os.path.lexists(path):
        raise _in_the_way(path)


def _in_the_way(path: Path) -> OSError:
    if path.is_symlink():
        what = "this is a symbolic link"
    elif path.is_dir():
        what = "this is a folder"
    else:
        what = "sim did not write this, or it has been changed since"
    return FileExistsError(errno.EEXIST, f"{what}. Move it, or choose another place.", str(path))


def _manifest(entries: _Entries) -> bytes:
    lines = (f"{digest}  {name}\n" for digest, name in sorted(entries, key=lambda e: e[::-1]))
    return (_MANIFEST_START + "".join(lines)).encode()


def _replace(path: Path, data: bytes) -> None:
    temporary = path.with_name(f".sim-{os.urandom(8).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            file.write(data)
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)
