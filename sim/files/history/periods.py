"""When a reader must, and when it may, count a name as its own. Times are by its engine's clock.

A rename that was acknowledged has one exact time. Other changes of name come to light only at the
reader's next read, and the specification leaves their times open: a return under another name, a
person's new display name, and a rename that a crash cut short. Each such edge is a range. The must
period takes the range's inner end, and the may period its outer end.
"""

from math import inf
from typing import NamedTuple

import attrs

from sim.files.history.expect import EITHER, NO, SAFE_NO, SAFE_YES, YES, Expect
from sim.files.spec import REACH_MS
from sim.scenario.values import HOUR

_SPANS_KEPT = 150  # So many fit in a 64 KB record, whatever the names. Older ones may be dropped.
_THROTTLE_MAX_MS = HOUR  # The specification sets no limit, but without one no test could fail.


class NameSpan(NamedTuple):
    name: str
    since_ms: float
    until_ms: float
    expect: Expect

    def contains(self, other: "NameSpan") -> bool:
        """Whether the other is a part of this one, and not all of it."""
        covers = self.since_ms <= other.since_ms and other.until_ms <= self.until_ms
        return covers and self.name == other.name and self[:3] != other[:3]

    def at_most(self, expect: Expect) -> "NameSpan":
        return self if self.expect <= expect else self._replace(expect=expect)


@attrs.define
class ReadingRange:
    low_ms: float = inf
    high_ms: float = -inf

    def add(self, *readings_ms: float) -> "ReadingRange":
        self.low_ms, self.high_ms = min(self.low_ms, *readings_ms), max(self.high_ms, *readings_ms)
        return self

    def ends(self) -> tuple[float, ...]:
        return (self.low_ms, self.high_ms) if self.low_ms <= self.high_ms else ()


@attrs.define
class _Change:
    """A change of name that the record need not hold until the next read."""

    opens: ReadingRange
    closing: list[tuple[NameSpan, ReadingRange]]


