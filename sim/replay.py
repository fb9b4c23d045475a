"""A trace as a story to read, and as JSON lines."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TextIO, cast

import attrs

from sim.kernel.trace import Event
from sim.result import Incident, Outcome
from sim.scenario.events import Ended, Stepped
from sim.scenario.model import Verb
from sim.scenario.protocol import Line, Narrator, protocol_named
from sim.scenario.save import verb_text
from sim.scenario.values import time_text
from sim.text import printable

_ERROR = attrs.fields(Ended).error
_HEADINGS = ("true time", "where", "its clock")
_ENDING = "the end: every fault heals, and the world settles"


@attrs.frozen
class StepStory:
    """One step, and what came of it."""

    number: int
    heading: str
    lines: list[Line]
    incidents: list[Incident]


def story_by_step(outcome: Outcome, trace: Sequence[Event]) -> tuple[list[StepStory], Narrator]:
    """The story of a trace, and the narrator as it stands at the trace's end."""
    narrator = protocol_named(outcome.scenario.protocol).narrator(outcome.scenario)
    incidents: defaultdict[int, list[Incident]] = defaultdict(list)
    for incident in outcome.incidents:
        incidents[incident.step].append(incident)
    story = [StepStory(0, "the start", [], incidents[0])]
    for event in trace:
        if type(event) is Stepped:
            step = event.step
            heading = printable(verb_text(step.verb), 300) if step else _ENDING
            story.append(StepStory(event.number, heading, [], incidents[event.number]))
        story[-1].lines.extend(narrator.tell(event))
    return story, narrator


def until(trace: Sequence[Event], step: int) -> Sequence[Event]:
    """The trace up to the end of a step."""
    later = (at for at, e in enumerate(trace) if type(e) is Stepped and e.number > step)
    return trace[: next(later, len(trace))]


class Table:
    """Sets the lines of a story in columns."""

    def __init__(self, story: Sequence[StepStory]) -> None:
        rows = [_HEADINGS, *(_cells(line) for step in story for line in step.lines)]
        self._widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        self.heading = self._aligned(*_HEADINGS)

    def row(self, line: Line) -> str:
        return f"{self._aligned(*_cells(line))}  {line.text}"

    def _aligned(self, time: str, place: str, clock: str) -> str:
        time_width, place_width, clock_width = self._widths
        return f"{time:>{time_width}}  {place:<{place_width}}  {clock:>{clock_width}}"


def _cells(line: Line) -> tuple[str, str, str]:
    clock = "" if line.clock_ms is None else time_text(line.clock_ms)
    return time_text(line.at_ms), printable(line.place), clock


def write_json_lines(trace: Sequence[Event], file: TextIO) -> None:
    import structlog  # Slow to import.

    log = structlog.wrap_logger(
        structlog.WriteLogger(file),
        processors=[structlog.processors.JSONRenderer()],
        wrapper_class=structlog.BoundLogger,
    )
    for event in trace:
        fields = _record_as_json(event)
        log.info(type(event).__name__, **fields)


def _record_as_json(record: attrs.AttrsInstance) -> dict[str, object]:
    fields = attrs.asdict(record, recurse=False, filter=attrs.filters.exclude(_ERROR))
    return {name: _as_json(value) for name, value in fields.items()}


def _as_json(value: object) -> object:
    if isinstance(value, Verb):
        return verb_text(value)
    if attrs.has(cls := type(value)):
        return {"type": cls.__name__, **_record_as_json(cast(attrs.AttrsInstance, value))}
    if isinstance(value, dict):
        return {key: _as_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(each) for each in value]
    return value.decode(errors="replace") if isinstance(value, bytes) else value
