"""The words that every format shares, so that no two can disagree."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Literal

import attrs

from sim.checks import Check
from sim.judge import DETERMINISTIC, EXPECT
from sim.result import (
    ExploreResult,
    FuzzResult,
    Incident,
    MutantsResult,
    Result,
    RunResult,
    SweepResult,
)
from sim.scenario.protocol import protocol_for, protocol_named
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND, Duration
from sim.target import Target
from sim.text import counted, printable

LINE_MAX = 2000
COMMAND_MAX = 200_000

_THREE_UNITS = re.compile(r"(?<!\w)([+-]?)((?:\d{1,9}(?:ms|[dhms])){3,5})(?!\w)")


@attrs.frozen
class Verdict:
    """Inconclusive: no rule broke, but the runs did not show what they were asked to."""

    word: Literal["Passed", "Failed", "Inconclusive"]
    text: str


def rounded(text: str) -> str:
    """The text with its long durations rounded: `1h30m2s5ms` becomes `about 1h30m`."""

    def shorter(found: re.Match[str]) -> str:
        ms = Duration.parse(found[2])
        unit = HOUR if ms >= DAY else MINUTE if ms >= HOUR else SECOND
        return f"about {found[1]}{Duration(round(ms / unit) * unit)}"

    return _THREE_UNITS.sub(shorter, text)


def tested(target: Target) -> str:
    return f"{printable(target.name, LINE_MAX)}, by the {target.rules} rules"


def listed(names: Sequence[str], limit: int) -> str:
    """`a, b, c and 4 more`."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def origin(check: Check) -> str:
    """A rule's set, and the paragraph or the promise that it comes from."""
    return ": ".join(filter(None, [check.rules if check.kind == "rule" else "", check.source]))


def comparison(incident: Incident) -> dict[str, str]:
    """What was expected and what was seen, unless that would show no difference."""
    expected, seen = incident.finding.expected, incident.finding.seen
    pairs = {"expected": expected, "seen": seen}
    return {word: value for word, value in pairs.items() if value is not None and expected != seen}


def sentences(incident: Incident) -> list[str]:
    compared = (f"{word + ':':<9} {value}" for word, value in comparison(incident).items())
    return [printable(line, LINE_MAX) for line in (*incident.finding.text.split("\n"), *compared)]


def place(path: str, incident: Incident) -> str:
    end = " (at the end)" if incident.step else " (at the start)"
    return printable(path, LINE_MAX) + (f":{incident.line}" if incident.line else end)


def main_and_other_violations(
    violations: Sequence[Incident],
) -> tuple[list[Incident], list[Incident]]:
    """One bug breaks many rules. Only the first, and the user's own `expect`, are shown in full."""
    main = [each for at, each in enumerate(violations) if at == 0 or each.check == EXPECT]
    return main, [each for each in violations if each not in main]


def command(words: Sequence[str], options: Mapping[str, object], target: Target) -> str:
    """A command line that a shell can run.

    An option is left out if its value is None or False, is a bare flag if it is True, and is
    repeated for each value of a tuple.
    """
    verb, *names = words
    line = ["sim", verb, *(f"./{name}" if name.startswith("-") else name for name in names)]
    for flag, value in options.items():
        if isinstance(value, tuple):
            line += [word for each in value for word in (flag, str(each))]
        elif value is not None and value is not False:
            line += [flag] if value is True else [flag, str(value)]
    return printable(shlex.join([*line, *target.options()]), COMMAND_MAX)


def replay_command(path: str, incident: Incident | None, seed: int | None, target: Target) -> str:
    """`seed` is given only where it is not the file's own."""
    about = incident and incident.finding.message
    why = f" --why {shlex.quote(printable(about))}" if about else ""
    twice = incident is not None and incident.check == DETERMINISTIC
    return command(["replay", path], {"--seed": seed, "--twice": twice}, target) + why


def verdict(result: Result) -> Verdict:
    if isinstance(result, RunResult):
        return _run_verdict(result)
    if isinstance(result, SweepResult):
        return _sweep_verdict(result)
    if isinstance(result, ExploreResult):
        return _explore_verdict(result)
    if isinstance(result, FuzzResult):
        return _fuzz_verdict(result)
    return _mutants_verdict(result)


def _run_verdict(result: RunResult) -> Verdict:
    ran = [each for each in result.scenarios if not each.outcome.skipped]
    failed, skipped = sum(not each.outcome.ok for each in ran), len(result.scenarios) - len(ran)
    total, runs = counted(len(ran), "scenario"), counted(sum(each.seeds for each in ran), "run")
    rest = _skipped_note(skipped)
    if failed:
        return Verdict("Failed", f"{failed:,} of {total} failed ({runs}).{rest}")
    if not ran:
        return Verdict("Inconclusive", f"No scenario ran.{rest}")
    return _verdict_when_none_broke(f"{total} held every rule ({runs}).{rest}", result.target)


