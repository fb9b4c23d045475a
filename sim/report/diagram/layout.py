"""A drawing placed on a sheet of some width.

No two labels can collide, because each has a row to itself: a symbol in its lane, and a caption
in a column to the right of all lanes. A narrow sheet has thin lanes, and the times in its captions.
"""

from collections.abc import Sequence

import attrs

from sim.drawing import STATES, Arrow, Drawing, Kind, Mark
from sim.report.diagram.captions import Caption, captions, pause_text
from sim.report.diagram.columns import LINE, Columns, Header
from sim.report.diagram.rows import Row
from sim.report.diagram.scale import Scale
from sim.report.diagram.shapes import HUES, Box, PlacedArrow, band_boxes, bar_boxes, placed_arrow
from sim.report.diagram.text_width import truncated, width
from sim.report.excerpt import excerpt
from sim.scenario.values import time_text
from sim.text import printable

ROUTINE_MAX = 600

_ROW = 22
_NARROW_BELOW = 600
_CAPTION_MIN = 150
_LEAD_MAX = 96


@attrs.frozen
class Pill:
    """A label in a rounded box, drawn in place of a symbol."""

    x: float
    width: float
    text: str
    style: str


@attrs.frozen
class PlacedRow:
    row: Row
    x: float
    y: float
    height: float  # from half a row above `y`
    step: int | None  # only in a step's first row
    time: str  # empty if it is the same as in the row before
    lead: str  # before the caption: the lane, and on a narrow sheet the time
    lines: list[Caption]
    pill: Pill | None


@attrs.frozen
class Pause:
    """A gap between rows: idle time, or events that were left out (`is_cut`)."""

    y: float
    text: str
    is_cut: bool


@attrs.frozen
class Sheet:
    """A whole diagram, laid out for one width."""

    narrow: bool
    width: float
    height: float
    head: Header
    columns: Columns
    caption_x: float
    rows: list[PlacedRow]
    pauses: list[Pause]
    boxes: list[Box]
    arrows: list[PlacedArrow]
    routine: list[PlacedArrow]

    def depth(self, placed: PlacedRow) -> str:
        """How far down the sheet a row is, as a CSS percentage."""
        return f"{(self.head.height + placed.y) / (self.head.height + self.height):.4%}"


def layout(drawing: Drawing, rows: Sequence[Row], sheet_width: float) -> Sheet:
    narrow = sheet_width < _NARROW_BELOW
    times = [time_text(row.position.moment.at_ms) for row in rows]
    step_width = width(str(rows[-1].step if rows else 0))
    gutter = step_width + max(map(width, ["0.000", *times])) + 44
    columns = Columns(
        drawing.lanes,
        round(step_width + 8 if narrow else max(gutter, 104)),
        sheet_width * (0.4 if narrow else 0.5),
        narrow,
    )
    lead_width = min(_LEAD_MAX, max(width(printable(lane.name)) for lane in drawing.lanes))
    caption_x = columns.right + (10 if narrow else round(lead_width) + 20)
    room = max(sheet_width - caption_x - 8, _CAPTION_MIN * (1 if narrow else 2))
    hues = _hues(drawing)

    placed: list[PlacedRow] = []
    pauses: list[Pause] = []
    top = 10.0
    for at, row in enumerate(rows):
        before = rows[at - 1] if at else None
        if before and (text := pause_text(before, row)):
            pauses.append(Pause(top + 13, truncated(text, room), row.skipped > 0))
            top += 26
        elif before and times[at] != times[at - 1]:
            top += 4
        time = "" if before and times[at] == times[at - 1] else times[at]
        lane = truncated(printable(row.position.lane), _LEAD_MAX)
        lead = truncated(f"{time} {lane}:".strip() if lane else time, room) if narrow else lane
        lines = captions(row.subject, room, width(f"{lead}  ") if narrow and lead else 0)
        height = _ROW + LINE * (len(lines) - 1)
        step = None if before and before.step == row.step else row.step
        x, pill = columns.x(row.position), _pill(row, columns, hues)
        placed.append(PlacedRow(row, x, top + _ROW / 2, height, step, time, lead, lines, pill))
        top += height + (3 if row.check else 0)

    scale = Scale(rows, [each.y for each in placed], top + 10)
    total = caption_x + room + 8
    return Sheet(
        narrow,
        total,
        scale.height,
        columns.one_per_line(total - 8) if narrow else columns.side_by_side(),
        columns,
        caption_x,
        placed,
        pauses,
        [*band_boxes(drawing, columns, scale), *bar_boxes(drawing, columns, scale, hues)],
        [
            placed_arrow(each.row.subject, each.y, columns, scale)
            for each in placed
            if isinstance(each.row.subject, Arrow)
        ],
        [placed_arrow(a, scale.y_of(a.end), columns, scale) for a in _routine(drawing, scale)],
    )


def _hues(drawing: Drawing) -> dict[str, str]:
    """A colour for each name that is taken or given up. A name that never changes is grey."""
    changing = dict.fromkeys(b.label for b in drawing.bars if b.label and (b.since or b.until))
    plain = {bar.label: "plain" for bar in drawing.bars}
    return plain | {label: f"hue{number % HUES}" for number, label in enumerate(changing)}


def _pill(row: Row, columns: Columns, hues: dict[str, str]) -> Pill | None:
    mark = row.subject
    if not isinstance(mark, Mark) or not mark.label or mark.kind in STATES:
        return None
    text = truncated(printable(mark.label), min(110, columns.right - columns.left - 10))
    size = width(text) + 10
    x = max(columns.left, min(columns.right - size, columns.x(row.position) - size / 2))
    return Pill(x, size, text, hues.get(mark.label, "plain") if mark.kind is Kind.NAME else "mail")


def _routine(drawing: Drawing, scale: Scale) -> list[Arrow]:
    routine = (arrow for arrow in drawing.arrows if arrow.weight == "routine")
    arrows = [arrow for arrow in routine if not scale.hides(arrow.start.moment, arrow.end.moment)]
    return [arrows[at] for at in excerpt(len(arrows), ROUTINE_MAX)]
