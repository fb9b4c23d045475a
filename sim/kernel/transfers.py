"""The link's own records: the versions of a file, and their transfers."""

from typing import NamedTuple

import attrs

from sim.kernel.traffic import FileVersion, LandingKind

COPY_NAMES = (
    ".syncthing.{stem}.json.tmp",
    "{stem}.sync-conflict-20260101-000000-IUXCQVT.json",
    "{stem}.json.1a2b3c4d.partial",
    "{stem}.json.conflict1",
    "{stem} (conflicted copy 2026-01-01).json",
    "{stem}-laptop.json",
    "{stem} 2.json",
)


@attrs.define
class Version:
    number: int
    data: bytes | None
    writer: str
    awaited: int  # the number of the latest version, up to this one, that `settle` waits for
    based_on: int  # the number of the latest version by another writer that this one follows from
    written_ms: int
    by_link: bool = False  # The link's own writes draw no further faults, so that they end.


class Transfer(NamedTuple):
    path: str
    source: str
    version: Version
    sent_ms: int
    damage: LandingKind | None


NO_VERSION = Version(0, None, "", 0, 0, 0)


class Arrival(NamedTuple):
    target: str
    transfer: int


class Retry(NamedTuple):
    """A transfer was lost, and it is time to make it again."""

    target: str
    path: str
    source: str
    sent_ms: int
    tearable: bool


def file_version(target: str, path: str, version: Version, transfer: int | None) -> FileVersion:
    return FileVersion(target, path, version.writer, version.number, bool(version.data), transfer)


def are_concurrent(target: str, own: Version, incoming: Version) -> bool:
    """Whether a replica's own write and a later one were concurrent."""
    mine = own.writer == target and not own.by_link
    return mine and incoming.writer != target and incoming.based_on < own.number
