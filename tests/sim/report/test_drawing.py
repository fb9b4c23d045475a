import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim.drawing import (
    STATES,
    Bar,
    Drawing,
    Kind,
    Lane,
    Mark,
    Message,
    Moment,
    Position,
    TransferStatus,
)
from sim.files.story.drawing import draw
from sim.fuzz.batch import Plan
from sim.judge import judge
from sim.kernel.trace import START_MS
from sim.replay import story_by_step
from sim.report import run_page
from sim.report.cases import cases_of
from sim.report.diagram import rows
from sim.report.diagram.layout import layout
from sim.report.diagram.text_width import width, wrapped
from sim.scenario.load import load, loads
from sim.scenario.protocol import protocol_named
from sim.script import trace_of
from tests.sim.report.sample import ROOT

TWO = "engines: {east: {person: Ada}, west: {person: Bo}}\n"
LONG = """
steps:
  - repeat: {times: 200, steps: [{send: {by: Ada, to: Bo}}, settle]}
  - {unread_count: {by: Bo}, expect: 0}
  - repeat: {times: 2400, steps: [{wait: 1s}, settle, {wait: 1s}, {unread_count: {by: Ada}}]}
"""


def drawn(scenario):
    trace = trace_of(scenario)
    drawing = draw(scenario, trace)
    return drawing, layout(drawing, rows.rows_of(drawing, judge(scenario, trace), trace), 1000)


def test_a_stamp_just_after_a_handover_is_drawn_within_both_holders_reach():
    _, sheet = drawn(load(ROOT / "scenarios/files/rename-handover.yaml"))
    (stamp,) = (p for p in sheet.rows if getattr(p.row.subject, "kind", None) is Kind.STAMP)
    crossed = [b for b in sheet.boxes if b.y < stamp.y < b.y + b.height and '"scout"' in b.text]
    assert stamp.row.subject.message == "during"
    assert {(box.text[0], box.style.split()[0]) for box in crossed} == {
        ("a", "reach"),
        ("b", "bar"),
    }


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ("loss", TransferStatus.LOST),
        ("duplicate", TransferStatus.REPEATED),
        ("torn", TransferStatus.TORN),
    ],
)
def test_each_fault_of_the_link_has_its_own_arrow(fault, status):
    steps = "steps: [{repeat: {times: 9, steps: [{send: {by: Ada, to: Bo}}]}}]"
    drawing, _ = drawn(loads(f"{TWO}link: {{{fault}: 60%}}\n{steps}"))
    assert {a.status for a in drawing.arrows if a.weight == "main"} == {
        TransferStatus.ARRIVED,
        status,
    }


def test_partitions_and_down_time_last_until_they_end():
    steps = "[{partition: [[east]]}, {wait: 1s}, {crash: west}, {wait: 1s}, heal, {wait: 1s}]"
    drawing, _ = drawn(loads(f"{TWO}steps: {steps}"))
    assert [
        (band.kind, band.lanes, band.since.at_ms - START_MS, band.until.at_ms - START_MS)
        for band in drawing.bands
    ] == [("cut", ("east", "west"), 0, 2000), ("down", ("west",), 1000, 3000)]
    assert {Kind.CRASH, Kind.START} <= {mark.kind for mark in drawing.marks}


@pytest.mark.parametrize(
    ("groups", "letters", "walls_after"),
    [
        ("[[a, b]]", "AABB", "b"),
        ("[[a, c], [b, d]]", "ABAB", ""),
        ("[[a], [c]]", "ACBC", "a"),
        ("[[a], [b], [c]]", "ABCD", "abc"),
    ],
)
def test_a_partition_has_a_wall_only_where_nothing_crosses(groups, letters, walls_after):
    engines = ", ".join(f"{name}: {{person: P{name}}}" for name in "abcd")
    _, sheet = drawn(loads(f"engines: {{{engines}}}\nsteps: [partition: {groups}]"))
    edges = {column.right: name for name, column in sheet.columns.by_lane.items()}
    walls = (box.x + box.width / 2 for box in sheet.boxes if box.style == "wall")
    assert "".join(box.letter for box in sheet.boxes) == letters
    assert "".join(edges[x] for x in walls) == walls_after


