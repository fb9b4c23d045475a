"""Names as bars, and the stamps that fall near their edges.

A period is kept in readings of an engine's clock, and the picture runs on true time. A clock that
jumps shows some readings twice and others never, so a reading is drawn wherever the clock showed
it, which may be nowhere.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import inf, isinf
from types import SimpleNamespace
from typing import NamedTuple

from sim.drawing import AFTER_ALL, Bar, Kind, Mark, Moment, Position
from sim.files.events import ClockJumped, Who
from sim.files.explain import span_text
from sim.files.history.device import DeviceModel, Reader
from sim.files.history.expect import SAFE_YES
from sim.files.history.formats import Mail
from sim.files.history.periods import NameSpan
from sim.files.spec import REACH_MS
from sim.files.story.lines import Story
from sim.kernel.clock import Clock
from sim.kernel.trace import START_MS, Event
from sim.scenario.values import time_text
from sim.text import quoted

_NEAR_MS = 2 * REACH_MS  # of a period's edge
_EDGES_MAX = 8  # for one message, one name and one engine
_FIRST = Moment(START_MS, 0)


def recorded(reader: Reader, now_ms: int) -> list[NameSpan]:
    """The periods that count as a reader's, with those of one name that overlap made one."""
    merged: list[NameSpan] = []
    for span in sorted(s for s in reader.names.spans(now_ms) if s.expect >= SAFE_YES):
        if merged and merged[-1].name == span.name and span.since_ms <= merged[-1].until_ms:
            merged[-1] = merged[-1]._replace(until_ms=max(merged[-1].until_ms, span.until_ms))
        elif span.since_ms <= span.until_ms and span.since_ms < inf and span.until_ms > -inf:
            merged.append(span)
    return sorted(merged, key=lambda span: (span.since_ms, span.until_ms))


class _Stretch(NamedTuple):
    """A stretch of true time in which a clock did not jump."""

    since: Moment
    until: Moment
    skew_ms: int
    drift_ppm: int

    def clock(self, at_ms: int = START_MS) -> Clock:
        return Clock(SimpleNamespace(now_ms=at_ms), self.skew_ms, self.drift_ppm)

    def time_of(self, reading_ms: float) -> float:
        return reading_ms if isinf(reading_ms) else self.clock().true_time_of(int(reading_ms))


class _Edge(NamedTuple):
    reading_ms: int
    opens: bool
    track: str


