"""A sweep's plots.

Each measure has a panel. The first `--vary` runs along the x axis, and each combination of the
others is a line.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import attrs

from sim.report.diagram.text_width import width
from sim.report.sweep_text import duration_text, share_text, times_text
from sim.result import UNDELIVERED, Point, SweepResult, Times
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND
from sim.text import printable

WIDTH, HEIGHT = 360, 244
LEFT, RIGHT, TOP, BOTTOM = 48, 352, 46, 200  # of the plotted area
LINES_MAX = 6  # in one figure: there are only this many colours
FIGURES_MAX = 12

_TIME_TICKS_MS = (
    *(1, 10, 100, SECOND, 10 * SECOND, MINUTE, 10 * MINUTE, HOUR, 6 * HOUR),
    *(DAY, 10 * DAY, 100 * DAY, 10_000 * DAY),
)
_SHARE_STEPS: list[float] = [
    step / 10**power for power in range(7, 0, -1) for step in (1, 2, 2.5, 5)
]


class Measurement(NamedTuple):
    value: float
    low: float
    high: float
    text: str


class Tick(NamedTuple):
    at: float
    label: str


@attrs.frozen
class Mark:
    x: float
    y: float
    low_y: float
    high_y: float
    tooltip: str


@attrs.frozen
class Panel:
    measure: str
    title: str
    subtitle: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    lines: list[list[Mark | None]]  # None: a gap, where there is nothing to show


@attrs.frozen
class Figure:
    across: str  # the first path
    line_paths: str  # the others
    line_labels: list[str]
    panels: list[Panel]


Scale = tuple[Callable[[float], float], list[Tick]]
"""From a value to its height, and the ticks."""


class _Measure(NamedTuple):
    id: str
    title: str
    subtitle: str
    read: Callable[[Point], Measurement | None]
    scale_for: Callable[[Sequence[Measurement]], Scale]


def figures(result: SweepResult) -> list[Figure]:
    """Every figure has the same scales, so that they can be compared."""
    across, *others = result.points[0].values
    lines: dict[str, list[Point]] = {}
    for point in result.points:
        lines.setdefault(", ".join(point.values[path] for path in others), []).append(point)
    labels = list(lines)
    size = math.ceil(len(labels) / math.ceil(len(labels) / LINES_MAX))
    groups = [labels[at : at + size] for at in range(0, len(labels), size)][:FIGURES_MAX]
    line_paths = printable(", ".join(others), 44)
    return [
        Figure(
            printable(across, 44),
            line_paths,
            [printable(label, 44) for label in group if others],
            list(_panels(result, across, [lines[label] for label in group])),
        )
        for group in groups
    ]


def _panels(result: SweepResult, across: str, lines: Sequence[Sequence[Point]]) -> Iterator[Panel]:
    shares, times = "share of messages, with 95% interval", "median, and up to the 99th percentile"
    measures = [
        _Measure(UNDELIVERED, "Undelivered", shares, partial(_share, UNDELIVERED), _share_scale),
        *(_Measure(id, id, shares, partial(_share, id), _share_scale) for id in result.hazards_met),
        _Measure("notice", "Time to notice", times, lambda p: _times(p.notice), _time_scale),
        _Measure("receipt", "Time to receipt", times, lambda p: _times(p.receipt), _time_scale),
    ]
    slot = (RIGHT - LEFT) / len(lines[0])
    x_ticks = _x_ticks([point.values[across] for point in lines[0]], slot)
    for measure, title, subtitle, read, scale_for in measures:
        if every := [measured for point in result.points if (measured := read(point))]:
            scale, y_ticks = scale_for(every)
            drawn = []
            for number, line in enumerate(lines):
                # Side by side, so that no line's bars hide another's.
                offset = (number - (len(lines) - 1) / 2) * min(5, slot / 2 / len(lines))
                xs = (LEFT + (at + 0.5) * slot + offset for at in range(len(line)))
                drawn.append([_mark(x, p, read(p), scale) for x, p in zip(xs, line, strict=True)])
            yield Panel(measure, title, subtitle, x_ticks, y_ticks, drawn)


def _share(measure: str, point: Point) -> Measurement | None:
    share = point.shares.get(measure)
    return Measurement(share.share, share.low, share.high, share_text(share)) if share else None


def _times(times: Times | None) -> Measurement | None:
    if times is None:
        return None
    return Measurement(times.median_ms, times.median_ms, times.p99_ms, times_text(times))


def _mark(
    x: float, point: Point, measured: Measurement | None, scale: Callable[[float], float]
) -> Mark | None:
    if measured is None:
        return None
    tooltip = f"{point.name}: {measured.text}"
    return Mark(x, scale(measured.value), scale(measured.low), scale(measured.high), tooltip)


def _x_ticks(values: Sequence[str], slot: float) -> list[Tick]:
    """Values are evenly spaced, in the order given. Labels that would touch are left out."""
    labels = [printable(value, max(10, int(slot / 7))) for value in values]
    every = math.ceil((max(map(width, labels)) + 6) / slot)
    return [Tick(LEFT + (at + 0.5) * slot, labels[at]) for at in range(0, len(labels), every)]


def _share_scale(measurements: Sequence[Measurement]) -> Scale:
    highest = max(each.high for each in measurements)
    step = next(each for each in _SHARE_STEPS if highest <= 5 * each)
    steps = max(1, math.ceil(highest / step - 1e-9))

    def scale(share: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * share / (steps * step)

    return scale, [Tick(scale(n * step), f"{100 * n * step:g}%") for n in range(steps + 1)]


def _time_scale(measurements: Sequence[Measurement]) -> Scale:
    """Logarithmic. A time of zero is drawn at the foot, with 1 ms."""
    least = max(1, min(each.low for each in measurements))
    most = max(each.high for each in measurements)
    low = max(each for each in _TIME_TICKS_MS[:-1] if each <= least)
    high = min(each for each in _TIME_TICKS_MS if each >= most and each > low)

    def scale(ms: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * math.log(max(ms, 1) / low) / math.log(high / low)

    ticks = [each for each in _TIME_TICKS_MS if low <= each <= high]
    shown = ticks[::2] if len(ticks) > 9 else ticks
    return scale, [Tick(scale(ms), "\u22641ms" if ms == 1 else duration_text(ms)) for ms in shown]
