"""What has happened on one device, as far as can be seen from outside."""

from collections import defaultdict
from math import inf
from typing import NamedTuple

import attrs

from sim.files import spec
from sim.files.events import Who
from sim.files.history.expect import NO, YES, Expect
from sim.files.history.periods import NameHistory
from sim.files.history.replica import Replica
from sim.files.places import Place
from sim.files.port.answers import Cautions
from sim.files.port.host import DiskFault
from sim.text import printable


class Holder(NamedTuple):
    """A participant under one name."""

    who: Who
    name: str
    account: str


@attrs.define
class TruePeriod:
    """A stretch of true time in which a participant really went by a name."""

    name: str
    since_ms: float
    until_ms: float = inf


@attrs.define
class Reader:
    """One participant on one device."""

    who: Who
    account: str | None
    names: NameHistory
    key: str | None = None  # as `me` gave it
    kind: str = "agent"
    marks: dict[str, Expect] = attrs.Factory(dict)  # by id: whether it is marked read
    chat_marks: dict[str, Expect] = attrs.Factory(dict)
    receipt_names: set[str] = attrs.Factory(set)  # that files under its key have held
    true_periods: list[TruePeriod] = attrs.Factory(list)
    unseen: set[str] = attrs.Factory(set)  # ids in answers that could not be handed over
    damaged: bool = False  # whether its name record ever was
    has_bad_record: bool = False  # whether the one on the disk is damaged or oversize now
    had: set[str] = attrs.Factory(set)  # ids that were, or may have been, in its mail as it left
    listed: frozenset[str] = frozenset()  # by its latest list without filters
    undelivered: dict[str, set[str]] = attrs.Factory(dict)  # names by id, in its latest sent list
    # By id, `Facts.private_writes` at that list, if the device then had every private file.
    undelivered_as_of: dict[str, int | None] = attrs.Factory(dict)

    @property
    def script_name(self) -> str:
        """A person's first display name, and anyone else's handle."""
        return self.true_periods[0].name if self.who.kind == "person" else self.who.handle

    @property
    def called(self) -> str:
        return printable(self.script_name)

    @property
    def every_name(self) -> set[str]:
        return {self.names.name, *(each.name for each in self.true_periods)}


class Stamp(NamedTuple):
    """One field of one reader's receipt."""

    id: str
    who: Who
    field: str


class ThrottledWrite(NamedTuple):
    """The latest write of a reader's file in which no mark moved."""

    clock_ms: int
    size_bytes: int


class Forgetting(NamedTuple):
    """One engine's taking another off the roster."""

    person: Who | None  # who was signed in
    latest_ms: float  # the highest reading that either clock had shown


@attrs.define
class Heard:
    """What another engine's private files have shown a device of that engine's clock.

    An engine need not see each version that lands, so any reading past the lowest may be its news.
    """

    lowest_ms: int
    highest_ms: int
    first_ms: int  # the true time at which the first one landed
    advanced_ms: float = -inf  # the true time at which one past the lowest last landed
    is_below_highest: bool = False  # whether the latest to land is, as after a step back


@attrs.define
class Run:
    """What lasts until the engine crashes."""

    cautions: Cautions | None = None
    listeners: set[Who] = attrs.Factory(set)  # those who get notices
    baseline: dict[str, Expect] = attrs.Factory(dict)  # by id, whether it may be announced
    waiting: dict[Place, bool] = attrs.Factory(dict)  # files to announce: whether the clock hid it
    arriving: dict[str, dict[Who, Expect]] = attrs.Factory(dict)  # by id, until the next tick
    landed: dict[str, Expect] = attrs.Factory(dict)  # by id, in order: whether it has landed
    owed: defaultdict[Who, dict[str, Expect]] = attrs.Factory(lambda: defaultdict(dict))
    too_late: set[tuple[Who, str]] = attrs.Factory(set)  # ids that landed before a listener came
    handed: set[tuple[Who, str]] = attrs.Factory(set)
    requests: int = 0
    # By id, how many requests came before its file did. None if the file has changed since.
    landed_after: dict[str, int | None] = attrs.Factory(dict)
    unseen: set[tuple[Who, str]] = attrs.Factory(set)  # notices that could not be handed over
    loaded: set[str] = attrs.Factory(set)  # paths read since they last changed
    warned: dict[str, bool] = attrs.Factory(dict)  # by path: whether since it last changed
    saved: dict[str, ThrottledWrite] = attrs.Factory(dict)  # by path
    sent: dict[tuple[Who, str], str] = attrs.Factory(dict)  # the latest id for each stamp and slug
    on_roster: dict[Who, TruePeriod] = attrs.Factory(dict)  # shown since a private file last went

    def may_be_owed(self, who: Who, message_id: str) -> Expect:
        arriving = self.arriving.get(message_id, {}).get(who, NO)
        return max(self.owed[who].get(message_id, NO), arriving)


