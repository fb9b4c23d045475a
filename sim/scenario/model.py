"""A scenario as a value, and the verbs that every protocol has."""

import difflib
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from itertools import count, product
from typing import Any, ClassVar, Generic, Protocol, TypeAlias

import attrs
from typing_extensions import TypeVar

from sim.kernel.scheduler import Kernel
from sim.scenario.values import DAY, HOUR, Chance, Duration, DurationRange, Span
from sim.text import quoted

STEPS_MAX = 1_000_000
TIME_MAX_MS = 3650 * DAY
DELAY_MAX_MS = HOUR

# Each protocol has its own class for these. Shared code leaves them out, and takes any protocol's.
SetupT = TypeVar("SetupT", default=Any)
ScopeT = TypeVar("ScopeT", bound="ScriptScope", default=Any)
WorldT = TypeVar("WorldT", bound="World", default=Any)

TypeHint: TypeAlias = Any
"""An annotation as a value, such as `tuple[str, ...]`. Python has no type for one."""

_SYNONYMS = {  # what people write when they mean one of the format's words
    "delay": "latency lag jitter rtt",
    "loss": "drop drops lose lost packet_loss",
    "duplicate": "dup dupe repeat",
    "offline": "partition disconnect isolate",
    "partition": "offline disconnect isolate split netsplit",
    "online": "heal reconnect",
    "heal": "online reconnect",
    "wait": "sleep pause delay advance",
    "settle": "sync flush drain",
    "crash": "kill stop shutdown restart reboot",
    "start": "boot resume recover",
    "skew": "offset clock",
    "body": "text message content",
    "by": "from sender",
    "to": "recipient recipients",
    "as": "label",
    "expect": "assert",
    "engines": "nodes devices machines hosts",
    "title": "name",
    "about": "description",
}


class BadScenario(Exception):
    """A scenario cannot be run. Callers that know the file and the line fill them in."""

    def __init__(self, cause: str, line: int | None = None, path: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
        self.path = path

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part)
        return f"{place}: {self.cause}" if place else self.cause


@contextmanager
def about_entry(field: str, key: str) -> Iterator[None]:
    """Say which entry of a map a `ValueError` is about, so that the loader can give its line."""
    try:
        yield
    except ValueError as error:
        raise BadEntry(str(error), field, key) from None


class BadEntry(ValueError):
    """A bad value under `key`, in the map that `field` holds."""

    def __init__(self, cause: str, field: str, key: str) -> None:
        super().__init__(cause)
        self.field = field
        self.key = key


def unknown(what: str, name: str, known: Iterable[str], line: int | None = None) -> BadScenario:
    """The error for a name that is not one of the `known` ones. It suggests the closest."""
    by_folded = {each.casefold(): each for each in known}
    folded = name.casefold()[:100]
    near = [word for word, others in _SYNONYMS.items() if folded in others.split()]
    near = [word for word in near if word in by_folded]
    cutoff = 0.5 if len(folded) < 4 else 0.65  # Long words share half their letters by chance.
    near = near or difflib.get_close_matches(folded, by_folded, n=1, cutoff=cutoff)
    if near:
        hint = f"Did you mean {quoted(by_folded[near[0]])}?"
    else:
        listed = ", ".join(map(quoted, list(by_folded.values())[:40]))
        hint = f"Known here: {listed}." if listed else "There is none at this point."
    return BadScenario(f"unknown {what} {quoted(name)}. {hint}", line)


@attrs.frozen
class Reply:
    """What a step gave back, in the terms of `expect` and `refused`."""

    value: object = None
    refusal: str | None = None  # its code
    reason: str = ""


NO_REPLY = Reply()


class Verb(Generic[ScopeT, WorldT]):
    """What a step does. A subclass is a frozen attrs class whose fields are those of the YAML.

    A field named for a Python keyword ends in an underscore.
    """

    __slots__ = ()

    word: ClassVar[str]
    shorthand: ClassVar[str | None] = None  # the field that `word: VALUE` sets
    expects: ClassVar[TypeHint] = None  # the type of its `expect`, if it takes one
    expect_may_omit_keys: ClassVar[bool] = True  # whether an expected map may leave keys out
    is_call: ClassVar[bool] = False  # whether a participant makes it, so that it can be refused
    moves_one_transfer: ClassVar[bool] = False  # whether it acts on one file or packet in transit

    def check(self, scope: ScopeT) -> None:
        """Update the scope for this step. If it is not valid here, raise `BadScenario` instead."""

    async def play(self, world: WorldT) -> Reply:
        raise NotImplementedError


@attrs.frozen
class Step:
    verb: Verb
    expect: object = None
    refused: str | None = None
    line: int | None = attrs.field(default=None, eq=False, repr=False)
    in_order: bool = False  # whether the list in `expect` gives the order too


