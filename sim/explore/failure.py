"""From a schedule that failed to a short scenario that `sim run` fails on too."""

import attrs

from sim.explore.run import Plan
from sim.fuzz.counterexample import shrunk
from sim.judge import DETERMINISTIC, EXPECT
from sim.result import Counterexample, Outcome
from sim.runner import planted, run
from sim.scenario.load import as_saved
from sim.scenario.model import Scenario
from sim.text import counted


def counterexample(plan: Plan, outcome: Outcome) -> Counterexample:
    check, target = outcome.violations[0].check, plan.target
    faults = counted(plan.faults, "added fault") if plan.faults else "no added fault"
    about = f"A schedule with {faults}{target.with_mutants}."
    titled = attrs.evolve(outcome.scenario, title=check, about=about)
    outcome = attrs.evolve(outcome, scenario=titled)
    if check == DETERMINISTIC:  # What does not repeat cannot be shrunk, or run again.
        return Counterexample(check, titled.seed, 1, outcome)
    with planted(*target.mutants):
        try:
            if check == EXPECT:
                scenario = _with_fewer_landings(plan, outcome)
            else:
                scenario = shrunk(outcome, check, target)
        except KeyboardInterrupt:
            scenario = outcome.scenario
        scenario = as_saved(scenario)
        return Counterexample(check, scenario.seed, 1, run(scenario, target))


def hazard_example(plan: Plan, hazard: str, schedule: Scenario, times: int) -> Counterexample:
    """The whole schedule, so that it shows how the user's own steps meet the hazard."""
    titled = attrs.evolve(schedule, title=hazard, about="The first schedule that met this hazard.")
    with planted(*plan.target.mutants):
        return Counterexample(hazard, titled.seed, times, run(as_saved(titled), plan.target))


def _with_fewer_landings(plan: Plan, outcome: Outcome) -> Scenario:
    """The user's own steps all stay, since an expectation depends on them."""
    best, last = outcome.scenario, outcome.violations[0].step
    best = attrs.evolve(best, steps=best.steps[:last])
    for at in reversed(range(last - 1)):
        if best.steps[at].verb.moves_one_transfer and best.steps[at].line is None:
            fewer = attrs.evolve(best, steps=best.steps[:at] + best.steps[at + 1 :])
            found = run(fewer, plan.target).incident(EXPECT)
            if found and found.step == len(fewer.steps):
                best = fewer
    return best
