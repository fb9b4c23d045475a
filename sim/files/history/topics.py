"""The topics that a check of the files protocol can be `on`, and the subject that each gives it.

| Topic | Subject |
|---|---|
| A request's class, `ANY_CALL`, `CRASHED` | `CallContext` |
| `WRITTEN[area]`, `REMOVED[area]` | `FileChange` |
| `WroteLocal`, `Loaded`, `Warned`, `Denied` | `DuringCall`, with that operation |
| `ENTERED_WINDOW` | `DuringCall`, with the `Mail` |
| `LANDED[how]`, `LANDED_IN_CALL`, any other event's class | The event, before it takes effect |
| `END` | None |
"""

from typing import Any, Generic, NamedTuple, TypeVar, get_args

import attrs

from sim.checks import NamedTopic
from sim.files.history.context import CallContext
from sim.files.places import Area, Place
from sim.kernel.traffic import LandingKind

T = TypeVar("T")

END = NamedTopic("the world has healed and settled")
ANY_CALL = NamedTopic("any call but a tick")
CRASHED = NamedTopic("a crash cut a call short")
ENTERED_WINDOW = NamedTopic("a file that was hidden has come inside the window")
LANDED_IN_CALL = NamedTopic("a file landed in the middle of a call")

LANDED: dict[LandingKind, NamedTopic] = {
    how: NamedTopic(f"a file landed: {how}") for how in get_args(LandingKind)
}
WRITTEN: dict[Area, NamedTopic] = {
    area: NamedTopic(f"an engine wrote a file: {area}") for area in get_args(Area)
}
REMOVED: dict[Area, NamedTopic] = {
    area: NamedTopic(f"an engine removed a file: {area}") for area in get_args(Area)
}


@attrs.define
class FileChange:
    """A write or a removal of a synced file by an engine. Rules see it before it takes effect."""

    context: CallContext[Any]
    path: str
    place: Place
    data: bytes | None


class DuringCall(NamedTuple, Generic[T]):
    """Something that happened while a call was in progress."""

    context: CallContext[Any]
    event: T
