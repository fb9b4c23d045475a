"""Results as plain lines of text, for the terminal and for test failures."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence

import attrs

from sim.checks import Kind, RuleSet
from sim.judge import EXPECT, checks_of
from sim.mutant import Mutant
from sim.report.wording import (
    LINE_MAX,
    bounds,
    listed,
    main_and_other_violations,
    origin,
    place,
    refusal_warnings,
    replay_command,
    sentences,
    tested,
    unsupported_calls,
    verdict,
)
from sim.result import (
    Counterexample,
    ExploreResult,
    FuzzResult,
    Incident,
    MutantsResult,
    Result,
    ScenarioResult,
)
from sim.scenario.model import Scenario
from sim.scenario.save import dumps
from sim.target import Target
from sim.text import counted, printable

COUNT_VERBS = {"rule": "judged", "hazard": "met", "fault": "fired", "situation": "reached"}

_SCREEN_LINES = 40  # for the first failure of a fuzz, with all that is printed around it
_CLOSING_LINES = 4  # what was tested, the verdict, the command, and the report's path
_HEADING_LINES = 4  # the heading, and three blank lines
_OTHER_RULES_MAX = 8


def failure(path: str, incident: Incident, seed: int | None, target: Target) -> Iterator[str]:
    yield f"{place(path, incident)}  {incident.check}"
    yield from (f"  {line}" for line in (*sentences(incident), *incident.finding.traceback))
    yield f"  {replay_command(path, incident, seed, target)}"


def failures(
    path: str, violations: Sequence[Incident], seed: int | None, target: Target
) -> Iterator[str]:
    main, others = main_and_other_violations(violations)
    for incident in main:
        yield from failure(path, incident, seed, target)
    if others:
        rules = [f"{each.check} (line {each.line})" if each.line else each.check for each in others]
        yield _other_rules_line(rules)


def _other_rules_line(rules: Sequence[str]) -> str:
    count = counted(len(rules), "more rule")
    return f"{count} broke in that run: {listed(rules, _OTHER_RULES_MAX)}."


def failures_of(result: ScenarioResult, target: Target) -> Iterator[str]:
    return failures(result.path, result.outcome.violations, result.seed_to_give, target)


def scenario_lines(result: ScenarioResult, target: Target) -> Iterator[str]:
    outcome = result.outcome
    notes = [printable(outcome.skipped, LINE_MAX)] if outcome.skipped else []
    if result.seeds > 1 and not outcome.ok:
        notes.append(f"{result.seeds_failed} of {result.seeds} seeds")
    if result.seeds > 1 and not outcome.skipped:
        notes.append(counted(result.orders, "distinct order"))
    notes += [f"hazard: {hazard.check}" for hazard in outcome.hazards]
    word = "skip" if outcome.skipped else "ok  " if outcome.ok else "FAIL"
    remark = f"  ({'; '.join(notes)})" if notes else ""
    yield f"{word}  {printable(result.path, LINE_MAX)}{remark}"
    if not outcome.ok:
        yield from ("", *failures_of(result, target), "")


def closing_lines(result: Result) -> Iterator[str]:
    yield f"Tested {tested(result.target)}."
    yield verdict(result).text


def fuzz_lines(result: FuzzResult) -> Iterator[str]:
    for found in result.hazards:
        if found.path:
            yield from _counterexample_lines(found, result.target)
    if result.failures and not result.keep_going:
        yield from _first_failure_lines(result.failures[0], result)
    else:
        for found in result.failures:
            yield from _counterexample_lines(found, result.target)
        yield from _coverage_lines(result)
    yield from closing_lines(result)
    yield f"To repeat: {result.command}"


def explore_lines(result: ExploreResult) -> Iterator[str]:
    for found in result.failures:
        yield f"{found.check} broke. The schedule, cut to {counted(found.steps, 'step')}:"
        yield from ("", *yaml_lines(found.outcome.scenario), "")
        if found.outcome.scenario.link.manual:
            yield from ("What is on its way over a manual link waits for `land` or `settle`.", "")
        yield from (*finding_lines(found, result.target), "")
    yield from closing_lines(result)
    if result.ok and not result.skipped:
        for bound in bounds(result):
            yield from textwrap.wrap(bound, 80, initial_indent="  - ", subsequent_indent="    ")
        if met := ", ".join(found.check for found in result.hazards):
            yield f"Hazards met, which fail nothing: {met}."
    yield from (f"Warning: {warning}" for warning in refusal_warnings(result))
    yield f"To repeat: {result.command}"


def _counterexample_lines(found: Counterexample, target: Target) -> Iterator[str]:
    runs, steps = counted(found.runs, "run"), counted(found.steps, "step")
    yield f"{found.check}: {runs}, first with seed {found.seed}, cut to {steps}"
    yield from ("", *yaml_lines(found.outcome.scenario), "", *finding_lines(found, target), "")


def _first_failure_lines(found: Counterexample, result: FuzzResult) -> Iterator[str]:
    finding = finding_lines(found, result.target)
    if others := [rule for rule in result.broken if rule != found.check]:
        finding.append(_other_rules_line(others))
    yaml = yaml_lines(found.outcome.scenario)
    room = max(2, _SCREEN_LINES - _CLOSING_LINES - _HEADING_LINES - len(finding))
    if len(yaml) > room:
        yaml[: 1 - room] = [f"    # the first {len(yaml) - room + 1} lines are in the file"]
    yield f"{found.check} broke with seed {found.seed}. Cut to {counted(found.steps, 'step')}:"
    yield from ("", *yaml, "", *finding, "")


def yaml_lines(scenario: Scenario) -> list[str]:
    """Without its `title` and `about`, which repeat the heading."""
    untitled = attrs.evolve(scenario, title="", about="")
    return [f"    {line}" for line in dumps(untitled).splitlines()]


def finding_lines(found: Counterexample, target: Target) -> list[str]:
    incident = found.outcome.incident(found.check)
    if incident is None or found.path is None:
        return [f"{found.check} did not break again when this was run again."]
    return list(failure(found.path, incident, None, target))


def _coverage_lines(result: FuzzResult) -> Iterator[str]:
    checks = [c for c in checks_of(result.protocol, result.target.rules) if c.id != EXPECT]
    for kind, verb in COUNT_VERBS.items():
        if ids := [check.id for check in checks if check.kind == kind]:
            missed = [each for each in ids if not result.counts[each]]
            never = f"; never: {', '.join(missed)}" if missed else ""
            yield f"{kind + 's':<10}  {len(ids) - len(missed)} of {len(ids)} {verb}{never}"
    if calls := unsupported_calls(result):
        yield f"{'calls':<10}  not supported, and so not tested: {', '.join(calls)}"


def mutants_lines(result: MutantsResult) -> Iterator[str]:
    rows = [("mutant", "caught by", "runs", "steps", "")]
    for each in result.mutants:
        found = each.counterexample
        rule, steps = (found.check, str(found.steps)) if found else (each.status.upper(), "")
        rows.append((each.name, rule, str(each.runs), steps, printable(each.reason, LINE_MAX)))
    first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
    for name, rule, runs, steps, reason in rows:
        yield f"{name:<{first}}  {rule:<{second}}  {runs:>5}  {steps:>5}  {reason}".rstrip()
    yield from closing_lines(result)
    if caught := next((each.name for each in result.mutants if each.counterexample), None):
        yield f"To see one as a scenario: sim fuzz --mutant {caught}"


def mutant_list_lines(by_protocol: Mapping[str, Sequence[Mutant]]) -> Iterator[str]:
    for protocol, mutants in by_protocol.items():
        rows = [(each.name, each.mistake, ", ".join(each.caught_by)) for each in mutants]
        yield from _listing(f"Mutants of the {protocol} protocol", rows)


def rules_lines(protocols: Iterable[str], kinds: Sequence[Kind], rules: RuleSet) -> Iterator[str]:
    for protocol in protocols:
        for kind in kinds:
            checks = (check for check in checks_of(protocol, rules) if check.kind == kind)
            rows = [(check.id, check.sentence, origin(check)) for check in checks]
            yield from _listing(f"{kind.capitalize()}s of the {protocol} protocol", rows)


def _listing(heading: str, rows: Sequence[tuple[str, str, str]]) -> Iterator[str]:
    if rows:
        width = max(len(name) for name, _, _ in rows)
        yield heading
        for name, sentence, note in rows:
            yield f"  {name:<{width}}  {sentence}" + (f"  [{note}]" if note else "")
        yield ""
