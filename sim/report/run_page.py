"""All that the page of one run shows."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import attrs

from sim.drawing import Drawing, Message
from sim.kernel.trace import Event
from sim.replay import StepStory, story_by_step, until
from sim.report.cases import Case
from sim.report.diagram.columns import LANES_MAX, TRACKS_MAX
from sim.report.diagram.layout import Sheet, layout
from sim.report.diagram.legend import legend
from sim.report.diagram.rows import Row, rows_of
from sim.report.excerpt import excerpt
from sim.report.listing import listing
from sim.report.render import render
from sim.runner import mutant_named, planted
from sim.scenario.model import expanded
from sim.scenario.protocol import Narrator, protocol_named
from sim.script import trace_of
from sim.text import counted

_REPLAYED_STEPS = 3000
_STEPS_AFTER_INCIDENT = 100
_STEPS_MAX = 300
_MESSAGES_MAX = 120
_WHY_LINES_MAX = 60
_PAGE_WIDTHS = (1020, 366)
_STANDALONE_WIDTH = 840
_ANSWER = re.compile(r"  (?![\d.:d -]+  )\S")  # indented once, and not a time in a timeline


@attrs.frozen
class ExplainedMessage:
    message: Message
    why: list[str]
    answers: list[str]  # what became of it for each participant, without the reasons


def run_page(case: Case) -> str:
    scenario = case.outcome.scenario
    trace, stopped_at = _trace_to_show(case)
    drawing = protocol_named(scenario.protocol).draw(scenario, trace)
    story, narrator = story_by_step(case.outcome, trace)
    rows = rows_of(drawing, case.outcome, trace)
    sheets = [layout(drawing, rows, width) for width in _PAGE_WIDTHS]
    steps = _steps_to_show(story, rows)
    explained = _messages_to_explain(case, drawing, rows, narrator)
    return render(
        "run.html",
        case=case,
        mutants=[mutant_named(name)[1] for name in case.target.mutants],
        drawing=drawing,
        sheets=sheets,
        legend=legend(sheets[0]),
        steps=steps,
        explained=explained,
        anchors={each.message.name: f"message-{n}" for n, each in enumerate(explained, 1)},
        left_out=list(_left_out(drawing, sheets[0], len(story) - len(steps), len(explained))),
        stopped_at=stopped_at,
        listing=listing(case),
    )


def standalone_svg(case: Case) -> str:
    """The diagram alone, for a README."""
    scenario = case.outcome.scenario
    trace, _ = _trace_to_show(case)
    drawing = protocol_named(scenario.protocol).draw(scenario, trace)
    sheet = layout(drawing, rows_of(drawing, case.outcome, trace), _STANDALONE_WIDTH)
    return render("diagram.svg", case=case, sheet=attrs.evolve(sheet, routine=[]))


def _trace_to_show(case: Case) -> tuple[Sequence[Event], int | None]:
    """The trace, and the step at which it stops if that is short of the end.

    A very long run is not played further than its last incident, since no page could show it.
    """
    outcome, scenario = case.outcome, case.outcome.scenario
    needed = (each.step + _STEPS_AFTER_INCIDENT for each in outcome.incidents)
    last = max([_REPLAYED_STEPS, *needed])
    steps = tuple(islice(expanded(scenario.steps), last + 1))
    with planted(*case.target.mutants):
        if len(steps) <= last:
            return case.trace or trace_of(scenario, case.target), None
        trace = case.trace or trace_of(attrs.evolve(scenario, steps=steps[:last]), case.target)
    return until(trace, last), last


def _steps_to_show(story: list[StepStory], rows: Sequence[Row]) -> list[StepStory]:
    important = [step.number for step in story if step.incidents]
    numbers = {*excerpt(len(story), _STEPS_MAX, important), *(row.step for row in rows)}
    return [step for step in story if step.number in numbers]


def _messages_to_explain(
    case: Case, drawing: Drawing, rows: Sequence[Row], narrator: Narrator
) -> list[ExplainedMessage]:
    """The messages that a finding names, then those in the diagram, then any others that fit."""
    incidents = case.outcome.incidents
    known = {message.name: message for message in drawing.messages}
    known |= {name: Message(name, "") for name in narrator.messages() if name not in known}
    wanted = [*(i.finding.message for i in incidents), *(r.subject.message for r in rows), *known]
    chosen = set(islice((name for name in dict.fromkeys(wanted) if name in known), _MESSAGES_MAX))
    explained = []
    for name, message in known.items():
        if name in chosen:
            why = list(narrator.why(name))
            answers = [line.strip() for line in why if _ANSWER.match(line)][:_WHY_LINES_MAX]
            if (more := len(why) - _WHY_LINES_MAX) > 0:
                why[_WHY_LINES_MAX:] = [f"({counted(more, 'more line')} left out)"]
            explained.append(ExplainedMessage(message, why, list(dict.fromkeys(answers))))
    return explained


def _left_out(drawing: Drawing, sheet: Sheet, steps: int, explained: int) -> Iterator[str]:
    routine = sum(arrow.weight == "routine" for arrow in drawing.arrows)
    tracks = sum(max(0, len(lane.tracks) - TRACKS_MAX) for lane in drawing.lanes[:LANES_MAX])
    for count, noun, rest in (
        (sum(placed.row.skipped for placed in sheet.rows), "event", "of the diagram"),
        (routine - len(sheet.routine), "arrow", f"of {drawing.routine}"),
        (len(drawing.lanes) - LANES_MAX, "lane", "(drawn at the right edge)"),
        (tracks, "participant", "(drawn on the lane's own line)"),
        (steps, "step", ""),
        (len(drawing.messages) - explained, "message", ""),
    ):
        if count > 0:
            yield f"{counted(count, noun)} {rest}".strip()
