"""Fuzzing and mutants beside release 0.1.0, which is taken from git and run by this interpreter.

Times are the whole command's CPU time, taken in turns.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import quantiles

from tests.bench.timing import Row

RELEASE = "6cae8af"
ROOT = Path(__file__).parents[2]
PROTOCOLS = ("files", "service")
_LIST_MUTANTS = """
import json, sys
from sim.scenario.protocol import protocol_named
print(json.dumps([each.name for each in protocol_named(sys.argv[1]).mutants]))
"""


def fuzz_rows():
    with _both_trees() as trees:
        for protocol in PROTOCOLS:
            fuzz = ("fuzz", "--protocol", protocol, "--runs", "1500", "--seed", "11", "--jobs", "1")
            rounds = [[_sim(tree, *fuzz) for tree in trees] for _ in range(2)]
            sides = zip(*rounds, strict=True)
            ours, theirs = (max(out["calls"] / cpu_s for cpu_s, out in side) for side in sides)
            work = f"`sim fuzz --jobs 1`, {protocol}, calls/s"
            yield Row(work, f"{ours:,.0f}", f"0.1.0: {theirs:,.0f}", ours / theirs)


def mutant_rows():
    """Over the mutants that both have."""
    with _both_trees() as trees:
        for protocol in PROTOCOLS:
            listing = ("-c", _LIST_MUTANTS, protocol)
            ours, theirs = (_python(tree, *listing)[1] for tree in trees)
            names = [name for name in ours if name in theirs]
            sides = [_sim(tree, "mutants", "--protocol", protocol, *names) for tree in trees]
            ours, theirs = (cpu_s / len(names) * 1000 for cpu_s, _ in sides)
            work = f"`sim mutants`, each of {len(names)}, {protocol}"
            yield Row(work, f"{ours:.0f} ms", f"0.1.0: {theirs:.0f} ms", theirs / ours)
            runs = ([each["runs"] for each in out["mutants"]] for _, out in sides)
            ours, theirs = (quantiles(each, n=10)[-1] for each in runs)
            work = "Runs to catch one, 90th percentile"
            yield Row(work, f"{ours:.0f}", f"0.1.0: {theirs:.0f}", ours / theirs)


@contextmanager
def _both_trees():
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
        yield ROOT, release


def _sim(tree, *words):
    return _python(tree, "-c", "from sim.cli import main; main()", *words, "--json")


def _python(tree, *words):
    """The CPU seconds that it takes, and the JSON that it prints."""
    command, env = [sys.executable, *words], {**os.environ, "PYTHONPATH": str(tree)}
    with tempfile.TemporaryDirectory() as folder:
        before_s = _children_cpu_s()
        printed = subprocess.check_output(command, cwd=folder, env=env)
        return _children_cpu_s() - before_s, json.loads(printed)


def _children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