class NameHistory:
    def __init__(self, name: str, session_ms: float) -> None:
        """A person and an unnamed caller have no session: theirs starts at `-inf`."""
        self.name = name
        self.session = ReadingRange().add(session_ms)
        # By id, whether the reader listed a message that it was free to list or leave out.
        self.earlier_answers: dict[str, bool] = {}
        self.recorded = False  # whether the specification requires a record by now
        self.was_cut_short = False  # whether a crash may have kept the name from being taken
        self._unrecorded = SAFE_YES  # whether names count that the record need not hold
        self._closed: list[NameSpan] = []
        self._open = [NameSpan(name, session_ms, inf, YES)]
        self._maybe_unclosed: list[int] = []  # places in `_closed`, of a name that came back
        self._change: _Change | None = None
        self._reads = ReadingRange()  # that may be on file as the last one
        self._read_on_file = False

    @property
    def is_settled(self) -> bool:
        return self._change is None

    def spans(self, now_ms: float) -> list[NameSpan]:
        if self._change is None:
            return self._closed + self._open
        closing = [
            each
            for span, closes in self._change.closing
            for each in (span._replace(until_ms=min(closes.low_ms, now_ms)), span.at_most(EITHER))
        ]
        return [*self._closed, *closing, *self._opened(self._change)]

    def starts_ms(self, now_ms: int) -> tuple[float, float]:
        """The earliest and the latest time at which the present name may have begun."""
        starts = [
            s.since_ms for s in self.spans(now_ms) if s.name == self.name and s.expect >= EITHER
        ]
        return min(starts), max(starts)

    def holds(self, name: str, stamp_ms: int, now_ms: int, reach_ms: int = REACH_MS) -> Expect:
        found = NO
        for span in self.spans(now_ms):
            if span.name == name and span.expect > found:
                outside_ms = max(span.since_ms - stamp_ms, stamp_ms - span.until_ms)
                if outside_ms <= reach_ms:
                    is_edge = outside_ms == reach_ms > 0  # "Within a second" may leave this out.
                    found = max(found, min(span.expect, SAFE_YES) if is_edge else span.expect)
        return found

    def joined(self, name: str, now_ms: int) -> None:
        """A session begins after an earlier one."""
        before, self.session = self.session, ReadingRange().add(now_ms)
        if name == self.name and self.recorded and self._change is None:
            return
        opens = self._previous_read()
        opens.low_ms = min(opens.low_ms, now_ms)
        if name == self.name and self._change:
            self._change.opens.add(*opens.ends())
            self.earlier_answers.clear()
        else:
            self._change_to(name, opens.add(*before.ends()) if name == self.name else opens, EITHER)

    def resumed(self, now_ms: int, *, new_session: bool) -> None:
        """A join or a rename that a crash cut short is made again."""
        if new_session:
            self.session.add(now_ms)
        if self._change is None and not self.recorded:
            self._change = _Change(ReadingRange().add(*self.session.ends()), [])
        if self._change:
            self._change.opens.add(now_ms)
            self.may_be_found(now_ms)

    def renamed(self, name: str, now_ms: int) -> None:
        """An agent's rename is acknowledged."""
        self.earlier_answers.clear()
        if name == self.name:  # An implementation may record this too.
            self._open.append(NameSpan(name, now_ms, inf, EITHER))
            self.may_be_found(now_ms)
            return
        if change := self._change:
            # The specification does not say what a rename does to a name that is not recorded.
            change.closing = [(span.at_most(SAFE_YES), closes) for span, closes in change.closing]
            change.opens.low_ms = min(change.opens.low_ms, self.session.low_ms)
            self._settle(now_ms)
            sure_ms = max(change.opens.high_ms, self.session.high_ms)
            self._open = [span.at_most(SAFE_YES) for span in self._open]
            self._open.append(NameSpan(self.name, sure_ms, inf, YES))
        for span in self._open:
            self._close(span, now_ms)
        self.name, self._open = name, [NameSpan(name, now_ms, inf, YES)]
        self.recorded = True

    def may_have_renamed(self, name: str, now_ms: int) -> None:
        """A rename was cut short, or a person took a display name."""
        if name == self.name:
            self.renamed(name, now_ms)
            return
        passed_over = EITHER if self.was_cut_short else SAFE_YES
        self._change_to(name, self._previous_read().add(now_ms), passed_over)
        self.may_be_found(now_ms)

    def may_not_have_begun(self) -> None:
        self._open = [span.at_most(EITHER) for span in self._open]

    def may_be_found(self, now_ms: int) -> None:
        """The reader may have been found under its new name now."""
        for _, closes in self._change.closing if self._change else ():
            closes.add(now_ms)

    def read(self, now_ms: int, *, clock_went_back: bool) -> None:
        if self._change:
            self._settle(now_ms)
        self.recorded = self._read_on_file = True
        self._reads.add(now_ms)
        if not clock_went_back:
            self._reads.low_ms = max(self._reads.low_ms, now_ms - _THROTTLE_MAX_MS)

    def may_have_read(self, now_ms: int) -> None:
        self._reads.add(now_ms)
        self.may_be_found(now_ms)
        if self._change:
            self._change.opens.add(now_ms)

    def clock_stepped_back(self) -> None:
        """A period that was never closed can now be closed before the time at which it ended."""
        for place in self._maybe_unclosed:
            self._closed[place] = self._closed[place].at_most(EITHER)
        self._maybe_unclosed.clear()

    def lose_last_read(self) -> None:
        self._read_on_file = False
        if self._change:
            self._change.opens.add(*self.session.ends())

    def lose_record(self, now_ms: int) -> None:
        """It starts again from the current name, unless the implementation kept it in memory."""
        spans = self.spans(now_ms)
        sure_ms = max([now_ms, *(s.since_ms for s in spans if s.until_ms == inf)])
        self._closed, self._maybe_unclosed = [span.at_most(SAFE_NO) for span in spans], []
        self._open = self._opened(_Change(self.session, []), SAFE_YES)
        self._open.append(NameSpan(self.name, max(sure_ms, self.session.high_ms), inf, YES))
        self._change, self.recorded, self._unrecorded = None, False, EITHER
        self.earlier_answers.clear()

    def _previous_read(self) -> ReadingRange:
        """When a newly found name may have begun: at the previous read, or the session's start."""
        opens = attrs.evolve(self._reads)
        return opens if self._read_on_file and self.recorded else opens.add(*self.session.ends())

    def _change_to(self, name: str, opens: ReadingRange, passed_over: Expect) -> None:
        """`passed_over` says whether a name counts if it changes again before any read."""
        if self._change:
            spans = self._opened(self._change, passed_over)
            closing = [*self._change.closing, *((span, ReadingRange()) for span in spans)]
        else:
            closing = [(span, ReadingRange()) for span in self._open]
        if not self.recorded:
            closing = [(span.at_most(self._unrecorded), closes) for span, closes in closing]
        for span, _ in closing:
            if span.name == name:  # The record may never have closed it.
                opens.high_ms = max(opens.high_ms, span.since_ms)
        self.name, self._open, self._change = name, [], _Change(opens, closing)
        self.earlier_answers.clear()

    def _opened(self, change: _Change, expect: Expect = YES) -> list[NameSpan]:
        must = NameSpan(self.name, change.opens.high_ms, inf, expect)
        may = NameSpan(self.name, change.opens.low_ms, inf, EITHER)
        if self.session.low_ms == -inf:  # A person's later name may count from the start too.
            may = NameSpan(self.name, -inf, inf, min(expect, SAFE_YES))
        return [must] if must.since_ms == may.since_ms else [must, may]

    def _settle(self, now_ms: int) -> None:
        assert self._change
        self.may_be_found(now_ms)
        change, self._change = self._change, None
        self._open = self._opened(change)
        for span, closes in change.closing:
            may = span.at_most(EITHER)
            self._close(span, closes.low_ms)
            if span.name == self.name:
                self._open.append(may)
                self._maybe_unclosed.append(len(self._closed) - 1)
            if closes.high_ms > closes.low_ms:
                self._close(may, closes.high_ms)

    def _close(self, span: NameSpan, until_ms: float) -> None:
        self._closed.append(NameSpan(span.name, span.since_ms, until_ms, span.expect))
        if (oldest := len(self._closed) - _SPANS_KEPT) >= 0:
            self._closed[oldest] = self._closed[oldest].at_most(EITHER)