@attrs.frozen
class Link(Verb["ScriptScope", "World"]):
    """Replace the link's settings: all of them, or those of the directions `from` and `to`.

    A protocol that has more faults adds them in a subclass, which it names as `Protocol.link`.
    """

    word = "link"

    delay: Span = attrs.field(default=Span(Duration(10), Duration(10)))
    loss: Chance = attrs.field(default=Chance(0))
    duplicate: Chance = attrs.field(default=Chance(0))
    # On a manual link nothing lands until a `land` or a `settle` step.
    manual: bool = attrs.field(default=False, kw_only=True)
    from_: str | None = attrs.field(default=None, kw_only=True)
    to: str | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.delay.high > DELAY_MAX_MS:
            raise ValueError(f"a delay may be {Duration(DELAY_MAX_MS)} at most")
        if 0.95 < self.loss < 1:
            raise ValueError("loss may be 95% at most, or 100% for a dead link")

    @property
    def is_default(self) -> bool:
        return self == type(self)()

    @property
    def is_one_way(self) -> bool:
        return self.from_ is not None or self.to is not None

    def routes(self, scope: "ScriptScope", ends: Iterable[str]) -> Iterable[tuple[str, str]] | None:
        """The (source, target) pairs that it is for. None: the whole link."""
        sources = ends if self.from_ is None else scope.link_ends(self.from_)
        targets = ends if self.to is None else scope.link_ends(self.to)
        return product(sources, targets) if self.is_one_way else None

    def check(self, scope: "ScriptScope") -> None:
        ends = [scope.link_ends(name) for name in (self.from_, self.to) if name is not None]
        if len(ends) == 2 and ends[0] == ends[1]:
            raise BadScenario("a link's `from` and `to` must differ")

    async def play(self, world: "World") -> Reply:
        world.set_link(self)
        return NO_REPLY


@attrs.frozen
class Wait(Verb["ScriptScope", "World"]):
    """Let true time pass."""

    word = "wait"
    shorthand = "time"

    time: DurationRange | Duration

    async def play(self, world: "World") -> Reply:
        await world.kernel.sleep(self.time)
        return NO_REPLY


@attrs.frozen
class Settle(Verb["ScriptScope", "World"]):
    """Run until nothing more can complete."""

    word = "settle"

    async def play(self, world: "World") -> Reply:
        await world.kernel.settle()
        return NO_REPLY


@attrs.frozen
class Repeat(Verb["ScriptScope", "World"]):
    """Repeat steps."""

    word = "repeat"

    times: int
    steps: tuple[Step, ...]


COMMON_VERBS: tuple[type[Verb], ...] = (Wait, Settle, Link, Repeat)


class ScriptScope(Protocol):
    """Who and what exists at a point in the script, as far as can be told without running it."""

    def apply(self, step: Step) -> None:
        """Update the scope for a step, or raise `BadScenario` and change nothing."""

    def link_ends(self, name: str) -> list[str]:
        """The nodes that a name stands for in a link's `from` or `to`."""


class World(Protocol):
    """A protocol's actors, as the script sees them."""

    kernel: Kernel

    async def begin(self) -> None: ...

    def set_link(self, link: Link) -> None: ...

    async def play(self, step: Step) -> Reply: ...

    async def end(self) -> None:
        """Heal every fault and settle, so that what must hold eventually can be judged."""


@attrs.frozen(kw_only=True)
class Scenario(Generic[SetupT]):
    title: str = ""
    about: str = ""
    protocol: str = "files"
    seed: int = 0
    setup: SetupT  # the protocol's own top-level fields, such as `engines`
    link: Link
    allow_refusals: bool = False  # leave it to the rules to say whether a refusal was right
    shows: tuple[str, ...] = ()  # hazards that the run must meet
    fires: tuple[str, ...] = ()  # faults that must really happen in it
    steps: tuple[Step, ...]


def expanded(steps: Iterable[Step]) -> Iterator[Step]:
    """The steps in the order in which they run."""
    for step in steps:
        if isinstance(step.verb, Repeat):
            for _ in range(step.verb.times):
                yield from expanded(step.verb.steps)
        else:
            yield step


def run_length(steps: Iterable[Step]) -> int:
    """How many steps are played, with each repeat expanded."""
    return sum(1 for _ in expanded(steps))


def fresh_label(earlier_messages: int, taken: Container[str]) -> str:
    """An unused label for a generated message."""
    return next(label for n in count(earlier_messages + 1) if (label := f"m{n}") not in taken)


def written_length(steps: Iterable[Step]) -> int:
    """How many steps a reader of the file sees."""
    return sum(
        1 + (written_length(s.verb.steps) if isinstance(s.verb, Repeat) else 0) for s in steps
    )
