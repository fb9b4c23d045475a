"""The faults that a link can be given, and what it puts in a trace."""

from typing import Literal, NamedTuple

import attrs

from sim.kernel.trace import Event

LandingKind = Literal["whole", "torn", "gap", "again", "copy", "restored", "upset"]


@attrs.frozen
class Faults:
    delay_min_ms: int = 10
    delay_max_ms: int = 10
    loss: float = 0
    duplicate: float = 0
    torn: float = 0
    conflict: float = 0
    restore: float = 0
    gap: float = 0
    upset: float = 0
    manual: bool = False  # Nothing arrives by itself.


class FileVersion(NamedTuple):
    """One version of a file, on its way to a replica or already there."""

    target: str
    path: str
    writer: str
    version: int
    has_bytes: bool  # False for a removal or an empty file
    transfer: int | None = None  # None: it is already there


@attrs.define
class Landed(Event):
    """The link changed a file on a replica. `data` is None for a removal."""

    replica: str
    path: str
    data: bytes | None
    how: LandingKind
    source: str
    sent_ms: int


@attrs.define
class Lost(Event):
    """A transfer did not arrive: by chance, or because its route was `cut` on the way."""

    replica: str
    path: str
    source: str
    sent_ms: int
    cut: bool


@attrs.define
class Stalled(Event):
    """A replica lacks a file, and has no route to it."""

    replica: str
    path: str
    held: bool
