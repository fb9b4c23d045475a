"""A result at a glance: what the front page and the Markdown summary have in common."""

from pathlib import PurePath

import attrs

from sim.report.cases import Case, cases_of
from sim.report.coverage import Coverage, coverage_of
from sim.report.wording import Verdict, bounds, refusal_warnings, unsupported_calls, verdict
from sim.result import (
    ExploreResult,
    FuzzResult,
    MutantResult,
    MutantsResult,
    Result,
    RunResult,
    ScenarioResult,
)
from sim.target import Target


@attrs.frozen
class ScenarioRow:
    topic: str  # the heading that it is listed under: its folder, "Failed" or "Skipped"
    result: ScenarioResult
    case: Case | None  # None: it was skipped


@attrs.frozen
class MutantRow:
    topic: str  # the heading that it is listed under: the topic of the rule that caught it
    result: MutantResult
    case: Case | None  # None: it was not caught


@attrs.frozen
class Overview:
    verdict: Verdict
    command: str
    target: Target
    cases: list[Case]
    failures: list[Case]
    scenarios: list[ScenarioRow]  # failures first
    mutants: list[MutantRow]  # those not caught first
    coverage: list[Coverage]
    bounds: tuple[str, ...]  # of a search of every schedule
    unsupported_calls: tuple[str, ...]
    warnings: tuple[str, ...]


def overview(result: Result, folder: str = "") -> Overview:
    cases = cases_of(result, folder)
    by_name = {case.name: case for case in cases}
    failures, scenarios, mutants = [], [], []
    if isinstance(result, RunResult):
        failures = [case for case in cases if not case.outcome.ok]
        in_order = sorted(result.scenarios, key=lambda s: (s.outcome.ok, not s.outcome.skipped))
        scenarios = [
            ScenarioRow(_scenario_topic(each), each, by_name.get(each.path)) for each in in_order
        ]
    elif isinstance(result, FuzzResult | ExploreResult):
        failures = cases[: len(result.failures)]
    elif isinstance(result, MutantsResult):
        rows = (
            MutantRow(_mutant_topic(each), each, by_name.get(each.name)) for each in result.mutants
        )
        mutants = sorted(rows, key=lambda row: (row.case is not None, row.topic))
    return Overview(
        verdict=verdict(result),
        command=result.command,
        target=result.target,
        cases=cases,
        failures=failures,
        scenarios=scenarios,
        mutants=mutants,
        coverage=list(coverage_of(result, cases)),
        bounds=bounds(result) if isinstance(result, ExploreResult) else (),
        unsupported_calls=unsupported_calls(result),
        warnings=refusal_warnings(result) if isinstance(result, ExploreResult) else (),
    )


def _scenario_topic(result: ScenarioResult) -> str:
    if result.outcome.skipped:
        return "Skipped"
    return str(PurePath(result.path).parent) if result.outcome.ok else "Failed"


def _mutant_topic(mutant: MutantResult) -> str:
    found = mutant.counterexample
    return f"{mutant.protocol}: {found.check.partition('.')[0]}" if found else "Not caught"
