"""What the files protocol puts in a trace, beside the link's events. It is all plain data."""

from typing import Any, Literal, NamedTuple

import attrs

from sim.files.port.answers import Participant, Roster
from sim.files.port.host import DiskFault
from sim.files.port.requests import Request
from sim.kernel.trace import Event
from sim.kernel.traffic import Landed


class Who(NamedTuple):
    """A participant as the script knows it, whatever key an implementation gives it."""

    kind: Literal["person", "agent", "caller"]  # A caller is one that the roster does not name.
    handle: str  # for a person, the account


@attrs.define
class Wrote:
    path: str
    data: bytes


@attrs.define
class WroteLocal:
    """What a local file holds is the implementation's own business, and is not in the trace."""

    path: str
    size_bytes: int


@attrs.define
class Removed:
    path: str


@attrs.define
class Loaded:
    """The bytes of a message or a receipt were read."""

    path: str
    size_bytes: int


@attrs.define
class Warned:
    path: str


@attrs.define
class Denied:
    """The disk failed an operation."""

    path: str


Op = Wrote | WroteLocal | Removed | Loaded | Warned | Denied | Landed


@attrs.define
class Began(Event):
    own_roster: bool  # The implementation keeps its own, which may lag.


@attrs.define
class Call(Event):
    """One request, with all that happened on the disk until it was answered."""

    engine: str
    clock_ms: int
    request: Request
    who: Who
    ops: list[Op]
    answer: Any = None
    refusal: str | None = None  # its code
    reason: str = ""
    crashed: bool = False
    one_shot: bool = False  # a second process made it
    label: str | None = None  # for the file that it writes
    me: Participant | None = None  # asked after a participant's first call of a run
    roster: Roster | None = None  # asked after a send, if the implementation keeps its own


@attrs.define
class Stopped(Event):
    engine: str


@attrs.define
class DiskFaultSet(Event):
    engine: str
    fault: DiskFault | None


@attrs.define
class ClockJumped(Event):
    machine: str
    by_ms: int


@attrs.define
class EditedByHand(Event):
    """Someone wrote or removed a synced file by hand."""

    engine: str
    path: str
    data: bytes | None
    label: str | None = None


@attrs.define
class Damaged(Event):
    """A reader's local record was cut in half, or padded past its limit."""

    engine: str
    who: Who
    record: Literal["names", "readers"]


@attrs.define
class Committed(Event):
    """A replica was committed to the world's history."""

    engine: str
