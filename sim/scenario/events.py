"""What the script itself puts in a trace, whatever the protocol."""

from collections.abc import Iterable, Sequence

import attrs

from sim.kernel.trace import Event
from sim.scenario.model import Reply, Step


@attrs.define
class Stepped(Event):
    """The script begins a step. None stands for the ending, which heals and settles."""

    number: int
    step: Step | None


@attrs.define
class Replied(Event):
    step: Step
    reply: Reply


def refusals_in(trace: Iterable[Event]) -> int:
    return sum(type(event) is Replied and event.reply.refusal is not None for event in trace)


@attrs.define
class Skipped(Event):
    """The scenario needs what the implementation does not support. This is its whole trace."""

    reason: str


@attrs.define
class Ended(Event):
    """The run is over: normally, or because the implementation raised or never fell idle."""

    raised: str | None = None
    runaway: str | None = None
    # The Python exception, for a traceback and a debugger. It is left out of the digest.
    error: BaseException | None = attrs.field(default=None, repr=False, eq=False)


def ended_normally(trace: Sequence[Event]) -> bool:
    last = trace[-1]
    return type(last) is Ended and not (last.raised or last.runaway)
