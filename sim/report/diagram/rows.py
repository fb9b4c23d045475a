"""The rows of a diagram, in order, with a long run cut down."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import attrs

from sim.drawing import Arrow, Drawing, Kind, Mark, Moment, Position
from sim.kernel.trace import START_MS, Event
from sim.report.excerpt import excerpt
from sim.report.wording import sentences
from sim.result import Incident, Outcome
from sim.scenario.events import Stepped

ROWS_MAX = 600
INCIDENTS = (Kind.VIOLATION, Kind.HAZARD)

_SENTENCES_MAX = 8


@attrs.frozen
class Row:
    position: Position
    subject: Mark | Arrow
    step: int
    skipped: int  # how many rows are left out just before it
    check: str = ""  # the rule or the hazard, in a red or an amber row


def rows_of(drawing: Drawing, outcome: Outcome, trace: Sequence[Event]) -> list[Row]:
    starts = [Moment(e.at_ms, index) for index, e in enumerate(trace) if type(e) is Stepped]
    subjects: list[Mark | Arrow] = [arrow for arrow in drawing.arrows if arrow.weight != "routine"]
    checks = dict(_incident_marks(outcome, trace, starts))
    subjects += [*drawing.marks, *checks]
    subjects.sort(key=lambda each: _position(each).moment)
    important = [at for at, s in enumerate(subjects) if isinstance(s, Mark) and s.kind in INCIDENTS]
    rows: list[Row] = []
    previous = -1
    for at in excerpt(len(subjects), ROWS_MAX, important):
        subject, position = subjects[at], _position(subjects[at])
        step = bisect_right(starts, position.moment)
        check = checks[subject] if at in important and isinstance(subject, Mark) else ""
        if check and not position.lane and rows and rows[-1].step == step:
            # A failed `expect` has no lane of its own, so it is drawn where its call was.
            position = attrs.evolve(rows[-1].position, moment=position.moment)
        rows.append(Row(position, subject, step, at - previous - 1, check))
        previous = at
    return rows


def _position(subject: Mark | Arrow) -> Position:
    return subject.position if isinstance(subject, Mark) else subject.end


def _incident_marks(
    outcome: Outcome, trace: Sequence[Event], starts: list[Moment]
) -> Iterator[tuple[Mark, str]]:
    def moment(incident: Incident) -> Moment:
        """After the last event of its step and its millisecond."""
        end = starts[incident.step].event if incident.step < len(starts) else len(trace)
        later = bisect_left(trace, incident.at_ms + 1, hi=end, key=lambda event: event.at_ms)
        return Moment(max(incident.at_ms, START_MS), later - 1)

    for kind, incidents in zip(INCIDENTS, (outcome.violations, outcome.hazards), strict=True):
        for incident in incidents:
            finding = incident.finding
            heading = f"{kind.value.capitalize()}: {incident.check}"
            text = "\n".join([heading, *sentences(incident)[:_SENTENCES_MAX]])
            position = Position(moment(incident), finding.place or "")
            yield Mark(kind, position, text, finding.message), incident.check
