"""From a schedule that failed to a short scenario that `sim run` fails on too."""

import attrs

from sim.explore.walk import Plan
from sim.fuzz.counterexample import shrunk
from sim.judge import DETERMINISTIC, EXPECT
from sim.result import Counterexample, Outcome
from sim.runner import planted, run
from sim.scenario.load import loads
from sim.scenario.model import Scenario
from sim.scenario.save import dumps


def counterexample(plan: Plan, outcome: Outcome) -> Counterexample:
    check, target = outcome.violations[0].check, plan.target
    about = f"A schedule with {plan.faults or 'no'} added fault{'s' * (plan.faults > 1)}"
    about += "".join(f", with the mutant {name}" for name in target.mutants)
    titled = attrs.evolve(outcome.scenario, title=check, about=f"{about}.")
    outcome = attrs.evolve(outcome, scenario=titled)
    if check == DETERMINISTIC:  # What does not repeat cannot be shrunk, or run again.
        return Counterexample(check, titled.seed, 1, outcome)
    with planted(*target.mutants):
        try:
            scenario = (
                _thinned(plan, outcome) if check == EXPECT else shrunk(outcome, check, target)
            )
        except KeyboardInterrupt:
            scenario = outcome.scenario
        # It is judged as its file will be, with line numbers.
        scenario = loads(dumps(scenario))
        return Counterexample(check, scenario.seed, 1, run(scenario, target))


def hazard_example(plan: Plan, hazard: str, schedule: Scenario, times: int) -> Counterexample:
    """The whole schedule, so that it shows how the user's own steps meet the hazard."""
    titled = attrs.evolve(schedule, title=hazard, about="The first schedule that met this hazard.")
    with planted(*plan.target.mutants):
        return Counterexample(hazard, titled.seed, times, run(loads(dumps(titled)), plan.target))


def _thinned(plan: Plan, outcome: Outcome) -> Scenario:
    """Only landings are dropped. Without one of the user's steps, an expectation means nothing."""
    best, last = outcome.scenario, outcome.violations[0].step
    best = attrs.evolve(best, steps=best.steps[:last])
    for at in reversed(range(last - 1)):
        if best.steps[at].verb.moves_one_transfer and best.steps[at].line is None:
            fewer = attrs.evolve(best, steps=best.steps[:at] + best.steps[at + 1 :])
            found = run(fewer, plan.target).incident(EXPECT)
            if found and found.step == len(fewer.steps):
                best = fewer
    return best
