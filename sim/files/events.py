"""What the files protocol puts in a trace, beside the link's own events."""

from typing import Any, NamedTuple

import attrs

from sim.kernel.trace import START_MS, Event
from sim.kernel.traffic import Landed

Labels = tuple[str, ...]

NO_ID = f"{START_MS}-never-sent-000000"
"""What a label stands for when its send was refused, or crashed before writing."""


class Caller(NamedTuple):
    engine: str
    handle: str | None  # None: the engine's person


@attrs.define
class Wrote:
    path: str
    data: bytes


@attrs.define
class Removed:
    path: str


@attrs.define
class Loaded:
    """The module read a message or a receipt. A read refused for its size loads nothing."""

    path: str
    size_bytes: int


@attrs.define
class Warned:
    path: str


@attrs.define
class Denied:
    """A write or a removal that the disk did not take."""

    path: str


Op = Wrote | Removed | Loaded | Warned | Denied | Landed


@attrs.define
class Call(Event):
    """One entry into the module, with all that happened on the disk until it came back."""

    engine: str
    clock_ms: int
    verb: Any  # a step's verb, or one of the three below
    handle: str | None  # the caller's; None for the person, and for the engine itself
    ops: list[Op]
    answer: Any = None
    refusal: str | None = None
    reason: str = ""
    crashed: bool = False


@attrs.frozen
class Boot:
    """An engine run begins."""

    person: str


@attrs.frozen
class Tick:
    """The engine hears of arrivals, or its timer fires."""


@attrs.frozen
class Collect:
    """The host takes an agent's notices, to hand over with the result of a tool call."""


@attrs.define
class Stopped(Event):
    engine: str


@attrs.define
class Mounted(Event):
    engine: str
    read_only: bool


@attrs.define
class Jumped(Event):
    engine: str
    by_ms: int


@attrs.define
class Touched(Event):
    """Someone wrote or removed a file by hand."""

    engine: str
    path: str
    data: bytes | None
    label: str | None = None


@attrs.define
class Staged(Event):
    """These files of a replica were taken into the world's history."""

    engine: str
    paths: tuple[str, ...]
