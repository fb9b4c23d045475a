"""Name periods as bars, and the stamps that fall near their edges.

A period is kept by its engine's clock, and the picture runs on true time. Each edge is placed by
that clock's offset when the edge was made.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import isinf
from typing import NamedTuple

from messages.text import quoted
from sim.drawing import AFTER_ALL, Bar, Kind, Mark, Moment, Spot
from sim.files.drawing.tracks import Tracks
from sim.files.explain import span
from sim.files.stored import Hold, Mail
from sim.files.truth.history import History
from sim.files.truth.site import Site
from sim.kernel.trace import START_MS
from sim.scenario.values import SECOND, time_text

_NEAR_MS = 2 * SECOND  # of a period's edge: the reach, and as much again


class _Edge(NamedTuple):
    at_ms: int  # true time
    offset_ms: int
    opens: bool
    engine: str
    track: str
    name: str


class Periods:
    def __init__(self, history: History, tracks: Tracks) -> None:
        self._tracks = tracks
        self._history = history
        self._seen: dict[tuple[str, str], list[Hold]] = {}  # by engine and key
        self._bars: dict[tuple[str, str, str, float], Bar] = {}
        self._edges: defaultdict[str, list[_Edge]] = defaultdict(list)  # by name

    def bars(self) -> tuple[Bar, ...]:
        return tuple(self._bars.values())

    def take(self, site: Site, now: Moment) -> None:
        """Catch up with an engine's periods after a call."""
        for key, reader in site.readers.items():
            seen = self._seen.get((site.name, key), [])
            if reader.holds is not seen:
                self._seen[site.name, key] = reader.holds
                new = set(reader.holds).difference(seen)
                for hold in sorted(new, key=lambda each: (each.since_ms, each.until_ms, each.name)):
                    self._take(site, self._tracks.of(site.name, key), hold, now)

    def _take(self, site: Site, track: str, hold: Hold, now: Moment) -> None:
        def edge(clock_ms: float, opens: bool) -> Moment | None:
            if isinf(clock_ms):
                return None
            at_ms = int(clock_ms) - site.offset_ms
            made = _Edge(at_ms, site.offset_ms, opens, site.name, track, hold.name)
            self._edges[hold.name].append(made)
            return now if at_ms == now.at_ms else Moment(at_ms)

        key = site.name, track, hold.name, hold.since_ms
        since = self._bars[key].since if key in self._bars else edge(hold.since_ms, True)
        text = f"{track} holds {quoted(hold.name)} {span(hold)} by {site.name}'s clock"
        until = edge(hold.until_ms, False)
        self._bars[key] = Bar(site.name, track, hold.name, since, until, text, SECOND)

    def marks(self, mail: Iterable[Mail], end_ms: int) -> list[Mark]:
        """Where a message comes close to an edge: its stamp, and the end of the reach."""
        for edges in self._edges.values():
            edges.sort()
        stamps: dict[Mark, None] = {}
        reaches: dict[_Edge, None] = {}
        for each in mail:
            origin = self._history.origins.get(each.id)
            for edge in self._near(each, origin.at_ms if origin else each.stamp_ms):
                reaches[edge] = None
                if origin is None or origin.offset_ms != edge.offset_ms:
                    stamps[self._stamp(each, edge)] = None
        marks = [*stamps, *map(_reach, reaches)]
        return [mark for mark in marks if START_MS <= mark.spot.moment.at_ms <= end_ms]

    def _near(self, mail: Mail, sent_ms: int) -> Iterator[_Edge]:
        first_ms, last_ms = sorted((sent_ms, mail.stamp_ms))
        for name in mail.to if isinstance(mail.to, tuple) else ():
            edges = self._edges.get(name, [])
            low = bisect_left(edges, first_ms - _NEAR_MS, key=lambda edge: edge.at_ms)
            high = bisect_right(edges, last_ms + _NEAR_MS, key=lambda edge: edge.at_ms)
            yield from edges[low : min(high, low + 8)]

    def _stamp(self, mail: Mail, edge: _Edge) -> Mark:
        called, stamp = self._history.called(mail.id), time_text(mail.stamp_ms)
        text = f"the clock here reads {stamp}, the stamp on {called}"
        spot = Spot(Moment(mail.stamp_ms - edge.offset_ms), edge.engine)
        return Mark(Kind.STAMP, spot, text, mail.id)


def _reach(edge: _Edge) -> Mark:
    # The reach includes both its ends.
    moment = (
        Moment(edge.at_ms - SECOND, 0) if edge.opens else Moment(edge.at_ms + SECOND, AFTER_ALL)
    )
    what = "begins, 1s before it takes" if edge.opens else "ends, 1s after it gave up"
    text = f"{edge.track}'s reach {what} {quoted(edge.name)}"
    return Mark(Kind.EDGE, Spot(moment, edge.engine, edge.track), text)
