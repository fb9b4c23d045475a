"""The results of runs. Every report, in every format, is made from these values."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, Self

import attrs

from sim.checks import Finding
from sim.kernel.trace import Event
from sim.scenario.model import Scenario, written_length
from sim.scenario.protocol import Aim, Delivery
from sim.target import DRIFTPOST, Target


@attrs.frozen
class Incident:
    """A broken rule or a hazard, where it happened."""

    check: str
    step: int  # from 1, with repeats expanded. 0 is the start, and one past the last is the ending.
    line: int | None
    at_ms: int
    finding: Finding


@attrs.frozen
class Outcome:
    """One judged run. To get its trace, play `scenario` again: it has no ranges left."""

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

    @property
    def incidents(self) -> tuple[Incident, ...]:
        return (*self.violations, *self.hazards)

    def incident(self, check: str) -> Incident | None:
        return next((each for each in self.incidents if each.check == check), None)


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
    orders: int = 1  # how many distinct orders of arrival the seeds gave

    @classmethod
    def of(cls, path: str, outcome: Outcome, digest: str) -> Self:
        """The result of a single run."""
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
    """A scenario that breaks one rule or meets one hazard. It has usually been shrunk."""

    check: str
    seed: int  # of the first run that showed it
    runs: int  # how many runs showed it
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
    aim: Aim = attrs.Factory(Aim)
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
    stale: bool = False  # Its edit no longer applies, or it only makes the library raise.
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
    messages: int  # that this time was measured for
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
    # For each rule, the first run in which it was the first to break. For each hazard, the first
    # run that met it. They are not shrunk.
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
    faults_covered: int  # All schedules with up to this many were played. -1: not even 0.
    expect: bool  # whether expectations were judged
    schedules: int  # played to their end, or to a failure
    runs: int  # including those that stopped as redundant, or only found branches
    counts: Counter[str]
    failures: tuple[Counterexample, ...]  # the first one
    hazards: tuple[Counterexample, ...]  # the first schedule that met each, not cut down
    always_refused: Mapping[int, str]  # by line: why no run without a fault answered it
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