class Periods:
    def __init__(self, story: Story, trace: Sequence[Event]) -> None:
        self._story = story
        self._end = Moment(trace[-1].at_ms if trace else START_MS)
        self._jumps = [
            (Moment(e.at_ms, n), e) for n, e in enumerate(trace) if type(e) is ClockJumped
        ]
        # By engine and reader, the moments at which each of its true periods began and ended.
        self._true_periods: defaultdict[tuple[str, Who], list[list[Moment]]] = defaultdict(list)

    def catch_up(self, device: DeviceModel) -> None:
        """A true period knows only its milliseconds, so note which events began and ended it."""
        for who, reader in device.readers.items():
            known = self._true_periods[device.name, who]
            if known and len(known[-1]) == 1 and reader.true_periods[len(known) - 1].until_ms < inf:
                known[-1].append(self._story.now)
            known += [[self._story.now] for _ in reader.true_periods[len(known) :]]

    def draw(
        self, device: DeviceModel, tracks: Mapping[Who, str], sent: Mapping[str, Moment]
    ) -> tuple[list[Bar], list[Mark]]:
        stretches, bars = list(self._stretches(device.machine)), list[Bar]()
        edges: defaultdict[str, list[_Edge]] = defaultdict(list)
        for who, reader in device.readers.items():
            bars += self._true_bars(device, reader, tracks[who])
            for span in recorded(reader, self._story.history.clock_of(device)):
                bars += self._recorded_bars(device.name, who, tracks[who], span, stretches)
                for reading_ms, opens in ((span.since_ms, True), (span.until_ms, False)):
                    if not isinf(reading_ms):
                        edges[span.name].append(_Edge(int(reading_ms), opens, tracks[who]))
        ordered = {name: sorted(each) for name, each in edges.items()}
        marks = (
            mark
            for mail in self._story.mail.values()
            for mark in self._marks_near_edges(
                device.name, mail, sent.get(mail.id), ordered, stretches
            )
        )
        return bars, list(dict.fromkeys(marks))

    def _stretches(self, machine: str) -> Iterator[_Stretch]:
        setup = self._story.setup.engines[machine]
        since, skew_ms = _FIRST, int(setup.skew)
        for moment, jump in self._jumps:
            if jump.machine == machine:
                yield _Stretch(since, moment, skew_ms, setup.drift)
                since, skew_ms = moment, skew_ms + jump.by_ms
        yield _Stretch(since, self._end, skew_ms, setup.drift)

    def _true_bars(self, device: DeviceModel, reader: Reader, track: str) -> Iterator[Bar]:
        moments = self._true_periods[device.name, reader.who]
        if not reader.true_periods:  # A caller that the roster does not name goes by its key.
            name = reader.names.name
            yield Bar(device.name, track, name, None, None, f"{track} goes by {quoted(name)}")
        is_first = reader is next(iter(device.readers.values()))
        with_next = pairwise([*moments, []])
        for period, (own, later) in zip(reader.true_periods, with_next, strict=False):
            since = None if is_first and period.since_ms == -inf else own[0]
            until, back = own[1] if own[1:] else None, later[0] if later else None
            text = f"{track} really goes by {quoted(period.name)} {_true_span(since, until)}"
            yield Bar(device.name, track, period.name, since, until, text)
            if until and until != back:
                text = f"{track} is away {_true_span(until, back)}"
                yield Bar(device.name, track, "", until, back, text, kind="away")

    def _recorded_bars(
        self, engine: str, who: Who, track: str, span: NameSpan, stretches: list[_Stretch]
    ) -> Iterator[Bar]:
        """A bar for each stretch of true time in which the clock's reading is inside the period."""
        reader = self._story.history.devices[engine].readers[who]
        pairs = zip(reader.true_periods, self._true_periods[engine, who], strict=False)
        own = [moments for period, moments in pairs if period.name == span.name]
        starts = {moments[0].at_ms: moments[0] for moments in reversed(own)}
        ends = {moments[0].at_ms: moments[0] for moments in self._true_periods[engine, who]}
        ends |= {moments[1].at_ms: moments[1] for moments in own if moments[1:]}
        pieces: list[tuple[Moment, Moment]] = []
        for each in stretches:
            since_ms = int(max(each.time_of(span.since_ms), START_MS - 1))
            until_ms = int(min(each.time_of(span.until_ms), self._end.at_ms + 1))
            since = max(each.since, starts.get(since_ms, Moment(since_ms, 0)))
            until = min(each.until, max(since, ends.get(until_ms, Moment(until_ms))))
            if until_ms < since.at_ms or until < since:
                continue
            if pieces and pieces[-1][1] == since:
                pieces[-1] = pieces[-1][0], until
            else:
                pieces.append((since, until))
        period = f"{track}'s period under {quoted(span.name)}"
        text = f"{period} runs {span_text(span)} by {engine}'s clock"
        for since, until in pieces:
            # The reach is drawn in true time, which would be wrong across a jump.
            edges_ms = [m.at_ms for m in (since, until) if m not in (_FIRST, self._end)]
            jumps_ms = (each.since.at_ms for each in stretches[1:])
            is_steady = all(abs(jump - edge) > REACH_MS for jump in jumps_ms for edge in edges_ms)
            bounds = None if since == _FIRST else since, None if until == self._end else until
            yield Bar(engine, track, span.name, *bounds, text, REACH_MS * is_steady, "recorded")

    def _marks_near_edges(
        self,
        engine: str,
        mail: Mail,
        sent: Moment | None,
        edges: Mapping[str, list[_Edge]],
        stretches: list[_Stretch],
    ) -> Iterator[Mark]:
        """Where a message comes close to an edge: its stamp, and the end of the reach."""
        sent_ms = None  # by this engine's clock
        if sent:
            sent_ms = next(s for s in stretches if sent <= s.until).clock(sent.at_ms).read()
        low_ms, high_ms = sorted((mail.stamp_ms, sent_ms or mail.stamp_ms))
        for name in mail.names:
            named = edges.get(name, [])
            low = bisect_left(named, low_ms - _NEAR_MS, key=lambda edge: edge.reading_ms)
            high = bisect_right(named, high_ms + _NEAR_MS, key=lambda edge: edge.reading_ms)
            if low < high and sent_ms != mail.stamp_ms:
                called = self._story.history.labels.called(mail.id)
                text = f"the clock here reads {time_text(mail.stamp_ms)}, the stamp on {called}"
                message = self._story.naming.message(mail.id)
                for moment in _moments_showing(stretches, mail.stamp_ms, AFTER_ALL):
                    yield Mark(Kind.STAMP, Position(moment, engine), text, message)
            for edge in named[low : min(high, low + _EDGES_MAX)]:
                what = "begins, 1s before it takes" if edge.opens else "ends, 1s after it gave up"
                text = f"{edge.track}'s reach {what} {quoted(name)}"
                reading_ms = edge.reading_ms + (-REACH_MS if edge.opens else REACH_MS)
                # It is drawn only beside its edge: a clock that jumps back shows a reading twice.
                beside = [s for s in stretches if any(_moments_showing([s], edge.reading_ms, 0))]
                # The reach includes both its ends.
                for moment in _moments_showing(beside, reading_ms, 0 if edge.opens else AFTER_ALL):
                    yield Mark(Kind.EDGE, Position(moment, engine, edge.track), text)


def _moments_showing(stretches: list[_Stretch], reading_ms: int, event: int) -> Iterator[Moment]:
    """Each moment at which the clock showed a reading."""
    for each in stretches:
        at_ms = int(each.time_of(reading_ms))
        if each.since.at_ms <= at_ms <= each.until.at_ms:
            last = Moment(each.until.at_ms, each.until.event - 1)
            yield min(max(Moment(at_ms, event), each.since), last)


def _true_span(since: Moment | None, until: Moment | None) -> str:
    span = NameSpan("", since.at_ms if since else -inf, until.at_ms if until else inf, SAFE_YES)
    return f"{span_text(span)}, in true time"
