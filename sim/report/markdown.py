"""A short summary, fit for a pull request. Users' text appears only as code."""

import re
from collections.abc import Iterator, Sequence

from sim.report import text
from sim.report.coverage import Coverage
from sim.report.overview import Overview
from sim.report.sweep_text import sweep_lines
from sim.report.wording import LINE_MAX, listed, verdict
from sim.result import SweepResult
from sim.text import printable

_FAILURES_MAX = 5
_NAMES_MAX = 12


def summary(view: Overview) -> str:
    return "\n\n".join(_blocks(view)) + "\n"


def sweep_summary(result: SweepResult) -> str:
    overall = verdict(result)
    blocks = [f"### {overall.word}: {overall.text}", _fenced(list(sweep_lines(result))[:-1])]
    return "\n\n".join([*blocks, "To repeat:", _fenced([result.command])]) + "\n"


def _blocks(view: Overview) -> Iterator[str]:
    yield f"### {view.verdict.word}: {view.verdict.text}"
    yield f"Tested {_code(view.target.name)}, by the `{view.target.rules}` rules."
    yield from (f"Warning: {_code(warning, LINE_MAX)}" for warning in view.warnings)
    if view.bounds:
        yield "\n".join(f"- {bound}" for bound in view.bounds)
    for case in view.failures[:_FAILURES_MAX]:
        if case.scripted and case.scripted.seeds > 1:
            yield f"{case.scripted.seeds_failed:,} of {case.scripted.seeds:,} seeds failed:"
        lines = text.failures(case.file, case.violations, case.seed_to_give, case.target)
        yield _fenced(list(lines) or [f"{case.name} did not break again when it was run again."])
    if any(case.counterexample for case in view.failures):
        yield "The scenario files are in the report's folder."
    lists = {
        "Also failed": [case.name for case in view.failures[_FAILURES_MAX:]],
        "Skipped": [row.result.path for row in view.scenarios if not row.case],
        "Survived": [row.result.name for row in view.mutants if row.result.status == "survived"],
        "Stale": [row.result.name for row in view.mutants if row.result.stale],
    }
    yield from (f"{heading}: {_code_list(names)}." for heading, names in lists.items() if names)
    found = ((row.result.name, row.result.counterexample) for row in view.mutants)
    if rows := [f"| {_code(name)} | {_code(each.check)} |" for name, each in found if each]:
        yield "\n".join(["| Mutant | Caught by |", "|---|---|", *rows])
    for coverage in view.coverage:
        yield from _coverage(coverage)
    yield "To repeat:"
    yield _fenced([view.command])


def _coverage(coverage: Coverage) -> Iterator[str]:
    rows = [f"| The {coverage.protocol} protocol | Reached | Times |", "|---|--:|--:|"]
    for kind, verb in text.COUNT_VERBS.items():
        if checks := coverage.of(kind):
            share = f"{len(coverage.reached(kind))} of {len(checks)}"
            times = sum(each.count for each in checks)
            rows.append(f"| {kind.capitalize()}s {verb} | {share} | {times:,} |")
    yield "\n".join(rows)
    if hazards := coverage.reached("hazard"):
        yield f"Hazards met, which fail nothing: {_code_list([h.check.id for h in hazards])}."
    if rules := coverage.missed("rule"):
        yield f"Rules never judged: {_code_list([rule.check.id for rule in rules])}."


def _code_list(names: Sequence[str]) -> str:
    return listed([_code(name) for name in names], _NAMES_MAX)


def _code(words: str, limit: int = 200) -> str:
    shown = printable(words, limit)
    fence, space = _fence(shown, 1), " " if "`" in shown else ""
    return f"{fence}{space}{shown}{space}{fence}"


def _fenced(lines: list[str]) -> str:
    fence = _fence("\n".join(lines), 3)
    return "\n".join([f"{fence}text", *lines, fence])


def _fence(content: str, shortest: int) -> str:
    """More backticks than the content has in a row, so that it cannot close them."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", content))])
