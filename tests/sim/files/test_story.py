"""The words and the picture of a files run."""

import random
from collections import defaultdict

import attrs
import pytest

from sim.drawing import Kind
from sim.files.events import Call, ClockJumped
from sim.files.places import place_of
from sim.files.port import answers, requests
from sim.files.story.drawing import draw
from sim.files.story.narrator import Narrator
from sim.fuzz.batch import Plan
from sim.judge import judge
from sim.kernel.trace import START_MS
from sim.scenario.load import load, loads
from sim.scenario.values import time_text
from sim.script import trace_of
from sim.text import printable
from tests.sim.report.pages import PYTHON
from tests.sim.report.sample import ROOT

TWO = "engines: {east: {person: Ada}, west: {person: Bo}}\n"
SEND = "{send: {by: Ada, to: Bo, as: m}}, settle"
JOIN = "{join: {agent: a, engine: east, name: scout}}"


def played(steps, head=TWO):
    scenario = loads(f"{head}steps: [{steps}]")
    return scenario, trace_of(scenario)


def told(scenario, trace):
    """The narrator at the trace's end, and all that it has to say."""
    narrator = Narrator(scenario)
    lines = [line.text for event in trace for line in narrator.tell(event)]
    whys = [line for name in narrator.messages() for line in narrator.why(name)]
    return narrator, [*lines, *narrator.state(), *whys]


def calls_of(trace, kind):
    return [event for event in trace if type(event) is Call and type(event.request) is kind]


def bars_of(drawing, track):
    def ms(moment):
        return moment and moment.at_ms - START_MS

    return {(b.kind, b.label, ms(b.since), ms(b.until)) for b in drawing.bars if b.track == track}


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_generated_runs_are_told_and_drawn_whole_and_cut_off(first):
    for seed in range(first, first + 50):
        scenario = Plan("files", 0).scenario(seed)
        whole = trace_of(scenario)
        for trace in (whole, whole[: random.Random(seed).randrange(len(whole))]):
            outcome, drawing = judge(scenario, trace), draw(scenario, trace)
            narrator, lines = told(scenario, trace)
            assert [line for line in lines if PYTHON.search(line) or "cannot account" in line] == []
            assert all(printable(line, len(line) + 1) == line for line in lines)
            assert not (outcome.ok and any("against the specification" in each for each in lines))

            findings = [each.finding for each in (*outcome.violations, *outcome.hazards)]
            named = {each.message for each in (*findings, *drawing.marks, *drawing.arrows)}
            assert named - {None} <= set(narrator.messages())
            tracks = {(lane.name, track) for lane in drawing.lanes for track in lane.tracks}
            assert {(bar.lane, bar.track) for bar in drawing.bars} <= tracks
            assert all(b.since <= b.until for b in drawing.bars if b.since and b.until)
            assert_readings_were_shown(scenario, trace, drawing)


def assert_readings_were_shown(scenario, trace, drawing):
    for mark in (mark for mark in drawing.marks if mark.kind is Kind.STAMP):
        machine, moment = scenario.setup.machine_of(mark.position.lane), mark.position.moment
        clock = scenario.setup.engines[machine]
        jumps = [e for e in trace[: moment.event + 1] if type(e) is ClockJumped]
        jumped_ms = sum(e.by_ms for e in jumps if e.machine == machine and e.at_ms <= moment.at_ms)
        drifted_ms = (moment.at_ms - START_MS) * clock.drift // 10**6
        reading_ms = moment.at_ms + clock.skew + jumped_ms + drifted_ms
        # A fast clock steps over a millisecond now and then.
        assert any(f"reads {time_text(reading_ms - ms)}," in mark.text for ms in (0, 1))


def test_an_empty_trace_has_lanes_and_a_state():
    scenario, _ = played(SEND)
    assert [lane.name for lane in draw(scenario, ()).lanes] == ["east", "west"]
    assert "east: down, clock true" in told(scenario, ())[1]


@pytest.mark.parametrize(("jump", "times_ms"), [("+3s", []), ("-3s", [8500, 11500])])
def test_a_stamp_is_drawn_only_where_the_clock_showed_it(jump, times_ms):
    skew = "+500ms" if jump == "+3s" else "-1500ms"  # 10.500 is skipped, and 8.500 shown twice.
    steps = f"""{JOIN}, {{wait: 10s}}, {{send: {{by: Bo, to: scout, as: m}}}},
        {{rename: {{who: a, name: ranger}}}}, {{clock: {{engine: east, jump: {jump}}}}},
        {{wait: 9s}}"""
    scenario, trace = played(steps, TWO.replace("Bo", f"Bo, skew: {skew}"))
    stamps = [m.position.moment for m in draw(scenario, trace).marks if m.kind is Kind.STAMP]
    assert [moment.at_ms - START_MS for moment in stamps] == times_ms


def test_a_period_is_drawn_only_while_the_clock_is_inside_it():
    steps = (
        f"{{wait: 9s}}, {JOIN}, {{wait: 1s}}, {{clock: {{engine: east, jump: -5s}}}}, {{wait: 9s}}"
    )
    assert bars_of(draw(*played(steps)), "a") == {
        ("held", "scout", 9000, None),
        ("recorded", "scout", 9000, 10000),
        ("recorded", "scout", 14000, None),
    }