@attrs.define
class DeviceModel:
    name: str
    machine: str
    replica: Replica
    offset_ms: int  # of its clock from true time
    run: Run | None = None
    fault: DiskFault | None = None
    readers: dict[Who, Reader] = attrs.Factory(dict)
    shows_agents: Expect = YES  # the chat setting
    arrived_ms: dict[str, int] = attrs.Factory(dict)  # by id, when a file of it last changed here
    first_arrived_ms: dict[str, int] = attrs.Factory(dict)  # the same, when the first one did
    missed: set[str] = attrs.Factory(set)  # ids that landed while it was last down

    # The roster
    person: Who | None = None
    present: dict[Who, Holder] = attrs.Factory(dict)
    ever_present: set[Holder] = attrs.Factory(set)
    cut_short: dict[Who, bool] = attrs.Factory(dict)  # by a crash: a join (True), or another change
    published: dict[str, bytes] = attrs.Factory(dict)  # its private files, as it last wrote them
    published_ms: int = 0  # its reading then
    ever_published: dict[tuple[str, bytes], int] = attrs.Factory(dict)  # each with its reading
    heard: dict[str, Heard] = attrs.Factory(dict)  # by engine
    has_news: bool = True  # whether anything has happened since that it might want to publish
    has_mail_to_report: bool = False  # Its person has sent some, which may turn out undelivered.
    forgotten: set[str] = attrs.Factory(set)
    still_forgotten: dict[str, Forgetting] = attrs.Factory(dict)  # No file of these has come since.
    inherited: set[str] = attrs.Factory(set)  # ids that those engines surely left behind

    # Its clock, and its troubles
    clock_high_ms: float = -inf
    clock_shown: list[tuple[int, int]] = attrs.Factory(list)  # true time and reading, at writes
    offsets_ms: set[int] = attrs.Factory(set)  # from true time, when names were taken
    clock_went_back: bool = False
    stalled_ms: int = 0  # when the link last could not bring it a file
    disturbed_ms: int = 0  # true time of its latest start, clock jump or disk fault
    disk_has_failed: bool = False
    crashed_ms: int | None = None

    # Receipts
    stamp_times: defaultdict[Stamp, set[int]] = attrs.Factory(lambda: defaultdict(set))  # true ones
    stamped: set[Stamp] = attrs.Factory(set)  # those that its replica has held
    promised: dict[Stamp, int] = attrs.Factory(dict)  # each that is due, and the latest it may be

    # Sending
    header_bytes: dict[object, int] = attrs.Factory(dict)  # by header, a file's size less its body
    sent: dict[tuple[Who, str], str] = attrs.Factory(dict)  # as a run's, but from any process

    def called(self, who: Who) -> str:
        """A participant as sentences name it."""
        return self.readers[who].called if who in self.readers else printable(who.handle)

    def may_take_name_from(self, engine: str, person: Who, at_ms: int) -> bool:
        """Whether a name that a person had on another engine may count here, for a stamp."""
        gone = self.still_forgotten.get(engine)
        return not gone or gone.person != person or at_ms <= gone.latest_ms + spec.REACH_MS

    @property
    def cannot_read(self) -> bool:
        return self.fault in ("unreadable", "gone")
