"""A run as a picture, in terms that every protocol shares.

A protocol's `draw(scenario, trace)` returns a `Drawing`, and the reports lay it out:

1. Time runs down the page. Each lane is a column: its own line, the spine, and beside that a
   line for each track.
2. Each mark, and the end of each arrow, gets a row to itself with its `text` as the caption. Rows
   are ordered by moment; at one moment arrows come first, then marks in the order given.
3. Bars, bands and routine arrows take no rows. They stretch to wherever their moments fall, so
   give a mark too where their start or end needs words.
4. Whatever names a `message` is highlighted when the reader chooses that message. The name is the
   one that the protocol's narrator knows, and the page shows the narrator's `why` for it. The
   lines of `why` that are indented by two spaces, one for each participant, are shown first.

The reports add the steps, the violations, the hazards and the link's settings, escape and wrap all
text, and cut a long run down. A protocol draws everything, with no coordinates and no markup.
`draw` must also take a trace that is empty or was cut off, and give what it can.
"""

from collections.abc import Mapping
from enum import Enum
from typing import Literal

import attrs

AFTER_ALL = 2**62
"""The `event` of a moment that no event marks: it follows every event of its millisecond."""


@attrs.frozen(order=True)
class Moment:
    at_ms: int  # true time
    event: int = AFTER_ALL  # the index in the trace, which orders what shares a millisecond


@attrs.frozen
class Position:
    """A point in the picture."""

    moment: Moment
    lane: str = ""  # a lane's name; empty for the link or the whole world
    track: str = ""  # one of that lane's tracks; empty for its spine


@attrs.frozen
class Lane:
    """An engine, a device or a service. Lanes are drawn left to right in the order given."""

    name: str  # as `Finding.place` spells it, so that a violation is marked on its lane
    note: str = ""  # a few words under the name: "clock +400ms"
    tracks: tuple[str, ...] = ()  # the participants there; no two have the same name


class Kind(Enum):
    """What a mark shows. Each has its own symbol, and its value is its word in the legend."""

    SEND = "send"
    NOTICE = "notice"
    OPENED = "opened"  # a participant read a message, or said so
    CALL = "call"  # any other call
    REFUSED = "refused"
    NAME = "name taken"  # with the name as `label`, it is coloured like that name's bars
    EDGE = "edge of reach"
    STAMP = "stamp by this clock"  # a line across the lane
    REMOVED = "removed"
    START = "run starts"
    CRASH = "crash"
    CLOCK = "clock jumps"
    FAULT = "fault"  # a partition, going offline, a busy service, a file put there by hand
    HEAL = "fault ends"

    # A message's state as its sender sees it. The word is always written beside the symbol.
    WAITING = "Waiting"  # a clock
    SENT = "Sent"  # one tick
    DELIVERED = "Delivered"  # two ticks
    READ = "Read"  # two blue ticks
    FAILED = "Failed"  # an exclamation mark

    # The reports make these from the outcome.
    VIOLATION = "violation"
    HAZARD = "hazard"


STATES = (Kind.WAITING, Kind.SENT, Kind.DELIVERED, Kind.READ, Kind.FAILED)


@attrs.frozen
class Mark:
    """Something that happened at one position."""

    kind: Kind
    position: Position
    text: str  # 'Bo sends m1 to "scout"'; a state gets its word put in front
    message: str | None = None
    label: str = ""  # a word drawn in place of the symbol: a message's label, a name


class TransferStatus(Enum):
    """What became of something on its way. The value is its word in the legend."""

    ARRIVED = "arrived"
    LOST = "lost"  # by chance, or cut off: the arrow stops short, at a cross
    REPEATED = "repeated"  # a second copy of what has arrived already
    TORN = "half-written"
    REFUSED = "turned away"  # it arrived and was not taken: a busy service, a handoff declined


@attrs.frozen
class Arrow:
    """A file, a request, an answer or a handoff between two lanes. Each attempt is one arrow.

    An arrow whose `start` equals a mark's position, or another arrow's `end`, leaves from that row.
    """

    start: Position
    end: Position  # for a lost one: where it was going, and when it was found to be lost
    status: TransferStatus
    text: str  # the caption at its end: "m1 lands from west"
    message: str | None = None
    # main: the message itself, or a request. reply: drawn lighter, as for an answer or a receipt.
    # routine: upkeep such as presence or polling, which is hidden until the reader asks for it.
    weight: Literal["main", "reply", "routine"] = "main"


@attrs.frozen
class Bar:
    """A period in which a track went by a name, or was away. Bars of one label share a colour.

    held: it truly went by the name; drawn solid. recorded: its engine's record says that it did;
    drawn as an outline, which a `held` bar fills where the two agree. away: it had left; drawn
    dotted and grey, with an empty label.
    """

    lane: str
    track: str
    label: str
    since: Moment | None  # None: from the start
    until: Moment | None  # None: to the end
    text: str  # the tooltip
    reach_ms: int = 0  # how far beyond each end it still counts; drawn paler
    kind: Literal["held", "recorded", "away"] = "held"


@attrs.frozen
class Band:
    """A period in which some lanes were in trouble.

    down: they were not running. cut: they could reach no other lane or, with `sides`, only those
    on their own side. hindered: anything less, such as a one-way cut or a busy service.
    """

    kind: Literal["down", "cut", "hindered"]
    lanes: tuple[str, ...]
    since: Moment | None  # None: from the start
    until: Moment | None  # None: to the end
    text: str  # the tooltip
    word: str  # in the legend: "offline"
    sides: tuple[str, ...] = ()  # for a partition, the letter of each of `lanes`


@attrs.frozen
class Message:
    """One message as it stands at the run's end, with a table of its recipients and receipts."""

    name: str  # as the narrator calls it
    summary: str  # 'from "Bo" to "scout"'
    body: str = ""
    headings: tuple[str, ...] = ()
    rows: tuple[tuple[str | Kind, ...], ...] = ()  # a `Kind` is shown as its symbol and its word


@attrs.frozen
class Setting:
    """One measure of a scenario's world. Over many scenarios, a report gives least and most."""

    topic: str  # "Engines"
    amount: float  # only compared, with others of its topic
    text: str  # "3"


@attrs.frozen(kw_only=True)
class Drawing:
    lanes: tuple[Lane, ...]
    marks: tuple[Mark, ...] = ()
    arrows: tuple[Arrow, ...] = ()
    bars: tuple[Bar, ...] = ()
    bands: tuple[Band, ...] = ()
    messages: tuple[Message, ...] = ()
    routine: str = "routine traffic"  # what the switch for routine arrows calls them

    # For the front page. These come from the scenario alone, since the trace may be empty.
    settings: tuple[Setting, ...] = ()
    assumptions: tuple[str, ...] = ()  # what every run of the protocol takes for granted
    # Faults of the link that touch this protocol alone: each topic, with its field of `Link`.
    link_faults: Mapping[str, str] = attrs.Factory(dict)
