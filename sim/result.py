"""What runs came to. Every report, in every format, is made from these values."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, Self

import attrs

from sim.checks import Finding
from sim.kernel.trace import Event
from sim.scenario.model import Scenario, written_length
from sim.scenario.protocol import Delivery
from sim.target import DRIFTPOST, Target


@attrs.frozen
class Incident:
    """A broken rule or a hazard, where it happened."""

    check: str
    step: int  # counted from 1 with repeats spelt out; 0 is the start, one past the last the end
    line: int | None
    at_ms: int
    finding: Finding


@attrs.frozen
class Outcome:
    """One run. It holds no trace: running `scenario`, whose ranges are drawn, gives that."""

    scenario: Scenario = attrs.field(repr=False)
    violations: tuple[Incident, ...]  # the first of each rule
    hazards: tuple[Incident, ...]  # the first of each hazard
    counts: Counter[str] = attrs.field(repr=False)  # by check: times judged, seen or reached
    calls: int
    skipped: str | None = None  # why the implementation cannot run it; then nothing was judged
    deliveries: tuple[Delivery, ...] = attrs.field(default=(), repr=False)  # if it was measured

    @property
    def ok(self) -> bool:
        return not self.violations

    def incident(self, check: str) -> Incident | None:
        return next((i for i in (*self.violations, *self.hazards) if i.check == check), None)


@attrs.frozen
class ScenarioResult:
    """One file, under one or more seeds."""

    path: str
    outcome: Outcome  # of the first seed that failed, or else of the first seed
    digest: str  # of that outcome's trace
    seeds: int
    seeds_failed: int
    counts: Counter[str]  # over all seeds
    seed_to_give: int | None  # the outcome's seed, where that is not the file's own
    broken: frozenset[str]  # the rules that any seed broke
    trace: Sequence[Event] | None = attrs.field(default=None, eq=False, repr=False)  # if kept
    source: str = attrs.field(default="", repr=False)  # the file's text

    @classmethod
    def of(cls, path: str, outcome: Outcome, digest: str) -> Self:
        """For one run alone."""
        broken = frozenset(violation.check for violation in outcome.violations)
        return cls(path, outcome, digest, 1, int(not outcome.ok), outcome.counts, None, broken)


@attrs.frozen
class RunResult:
    scenarios: tuple[ScenarioResult, ...]
    target: Target
    command: str  # reproduces it

    @property
    def ok(self) -> bool:
        return all(each.outcome.ok for each in self.scenarios)


@attrs.frozen
class Counterexample:
    """A generated scenario, cut down to what it takes to break one rule or meet one hazard."""

    check: str
    seed: int  # the first that showed it
    runs: int  # how many showed it
    outcome: Outcome
    path: str | None = None  # where it was saved

    @property
    def steps(self) -> int:
        return written_length(self.outcome.scenario.steps)


@attrs.frozen
class FuzzResult:
    protocol: str
    seed: int
    runs: int
    calls: int
    counts: Counter[str]
    reruns: int  # runs made twice, to compare their digests
    broken: tuple[str, ...]  # every rule that broke, the first first
    failures: tuple[Counterexample, ...]  # for the first of those, or with `keep_going` for each
    hazards: tuple[Counterexample, ...]  # only those asked for
    target: Target
    keep_going: bool
    interrupted: bool
    command: str = ""

    @property
    def ok(self) -> bool:
        return not self.failures


@attrs.frozen
class MutantResult:
    name: str
    protocol: str
    mistake: str
    runs: int  # until it was caught or given up on
    counterexample: Counterexample | None  # None: it was not caught
    counts: Counter[str] = attrs.field(factory=Counter, repr=False)  # over those runs
    stale: bool = False  # it no longer applies, or it merely raises
    reason: str = ""  # why it is stale, or what else it broke

    @property
    def fate(self) -> Literal["caught", "survived", "stale"]:
        return "caught" if self.counterexample else "stale" if self.stale else "survived"


@attrs.frozen
class MutantsResult:
    mutants: Sequence[MutantResult]
    command: str
    target: Target = DRIFTPOST  # in which they were planted

    @property
    def ok(self) -> bool:
        return all(each.counterexample for each in self.mutants)


Result = RunResult | FuzzResult | MutantsResult
