"""Results as JUnit XML: a test for each scenario, fuzzed rule, sweep point or mutant."""

from collections.abc import Iterator
from pathlib import Path

import attrs

from sim.judge import EXPECT, checks_of
from sim.report import text
from sim.report.folder import JUNIT_START, write_junit_file
from sim.report.render import render
from sim.report.wording import main_and_other_violations, sentences, verdict
from sim.result import ExploreResult, FuzzResult, Result, RunResult, SweepResult
from sim.scenario.save import dumps
from sim.text import counted


@attrs.frozen
class _Test:
    group: str
    name: str
    failure: str = ""  # in one line
    details: list[str] = attrs.Factory(list)
    skipped: str = ""


def write_junit(result: Result, path: Path) -> None:
    write_junit_file(path, junit_xml(result).encode())


def junit_xml(result: Result) -> str:
    tests = list(_tests(result))
    if (overall := verdict(result)).word == "Inconclusive":
        tests.append(_Test("sim", "inconclusive", skipped=overall.text))
    return JUNIT_START + render("junit.xml", tests=tests, result=result)


def _tests(result: Result) -> Iterator[_Test]:
    if isinstance(result, RunResult):
        for each in result.scenarios:
            outcome = each.outcome
            main, _ = main_and_other_violations(outcome.violations)
            broken = "; ".join(f"{v.check}: {sentences(v)[0]}" for v in main)
            details = list(text.failures_of(each, result.target))
            group = f"sim.run.{outcome.scenario.protocol}"
            yield _Test(group, each.path, broken, details, outcome.skipped or "")
    elif isinstance(result, FuzzResult):
        yield from _rule_tests(result)
    elif isinstance(result, SweepResult):
        yield from _point_tests(result)
    elif isinstance(result, ExploreResult):
        yield _explore_test(result)
    else:
        for mutant in result.mutants:
            missed = {
                "caught": "",
                "survived": f"It survived {counted(mutant.runs, 'run')}. {mutant.reason}",
                "stale": f"It is stale. {mutant.reason}",
            }[mutant.status].strip()
            yield _Test(f"sim.mutants.{mutant.protocol}", mutant.name, missed, [mutant.mistake])


def _point_tests(result: SweepResult) -> Iterator[_Test]:
    for point in result.points:
        broken = f"{counted(point.failed, 'run')} broke {', '.join(point.broken)}"
        shown = (found for found in result.failures if found.check in point.broken)
        details = [line for found in shown for line in text.finding_lines(found, result.target)]
        skipped = "" if point.runs else point.skipped or ""
        yield _Test("sim.sweep", point.name, broken if point.failed else "", details, skipped)


def _explore_test(result: ExploreResult) -> _Test:
    """A search that was cut short is skipped, so that it never shows as passed."""
    group, overall = f"sim.explore.{result.scenario.protocol}", verdict(result).text
    if result.failures:
        return _Test(group, result.path, overall, list(text.explore_lines(result)))
    return _Test(group, result.path, skipped="" if result.complete else overall)


def _rule_tests(result: FuzzResult) -> Iterator[_Test]:
    group, failures = f"sim.fuzz.{result.protocol}", {f.check: f for f in result.failures}
    for check in checks_of(result.protocol, result.target.rules):
        if found := failures.get(check.id):
            details = dumps(found.outcome.scenario).splitlines()
            if found.path and (incident := found.outcome.incident(check.id)):
                details = [*text.failure(found.path, incident, None, result.target), "", *details]
            broken = f"Broken in {counted(found.runs, 'run')}: {check.sentence}"
            yield _Test(group, check.id, broken, details)
        elif check.id in result.broken:
            yield _Test(group, check.id, f"It broke after {result.failures[0].check}, in that run.")
        elif check.kind == "rule" and check.id != EXPECT:
            yield _Test(group, check.id, skipped="" if result.counts[check.id] else "never judged")
