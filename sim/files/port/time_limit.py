"""How long another implementation has for a request."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

START_TIME_S = 15.0  # for `hello`, before which a program may have to be compiled
ANSWER_TIME_S = 5.0
_SHORTEST_S = 0.5
_TIMES_THE_SLOWEST = 4


class TimedOut(BaseException):
    """The time is up. An implementation's handlers for ordinary errors do not catch this."""


class TimeLimit:
    """Shrinking plays a run that hangs many times, so the limit is shorter after the first hang.

    It stays well above the slowest answer so far, or a slow implementation would seem to hang too.
    """

    def __init__(self) -> None:
        self._slowest_s = 0.0
        self._has_hung = False

    @property
    def seconds(self) -> float:
        if not self._has_hung:
            return ANSWER_TIME_S
        return min(ANSWER_TIME_S, max(_SHORTEST_S, round(self._slowest_s * _TIMES_THE_SLOWEST, 1)))

    def note_answer(self, began: float) -> None:
        self._slowest_s = max(self._slowest_s, time.monotonic() - began)

    def note_hang(self) -> None:
        self._has_hung = True


@contextmanager
def interrupted_after(seconds: float) -> Iterator[None]:
    """Raises `TimedOut` inside the block, but only in the main thread and with no debugger."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGALRM, _interrupt)
    earlier_timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *earlier_timer)
        signal.signal(signal.SIGALRM, handler)


def _interrupt(*_: object) -> None:
    if sys.gettrace() is None:
        raise TimedOut
