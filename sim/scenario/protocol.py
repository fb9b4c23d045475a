"""The interface between the shared code and a protocol."""

import functools
import importlib
import typing
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Generic

import attrs
from typing_extensions import TypeVar

from sim.checks import Check, Emit
from sim.kernel.scheduler import Kernel
from sim.kernel.trace import Event
from sim.mutant import Mutant
from sim.scenario.dice import Dice
from sim.scenario.model import Link, Scenario, ScriptScope, SetupT, Verb, WorldT, unknown
from sim.scenario.schedules import ScheduleChooser
from sim.target import BadTarget, Target

if typing.TYPE_CHECKING:
    from sim.drawing import Drawing

PROTOCOLS = ("files", "service")

HistoryT = TypeVar("HistoryT", bound="History", default=Any)


class History(typing.Protocol):
    """What really happened, worked out from the trace with none of the library's logic."""

    def follow(self, event: Event) -> None:
        """Take the next event, and emit a topic for each thing in it that can be checked."""

    def conclude(self) -> None:
        """The run has healed and settled: emit the topic for its end."""


class Narrator(typing.Protocol):
    """A run in words. Users' text in what it returns is quoted and printable."""

    def tell(self, event: Event) -> Iterable["Line"]:
        """What happened in the next event. Every event is given, in order."""

    def state(self) -> Iterable[str]:
        """How things stand after the events told so far."""

    def messages(self) -> Sequence[str]:
        """What each message so far is called: its label, or else its id."""

    def why(self, message: str) -> Iterable[str]:
        """What became of a message for each participant, and why."""


@attrs.frozen
class Line:
    """One sentence of a run's story."""

    at_ms: int
    place: str  # an engine or device; empty for the link or the script
    text: str
    clock_ms: int | None = None  # the place's own clock, where it was read
    routine: bool = False  # upkeep that a reader seldom needs


@attrs.frozen
class Delivery:
    """What became of one message.

    Its times are in true time, counted from the send. What happens only in the ending has no time
    (None), since the link is healed there and the figure would look too good.
    """

    id: str
    undelivered: bool
    notice_ms: int | None  # until a recipient was first told
    receipt_ms: int | None  # until the sender's device first had a recipient's receipt
    hazards: frozenset[str] = frozenset()


@attrs.frozen
class Aim:
    """The topics that generated scenarios favour, and the scenario that each begins with."""

    focus: tuple[str, ...] = ()
    start: Scenario | None = None  # It has no expectations.


@attrs.frozen(kw_only=True)
class Protocol(Generic[SetupT, WorldT, HistoryT]):
    """All that the shared code knows of one protocol."""

    name: str
    setup: type[SetupT]  # an attrs class: the protocol's top-level fields
    link: type[Link]
    verbs: tuple[type[Verb[Any, WorldT]], ...]
    refusals: tuple[str, ...]  # the codes that `refused` may give
    scope: Callable[[SetupT], ScriptScope]
    world: Callable[[Kernel, Scenario[SetupT]], WorldT]
    history: Callable[[Scenario[SetupT], Emit], HistoryT]
    checks: tuple[Check, ...]
    narrator: Callable[[Scenario[SetupT]], Narrator]
    draw: Callable[[Scenario[SetupT], Sequence[Event]], "Drawing"]
    generate: Callable[[Dice, Aim], Scenario[SetupT]]
    topics: tuple[str, ...]  # that an aim may focus on
    mutants: tuple[Mutant, ...]
    deliveries: Callable[[HistoryT, Sequence[Event]], Iterable[Delivery]]
    chooser: Callable[[WorldT], ScheduleChooser]
    bounds: Callable[[], tuple[str, ...]]  # the limits of `sim explore`, in sentences
    order_of: Callable[[Sequence[Event]], Hashable]  # equal for runs that took the same order
    # An event's parts in words, each with its value, to show where two runs differ.
    details: Callable[[Event], Iterable[tuple[str, str]]] = lambda _: ()
    # Why the implementation cannot run a scenario, if it cannot.
    unsupported: Callable[[Scenario[SetupT]], str | None] = lambda _: None
    unsupported_calls: tuple[str, ...] = ()  # the specification's calls that it lacks
    # The same protocol on another implementation. None: only driftpost's can be tested.
    against: "Callable[[Target], Protocol[SetupT, WorldT, HistoryT]] | None" = None
    # Hazards that can no longer happen. A scenario that still `shows` one loads without it.
    former_hazards: tuple[str, ...] = ()
    # Keys that a saved `link` may have, and that mean nothing in this protocol.
    ignored_link_keys: tuple[str, ...] = ()


def lazy(module: str, name: str) -> Callable[..., Any]:
    """A function that is imported when first called, so that `sim run` starts without it."""
    return lambda *args: getattr(importlib.import_module(module), name)(*args)


@functools.cache
def protocol_named(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise unknown("protocol", name, PROTOCOLS)
    protocol: Protocol = importlib.import_module(f"sim.{name}.protocol").PROTOCOL
    return protocol


@functools.cache
def protocol_for(name: str, target: Target) -> Protocol:
    """A protocol whose world and generator fit the target. May raise `BadTarget`."""
    protocol = protocol_named(name)
    if target.is_driftpost:
        return protocol
    if protocol.against:
        return protocol.against(target)
    reason = f"Only driftpost's own library can be tested on the {name} protocol."

    def generate(_: Dice, __: Aim) -> Scenario:
        raise BadTarget(reason)

    return attrs.evolve(protocol, unsupported=lambda _: reason, generate=generate)
