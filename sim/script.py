"""Playing a scenario's steps on its protocol's actors, which leaves a trace."""

import traceback

import trio

from sim.kernel.agenda import Runaway, open_kernel
from sim.kernel.trace import START_MS, Event
from sim.scenario.drawn import drawn
from sim.scenario.events import Ended, Replied, Skipped, Stepped
from sim.scenario.model import Scenario, Step, expanded
from sim.scenario.protocol import Protocol, protocol_for
from sim.target import DRIFTPOST, ImplementationFailed, Target
from sim.text import printable

# A step may cause this many events, and so many more for each event before it: a healed link has
# the whole past to catch up on.
_EVENTS_PER_STEP = 50_000
_EVENTS_PER_PAST_EVENT = 200


def trace_of(scenario: Scenario, target: Target = DRIFTPOST, *, ending: bool = True) -> list[Event]:
    protocol_for(scenario.protocol, target)  # A bad target is reported as itself, not by Trio.
    return trio.run(play, scenario, target, ending)


async def play(scenario: Scenario, target: Target = DRIFTPOST, ending: bool = True) -> list[Event]:
    """Without the `ending`, the trace stops after the last step. The caller plants any mutants."""
    protocol, scenario = protocol_for(scenario.protocol, target), drawn(scenario)
    if reason := protocol.unsupported(scenario):
        return [Skipped(START_MS, reason)]
    trace: list[Event] = []
    try:
        await _play(protocol, scenario, trace, ending)
    except BaseExceptionGroup as group:
        error = group.exceptions[0]
        at_ms = trace[-1].at_ms if trace else START_MS
        if isinstance(error, Runaway):
            trace.append(Ended(at_ms, runaway=str(error)))
        elif isinstance(error, ImplementationFailed):
            cause = error.__cause__ if target.impl else None
            trace.append(Ended(at_ms, raised=str(error), error=cause))
        elif isinstance(error, Exception) and (where := _place_in_module(error)):
            raised = printable(f"The library raised {type(error).__name__} in {where}: {error}")
            trace.append(Ended(at_ms, raised=raised, error=error))
        else:
            raise error from None
    return trace


async def _play(protocol: Protocol, scenario: Scenario, trace: list[Event], ending: bool) -> None:
    async with open_kernel(scenario.seed, trace) as kernel:

        def begin(number: int, step: Step | None) -> None:
            kernel.events_left = _EVENTS_PER_STEP + _EVENTS_PER_PAST_EVENT * len(trace)
            trace.append(Stepped(kernel.now_ms, number, step))

        world = protocol.world(kernel, scenario)
        await world.begin()
        world.set_link(scenario.link)
        number = 0
        for number, step in enumerate(expanded(scenario.steps), 1):
            begin(number, step)
            reply = await world.play(step)
            if step.verb.is_call or step.verb.expects:
                trace.append(Replied(kernel.now_ms, step, reply))
        if ending:
            begin(number + 1, None)
            await world.end()
            trace.append(Ended(kernel.now_ms))


def _place_in_module(error: Exception) -> str | None:
    """The innermost function of `messages` that the error passed through, if there is one."""
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        module = frame.f_globals.get("__name__", "")
        if module.partition(".")[0] == "messages":
            return f"{module}.{frame.f_code.co_name}"
    return None
