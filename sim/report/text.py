"""Results as plain lines of text, for the terminal and for test failures."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from messages.text import printable
from sim.checks import KINDS
from sim.judge import EXPECT, checks_of
from sim.result import FuzzResult, Incident, MutantsResult, RunResult, ScenarioResult, Specimen
from sim.scenario.save import dumps


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def sentences(incident: Incident) -> list[str]:
    finding = incident.finding
    compared = {"expected:": finding.expected, "seen:    ": finding.seen}
    lines = finding.text.split("\n") + [f"{k} {v}" for k, v in compared.items() if v is not None]
    return [printable(line, 2000) for line in lines]


def option_words(options: Mapping[str, object]) -> list[str]:
    return [
        word for flag, value in options.items() if value is not None for word in (flag, str(value))
    ]


def replay_command(
    path: str, incident: Incident | None, seed: int | None, mutant: str | None
) -> str:
    """`seed` is given only where it is not the file's own."""
    options = {"--seed": seed, "--mutant": mutant, "--why": incident and incident.finding.message}
    return printable(shlex.join(["sim", "replay", path, *option_words(options)]), 2000)


def failure(
    path: str, incident: Incident, seed: int | None = None, mutant: str | None = None
) -> Iterator[str]:
    where = (
        f":{incident.line}"
        if incident.line
        else " (at the end)"
        if incident.step
        else " (at the start)"
    )
    yield f"{printable(path, 2000)}{where}  {incident.check}"
    yield from (f"  {line}" for line in sentences(incident))
    yield f"  {replay_command(path, incident, seed, mutant)}"


def failures_of(result: ScenarioResult, mutant: str | None = None) -> Iterator[str]:
    for incident in result.outcome.violations:
        yield from failure(result.path, incident, result.seed_to_give, mutant)


def scenario_lines(result: ScenarioResult, mutant: str | None) -> Iterator[str]:
    outcome = result.outcome
    notes = [f"{result.seeds_failed} of {result.seeds} seeds"] * (
        result.seeds > 1 and not outcome.ok
    )
    notes += [f"hazard: {hazard.check}" for hazard in outcome.hazards]
    noted = f"  ({'; '.join(notes)})" if notes else ""
    yield f"{'ok  ' if outcome.ok else 'FAIL'}  {printable(result.path, 2000)}{noted}"
    if not outcome.ok:
        yield from ("", *failures_of(result, mutant), "")


def run_verdict(result: RunResult) -> str:
    failed = sum(not each.outcome.ok for each in result.scenarios)
    runs = counted(sum(each.seeds for each in result.scenarios), "run")
    total = counted(len(result.scenarios), "scenario")
    return (
        f"{failed} of {total} failed ({runs})." if failed else f"{total} held every rule ({runs})."
    )


def _specimen(found: Specimen, mutant: str | None) -> Iterator[str]:
    runs, steps = counted(found.runs, "run"), counted(found.steps, "step")
    yield f"{found.check}: {runs}, first with seed {found.seed}, cut to {steps}"
    yield ""
    yield from (f"    {line}" for line in dumps(found.outcome.scenario).splitlines()[2:])
    yield ""
    if incident := found.outcome.incident(found.check):
        yield from failure(found.path or "the scenario above", incident, None, mutant)
        yield ""


def coverage_lines(protocol: str, counts: Counter[str]) -> Iterator[str]:
    for kind, done in zip(KINDS, ("judged", "met", "fired", "reached"), strict=True):
        ids = [c.id for c in checks_of(protocol) if c.kind == kind and c.id != EXPECT]
        missed = [each for each in ids if not counts[each]]
        never = f"; never: {', '.join(missed)}" if missed else ""
        if ids:
            yield f"{kind + 's':<10}  {len(ids) - len(missed)} of {len(ids)} {done}{never}"


def fuzz_lines(result: FuzzResult) -> Iterator[str]:
    for found in (*result.hazards, *result.failures):
        if found.path:
            yield from _specimen(found, result.mutant)
    yield from coverage_lines(result.protocol, result.counts)
    work = f"{counted(result.runs, 'run')} ({result.reruns:,} made twice)"
    work += f", {counted(result.calls, 'call')}"
    verdict = (
        f"{counted(len(result.failures), 'rule')} broken" if result.failures else "No violation"
    )
    yield f"{'Interrupted. ' * result.interrupted}{verdict}: {work}."
    yield f"To repeat: {result.command}"


def mutants_lines(result: MutantsResult) -> Iterator[str]:
    rows = [("mutant", "caught by", "runs", "steps")]
    for each in result.mutants:
        found = each.specimen
        rows.append(
            (
                each.name,
                found.check if found else "SURVIVED",
                str(each.runs),
                str(found.steps) if found else "",
            )
        )
    name, rule = (max(len(row[column]) for row in rows) for column in (0, 1))
    yield from (f"{r[0]:<{name}}  {r[1]:<{rule}}  {r[2]:>5}  {r[3]:>5}" for r in rows)
    caught = sum(each.specimen is not None for each in result.mutants)
    yield f"{caught} of {counted(len(result.mutants), 'mutant')} caught."
    yield "To see one as a scenario: sim fuzz --mutant NAME"


def rules_lines(protocols: Iterable[str], kinds: Iterable[str]) -> Iterator[str]:
    for protocol in protocols:
        for kind in kinds:
            if checks := [check for check in checks_of(protocol) if check.kind == kind]:
                width = max(len(check.id) for check in checks)
                yield f"{kind.capitalize()}s of the {protocol} protocol"
                yield from (f"  {check.id:<{width}}  {check.sentence}" for check in checks)
                yield ""
