"""Ctrl-C during a run takes effect between two steps, when the world is at rest.

At any other point it can leave a nursery open or two tasks awake, and Trio then hangs or fails.
A second Ctrl-C does not wait, in case the step never ends.
"""

import signal
import threading
from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

T = TypeVar("T")


class _Pending(threading.local):
    interrupt = False


_pending = _Pending()


def run_in_trio(main: Callable[[], Awaitable[T]]) -> T:
    """`trio.run`, for code that calls `raise_if_interrupted` now and then."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return trio.run(main)
    signal.signal(signal.SIGINT, _on_interrupt)
    try:
        result = trio.run(main)
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        was_interrupted, _pending.interrupt = _pending.interrupt, False
    if was_interrupted:
        raise KeyboardInterrupt
    return result


def raise_if_interrupted() -> None:
    if _pending.interrupt:
        raise KeyboardInterrupt


def _on_interrupt(*_: object) -> None:
    raise_if_interrupted()
    _pending.interrupt = True
