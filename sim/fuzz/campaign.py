"""A whole `sim fuzz` or `sim mutants`."""

import itertools
import shlex
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

import attrs

from sim.fuzz.batch import Plan, Tally, hunt, run_batch, specimen
from sim.fuzz.workers import Workers
from sim.judge import DETERMINISTIC
from sim.result import FuzzResult, MutantResult, MutantsResult, Specimen
from sim.scenario.save import dumps

BATCH_RUNS = 20
MUTANT_RUNS_MAX = 2000


def fuzz(
    plan: Plan,
    workers: Workers,
    *,
    runs: int | None = None,
    time_ms: int | None = None,
    hazards: Collection[str] = (),
    progress: Callable[[Tally], None] = lambda _: None,
) -> FuzzResult:
    """Run until the count or the time is up, or Ctrl-C; then shrink each failure.

    The runs counted are always the plan's first ones, so the result follows from their number.
    """
    tally, interrupted = Tally(), False
    try:
        for batch in workers.map(run_batch, _batches(plan, runs, time_ms)):
            tally.extend(batch)
            progress(tally)
    except KeyboardInterrupt:
        if not tally.runs:
            raise  # No run is no pass.
        interrupted = True
    wanted = sorted(tally.broken.items()) + sorted(i for i in tally.met.items() if i[0] in hazards)
    jobs = [(plan, check, seed, tally.runs_showing[check]) for check, seed in wanted]
    found: list[Specimen] = []
    try:
        for each in workers.map(specimen, jobs, ahead=len(jobs)):
            found.append(each)
    except KeyboardInterrupt:
        interrupted = True
        found += [specimen(*job, cut_down=False) for job in jobs[len(found) :]]
    return FuzzResult(
        protocol=plan.protocol,
        seed=plan.seed,
        runs=tally.runs,
        calls=tally.calls,
        counts=tally.counts,
        reruns=tally.counts[DETERMINISTIC],
        failures=tuple(found[: len(tally.broken)]),
        hazards=tuple(found[len(tally.broken) :]),
        mutant=plan.mutant,
        interrupted=interrupted,
        command=_command(plan, tally.runs),
    )


def _batches(plan: Plan, runs: int | None, time_ms: int | None) -> Iterator[tuple[Plan, range]]:
    deadline = None if time_ms is None else time.monotonic() + time_ms / 1000
    for first in itertools.count(0, BATCH_RUNS) if runs is None else range(0, runs, BATCH_RUNS):
        yield plan, range(first, min(first + BATCH_RUNS, runs or first + BATCH_RUNS))
        if deadline is not None and time.monotonic() >= deadline:
            return


def _command(plan: Plan, runs: int) -> str:
    words = [
        "sim",
        "fuzz",
        "--protocol",
        plan.protocol,
        "--seed",
        str(plan.seed),
        "--runs",
        str(runs),
    ]
    return shlex.join([*words, *(["--mutant", plan.mutant] if plan.mutant else [])])


def saved(found: Specimen, mutant: str | None, folder: Path) -> Specimen:
    """Write a specimen as a scenario file. A file with other content is never replaced."""
    data = dumps(found.outcome.scenario).encode()
    stem = "-".join(filter(None, [mutant, found.check, str(found.seed)]))
    names = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
    paths = (folder / f"{name}.yaml" for name in names)
    path = next(each for each in paths if not each.exists() or each.read_bytes() == data)
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return attrs.evolve(found, path=str(path))


def hunt_mutants(
    names: Sequence[str],
    seed: int,
    workers: Workers,
    *,
    command: str,
    progress: Callable[[int], None] = lambda _: None,
) -> MutantsResult:
    results: list[MutantResult] = []
    for result in workers.map(hunt, [(n, seed, MUTANT_RUNS_MAX) for n in names], ahead=len(names)):
        results.append(result)
        progress(len(results))
    return MutantsResult(tuple(results), command)
