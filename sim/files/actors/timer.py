"""An engine's timer, which lets a long wait skip its periodic upkeep."""

from typing import NamedTuple

from sim.files.port.answers import Timers
from sim.kernel.clock import Clock
from sim.kernel.link import LinkActor
from sim.kernel.scheduler import Actor, Kernel, Runaway
from sim.scenario.values import HOUR, MINUTE

_NEVER_MS = 2**62
_SPINS_MAX = 1000


class TimerFired(NamedTuple):
    due_ms: int


class Timer:
    def __init__(self, kernel: Kernel, link: LinkActor, clock: Clock, engine: Actor) -> None:
        self._kernel = kernel
        self._link = link
        self._clock = clock
        self._engine = engine
        self._due_ms = _NEVER_MS  # true time
        self._wake_at_ms = _NEVER_MS  # by the engine's clock; no wait may skip past it
        self._fired_ms = self._spins = 0

    def set(self, timers: Timers) -> None:
        self._wake_at_ms = _NEVER_MS if timers.wake_at_ms is None else timers.wake_at_ms
        refresh_at_ms = _NEVER_MS if timers.refresh_at_ms is None else timers.refresh_at_ms
        self._set(min(self._wake_at_ms, refresh_at_ms))

    def is_due(self, fired: TimerFired) -> bool:
        """False if an earlier timer took this one's place, or if this one can be put off."""
        if fired.due_ms != self._due_ms:
            return False
        self._spins = self._spins + 1 if self._fired_ms == fired.due_ms - 1 else 0
        self._fired_ms, self._due_ms, reading_ms = fired.due_ms, _NEVER_MS, self._clock.read()
        if self._spins > _SPINS_MAX:
            raise Runaway(f"The timer of {self._engine.name} is due again every millisecond.")
        if reading_ms < self._wake_at_ms and (skipped_ms := self._idle_ms()):
            self._set(min(reading_ms + skipped_ms, self._wake_at_ms))
            return False
        return True

    def _set(self, reading_ms: int) -> None:
        if reading_ms < _NEVER_MS:
            now_ms = self._kernel.now_ms
            due_ms = max(self._clock.true_time_of(reading_ms), now_ms + 1)
            if due_ms < self._due_ms:
                self._due_ms = due_ms
                self._kernel.send(self._engine, TimerFired(due_ms), due_ms - now_ms, False)

    def _idle_ms(self) -> int:
        """How long the current wait can skip presence refreshes for, in whole hours.

        Each refresh replaces the one before. So a wait plays the last that has ample time to
        arrive, and those after it.
        """
        arrival_ms = MINUTE + 20 * self._link.delay_max_ms
        idle_ms = self._kernel.script_resumes_ms - self._kernel.now_ms - arrival_ms
        return self._clock.elapsed_over(idle_ms) // HOUR * HOUR if idle_ms > 0 else 0
