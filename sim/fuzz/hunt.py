"""Running generated scenarios on a mutant until one of its own rules catches it."""

import functools

from sim.fuzz.batch import FirstRun, Plan, run_batch
from sim.fuzz.counterexample import counterexample
from sim.interrupts import run_in_trio
from sim.judge import NO_EXCEPTION, judge
from sim.mutant import Mutant, StaleMutant
from sim.result import MutantResult, Outcome
from sim.runner import mutant_named
from sim.scenario.model import Scenario
from sim.script import play
from sim.target import Target

RUNS_MAX = 2000

_RAISING_RUNS_MAX = 100
_OTHER_RULES_RUNS = 200  # If it survives, this many runs are judged again by every rule.


def hunt(name: str, seed: int, runs_max: int = RUNS_MAX) -> MutantResult:
    protocol, mutant = mutant_named(name)
    plan = Plan(protocol, seed, Target(mutants=(name,)))
    result = functools.partial(MutantResult, name, protocol, mutant.mistake)
    runs = 0
    raised: list[str] = []

    async def search() -> tuple[str, FirstRun] | None:
        nonlocal runs
        while runs < runs_max and len(raised) < _RAISING_RUNS_MAX:
            run_seed, runs = plan.seed_of(runs), runs + 1
            scenario = _generated(protocol, run_seed)
            trace = await play(scenario, plan.target)
            outcome = judge(scenario, trace, only=mutant.caught_by)
            if rule := _catching_rule(mutant, outcome):
                return rule, FirstRun(run_seed, judge(scenario, trace))
            if exception := outcome.incident(NO_EXCEPTION):
                raised.append(exception.finding.text)
        return None

    try:
        with plan.planted():
            caught = run_in_trio(search)
    except StaleMutant as error:
        return result(0, None, stale=True, reason=f"It no longer applies: {error}.")
    if caught:
        rule, first = caught
        return result(runs, counterexample(plan, rule, first, runs=1), first.outcome.counts)
    if raised:
        reason = f"It only makes the library raise. {raised[0]}"
        return result(runs, None, stale=True, reason=reason)
    other_rules = run_batch(plan, range(min(runs, _OTHER_RULES_RUNS))).broken
    others = f"It broke {', '.join(other_rules)}, but not {' or '.join(mutant.caught_by)}."
    return result(runs, None, reason=others if other_rules else "")


@functools.lru_cache(RUNS_MAX)
def _generated(protocol: str, seed: int) -> Scenario:
    """Every mutant of a protocol is given the same scenarios."""
    return Plan(protocol, seed).scenario(seed)


def _catching_rule(mutant: Mutant, outcome: Outcome) -> str | None:
    """A run that raised proves nothing about any other rule."""
    broken = [violation.check for violation in outcome.violations]
    broken = [NO_EXCEPTION] if NO_EXCEPTION in broken else broken
    return next((rule for rule in mutant.caught_by if rule in broken), None)
