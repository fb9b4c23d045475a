"""The service's fuzzing and mutants beside another checkout's, such as the last release's.

    python -m tests.bench.service_release OTHER/.venv/bin/sim

Times are the whole command's CPU time, taken in turns: the best of three for fuzzing, and the sum
over three seeds for the mutants.
"""

import json
import resource
import subprocess
import sys
import tempfile
from statistics import quantiles

from tests.bench.commands import SIM
from tests.bench.timing import Row

ROUNDS = 3
SERVICE = ("--protocol", "service", "--jobs", "1", "--json")


def rows(other_sim):
    sims = SIM, other_sim
    fuzzed = [_run_each(sims, "fuzz", "--runs", "3000", "--seed", "11") for _ in range(ROUNDS)]
    ours, theirs = (max(out["calls"] / s for s, out in side) for side in zip(*fuzzed, strict=True))
    work = "`sim fuzz --jobs 1`, service, calls/s"
    yield Row(work, f"{ours:,.0f}", f"{theirs:,.0f}", ours / theirs)

    hunted = [_run_each(sims, "mutants", "--seed", str(seed)) for seed in range(ROUNDS)]
    sides = [
        (sum(s for s, _ in side), [each["runs"] for _, out in side for each in out["mutants"]])
        for side in zip(*hunted, strict=True)
    ]
    ours, theirs = (seconds / len(runs) * 1000 for seconds, runs in sides)
    yield Row("`sim mutants`, service, each", f"{ours:.0f} ms", f"{theirs:.0f} ms", theirs / ours)
    ours, theirs = (quantiles(runs, n=10)[-1] for _, runs in sides)
    yield Row("Runs to catch one, 90th percentile", f"{ours:.0f}", f"{theirs:.0f}", ours / theirs)


def _run_each(sims, *words):
    """The CPU seconds and the answer of each."""
    results = []
    for sim in sims:
        with tempfile.TemporaryDirectory() as folder:
            before = _children_cpu_s()
            done = subprocess.run(
                [sim, *words, *SERVICE], cwd=folder, check=True, capture_output=True
            )
            results.append((_children_cpu_s() - before, json.loads(done.stdout)))
    return results


def _children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    for row in rows(sys.argv[1]):
        print(row, flush=True)
