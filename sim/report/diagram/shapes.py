"""What stretches over rows: arrows, bars and bands."""

from collections.abc import Iterator, Mapping
from math import atan2, copysign, degrees

import attrs

from sim.drawing import Arrow, Bar, Drawing, Moment, TransferStatus
from sim.report.diagram.columns import Columns
from sim.report.diagram.scale import Scale
from sim.text import printable, quoted

HUES = 6

_SIDES_MEANING = "lanes with the same letter reach each other"
_BAR_STYLES = {  # each kind of bar: its class, and its words in the legend
    "held": ("bar", "name held"),
    "recorded": ("recorded", "holds the name by its engine's record"),
    "away": ("away", "away"),
}


@attrs.frozen
class Box:
    x: float
    y: float
    width: float
    height: float
    style: str
    text: str
    word: str  # in the legend
    letter: str = ""  # its side of a partition
    name: str = ""  # the name that is held, quoted


@attrs.frozen
class PlacedArrow:
    arrow: Arrow
    start: tuple[float, float]
    end: tuple[float, float]
    degrees: float


def placed_arrow(arrow: Arrow, y: float, columns: Columns, scale: Scale) -> PlacedArrow:
    """The arrow, ending at `y`."""
    x0, x = columns.x(arrow.start), columns.x(arrow.end)
    y0 = min(y, scale.y_of(arrow.start, arrow.message))
    if arrow.status is TransferStatus.LOST:
        x -= copysign(min(columns.slot / 2 + 2, abs(x - x0) / 3), x - x0)
    return PlacedArrow(arrow, (x0, y0), (x, y), degrees(atan2(y - y0, x - x0)))


def bar_boxes(
    drawing: Drawing, columns: Columns, scale: Scale, hues: Mapping[str, str]
) -> list[Box]:
    """The reaches first, so that the bars cover them. A bar that overlaps another is thinner."""
    reaches, bars = [], []
    bottoms: dict[tuple[float, str], float] = {}
    held = {_extent(bar, scale) for bar in drawing.bars if bar.kind == "held"}
    full = max(4, min(10, columns.slot - 8))
    for bar in sorted(drawing.bars, key=lambda each: each.kind != "away"):
        column = columns.by_lane.get(bar.lane)
        if not column or bar.track not in column.tracks or scale.hides(bar.since, bar.until):
            continue
        x, hue = column.tracks[bar.track], hues[bar.label]
        top, bottom = scale.span(bar.since, bar.until)
        size = {"held": full, "recorded": full + 2, "away": full / 2}[bar.kind]
        size /= 2 if top < bottoms.get((x, bar.kind), 0) else 1
        bottoms[x, bar.kind] = max(bottom, bottoms.get((x, bar.kind), 0))
        style, word = _BAR_STYLES[bar.kind]
        name = quoted(printable(bar.label, 24)) if bar.kind == "held" else ""
        box = Box(
            x - size / 2, top, size, bottom - top, f"{style} {hue}", bar.text, word, name=name
        )
        # A record that says what really happened needs no outline.
        if bar.kind != "recorded" or _extent(bar, scale) not in held:
            bars.append(box)
        if bar.reach_ms and (bar.since or bar.until):
            since = bar.since and Moment(bar.since.at_ms - bar.reach_ms, 0)
            until = bar.until and Moment(bar.until.at_ms + bar.reach_ms)
            first, last = scale.span(since, until)
            size = min(columns.slot - 1, full + 22)
            for y, to in ((first, top), (bottom, last)):
                if to > y:
                    left, style = x - size / 2, f"reach {hue}"
                    reaches.append(Box(left, y, size, to - y, style, bar.text, "a name's reach"))
    return reaches + bars


def _extent(bar: Bar, scale: Scale) -> tuple[object, ...]:
    return bar.lane, bar.track, bar.label, scale.span(bar.since, bar.until)


def band_boxes(drawing: Drawing, columns: Columns, scale: Scale) -> Iterator[Box]:
    for band in drawing.bands:
        if scale.hides(band.since, band.until):
            continue
        top, bottom = scale.span(band.since, band.until)
        letters = dict(zip(band.lanes, band.sides, strict=False))
        hues = {letter: number % HUES for number, letter in enumerate(sorted(set(band.sides)))}
        for name, column in columns.by_lane.items():
            if name in band.lanes:
                size, letter = column.right - column.left, letters.get(name, "")
                style = f"side hue{hues[letter]}" if letter else band.kind
                word = f"{band.word}: {_SIDES_MEANING}" if letter else band.word
                yield Box(column.left, top, size, bottom - top, style, band.text, word, letter)
        if band.kind == "cut":
            sides = [letters.get(lane.name, lane.name in band.lanes) for lane in drawing.lanes]
            for count, column in enumerate(list(columns.by_lane.values())[:-1], 1):
                # A wall says that nothing crosses it, so no group may have lanes on both sides.
                if set(sides[:count]).isdisjoint(sides[count:]):
                    x = column.right - 1.5
                    yield Box(x, top, 3, bottom - top, "wall", band.text, "nothing crosses")
