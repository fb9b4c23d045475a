"""A machine's wall clock."""

from typing import Protocol

from sim.kernel.trace import START_MS

_MILLION = 1_000_000


class TrueTime(Protocol):
    now_ms: int


class Clock:
    """It starts `skew_ms` ahead of true time, and gains `drift_ppm` parts in a million."""

    def __init__(self, time: TrueTime, skew_ms: int = 0, drift_ppm: int = 0) -> None:
        self._time = time
        self._origin_ms = START_MS + skew_ms
        self._rate = _MILLION + drift_ppm

    def read(self) -> int:
        return self._origin_ms + (self._time.now_ms - START_MS) * self._rate // _MILLION

    def elapsed_over(self, true_ms: int) -> int:
        """How far this clock advances while that much true time passes."""
        return true_ms * self._rate // _MILLION

    def jump(self, by_ms: int) -> None:
        self._origin_ms += by_ms

    def true_time_of(self, reading_ms: int) -> int:
        """The first true time at which this clock shows `reading_ms` or more."""
        return START_MS - (self._origin_ms - reading_ms) * _MILLION // self._rate
