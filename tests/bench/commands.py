"""The `sim` command, timed from outside as a user would."""

import json
import shlex
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from tests.bench.timing import Row, race, seconds

SIM = str(Path(sys.executable).with_name("sim"))
SCENARIOS = Path(__file__).parents[2] / "scenarios"
SMALL = SCENARIOS / "files/receipts.yaml"
LUA = Path(__file__).parents[1] / "lua/engine.lua"
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""


def sim(*words):
    return subprocess.run([SIM, *map(str, words)], check=True, capture_output=True).stdout


class EmptyMachine(RuleBasedStateMachine):
    steps = 0

    @rule(a=st.integers(), b=st.integers())
    def first(self, a, b):
        EmptyMachine.steps += 1

    @rule(a=st.integers(), b=st.integers())
    def second(self, a, b):
        EmptyMachine.steps += 1

    @rule(a=st.integers(), b=st.integers())
    def third(self, a, b):
        EmptyMachine.steps += 1


def _machine():
    EmptyMachine.steps = 0
    plain = settings(max_examples=300, database=None, deadline=None, derandomize=True)
    run_state_machine_as_test(EmptyMachine, settings=plain)


def fuzz_rows():
    for protocol, runs in (("files", 1500), ("service", 3000)):
        fuzz = ["fuzz", "--protocol", protocol, "--runs", runs, "--seed", 11]
        (one, answer), (two, _) = (_timed(*fuzz, "--jobs", jobs) for jobs in (1, 2))
        machine_s = seconds(_machine)
        ours, theirs = answer["calls"] / one, EmptyMachine.steps / machine_s
        work = f"`sim fuzz --jobs 1`, {protocol}, calls/s"
        yield Row(work, f"{ours:,.0f}", f"Hypothesis steps/s: {theirs:,.0f}", ours / theirs)
        yield _jobs_row(f"fuzz, {protocol}", one, two)


def jobs_rows():
    explore = ["explore", SCENARIOS / "explore/announce-once.yaml", "--faults", 2]
    sweep = ["sweep", SCENARIOS / "studies/laptop-and-server.yaml", "--vary", "link.delay=1s,1m"]
    for words in (explore, [*sweep, "--seeds", 200]):
        yield _jobs_row(words[0], *(_timed(*words, "--jobs", jobs)[0] for jobs in (1, 2)))


def _jobs_row(work, one_s, two_s):
    return Row(f"`--jobs 2`, {work}", f"{two_s:.1f} s", f"`--jobs 1`: {one_s:.1f} s", one_s / two_s)


def _timed(*words):
    """The seconds that a command takes, and its answer."""
    start_s = time.perf_counter()
    printed = sim(*words, "--json")
    return time.perf_counter() - start_s, json.loads(printed)


def exec_rows(runs=1000):
    """Each side is given the scenarios and the rules that it gets by default."""
    fuzz = ["fuzz", "--runs", runs, "--seed", 11, "--jobs", 1, "--json"]
    sides, calls = (["--exec", shlex.join(["lua5.4", str(LUA)])], []), {}

    def job(at):
        calls[at] = json.loads(sim(*fuzz, *sides[at]))["calls"]

    times = race([partial(job, at) for at in range(2)], tries=2)
    program, library = (calls[at] / each_s for at, each_s in enumerate(times))
    work = "`sim fuzz --exec`, the Lua program, calls/s"
    yield Row(work, f"{program:,.0f}", f"In process: {library:,.0f}", program / library)


def mutants_rows():
    yield Row(
        "`sim mutants --jobs 2`, whole", f"{seconds(lambda: sim('mutants', '--jobs', 2)):.1f} s"
    )


def memory_rows():
    (few, _), (many, result) = (_peak_mb("fuzz", "--runs", runs) for runs in (1000, 100_000))
    beside = f"1,000 runs: {few:.1f} MB"
    yield Row("Peak memory, 100,000 runs", f"{many:.1f} MB", beside, many / few)
    found = (
        f"{len(result['failures'])} rules broken, {len(result['never_reached'])} checks unreached"
    )
    yield Row(f"Those runs, with {result['calls']:,} calls", found)


def _peak_mb(*words):
    """Of the largest process, the command's own or a worker's; and what it printed."""
    # A child's peak starts at its parent's size, so the parent has to be smaller than this process.
    command = [sys.executable, "-c", _MEASURE, SIM, *map(str, words), "--json"]
    done = subprocess.run(command, check=True, capture_output=True)
    return int(done.stderr.split()[-1]) / 1024, json.loads(done.stdout)


def start_up_rows():
    with tempfile.TemporaryDirectory() as scratch:
        for work, words in {
            "`sim run`, one small scenario": ["run", SMALL],
            "`sim replay`, one small scenario": ["replay", SMALL],
            "`sim run --report`, one small scenario": ["run", SMALL, "--report", scratch],
        }.items():
            median_s = median(seconds(lambda words=words: sim(*words)) for _ in range(9))
            yield Row(work, f"{median_s * 1000:.0f} ms")
