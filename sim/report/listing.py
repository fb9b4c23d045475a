"""A scenario's file as numbered lines, with the steps at which something happened marked."""

import re
from collections.abc import Sequence

import attrs

from sim.report.cases import Case
from sim.report.excerpt import excerpt
from sim.result import Incident

_LINES_MAX = 400
_STEP_LINES_MAX = 6
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")  # as YAML counts lines


@attrs.frozen
class SourceLine:
    number: int
    text: str
    tone: str = ""  # bad for a violation's step, warn for a hazard's


def listing(case: Case) -> list[SourceLine]:
    """A long file keeps its ends, and what leads up to each marked step."""
    lines = _lines(case)
    tones: dict[int, str] = {}
    for tone, incidents in (("warn", case.outcome.hazards), ("bad", case.outcome.violations)):
        tones |= {at: tone for incident in incidents for at in _step_lines(lines, incident)}
    shown = sorted({*excerpt(len(lines), _LINES_MAX, sorted(tones)), *tones})
    return [SourceLine(at + 1, lines[at], tones.get(at, "")) for at in shown]


def step_listing(case: Case, incident: Incident) -> list[SourceLine]:
    lines = _lines(case)
    return [SourceLine(at + 1, lines[at]) for at in _step_lines(lines, incident)]


def _lines(case: Case) -> list[str]:
    return _LINE_BREAK.split(case.source.rstrip().expandtabs(4))


def _step_lines(lines: Sequence[str], incident: Incident) -> range:
    """The step's first line, and those indented under it."""
    if not incident.line or incident.line > len(lines):
        return range(0)
    start, end = incident.line - 1, incident.line
    while end < min(len(lines), start + _STEP_LINES_MAX):
        if not lines[end].strip() or _indent(lines[end]) <= _indent(lines[start]):
            break
        end += 1
    return range(start, end)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
