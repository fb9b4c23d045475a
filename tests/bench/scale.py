"""How the simulator's costs grow with the length of a run, the mail held and the engines."""

import tempfile
from functools import partial
from pathlib import Path

from sim.fuzz.batch import Plan, run_batch
from sim.fuzz.counterexample import counterexample
from sim.judge import judge
from sim.kernel.traffic import Landed
from sim.replay import story_by_step
from sim.report.site import write_site
from sim.result import RunResult
from sim.runner import run, run_seeds
from sim.scenario.load import loads
from sim.script import trace_of
from sim.target import DRIFTPOST, Target
from tests.bench.timing import Row, race, seconds

TWO = """
engines: {east: {person: Ada}, west: {person: Bo, skew: +300ms}}
steps:
  - join: {agent: a, engine: east, name: scout}
  - join: {agent: b, engine: west, name: smith}
  - settle
"""
ROUND = """\
  - send: {by: a, to: smith, as: m}
  - post: {by: Bo}
  - settle
  - notices: {by: b}
  - list: {by: b, unread: true}
  - read: {by: b, id: m}
  - chat: {by: a}
  - receipts: {by: a, id: m}
  - send: {by: b, to: Ada}
  - wait: 2h
"""


def _long_run(steps):
    """Mail comes and expires at a steady rate."""
    return TWO + ROUND * (steps // 10)


def _repeat(times, *steps):
    return f"  - repeat: {{times: {times}, steps: [{', '.join(steps)}]}}\n"


def _checked(scenario):
    outcome = run(scenario)
    assert outcome.ok
    return outcome


def _per_call_us(text):
    scenario, outcomes = loads(text), []
    return seconds(lambda: outcomes.append(_checked(scenario))) / outcomes[0].calls * 1e6


def _holding(count):
    """Every call sends or reads one more message, and nothing expires."""
    sends = _repeat(count // 10 - 1, "send: {by: Ada, to: Bo}")
    calls = _repeat(
        100,
        "send: {by: a, to: smith, as: m}",
        "settle",
        "read: {by: b, id: m}",
        "list: {by: b, since: m}",
    )
    return TWO + (sends + "  - wait: 2s\n") * 10 + calls


def _crowd(engines, agents):
    head = "".join(f"  e{n}: {{person: P{n}}}\n" for n in range(engines))
    steps = [f"join: {{agent: a{n}, engine: e{n % engines}, name: n{n}}}" for n in range(agents)]
    steps += ["settle", "wait: 2s"]
    for n in range(1000):
        to = (n * 7 + 3) % agents
        steps += [
            f"send: {{by: a{n % agents}, to: n{to}, as: m}}",
            "settle",
            f"read: {{by: a{to}, id: m}}",
        ]
    return loads(f"engines:\n{head}steps:\n" + "".join(f"  - {step}\n" for step in steps))


def _per_delivery_us(scenario):
    traces = []
    time = seconds(lambda: (traces.append(trace_of(scenario)), judge(scenario, traces[0])))
    return time / sum(type(event) is Landed for event in traces[0]) * 1e6


def _pair(work, large, beside, small):
    return Row(work, f"{large:.0f} µs", f"{beside}: {small:.0f} µs", large / small)


def growth_rows():
    small, large = (_per_call_us(_long_run(steps)) for steps in (10_000, 100_000))
    yield _pair("Cost per call, 100,000 steps", large, "10,000 steps", small)
    small, large = (_per_call_us(_holding(count)) for count in (10_000, 100_000))
    yield _pair("Cost per call, 100,000 messages held", large, "10,000 held", small)
    small, large = (_per_delivery_us(_crowd(*size)) for size in ((5, 50), (50, 500)))
    yield _pair("Cost per delivered file, 50 engines and 500 agents", large, "5 and 50", small)


def stage_rows():
    for steps in (10_000, 100_000):
        yield Row(f"Loading {steps:,} steps", f"{seconds(partial(loads, _long_run(steps))):.2f} s")
    scenario = loads(_long_run(10_000))
    trace = trace_of(scenario)
    outcome = judge(scenario, trace)
    yield Row(
        "Telling 10,000 steps as a story", f"{seconds(lambda: story_by_step(outcome, trace)):.2f} s"
    )
    failing = loads(_long_run(10_000) + "  - {list: {by: b, sent: true}, expect: []}")
    result = RunResult(
        (run_seeds("long.yaml", failing, range(1), True),), DRIFTPOST, "sim run long.yaml"
    )
    with tempfile.TemporaryDirectory() as scratch:
        time = seconds(lambda: write_site(result, Path(scratch)))
        size = max(each.stat().st_size for each in Path(scratch).rglob("*.html"))
    yield Row(
        "A report of 10,000 steps that fail at the last",
        f"{time:.2f} s, largest page {size / 2**20:.1f} MB",
    )
    plan = Plan("files", 0, Target(mutants=("no-reach",)))
    first = run_batch(plan, range(200)).broken["rename.reach"]
    yield Row(
        "Shrinking one failure",
        f"{seconds(lambda: counterexample(plan, 'rename.reach', first, 1)):.2f} s",
    )
    brief, idle = race([partial(_checked, loads(f"{TWO}  - wait: {t}")) for t in ("1ms", "8d")], 9)
    yield Row("Eight idle days add", f"{(idle - brief) * 1000:.1f} ms")
