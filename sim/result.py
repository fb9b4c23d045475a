"""The results of runs. Every report, in every format, is made from these values."""

from collections import Counter
from collections.abc import Mapping, Sequence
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
    orders: int = 1  # how many distinct ones the seeds played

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
    shrunk: "tuple[Counterexample, ...] | None" = None  # what `sim shrink` made of its file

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
    reruns: int  # runs made twice, to compare their traces
    broken: tuple[str, ...]  # every rule that broke, in the order in which they did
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
    counts: Counter[str] = attrs.field(factory=Counter, repr=False)  # of the run that caught it
    stale: bool = False  # it no longer applies, or it merely raises
    reason: str = ""  # why it is stale, or what else it broke

    @property
    def status(self) -> Literal["caught", "survived", "stale"]:
        return "caught" if self.counterexample else "stale" if self.stale else "survived"


@attrs.frozen
class MutantsResult:
    mutants: Sequence[MutantResult]
    command: str
    target: Target = DRIFTPOST  # in which they were planted

    @property
    def ok(self) -> bool:
        return all(each.counterexample for each in self.mutants)


UNDELIVERED = "undelivered"


@attrs.frozen
class Share:
    """How many messages were affected, and their share with its 95% confidence interval."""

    messages: int
    share: float
    low: float
    high: float


@attrs.frozen
class Times:
    messages: int  # that had such a time
    median_ms: int
    p99_ms: int


@attrs.frozen
class Point:
    """All the runs of a sweep at one combination of values."""

    values: Mapping[str, str]  # by path
    runs: int
    messages: int
    shares: Mapping[str, Share]  # UNDELIVERED and every hazard; empty if there was no message
    notice: Times | None
    receipt: Times | None
    refused: int  # calls
    failed: int  # runs
    broken: tuple[str, ...]
    skipped: str | None  # why the implementation cannot run it, under some seed or all

    @property
    def name(self) -> str:
        return point_name(self.values)

    @property
    def hazards(self) -> dict[str, Share]:
        """Those that some message met."""
        return {id: s for id, s in self.shares.items() if s.messages and id != UNDELIVERED}


def point_name(values: Mapping[str, str]) -> str:
    return ", ".join(f"{path}={text}" for path, text in values.items())


@attrs.frozen
class SweepResult:
    path: str
    scenario: Scenario
    seeds: range
    points: tuple[Point, ...]
    # Neither is cut down. Each is the first run that broke that rule first, or met that hazard.
    failures: tuple[Counterexample, ...]
    hazards: tuple[Counterexample, ...]
    target: Target
    runs_left: int = 0  # after an interrupt; the last point may then have fewer than `seeds`
    command: str = ""

    @property
    def ok(self) -> bool:
        return not self.failures

    @property
    def hazards_met(self) -> list[str]:
        return sorted({hazard for point in self.points for hazard in point.hazards})


@attrs.frozen
class ExploreResult:
    path: str
    scenario: Scenario  # as it was explored, with a manual link
    faults: int  # the most that a schedule may have
    faults_covered: int  # All schedules with up to so many were played. It may be -1.
    expect: bool  # whether expectations were judged
    schedules: int  # played to their end, or to a failure
    runs: int  # with those that stopped as redundant, and those that only led to branches
    counts: Counter[str]
    failures: tuple[Counterexample, ...]  # the first one
    hazards: tuple[Counterexample, ...]  # the first schedule that met each, not cut down
    always_refused: Mapping[int, str]  # by line: why, in every schedule with no added fault
    stopped_by: str | None  # None: it was not cut short
    skipped: str | None
    target: Target
    command: str = ""

    @property
    def ok(self) -> bool:
        return not self.failures

    @property
    def complete(self) -> bool:
        return self.faults_covered == self.faults


Result = RunResult | FuzzResult | MutantsResult | SweepResult | ExploreResult
