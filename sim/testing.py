"""The simulator in your own tests.

@given(scenarios())
def test_every_rule_holds(scenario):
    check(scenario)
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from os import PathLike
from unittest import SkipTest

import attrs
import trio
from hypothesis import strategies as st

from sim import runner
from sim.fuzz.batch import checked_aim
from sim.report.wording import main_and_other_violations, sentences, tested
from sim.result import Outcome
from sim.runner import planted
from sim.scenario.dice import Dice
from sim.scenario.load import load, loads
from sim.scenario.model import BadScenario, Scenario
from sim.scenario.protocol import PROTOCOLS, Aim, protocol_for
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


def scenarios(
    protocol: str | None = None,
    target: Target = DRIFTPOST,
    *,
    focus: str | Iterable[str] = (),
    from_: Scenario | str | PathLike[str] | None = None,
) -> st.SearchStrategy[Scenario]:
    """The scenarios of `sim fuzz`. Hypothesis gives the randomness, and shrinks by dropping steps.

    `focus` is a topic or several. Each scenario begins with the steps of `from_`, a scenario or its
    file. The protocol is that scenario's, or else `files`.
    """
    start = from_ if from_ is None or isinstance(from_, Scenario) else load(from_)
    protocol = protocol or (start.protocol if start else PROTOCOLS[0])
    aim = checked_aim(protocol, target, [focus] if isinstance(focus, str) else focus, start)
    return _scenarios(protocol, target, aim)


@st.composite
def _scenarios(draw: st.DrawFn, protocol: str, target: Target, aim: Aim) -> Scenario:
    """Hypothesis is not handed each of the generator's several hundred choices.

    It would take minutes to shrink them, since a change to one changes the meaning of all the rest.
    """
    dice = Dice(draw(st.randoms(use_true_random=True)))
    whole = protocol_for(protocol, target).generate(dice, aim)
    first = aim.start.steps if aim.start else ()
    generated = whole.steps[len(first) :]
    # One draw for all steps: given many alike, Hypothesis spends its examples shuffling them.
    keeps = draw(st.binary(min_size=len(generated), max_size=len(generated)))
    kept = (*first, *compress(generated, keeps))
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
    main, others = main_and_other_violations(outcome.violations)
    lines = []
    for each in main:
        text = "\n  ".join([*sentences(each), *each.finding.traceback])
        lines.append(f"{each.check} at step {each.step}: {text}")
    lines += [f"{each.check} broke too, at step {each.step}." for each in others]
    raise AssertionError("\n".join([*lines, f"Tested {tested(target)}.", "", dumps(scenario)]))
