"""The words beside a row."""

import re

import attrs

from sim.drawing import STATES, Arrow, Kind, Mark
from sim.report.diagram.rows import INCIDENTS, Row
from sim.report.diagram.text_width import wrapped
from sim.report.wording import rounded
from sim.scenario.values import MINUTE, SECOND, Duration
from sim.text import counted, printable


@attrs.frozen
class Caption:
    """One line. The message's name is set apart, since a label may look like any other word."""

    style: str
    before: str
    name: str = ""
    after: str = ""


def captions(subject: Mark | Arrow, room: float, indent: float) -> list[Caption]:
    if isinstance(subject, Arrow):
        text, style = subject.text, "faint" if subject.weight == "reply" else ""
    elif subject.kind in INCIDENTS:
        heading, *rest = (printable(text, 400) for text in subject.text.split("\n"))
        return [
            *(Caption("strong", line) for line in wrapped(heading, room, indent)),
            *(Caption("", line) for text in rest for line in wrapped(text, room)),
        ]
    else:
        word = f"{subject.kind.value}: " if subject.kind in STATES else ""
        text, style = word + subject.text, "strong" if subject.label else ""
        text = rounded(text) if subject.kind is Kind.CLOCK else text
    lines = wrapped(printable(text, 160), room, indent)
    if not subject.message:
        return [Caption(style, line) for line in lines]
    name = re.compile(rf"""(?<![\w"'])({re.escape(subject.message)})(?![\w"'])""")
    return [Caption(style, *name.split(line, maxsplit=1)) for line in lines]


def pause_text(before: Row, row: Row) -> str:
    if row.skipped:
        return f"{counted(row.skipped, 'event')} left out"
    idle_ms = row.position.moment.at_ms - before.position.moment.at_ms
    if idle_ms < SECOND:
        return ""
    if idle_ms < MINUTE:
        return f"{idle_ms / SECOND:g}s later"
    return rounded(f"{Duration(round(idle_ms / SECOND) * SECOND)} later")
