"""Lanes across the page, and their headings."""

from collections.abc import Sequence

import attrs

from sim.drawing import Lane, Position
from sim.report.diagram.text_width import truncated, width, wrapped
from sim.report.wording import rounded
from sim.text import printable

LANES_MAX = 12
TRACKS_MAX = 6
LINE = 15  # from one line of text to the next

_NAME_LINES = 4  # a lane's name is cut only if it would fill more than these
_HEADER_LINES = 8  # Above this each lane gets one line, so that the heading fits a phone.


@attrs.frozen
class Column:
    left: float
    right: float
    spine: float
    tracks: dict[str, float]


@attrs.frozen
class Text:
    x: float
    y: float
    text: str
    style: str


@attrs.frozen
class Header:
    height: float
    texts: list[Text]
    spine_tops: list[tuple[float, float]]  # where each spine begins: (x, y)


class Columns:
    def __init__(self, lanes: Sequence[Lane], left: float, room: float, narrow: bool) -> None:
        self._lanes = lanes[:LANES_MAX]
        slots = [1 + min(len(lane.tracks), TRACKS_MAX) for lane in self._lanes]
        pad, slot_min, slot_max, lane_min = (4, 6, 16, 0) if narrow else (12, 14, 48, 72)
        self.slot = max(slot_min, min(slot_max, (room - pad * len(slots)) // sum(slots)))
        spare = max(0, min(60, (room - self.slot * sum(slots)) // len(slots) - pad))
        self.left = self.right = left
        self.by_lane: dict[str, Column] = {}
        for lane, count in zip(self._lanes, slots, strict=True):
            edge, size = self.right, max(lane_min, count * self.slot + pad + spare)
            spine = edge + (size - (count - 1) * self.slot) // 2
            tracks = {t: spine + self.slot * n for n, t in enumerate(lane.tracks[:TRACKS_MAX], 1)}
            self.right += size
            self.by_lane[lane.name] = Column(edge, self.right, spine, tracks)

    def x(self, position: Position) -> float:
        column = self.by_lane.get(position.lane)
        if column is None:
            return self.right - 6 if position.lane else self.left + 3
        return column.tracks.get(position.track, column.spine)

    def side_by_side(self) -> Header:
        """Each lane's name and note over it, and under those its tracks' names."""
        tracks: dict[float, str] = {}
        texts, bottom = [], 0.0
        for lane, column in zip(self._lanes, self.by_lane.values(), strict=True):
            middle, room = (column.left + column.right) / 2, column.right - column.left - 8
            title = truncated(printable(lane.name), _NAME_LINES * room)
            lines = [(line, "strong centred") for line in wrapped(title, room)]
            note = printable(rounded(lane.note))
            lines += [(line, "faint centred") for line in wrapped(note, room)]
            texts += [Text(middle, 20 + n * LINE, *line) for n, line in enumerate(lines)]
            bottom = max(bottom, texts[-1].y)
            tracks |= {x: truncated(printable(name), 72) for name, x in column.tracks.items()}
        upright = {x for x, name in tracks.items() if width(name) > self.slot}
        height = bottom + 14 + max([LINE, *(width(tracks[x]) for x in upright)])
        for x, name in tracks.items():
            shift, style = (4, "upright") if x in upright else (0, "centred")
            texts.append(Text(x + shift, height - 6, name, style))
        return Header(height, texts, [(c.spine, height - LINE) for c in self.by_lane.values()])

    def one_per_line(self, right: float) -> Header:
        """For thin lanes: each has a line of its own, and its spine starts there."""
        texts, spine_tops, y = [], [], 4.0
        for lane, column in zip(self._lanes, self.by_lane.values(), strict=True):
            x = column.spine + 6
            name = truncated(printable(lane.name), (right - x) / 2)
            about = " · ".join(filter(None, [rounded(lane.note), ", ".join(column.tracks)]))
            spine_tops.append((column.spine, y + 4))
            texts.append(Text(x, y + LINE, name, "strong"))
            indent = width(name) + 6
            lines = wrapped(printable(about), right - x, indent)
            if len(lines) * len(self._lanes) > _HEADER_LINES:
                lines = [truncated(printable(about), right - x - indent)]
            for line in lines:
                y += LINE
                texts.append(Text(x + indent, y, line, "faint"))
                indent = 0
            y += 2
        return Header(y + 6, texts, spine_tops)
