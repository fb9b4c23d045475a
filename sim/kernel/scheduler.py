"""The kernel, which owns time and order.

1. There is one heap of events in whole milliseconds. The seed breaks ties.
2. Every actor is a Trio task that loops on `await kernel.receive(self)`, and exactly one task is
   runnable at any moment. So Trio's own scheduler never has a choice to make, and a run follows
   from its seed alone.
3. The task that awaits pops the next event itself. If that is its own it carries on at once.
   Otherwise it wakes, starts or cancels the task whose turn it is, and parks.
4. The task that opens the kernel is the script. Its turn comes last in its millisecond, so it
   finds the world at rest.
"""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from heapq import heappop, heappush
from random import Random
from typing import Any

import trio
from trio.lowlevel import Abort, Task, current_task, reschedule, wait_task_rescheduled

from sim.kernel.trace import START_MS, Event

_FIRST, _LAST = -1.0, 2.0  # Other ties are drawn from between 0 and 1, or 1 and 2.
_CANCEL = object()  # the event that stands for an actor's cancellation

Job = Callable[..., object]


class Runaway(Exception):
    """The run keeps itself busy, and would not end."""


class Actor:
    """A task with a mailbox. It starts with its first event."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.stopped = False
        self.task: Task | None = None
        self.scope: trio.CancelScope | None = None

    async def run(self, kernel: "Kernel") -> None:
        """Unless overridden, run each job that `Kernel.after` schedules."""
        while True:
            job, args = await kernel.receive(self)
            job(*args)


class Kernel:
    def __init__(self, seed: int, nursery: trio.Nursery, trace: list[Event]) -> None:
        self.now_ms = START_MS
        self.script_resumes_ms = START_MS
        self.events_left = 2**62  # before the run is cut off
        self.trace = trace
        self.seed = seed
        self._nursery = nursery
        self._heap: list[tuple[int, float, Actor | None, Any, bool]] = []
        self._tie = self.stream("ties").random
        self._awaited = 0
        self._settling = False
        self._script = Actor("script")
        self._script.task = current_task()
        self._event: Any = None  # for the actor whose turn it is
        self._starting = False  # whether that actor has yet to receive its first event

    def stream(self, name: str) -> Random:
        """Randomness for one purpose, which draws for other purposes do not disturb."""
        return Random(f"{self.seed}/{name}")

    def send(self, actor: Actor, event: object, delay_ms: int = 0, awaited: bool = True) -> None:
        """Put an event in an actor's mailbox. `settle` waits only for those that are `awaited`."""
        self._awaited += awaited
        heappush(self._heap, (self.now_ms + delay_ms, self._tie(), actor, event, awaited))

    def send_last(self, actor: Actor, event: object) -> None:
        """As `send`, but after all that `send` brings in this millisecond."""
        self._awaited += 1
        heappush(self._heap, (self.now_ms, 1 + self._tie(), actor, event, True))

    def after(
        self, delay_ms: int, actor: Actor | None, job: Job, *args: object, awaited: bool = True
    ) -> None:
        """Schedule `job(*args)` in a plain actor's task, or with no actor as a callback."""
        self._awaited += awaited
        heappush(self._heap, (self.now_ms + delay_ms, self._tie(), actor, (job, args), awaited))

    async def receive(self, actor: Actor) -> Any:
        """For an actor: wait for its next event."""
        if self._starting:
            self._starting = False
        elif not self._pass_turn(actor):
            await wait_task_rescheduled(_abort)
        return self._event

    def stop(self, actor: Actor) -> None:
        """Cancel an actor's task before anything else happens. Its events are dropped."""
        actor.stopped = True
        if actor.scope is not None:
            heappush(self._heap, (self.now_ms, _FIRST - self._tie(), actor, _CANCEL, False))

    async def sleep(self, duration_ms: int) -> None:
        """For the script: let time pass. With 0, finish what is due now."""
        self._resume_script(self.now_ms + duration_ms)
        if not self._pass_turn(self._script):
            await wait_task_rescheduled(_abort)

    async def settle(self) -> None:
        """For the script: run until no awaited event is left."""
        while self._awaited:
            self._settling = True
            if not self._pass_turn(self._script):
                await wait_task_rescheduled(_abort)

    def _resume_script(self, at_ms: int) -> None:
        self.script_resumes_ms = at_ms
        heappush(self._heap, (at_ms, _LAST, self._script, None, False))

    def _pass_turn(self, me: Actor | None) -> bool:
        """Run events up to some task's turn. True if it is `me`'s; otherwise `me` must park."""
        heap = self._heap
        while True:
            if self._settling and not self._awaited:
                self._settling = False
                self._resume_script(self.now_ms)
            self.events_left -= 1
            if self.events_left < 0:
                raise Runaway("Events keep causing events.")
            self.now_ms, _, actor, event, awaited = heappop(heap)
            self._awaited -= awaited
            if actor is None:
                event[0](*event[1])
            elif not actor.stopped:
                self._event = event
                if actor is me:
                    return True
                if actor.task is None:
                    self._starting = True
                    self._nursery.start_soon(self._serve, actor, name=actor.name)
                else:
                    reschedule(actor.task)
                return False
            elif event is _CANCEL and actor.scope is not None:
                actor.scope.cancel()
                return False

    async def _serve(self, actor: Actor) -> None:
        actor.task = current_task()
        with trio.CancelScope() as actor.scope:
            await actor.run(self)
        self._pass_turn(None)


@asynccontextmanager
async def open_kernel(seed: int, trace: list[Event]) -> AsyncIterator[Kernel]:
    """A kernel whose script is the calling task. Leaving the block ends every actor."""
    async with trio.open_nursery() as nursery:
        yield Kernel(seed, nursery, trace)
        nursery.cancel_scope.cancel()


def _abort(_raise_cancel: object) -> Abort:
    return Abort.SUCCEEDED