def test_an_agent_that_was_away_is_drawn_apart_from_its_record():
    scenario = load(ROOT / "scenarios/hazards/returning-agent.yaml")
    assert bars_of(draw(scenario, trace_of(scenario)), "a") >= {
        ("held", "scout", 0, 0),
        ("away", "", 0, 2000),
        ("recorded", "scout", 0, 2000),
        ("held", "ranger", 2000, None),
    }


def test_a_display_name_is_recorded_from_the_start_but_held_from_the_rename():
    drawing = draw(*played("{wait: 2s}, {rename: {who: Ada, name: Cy}}, {wait: 2s}"))
    assert bars_of(drawing, "Ada") >= {("held", "Cy", 2000, None), ("recorded", "Cy", None, None)}


@pytest.mark.parametrize(
    ("west", "steps", "words"),
    [
        ("", "{list: {by: Bo, one_shot: true}}", "Bo lists nothing (from a second process)"),
        ("", "{crash: west}, {start: {engine: west, person: Cy}}", '"Cy" signs in'),
        ("", "{disk: {engine: west, unreadable: true}}", "the world's disk cannot be read"),
        ("", "{disk: {engine: west, gone: true}}", "the world's disk is gone"),
        ("", SEND + ", {read: {by: Bo, id: m, unseen: true}}", "answer cannot be handed over"),
        ("", "{list: {by: Bo}}, {damage: {who: Bo}}", "Bo's name record is damaged"),
        ("", "settle", "east's presence lands from east"),
        (", empty: true", "{start: west}", "a run starts, on an empty replica"),
        (", machine: east", "settle", "west: running, clock true, on east's machine"),
    ],
)
def test_each_circumstance_is_told(west, steps, words):
    assert words in "\n".join(told(*played(steps, TWO.replace("Bo", f"Bo{west}")))[1])


def test_a_jump_is_drawn_on_each_engine_of_the_machine():
    run = played("{clock: {engine: west, jump: +1s}}", TWO.replace("Bo", "Bo, machine: east"))
    assert [m.position.lane for m in draw(*run).marks if m.kind is Kind.CLOCK] == ["east", "west"]


def test_a_stamp_later_than_the_senders_clock_is_told():
    scenario, trace = played(SEND)
    calls_of(trace, requests.Send)[0].clock_ms -= 2000
    lines = told(scenario, trace)[1]
    assert 'Ada sends m to "Bo", stamped 0.000, which is later than its clock' in lines
    assert "The stamp is later than the sender's clock, which read -2.000." in lines


def test_mail_that_its_sender_is_shown_as_undelivered_is_told():
    scenario, trace = played(SEND)
    (header,) = calls_of(trace, requests.List)[-1].answer
    header.undelivered = (answers.Undelivered("Bo", "left"),)
    assert next(told(scenario, trace)[0].why("m")).endswith('as undelivered to "Bo" (left).')
    assert draw(scenario, trace).messages[0].summary.endswith('undelivered to "Bo" (left)')


def test_why_goes_by_what_a_broken_implementation_answered():
    scenario, trace = played(SEND + ", {list: {by: Bo}}")
    calls_of(trace, requests.List)[0].answer = ()
    answer = next(told(scenario, trace)[0].why("m"))
    assert answer == "m reached nobody. It should have reached Bo on west."


@pytest.mark.parametrize("id", [f"{START_MS}-ghost-000000", "no id\n"])
def test_an_id_that_no_file_had_can_be_asked_about(id):
    scenario, trace = played(SEND + ", {list: {by: Bo}}")
    call = calls_of(trace, requests.List)[0]
    call.answer += (attrs.evolve(call.answer[0], id=id),)
    narrator, _ = told(scenario, trace)
    assert printable(id) in {each.finding.message for each in judge(scenario, trace).violations}
    assert printable(id) in narrator.messages()
    assert next(narrator.why(printable(id))).startswith(f"{printable(id)} is not a message")


def test_an_expected_label_that_was_never_written_can_be_asked_about():
    cut_short = "{send: {by: Ada, to: Bo, as: m, crash_at: 1}}"
    scenario, trace = played(cut_short + ", {list: {by: Bo}, expect: [m]}")
    (violation,) = judge(scenario, trace).violations
    assert violation.finding.message in told(scenario, trace)[0].messages()


def test_the_story_does_not_depend_on_what_private_files_hold():
    scenario, trace = played(f"{JOIN}, {SEND}")
    lines, drawing = told(scenario, trace)[1], draw(scenario, trace)
    other = defaultdict(lambda: b"\xff%d" % len(other))
    for each in (op for event in trace for op in getattr(event, "ops", [event])):
        if getattr(each, "data", None) and place_of(each.path).area == "private":
            each.data = other[each.data]
    assert other
    assert (told(scenario, trace)[1], draw(scenario, trace)) == (lines, drawing)
