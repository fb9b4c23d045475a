"""Running generated scenarios on a mutant until one of its own rules catches it."""

from functools import partial

from sim.fuzz.batch import FirstRun, Plan, Tally
from sim.fuzz.counterexample import counterexample
from sim.interrupts import run_in_trio
from sim.judge import NO_EXCEPTION
from sim.mutant import Mutant, StaleMutant
from sim.result import MutantResult, Outcome
from sim.runner import mutant_named
from sim.target import Target

RUNS_MAX = 2000

_RAISING_RUNS_MAX = 100


def hunt(name: str, seed: int, runs_max: int = RUNS_MAX) -> MutantResult:
    protocol, mutant = mutant_named(name)
    plan, tally = Plan(protocol, seed, Target(mutants=(name,))), Tally()
    result = partial(MutantResult, name, protocol, mutant.mistake, counts=tally.counts)
    raised: list[str] = []

    async def search() -> tuple[str, FirstRun] | None:
        for run_seed in map(plan.seed_of, range(runs_max)):
            outcome = await plan.outcome(run_seed)
            tally.count(run_seed, outcome)
            if rule := _catching_rule(mutant, outcome):
                return rule, FirstRun(run_seed, outcome)
            if exception := outcome.incident(NO_EXCEPTION):
                raised.append(exception.finding.text)
                if len(raised) == _RAISING_RUNS_MAX:
                    break
        return None

    try:
        with plan.planted():
            catch = run_in_trio(search)
    except StaleMutant as error:
        return result(0, None, stale=True, reason=f"It no longer applies: {error}.")
    if catch:
        return result(tally.runs, counterexample(plan, *catch, runs=1))
    if raised:
        return result(tally.runs, None, stale=True, reason=f"It merely raises. {raised[0]}")
    others = f"It broke only {', '.join(tally.broken)}, not {' or '.join(mutant.caught_by)}."
    return result(tally.runs, None, reason=others if tally.broken else "")


def _catching_rule(mutant: Mutant, outcome: Outcome) -> str | None:
    """A run that raised proves nothing about any other rule."""
    broken = [violation.check for violation in outcome.violations]
    broken = [NO_EXCEPTION] if NO_EXCEPTION in broken else broken
    return next((rule for rule in mutant.caught_by if rule in broken), None)
