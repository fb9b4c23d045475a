"""Results as JUnit XML: a test for each scenario, each fuzzed rule or each mutant."""

from collections.abc import Iterator
from pathlib import Path

import attrs

from sim.judge import EXPECT, checks_of
from sim.report import text
from sim.report.folder import JUNIT_START, write_junit_file
from sim.report.render import render
from sim.result import FuzzResult, Result, RunResult
from sim.scenario.save import dumps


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
    return JUNIT_START + render("junit.xml", tests=list(_tests(result)), command=result.command)


def _tests(result: Result) -> Iterator[_Test]:
    if isinstance(result, RunResult):
        for each in result.scenarios:
            outcome = each.outcome
            broken = "; ".join(f"{v.check}: {text.sentences(v)[0]}" for v in outcome.violations)
            details = list(text.failures_of(each, result.mutant))
            yield _Test(f"sim.run.{outcome.scenario.protocol}", each.path, broken, details)
    elif isinstance(result, FuzzResult):
        yield from _rule_tests(result)
    else:
        for mutant in result.mutants:
            survived = f"It survived {text.counted(mutant.runs, 'run')}." * (not mutant.specimen)
            yield _Test(f"sim.mutants.{mutant.protocol}", mutant.name, survived, [mutant.mistake])


def _rule_tests(result: FuzzResult) -> Iterator[_Test]:
    group, failures = f"sim.fuzz.{result.protocol}", {f.check: f for f in result.failures}
    for check in checks_of(result.protocol):
        if found := failures.get(check.id):
            details = dumps(found.outcome.scenario).splitlines()
            if incident := found.outcome.incident(check.id):
                path = found.path or "the scenario below"
                details = [*text.failure(path, incident, None, result.mutant), "", *details]
            broken = f"Broken in {text.counted(found.runs, 'run')}: {check.sentence}"
            yield _Test(group, check.id, broken, details)
        elif check.kind == "rule" and check.id != EXPECT:
            yield _Test(group, check.id, skipped="never judged" * (not result.counts[check.id]))
