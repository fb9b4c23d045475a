"""A whole `sim fuzz`: batches of runs, and then a counterexample for what they showed."""

import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing

from sim.fuzz.batch import Plan, Tally, run_batch
from sim.fuzz.counterexample import counterexample
from sim.fuzz.workers import IN_PROCESS, Workers
from sim.judge import DETERMINISTIC
from sim.result import Counterexample, FuzzResult

BATCH_RUNS = 20


def fuzz(
    plan: Plan,
    workers: Workers,
    *,
    runs: int | None = None,
    time_ms: int | None = None,
    keep_going: bool = False,
    hazards: Collection[str] = (),
    progress: Callable[[Tally], None] = lambda _: None,
) -> FuzzResult:
    """Run until a rule breaks, the count or the time is up, or Ctrl-C; then shrink.

    The runs counted are always the plan's first ones, so the result follows from their number.
    The caller gives the result its `command`.
    """
    tally, interrupted = Tally(), False
    jobs = ((plan, numbers, keep_going, hazards) for numbers in _batches(runs, time_ms))
    try:
        with closing(workers.map(run_batch, jobs)) as batches:
            for batch in batches:
                tally.extend(batch)
                progress(tally)
                if tally.broken and not keep_going:
                    break
    except KeyboardInterrupt:
        if not tally.runs:
            raise  # With no runs there is no result to report.
        interrupted = True
    broken = list(tally.broken.items())[: None if keep_going else 1]
    met = sorted(tally.met.items())
    wanted = [(plan, check, first, tally.runs_showing[check]) for check, first in broken + met]
    found: list[Counterexample] = []
    try:
        # The workers may still be busy with batches that are no longer needed.
        shrinkers = workers if len(wanted) > 1 else IN_PROCESS
        for each in shrinkers.map(counterexample, wanted, ahead=len(wanted)):
            found.append(each)
    except KeyboardInterrupt:
        interrupted = True
        found += [counterexample(*job, shrinking=False) for job in wanted[len(found) :]]
    return FuzzResult(
        protocol=plan.protocol,
        seed=plan.seed,
        runs=tally.runs,
        calls=tally.calls,
        counts=tally.counts,
        reruns=tally.counts[DETERMINISTIC],
        broken=tuple(tally.broken),
        failures=tuple(found[: len(broken)]),
        hazards=tuple(found[len(broken) :]),
        target=plan.target,
        aim=plan.aim,
        keep_going=keep_going,
        interrupted=interrupted,
    )


def _batches(runs: int | None, time_ms: int | None) -> Iterator[range]:
    deadline = None if time_ms is None else time.monotonic() + time_ms / 1000
    numbers = range(sys.maxsize if runs is None else runs)
    for first in numbers[::BATCH_RUNS]:
        yield numbers[first : first + BATCH_RUNS]
        if deadline is not None and time.monotonic() >= deadline:
            return