def test_a_receipt_that_has_reached_the_sender_is_in_the_table():
    steps = "[{send: {by: Ada, to: Bo, as: m}}, settle, {read: {by: Bo, id: m}}]"
    (message,) = drawn(loads(f"{TWO}steps: {steps}"))[0].messages
    assert message.rows == (("Bo", "west", "read", *['as "Bo": read 0.010'] * 2),)


def test_eight_idle_days_take_no_more_room_than_two_seconds():
    steps = "steps: [{{post: {{by: Ada}}}}, settle, {{wait: {}}}, {{post: {{by: Bo}}}}]"
    short, long = (drawn(loads(TWO + steps.format(wait)))[1] for wait in ("2s", "8d"))
    assert long.height == short.height
    assert [pause.text for pause in long.pauses] == ["8d later"]


@pytest.mark.parametrize("seed", range(25))
def test_a_generated_run_is_drawn_forwards_and_in_the_narrators_names(seed):
    scenario = Plan("files", 0).scenario(seed)
    drawing, sheet = drawn(scenario)
    trace = trace_of(scenario)
    _, narrator = story_by_step(judge(scenario, trace), trace)
    assert {message.name for message in drawing.messages} <= set(narrator.messages())
    assert all(arrow.start.moment <= arrow.end.moment for arrow in drawing.arrows)
    assert all(0 <= box.y <= box.y + box.height <= sheet.height + 1e-6 for box in sheet.boxes)


def test_a_ten_thousand_step_run_keeps_its_violation_and_says_what_it_left_out(result_from):
    page = run_page.run_page(cases_of(result_from({"long.yaml": TWO + LONG}))[0])
    assert len(page.encode()) < 5_000_000
    assert 'class="alert violation"' in page
    assert 'id="step-401"' in page
    assert "everything after step 3,000" in page
    assert "events of the diagram" in page


def test_each_message_state_is_drawn_with_its_word(result_from, monkeypatch):
    marks = [Mark(state, Position(Moment(START_MS, 0), "ada"), "m1 moves on") for state in STATES]
    table = Message("m1", "", "", ("State",), tuple((state,) for state in STATES))
    drawing = Drawing(lanes=(Lane("ada"),), marks=tuple(marks), messages=(table,))
    other = attrs.evolve(protocol_named("files"), draw=lambda scenario, trace: drawing)
    monkeypatch.setattr(run_page, "protocol_named", lambda name: other)
    page = run_page.run_page(cases_of(result_from({"a.yaml": TWO + "steps: []"}))[0])
    for word in ("Waiting", "Sent", "Delivered", "Read", "Failed"):
        assert f'<g class="symbol {word.lower()}"><' in page
        assert f"{word}: m1 moves on" in page
        assert f"</svg> {word}</td>" in page


@given(st.text("aW é漢.", max_size=80), st.integers(20, 200), st.integers(0, 19))
def test_wrapping_loses_nothing_and_never_overflows(text, room, indent):
    first, *rest = lines = wrapped(text, room, indent)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert width(first) <= room - indent + 1e-6
    assert all(width(line) <= room + 1e-6 for line in rest)


def test_a_record_is_outlined_only_where_it_is_not_the_truth_and_an_absence_is_drawn():
    joined, left = (Moment(START_MS + ms, 0) for ms in (0, 5000))
    bars = (
        Bar("east", "a", "scout", joined, left, ""),
        Bar("east", "a", "scout", joined, None, "", kind="recorded"),
        Bar("east", "a", "", left, None, "", kind="away"),
        Bar("east", "b", "smith", joined, None, ""),
        Bar("east", "b", "smith", joined, None, "", kind="recorded"),
    )
    marks = [Mark(Kind.CALL, Position(moment, "east"), "") for moment in (joined, left)]
    drawing = Drawing(lanes=(Lane("east", tracks=("a", "b")),), bars=bars)
    sheet = layout(drawing, [rows.Row(mark.position, mark, 1, 0) for mark in marks], 1020)
    styles = ["away plain", "bar hue0", "recorded hue0", "bar hue1"]
    assert [box.style for box in sheet.boxes] == styles


def test_a_long_lane_name_is_wrapped_at_its_separators():
    names = ["ada@phone", "build-server", *"abcdef"]
    head = layout(Drawing(lanes=tuple(map(Lane, names))), [], 1020).head
    shown = [each.text for each in head.texts if "strong" in each.style]
    assert shown == ["ada@", "phone", "build-", "server", *"abcdef"]
