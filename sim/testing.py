"""The simulator in your own tests.

@given(scenarios())
def test_every_rule_holds(scenario):
    check(scenario)
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from unittest import SkipTest

import attrs
import trio
from hypothesis import strategies as st

from sim import runner
from sim.report.wording import leading_and_following, sentences, tested
from sim.result import Outcome
from sim.runner import planted
from sim.scenario.dice import Dice
from sim.scenario.load import load, loads
from sim.scenario.model import BadScenario, Scenario
from sim.scenario.protocol import protocol_for
from sim.scenario.save import dumps
from sim.scenario.shrink import without_impossible_steps
from sim.target import DRIFTPOST, BadTarget, Target

__all__ = [
    "BadScenario",
    "BadTarget",
    "Outcome",
    "Scenario",
    "Target",
    "check",
    "dumps",
    "load",
    "loads",
    "planted",
    "run",
    "scenarios",
]


@st.composite
def scenarios(draw: st.DrawFn, protocol: str = "files", target: Target = DRIFTPOST) -> Scenario:
    """The scenarios of `sim fuzz`. Hypothesis gives the randomness, and shrinks by dropping steps.

    It is not handed each of the generator's several hundred choices: it would take minutes to
    shrink them, since a change to one changes the meaning of all that follow.
    """
    whole = protocol_for(protocol, target).generate(Dice(draw(st.randoms(use_true_random=True))))
    # One draw for all steps: given many alike, Hypothesis spends its examples shuffling them.
    keeps = draw(st.binary(min_size=len(whole.steps), max_size=len(whole.steps)))
    kept = tuple(compress(whole.steps, keeps))
    return without_impossible_steps(attrs.evolve(whole, steps=kept)) or whole


def run(scenario: Scenario, target: Target = DRIFTPOST) -> Outcome:
    """Run a scenario and judge it."""
    with planted(*target.mutants):
        if not trio.lowlevel.in_trio_run():
            return runner.run(scenario, target)
        with ThreadPoolExecutor(1) as thread:  # A thread can hold only one Trio run.
            return thread.submit(runner.run, scenario, target).result()


def check(scenario: Scenario, target: Target = DRIFTPOST) -> Outcome:
    """Run a scenario. If a rule breaks, fail with the reason and the scenario as YAML.

    If the target cannot run it, the test is skipped.
    """
    __tracebackhide__ = True
    outcome = run(scenario, target)
    if outcome.skipped:
        raise SkipTest(outcome.skipped)
    if outcome.ok:
        return outcome
    leading, following = leading_and_following(outcome.violations)
    lines = []
    for each in leading:
        told = "\n  ".join([*sentences(each), *each.finding.traceback])
        lines.append(f"{each.check} at step {each.step}: {told}")
    lines += [f"{each.check} broke too, at step {each.step}." for each in following]
    raise AssertionError("\n".join([*lines, f"Tested {tested(target)}.", "", dumps(scenario)]))
