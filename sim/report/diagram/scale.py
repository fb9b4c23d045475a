"""Time down the page. Rows are evenly spaced, whatever the time between them."""

from bisect import bisect_right
from collections.abc import Sequence
from math import log1p

from sim.drawing import Moment, Position
from sim.report.diagram.rows import Row

_MARGIN = 7  # keeps a moment between two rows off both their symbols


class Scale:
    def __init__(self, rows: Sequence[Row], ys: Sequence[float], height: float) -> None:
        self.height = height
        self._rows = rows
        self._ys = ys
        self._moments = [(row.position.moment.at_ms, row.position.moment.event) for row in rows]
        self._drawn = {
            (row.position, row.subject.message): y for row, y in zip(rows, ys, strict=True)
        }
        self._drawn |= {(row.position, None): y for row, y in zip(rows, ys, strict=True)}

    def y_of(self, position: Position, message: str | None = None) -> float:
        """The y of a row at that position, preferably the message's. Failing that, go by time."""
        drawn = self._drawn.get((position, message)) or self._drawn.get((position, None))
        return drawn or self.y(position.moment)

    def y(self, moment: Moment) -> float:
        after = self._after(moment)
        if after == 0:
            return 0
        earlier, top = self._rows[after - 1].position.moment, self._ys[after - 1]
        if earlier == moment:
            return top
        if after == len(self._rows):
            return top + _MARGIN if earlier.at_ms == moment.at_ms else self.height
        # On a logarithmic scale from both ends, one second still shows in a gap of eight days.
        since = log1p(moment.at_ms - earlier.at_ms)
        until = log1p(self._rows[after].position.moment.at_ms - moment.at_ms)
        share = since / (since + until) if since or until else 0.5
        return top + _MARGIN + share * (self._ys[after] - top - 2 * _MARGIN)

    def span(self, since: Moment | None, until: Moment | None) -> tuple[float, float]:
        top, bottom = self.y(since) if since else 0, self.y(until) if until else self.height
        return top, max(top, bottom)

    def hides(self, since: Moment | None, until: Moment | None) -> bool:
        """Whether a period lies wholly among the rows that are left out."""
        if since is None or until is None:
            return False
        after = self._after(since)
        inside = after == self._after(until) and after < len(self._rows)
        return inside and self._rows[after].skipped > 0

    def _after(self, moment: Moment) -> int:
        return bisect_right(self._moments, (moment.at_ms, moment.event))
