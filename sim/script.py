"""Playing a scenario's steps on its protocol's actors, which leaves a trace."""

import gc
import itertools
import traceback
from collections.abc import Callable, Iterable

from sim.interrupts import raise_if_interrupted, run_in_trio
from sim.kernel.scheduler import Runaway, open_kernel
from sim.kernel.trace import START_MS, Event
from sim.scenario.events import Ended, Replied, Skipped, Stepped
from sim.scenario.model import Scenario, Step, World, expanded
from sim.scenario.protocol import Protocol, protocol_for
from sim.scenario.sampling import sample_ranges
from sim.target import DRIFTPOST, ImplementationFailed, Target
from sim.text import printable

# The limit on a step's events grows with the length of the trace, since a link that heals may have
# to carry everything that was written so far.
_EVENTS_PER_STEP = 50_000
_EVENTS_PER_PAST_EVENT = 200

_LIBRARY = ("messages.", "sim.files.port.driftpost.")

_FULL_COLLECTION_EVERY = 1000  # runs
_runs_played = itertools.count(1)

Script = Callable[[World], Iterable[Step | None]]
"""Gives each step once the one before it has been played, and None for the ending."""


def trace_of(scenario: Scenario, target: Target = DRIFTPOST, *, ending: bool = True) -> list[Event]:
    protocol_for(scenario.protocol, target)  # A bad target is reported as itself, not by Trio.
    return run_in_trio(lambda: play(scenario, target, ending))


async def play(scenario: Scenario, target: Target = DRIFTPOST, ending: bool = True) -> list[Event]:
    """Without the `ending`, the trace stops after the last step. The caller plants any mutants."""
    scenario = sample_ranges(scenario)
    if reason := protocol_for(scenario.protocol, target).unsupported(scenario):
        return [Skipped(START_MS, reason)]
    steps = itertools.chain(expanded(scenario.steps), [None] if ending else [])
    return await play_script(scenario, target, lambda _: steps)


async def play_script(scenario: Scenario, target: Target, script: Script) -> list[Event]:
    """Play `script` in place of the scenario's own steps."""
    # The last run's garbage is cheapest to collect now, while it is young and still in the cache.
    gc.collect(1 if next(_runs_played) % _FULL_COLLECTION_EVERY else 2)
    trace: list[Event] = []
    try:
        await _play(protocol_for(scenario.protocol, target), scenario, trace, script)
    except BaseExceptionGroup as group:
        error = group.exceptions[0]
        at_ms = trace[-1].at_ms if trace else START_MS
        if isinstance(error, Runaway):
            trace.append(Ended(at_ms, runaway=str(error)))
        elif isinstance(error, ImplementationFailed):
            cause = error.__cause__ if target.impl else None
            trace.append(Ended(at_ms, raised=str(error), error=cause))
        elif isinstance(error, Exception) and (where := _library_function_in(error)):
            raised = printable(f"The library raised {type(error).__name__} in {where}: {error}")
            trace.append(Ended(at_ms, raised=raised, error=error))
        else:
            raise error from None
    return trace


async def _play(protocol: Protocol, scenario: Scenario, trace: list[Event], script: Script) -> None:
    async with open_kernel(scenario.seed, trace) as kernel:
        world = protocol.world(kernel, scenario)
        await world.begin()
        if scenario.link.is_one_way:
            world.set_link(protocol.link())
        world.set_link(scenario.link)
        for number, step in enumerate(script(world), 1):
            raise_if_interrupted()
            kernel.events_left = _EVENTS_PER_STEP + _EVENTS_PER_PAST_EVENT * len(trace)
            trace.append(Stepped(kernel.now_ms, number, step))
            if step is None:
                await world.end()
                trace.append(Ended(kernel.now_ms))
                return
            reply = await world.play(step)
            if step.verb.is_call or step.verb.expects:
                trace.append(Replied(kernel.now_ms, step, reply))


def _library_function_in(error: Exception) -> str | None:
    """The innermost function of `messages` that the error passed through, if there is one.

    Failing that, the port's call to it, which raises if the library lacks a name or an argument.
    """
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    names = [f"{each.f_globals.get('__name__')}.{each.f_code.co_name}" for each in reversed(frames)]
    return next((name for part in _LIBRARY for name in names if name.startswith(part)), None)
