"""A whole `sim sweep`. Every point has the same seeds, so that only their values differ."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

import attrs

from sim.fuzz.workers import Workers
from sim.interrupts import run_in_trio
from sim.judge import EXPECT, ids_of, judge
from sim.result import UNDELIVERED, Counterexample, Point, Share, SweepResult, point_name
from sim.runner import planted, run
from sim.scenario.events import ended_normally, refusals_in
from sim.scenario.load import as_saved
from sim.scenario.model import Scenario, Settle, Step
from sim.scenario.protocol import Delivery
from sim.scenario.sampling import sample_ranges
from sim.script import play
from sim.sweep.estimates import share_of, times_of
from sim.sweep.grid import GridPoint
from sim.target import Target

_BATCH_RUNS = 10


@attrs.frozen
class _Run:
    seed: int
    deliveries: tuple[Delivery, ...]  # none if the run was cut short
    refused: int
    broken: tuple[str, ...]
    hazards: tuple[str, ...]
    skipped: str | None


@attrs.define
class _Example:
    """The first run that broke a rule or met a hazard."""

    point: GridPoint
    seed: int
    runs: int = 0  # how many runs did, at any point


def sweep(
    path: str,
    points: Sequence[GridPoint],
    seeds: range,
    target: Target,
    workers: Workers,
    progress: Callable[[int], None] = lambda runs: None,
    *,
    hazard_examples: bool = True,
) -> SweepResult:
    """The scenarios come without their expectations. The caller gives the result its `command`.

    After Ctrl-C the result has the runs that were finished, if there were any.
    """
    points = [attrs.evolve(point, scenario=_with_final_settle(point.scenario)) for point in points]
    broken: dict[str, _Example] = {}
    met: dict[str, _Example] = {}
    tallies: defaultdict[int, _Tally] = defaultdict(_Tally)  # by point
    runs_left = len(points) * len(seeds)
    measures = [UNDELIVERED, *ids_of(points[0].scenario.protocol, "hazard")]
    try:
        with closing(_runs(points, seeds, target, workers, progress)) as runs:
            for number, each in enumerate(runs):
                at = number // len(seeds)
                for examples, shown in ((broken, each.broken[:1]), (met, each.hazards)):
                    for check in shown:
                        examples.setdefault(check, _Example(points[at], each.seed)).runs += 1
                tallies[at].count(each)
                runs_left -= 1
    except KeyboardInterrupt:
        if not tallies:
            raise
    measured = tuple(tally.point(points[at].values, measures) for at, tally in tallies.items())
    failures, hazards = (
        tuple(_counterexample(check, example, target) for check, example in examples.items())
        for examples in (broken, met if hazard_examples else {})
    )
    return SweepResult(
        path, points[0].scenario, seeds, measured, failures, hazards, target, runs_left
    )


def _with_final_settle(scenario: Scenario) -> Scenario:
    """So that what is in transit arrives over the scenario's link, not the ending's healed one."""
    return attrs.evolve(scenario, steps=(*scenario.steps, Step(Settle())))


def _runs(
    points: Sequence[GridPoint],
    seeds: range,
    target: Target,
    workers: Workers,
    progress: Callable[[int], None],
) -> Generator[_Run, None, None]:
    starts = range(0, len(seeds), _BATCH_RUNS)
    jobs = ((p.scenario, seeds[at : at + _BATCH_RUNS], target) for p in points for at in starts)
    done = 0
    with closing(workers.map(_run_batch, jobs)) as batches:
        for batch in batches:
            progress(done := done + len(batch))
            yield from batch


def _run_batch(scenario: Scenario, seeds: range, target: Target) -> list[_Run]:
    async def run_all() -> list[_Run]:
        seeded = (attrs.evolve(scenario, seed=seed) for seed in seeds)
        return [await _run(sample_ranges(each), target) for each in seeded]

    with planted(*target.mutants):
        return run_in_trio(run_all)


async def _run(scenario: Scenario, target: Target) -> _Run:
    trace = await play(scenario, target)
    outcome = judge(scenario, trace, rules=target.rules, measure=ended_normally(trace))
    return _Run(
        scenario.seed,
        outcome.deliveries,
        refusals_in(trace),
        tuple(each.check for each in outcome.violations if each.check != EXPECT),
        tuple(each.check for each in outcome.hazards),
        outcome.skipped,
    )


class _RunCounts(NamedTuple):
    sent: int
    affected: frozenset[tuple[str, int]]  # how many of those were undelivered, or met each hazard


class _Tally:
    """One point's runs. Equal runs are counted together, so memory does not grow with the seeds."""

    def __init__(self) -> None:
        self._refused = self._failed = 0
        self._skipped: str | None = None
        self._broken: dict[str, None] = {}
        self._runs: Counter[_RunCounts] = Counter()
        self._notices_ms: Counter[int] = Counter()
        self._receipts_ms: Counter[int] = Counter()

    def count(self, run: _Run) -> None:
        if run.skipped:
            self._skipped = run.skipped
            return
        self._refused += run.refused
        self._failed += bool(run.broken)
        self._broken |= dict.fromkeys(run.broken)
        sent = run.deliveries
        affected = Counter(hazard for each in sent for hazard in each.hazards)
        affected[UNDELIVERED] = sum(each.undelivered for each in sent)
        self._runs[_RunCounts(len(sent), frozenset(affected.items()))] += 1
        self._notices_ms.update(each.notice_ms for each in sent if each.notice_ms is not None)
        self._receipts_ms.update(each.receipt_ms for each in sent if each.receipt_ms is not None)

    def point(self, values: Mapping[str, str], measures: Sequence[str]) -> Point:
        messages = sum(sent * runs for (sent, _), runs in self._runs.items())
        return Point(
            values=values,
            runs=self._runs.total(),
            messages=messages,
            shares={measure: self._share(measure) for measure in measures if messages},
            notice=times_of(self._notices_ms),
            receipt=times_of(self._receipts_ms),
            refused=self._refused,
            failed=self._failed,
            broken=tuple(self._broken),
            skipped=self._skipped,
        )

    def _share(self, measure: str) -> Share:
        pairs: Counter[tuple[int, int]] = Counter()
        for (sent, affected), runs in self._runs.items():
            pairs[dict(affected).get(measure, 0), sent] += runs
        return share_of(pairs)


def _counterexample(check: str, example: _Example, target: Target) -> Counterexample:
    """The whole run: it is not shrunk."""
    values = point_name(example.point.values)
    scenario = attrs.evolve(
        example.point.scenario, seed=example.seed, title=check, about=f"Swept to {values}."
    )
    with planted(*target.mutants):
        outcome = run(as_saved(sample_ranges(scenario)), target)
    return Counterexample(check, example.seed, example.runs, outcome)
