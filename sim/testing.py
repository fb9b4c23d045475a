"""The simulator in your own tests.

@given(scenarios())
def test_every_rule_holds(scenario):
    check(scenario)
"""

from hypothesis import strategies as st

from sim.report.text import sentences
from sim.result import Outcome
from sim.runner import planted, run
from sim.scenario.dice import Dice
from sim.scenario.load import load, loads
from sim.scenario.model import BadScenario, Scenario
from sim.scenario.protocol import protocol_named
from sim.scenario.save import dumps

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
    """The scenarios of `sim fuzz`, with Hypothesis making the choices."""
    return protocol_named(protocol).generate(Dice(lambda n: draw(st.integers(0, n - 1))))


def check(scenario: Scenario) -> Outcome:
    """Run a scenario. If a rule breaks, fail with the reason and the scenario as YAML."""
    outcome = run(scenario)
    if not outcome.ok:
        told = [
            f"{v.check} at step {v.step}: " + "\n  ".join(sentences(v)) for v in outcome.violations
        ]
        raise AssertionError("\n".join([*told, "", dumps(scenario)]))
    return outcome