def _fuzz_verdict(result: FuzzResult) -> Verdict:
    work = f"{counted(result.runs, 'run')} and {counted(result.calls, 'call')}"
    start = "Interrupted. " if result.interrupted else ""
    if result.failures and not result.keep_going:
        return Verdict("Failed", f"{start}{result.failures[0].check} broke after {work}.")
    if result.failures:
        return Verdict("Failed", f"{start}{counted(len(result.failures), 'rule')} broke in {work}.")
    if result.interrupted:
        return Verdict("Inconclusive", f"{start}No violation in the first {work}.")
    calls = unsupported_calls(result)
    rest = f" {counted(len(calls), 'unsupported call')} not tested." if calls else ""
    return _verdict_when_none_broke(f"No violation in {work}.{rest}", result.target)


def unsupported_calls(result: Result) -> tuple[str, ...]:
    """The specification's calls that a fuzz did not make, as the implementation lacks them."""
    if not isinstance(result, FuzzResult):
        return ()
    return protocol_for(result.protocol, result.target).unsupported_calls


def _sweep_verdict(result: SweepResult) -> Verdict:
    ran = [point for point in result.points if point.runs]
    runs, skipped = sum(point.runs for point in ran), len(result.points) - len(ran)
    work = f"{counted(runs, 'run')} at {counted(len(ran), 'point')}"
    rest = _skipped_note(skipped)
    if result.runs_left:
        rest += f" Interrupted with {counted(result.runs_left, 'run')} to go; not complete."
    if failed := sum(point.failed for point in ran):
        return Verdict("Failed", f"A rule broke in {failed:,} of {work}.{rest}")
    if not ran:
        return Verdict("Inconclusive", f"No point ran.{rest}")
    if result.runs_left:
        return Verdict("Inconclusive", f"No rule broke in the first {work}.{rest}")
    return _verdict_when_none_broke(f"Every rule held in {work}.{rest}", result.target)


def _explore_verdict(result: ExploreResult) -> Verdict:
    if result.skipped:
        return Verdict("Inconclusive", f"Skipped. {printable(result.skipped, LINE_MAX)}")
    played = counted(result.schedules, "schedule")
    if result.complete:
        whole = f"All {played} hold" if result.schedules > 1 else "The only schedule holds"
        return _verdict_when_none_broke(
            f"{whole}, within these bounds: {_fault_bound(result.faults)}.", result.target
        )
    covered = result.faults_covered
    if result.failures:
        faults = counted(covered + 1, "fault") if covered >= 0 else "no fault"
        return Verdict("Failed", f"{result.failures[0].check} broke with {faults}, after {played}.")
    text = f"Stopped after {played}; not complete. The cause was {result.stopped_by}."
    if covered >= 0:
        text += f" Those with {_fault_bound(covered)} were finished, and broke nothing."
    return Verdict("Inconclusive", text)


def _skipped_note(count: int) -> str:
    return f" {count:,} skipped." if count else ""


def _fault_bound(faults: int) -> str:
    return f"at most {counted(faults, 'fault')}" if faults else "no added fault"


def bounds(result: ExploreResult) -> tuple[str, ...]:
    judged = "are judged too" if result.expect else "are not judged without `--expect`"
    return (*protocol_named(result.scenario.protocol).bounds(), f"`expect` and `refused` {judged}.")


def refusal_warnings(result: ExploreResult) -> tuple[str, ...]:
    """A mistyped name leaves a search with nothing to test, and then every schedule holds."""
    return tuple(
        f"{printable(result.path, LINE_MAX)}:{line} was refused in every schedule with no added "
        f"fault: {printable(reason, LINE_MAX)}"
        for line, reason in result.always_refused.items()
    )


def _verdict_when_none_broke(text: str, target: Target) -> Verdict:
    if target.mutants:
        return Verdict("Inconclusive", f"The planted bug was not caught. {text}")
    return Verdict("Passed", text)


def _mutants_verdict(result: MutantsResult) -> Verdict:
    statuses = [each.status for each in result.mutants]
    text = f"{statuses.count('caught'):,} of {counted(len(statuses), 'mutant')} caught."
    for status in ("survived", "stale"):
        if status in statuses:
            text += f" {statuses.count(status):,} {status}."
    return Verdict("Passed" if result.ok else "Failed", text)
