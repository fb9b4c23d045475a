"""The kernel, which owns time and order.

1. There is one heap of events in whole milliseconds. The seed breaks ties.
2. Every actor is a Trio task that loops on `await kernel.receive(self)`, and exactly one task is
   runnable at any moment. So Trio's own scheduler never has a choice to make, and a run follows
   from its seed alone.
3. The task that awaits pops the next event itself. If that is its own it carries on at once.
   Otherwise it wakes or starts the task whose turn it is, and waits.
4. The task that opens the kernel is the script. Its turn comes last in its millisecond, so it
   finds the world at rest.
"""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from heapq import heappop, heappush
from random import Random
from typing import Any

import trio
from trio.lowlevel import Abort, Task, current_task, reschedule, wait_task_rescheduled

from sim.kernel.trace import START_MS, Event

# Within a millisecond, events go in the order of a number. `send` draws it from between 0 and 1,
# and `send_last` from between 1 and 2.
_FIRST, _LAST = -1.0, 2.0
_STOP = object()  # an actor's last event

Job = Callable[..., object]


class Runaway(Exception):
    """The run keeps itself busy, and would not end."""


class _Stopped(BaseException):
    """Unwinds a stopped actor's task. A cancel scope for each would double the cost of a task."""


class Actor:
    """A task with a mailbox. It starts with its first event."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.stopped = False
        self.task: Task | None = None  # None: it has not started

    async def run(self, kernel: "Kernel") -> None:
        """Unless overridden, run each job that `Kernel.after` schedules."""
        while True:
            job, args = await kernel.receive(self)
            job(*args)

    def on_dropped(self, event: object) -> None:
        """An event has come due after the actor was stopped. This runs in another task."""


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
        self._awaited = 0  # events in the heap that `settle` waits for
        self._settling = False
        self._script = Actor("script")
        self._script.task = current_task()
        self._running: set[Actor] = set()
        self._closed = False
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
        if actor.stopped:
            raise _Stopped
        return self._event

    def stop(self, actor: Actor) -> None:
        """End an actor's task before anything else happens. Its events are dropped."""
        actor.stopped = True
        if actor in self._running:
            heappush(self._heap, (self.now_ms, _FIRST - self._tie(), actor, _STOP, False))

    async def sleep(self, duration_ms: int) -> None:
        """For the script: let time pass. With 0, finish what is due now."""
        self.wake_script(duration_ms)
        if not self._pass_turn(self._script):
            await wait_task_rescheduled(_abort)

    async def sleep_until_woken(self) -> None:
        """For the script: let time pass until something calls `wake_script`, once."""
        if not self._pass_turn(self._script):
            await wait_task_rescheduled(_abort)

    def wake_script(self, delay_ms: int = 0) -> None:
        self.script_resumes_ms = at_ms = self.now_ms + delay_ms
        heappush(self._heap, (at_ms, _LAST, self._script, None, False))

    async def settle(self) -> None:
        """For the script: run until no awaited event is left."""
        while self._awaited:
            self._settling = True
            await self.sleep_until_woken()

    def close(self) -> None:
        """For the script: drop every event, and end every actor. They end in no set order."""
        self._closed = True
        self._heap.clear()
        for actor in self._running:
            assert actor.task is not None
            actor.stopped = True
            reschedule(actor.task)

    def _pass_turn(self, me: Actor | None) -> bool:
        """Run events up to some task's turn. True if it is `me`'s; otherwise `me` must wait."""
        while True:
            if not self._awaited and self._settling:
                self._settling = False
                self.wake_script()
            self.events_left -= 1
            if self.events_left < 0:
                raise Runaway("Events keep causing events.")
            self.now_ms, _, actor, event, awaited = heappop(self._heap)
            self._awaited -= awaited
            if actor is None:
                job, args = event
                job(*args)
            elif not actor.stopped or (event is _STOP and actor in self._running):
                self._event = event
                if actor is me:
                    return True
                if actor.task is None:
                    self._starting = True
                    self._nursery.start_soon(self._run_actor, actor, name=actor.name)
                else:
                    reschedule(actor.task)
                return False
            else:
                actor.on_dropped(event)

    async def _run_actor(self, actor: Actor) -> None:
        actor.task = current_task()
        self._running.add(actor)
        with suppress(_Stopped):
            await actor.run(self)
        self._running.remove(actor)
        if not self._closed:
            self._pass_turn(None)


@asynccontextmanager
async def open_kernel(seed: int, trace: list[Event]) -> AsyncIterator[Kernel]:
    """A kernel whose script is the calling task. Leaving the block ends every actor."""
    async with trio.open_nursery() as nursery:
        kernel = Kernel(seed, nursery, trace)
        yield kernel
        kernel.close()


def _abort(_raise_cancel: object) -> Abort:
    """If one task fails, Trio may cancel the others wherever they wait."""
    return Abort.SUCCEEDED
