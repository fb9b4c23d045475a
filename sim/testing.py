"""The simulator in your own tests.

@given(scenarios())
def test_every_rule_holds(scenario):
    check(scenario)
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import compress

import attrs
import trio
from hypothesis import strategies as st

from sim import runner
from sim.report.text import sentences
from sim.result import Outcome
from sim.runner import planted
from sim.scenario.dice import Dice
from sim.scenario.load import load, loads
from sim.scenario.model import BadScenario, Scenario
from sim.scenario.protocol import protocol_named
from sim.scenario.save import dumps
from sim.scenario.shrink import without_senseless_steps

__all__ = [
    "BadScenario",
    "Outcome",
    "Scenario",
    "check",
    "dumps",
    "load",
    "loads",
    "planted",
    "run",
    "scenarios",
]


@st.composite
def scenarios(draw: st.DrawFn, protocol: str = "files") -> Scenario:
    """The scenarios of `sim fuzz`. Hypothesis gives the randomness, and shrinks by dropping steps.

    It is not handed each of the generator's several hundred choices: it would take minutes to
    shrink them, since a change to one changes the meaning of all that follow.
    """
    whole = protocol_named(protocol).generate(Dice(draw(st.randoms(use_true_random=True))))
    # One draw for all steps: given many alike, Hypothesis spends its examples shuffling them.
    keeps = draw(st.binary(min_size=len(whole.steps), max_size=len(whole.steps)))
    kept = tuple(compress(whole.steps, keeps))
    return without_senseless_steps(attrs.evolve(whole, steps=kept)) or whole


def run(scenario: Scenario) -> Outcome:
    """Run a scenario and judge it."""
    if not trio.lowlevel.in_trio_run():
        return runner.run(scenario)
    with ThreadPoolExecutor(1) as thread:  # A thread can hold only one Trio run.
        return thread.submit(runner.run, scenario).result()


def check(scenario: Scenario) -> Outcome:
    """Run a scenario. If a rule breaks, fail with the reason and the scenario as YAML."""
    outcome = run(scenario)
    if not outcome.ok:
        told = [
            f"{v.check} at step {v.step}: " + "\n  ".join(sentences(v)) for v in outcome.violations
        ]
        raise AssertionError("\n".join([*told, "", dumps(scenario)]))
    return outcome
