"""A sweep as lines of text, and the number formats that its page shares."""

from collections.abc import Iterator
from itertools import zip_longest

from sim.report import text
from sim.report.wording import LINE_MAX, command
from sim.result import UNDELIVERED, Point, Share, SweepResult, Times
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND
from sim.text import counted, printable

AFTER_THE_ENDING = (
    "Undelivered is counted after the ending has healed the link. "
    "What arrives only then has no time."
)

_NOTHING = "-"


def percent_text(share: float) -> str:
    """To two or three significant figures. It never rounds to 0 or to 100."""
    value = 100 * share
    if 99 < value < 100:
        return f"{min(value, 99.9):.1f}"
    return f"{value:.0f}" if value >= 10 else f"{max(value, 0.001) if value else 0:.2g}"


def share_text(share: Share | None) -> str:
    if share is None:
        return _NOTHING
    return f"{percent_text(share.share)}% ({percent_text(share.low)}-{percent_text(share.high)})"


def duration_text(ms: int) -> str:
    """In one unit, to three significant figures."""
    for unit, size in (("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", SECOND)):
        if ms >= size:
            return f"{ms / size:.3g}{unit}" if ms < 100 * size else f"{ms / size:.0f}{unit}"
    return f"{ms}ms"


def times_text(times: Times | None) -> str:
    if times is None:
        return _NOTHING
    return f"{duration_text(times.median_ms)} / {duration_text(times.p99_ms)}"


def remarks(point: Point) -> Iterator[str]:
    if point.failed:
        runs = f"{point.failed:,} of {counted(point.runs, 'run')}"
        yield f"FAIL: {runs} broke {', '.join(point.broken)}"
    if point.skipped:
        which = "some runs skipped" if point.runs else "skipped"
        yield f"{which}: {printable(point.skipped, LINE_MAX)}"
    if point.refused:
        yield f"{counted(point.refused, 'call')} refused"


def table_lines(result: SweepResult) -> Iterator[str]:
    paths = list(map(printable, result.points[0].values))
    rows = [[*paths, "messages", "outcome", "share (95%)", "notice", "receipt"]]
    notes: dict[int, list[str]] = {}
    for point in result.points:
        shares = {UNDELIVERED: point.shares.get(UNDELIVERED), **point.hazards}
        first = [*map(printable, point.values.values()), f"{point.messages:,}"]
        last = [times_text(point.notice), times_text(point.receipt)]
        for measure, share in shares.items():
            rows.append([*first, measure, share_text(share), *last])
            first, last = [""] * len(first), []
        notes[len(rows) - 1] = list(remarks(point))
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    for number, row in enumerate(rows):
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
        yield from (f"  {note}" for note in notes.get(number, ()))
    yield "Times are from the send: the median / the 99th percentile."
    yield AFTER_THE_ENDING


def sweep_lines(result: SweepResult) -> Iterator[str]:
    yield from (*table_lines(result), "")
    for found in result.failures:
        about = printable(found.outcome.scenario.about, LINE_MAX)
        yield f"{found.check} was the first rule to break in {counted(found.runs, 'run')}."
        yield f"{about} Seed {found.seed}:"
        yield from text.finding_lines(found, result.target)
        yield from (f"  {command(['shrink', found.path or ''], {}, result.target)}", "")
    yield from text.closing_lines(result)
