"""From a seed that broke a rule, or met a hazard, to a short scenario file that does."""

import bisect
import itertools
from pathlib import Path

import attrs

from sim.fuzz.batch import FirstRun, Plan
from sim.judge import DETERMINISTIC, compare_runs, ids_of, judge
from sim.result import Counterexample, Incident, Outcome
from sim.scenario.load import as_saved
from sim.scenario.model import Scenario, expanded, run_length
from sim.scenario.save import dumps
from sim.scenario.shrink import shrink
from sim.script import trace_of
from sim.target import Target


def counterexample(
    plan: Plan, check: str, first: FirstRun, runs: int, shrinking: bool = True
) -> Counterexample:
    target = plan.target
    with plan.planted():
        seed, scenario = first.seed, first.outcome.scenario
        if shrinking:
            scenario = shrunk(first.outcome, check, target)
        about = f"Generated from seed {seed}{target.with_mutants}."
        scenario = as_saved(attrs.evolve(scenario, title=check, about=about))
        outcome = _judged(scenario, check, target)
        if outcome.incident(check) is None:
            outcome = _as_first_seen(first.outcome, check, scenario)
        return Counterexample(check, seed, runs, outcome)


def _judged(
    scenario: Scenario,
    check: str,
    target: Target,
    ending: bool = True,
    only: tuple[str, ...] | None = None,
) -> Outcome:
    trace = trace_of(scenario, target, ending=ending)
    second = None
    if check == DETERMINISTIC:
        second = compare_runs(scenario, trace, trace_of(scenario, target, ending=ending))
    return judge(scenario, trace, second, rules=target.rules, only=only)


def _as_first_seen(outcome: Outcome, check: str, titled: Scenario) -> Outcome:
    """A failure that does not repeat is reported as it was seen, with all its steps so far."""
    incident = outcome.incident(check)
    assert incident is not None
    steps = outcome.scenario.steps[: _steps_up_to(incident, outcome.scenario)]
    scenario = attrs.evolve(outcome.scenario, title=titled.title, about=titled.about, steps=steps)
    scenario = as_saved(scenario)
    lines = {number: step.line for number, step in enumerate(expanded(scenario.steps), 1)}
    note = "This did not happen in every run of the scenario, so a replay may not show it."
    finding = attrs.evolve(incident.finding, text=f"{incident.finding.text}\n{note}")
    incidents = (attrs.evolve(incident, line=lines.get(incident.step), finding=finding),)
    violations, hazards = (incidents, ()) if incident in outcome.violations else ((), incidents)
    return attrs.evolve(outcome, scenario=scenario, violations=violations, hazards=hazards)


def _steps_up_to(incident: Incident, scenario: Scenario) -> int:
    """How many written steps lead up to it. The ending counts as one more step."""
    ends = itertools.accumulate(run_length([step]) for step in scenario.steps)
    return bisect.bisect_left([0, *ends], incident.step)


def shrunk(outcome: Outcome, check: str, target: Target) -> Scenario:
    """The caller plants the mutants. If the check was the first to fail, it stays the first."""
    scenario, incident = outcome.scenario, outcome.incident(check)
    assert incident is not None
    came_first = _comes_first(outcome, incident)
    only = (check, *ids_of(scenario.protocol, "rule")) if came_first else (check,)
    # A failure inside a step keeps that step as the last one. The ending is then not played.
    needed = _steps_up_to(incident, scenario)
    in_a_step = needed <= len(scenario.steps)
    scenario = attrs.evolve(scenario, steps=scenario.steps[:needed])

    def still_fails(candidate: Scenario) -> bool:
        rerun = _judged(candidate, check, target, ending=not in_a_step, only=only)
        found = rerun.incident(check)
        return found is not None and (not came_first or _comes_first(rerun, found))

    return shrink(scenario, still_fails, in_a_step, incident.finding.message)


def _comes_first(outcome: Outcome, incident: Incident) -> bool:
    """For a hazard, whether the run broke no rule at all."""
    return outcome.ok or outcome.violations[0] is incident


def saved(found: Counterexample, target: Target, folder: Path) -> Counterexample:
    """Write its scenario to a file, and note the path."""
    stem = "-".join([*target.mutants[:3], found.check, str(found.seed)])
    return attrs.evolve(found, path=str(save_as_new(found.outcome.scenario, folder, stem)))


def save_as_new(scenario: Scenario, folder: Path, stem: str) -> Path:
    """A file with other content is never replaced."""
    data = dumps(scenario).encode()
    names = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
    paths = (folder / f"{name}.yaml" for name in names)
    try:
        path = next(each for each in paths if not each.exists() or each.read_bytes() == data)
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:  # Print it, since it may have taken a long search to find.
        error.add_note(f"This scenario could not be saved:\n\n{data.decode().rstrip()}")
        raise
    return path
