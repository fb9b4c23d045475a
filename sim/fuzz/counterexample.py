"""From a seed that broke a rule, or met a hazard, to a short scenario file that does."""

import itertools
from pathlib import Path

import attrs

from sim.fuzz.batch import Plan
from sim.judge import DETERMINISTIC, judge
from sim.kernel.trace import digest
from sim.result import Counterexample, Incident, Outcome
from sim.scenario.load import loads
from sim.scenario.model import Scenario
from sim.scenario.save import dumps
from sim.scenario.shrink import shrink
from sim.script import trace_of
from sim.target import Target


def counterexample(
    plan: Plan, check: str, seed: int, runs: int, cut_down: bool = True
) -> Counterexample:
    target = plan.target
    with plan.planted():
        scenario = plan.scenario(seed)
        if cut_down and check != DETERMINISTIC:  # What does not repeat cannot be shrunk.
            scenario = shrunk(scenario, check, target)
        about = f"Generated from seed {seed}" + "".join(
            f", with the mutant {name}" for name in target.mutants
        )
        # It is judged as its file will be, with line numbers.
        scenario = loads(dumps(attrs.evolve(scenario, title=check, about=f"{about}.")))
        trace, digests = trace_of(scenario, target), None
        if check == DETERMINISTIC:
            digests = digest(trace), digest(trace_of(scenario, target))
        return Counterexample(
            check, seed, runs, judge(scenario, trace, digests, rules=target.rules)
        )


def shrunk(scenario: Scenario, check: str, target: Target) -> Scenario:
    """The caller plants the target's mutants. If no rule broke before the check, none will."""

    def outcome_of(candidate: Scenario, ending: bool) -> Outcome:
        return judge(candidate, trace_of(candidate, target, ending=ending), rules=target.rules)

    def comes_first(outcome: Outcome) -> bool:
        return outcome.ok or outcome.violations[0].check == check

    def shows(candidate: Scenario) -> Incident | None:
        outcome = outcome_of(candidate, ending)
        return outcome.incident(check) if comes_first(outcome) or not came_first else None

    # What shows in a step keeps that step, which tells the story, and is quicker to try.
    original = outcome_of(scenario, ending=False)
    if ending := original.incident(check) is None:
        original = outcome_of(scenario, ending)
    came_first = comes_first(original)
    if not ending and (incident := original.incident(check)):
        scenario = attrs.evolve(scenario, steps=scenario.steps[: incident.step])
    return shrink(scenario, shows)


def saved(found: Counterexample, target: Target, folder: Path) -> Counterexample:
    """Write it as a scenario file. A file with other content is never replaced."""
    data = dumps(found.outcome.scenario).encode()
    stem = "-".join([*target.mutants[:3], found.check, str(found.seed)])
    names = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
    paths = (folder / f"{name}.yaml" for name in names)
    path = next(each for each in paths if not each.exists() or each.read_bytes() == data)
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return attrs.evolve(found, path=str(path))
