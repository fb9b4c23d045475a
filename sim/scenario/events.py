"""What the script itself puts in a trace, whatever the protocol."""

from collections.abc import Iterable

import attrs

from sim.kernel.trace import Event
from sim.scenario.model import Reply, Step


@attrs.define
class Stepped(Event):
    """The script begins a step, or with None the ending: healing, and settling."""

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
    """The run is over: in good order, or the implementation `raised`, or it was a `runaway`."""

    raised: str | None = None
    runaway: str | None = None
    # What its Python code raised, for a traceback and a debugger. It is no part of the digest.
    error: BaseException | None = attrs.field(default=None, repr=False, eq=False)
