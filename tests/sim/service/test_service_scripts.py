"""Bad scenarios, stories, drawings and the reference page."""

import os
import re

import pytest

from sim import replay
from sim.drawing import STATES, Kind
from sim.judge import judge
from sim.runner import run
from sim.scenario.dice import Dice
from sim.scenario.load import load, loads
from sim.scenario.model import BadScenario
from sim.scenario.protocol import Aim
from sim.script import trace_of
from sim.service.protocol import PROTOCOL
from sim.service.rules import RULES

HEAD = """protocol: service
accounts: {ada: {devices: [phone, laptop]}, bo: {}}
conversations: {team: {group: [ada, bo]}}
steps:
  - send: {by: ada, in: team, as: first}
"""


@pytest.mark.parametrize(
    ("step", "hint"),
    [
        ("send: {by: adda, in: team}", 'Did you mean "ada"?'),
        ("send: {by: ada@fone, in: team}", 'Did you mean "ada@phone"?'),
        ("send: {by: ada, in: teem}", 'Did you mean "team"?'),
        ("state: {by: ada, id: frist}", 'Did you mean "first"?'),
        ("{state: {by: ada, id: first}, expect: red}", 'Did you mean "read"?'),
        ("{summary: {by: bo, in: team}, expect: {last_read_message_id: firs}}", '"first"?'),
        ("summary: {by: bo, in: team, for: adaa}", 'Did you mean "ada"?'),
        ("crash: servce", 'Did you mean "service"?'),
        ("start: bo", "Did you mean to crash it first?"),
        ("{bulk: {by: bo, in: team, up_to: first, kind: read, wait: no}, expect: {}}", "no answer"),
    ],
)
def test_a_bad_step_is_told_its_line_and_the_likely_fix(step, hint):
    with pytest.raises(BadScenario, match=re.escape(hint)) as caught:
        loads(f"{HEAD}  - {step}")
    assert caught.value.line == 6


@pytest.mark.parametrize(
    ("accounts", "members", "cause"),
    [
        ("{ada: {}}", "[adda]", 'Did you mean "ada"?'),
        ("{ada: {custodian: bob}, bo: {}}", "[ada]", 'Did you mean "bo"?'),
        ("{ada: {custodian: bo}, bo: {custodian: ada}}", "[ada]", "its own custody"),
        ("{ada: {}}", "[ada, ada]", "given twice"),
        ("{ada: {}}", "{group: []}", "no members"),
        ("{service: {}}", "[service]", "cannot be called"),
    ],
)
def test_a_bad_setup_is_told_its_cause(accounts, members, cause):
    with pytest.raises(BadScenario, match=re.escape(cause)):
        loads(
            f"protocol: service\naccounts: {accounts}\nconversations: {{c: {members}}}\nsteps: []"
        )


@pytest.mark.parametrize("verb", ["add", "remove"])
def test_only_a_group_can_change_its_members(verb):
    fixed = HEAD.replace("{group: [ada, bo]}", "[ada, bo]")
    with pytest.raises(BadScenario, match="are fixed"):
        loads(f"{fixed}  - {verb}: {{in: team, account: bo}}")


@pytest.mark.parametrize(("kind", "symbol"), [("read", Kind.OPENED), ("delivered", Kind.CALL)])
def test_a_bulk_receipt_is_told_for_each_message_and_only_reading_has_the_eye(kind, symbol):
    scenario = loads(
        f"{HEAD}  - send: {{by: ada, in: team, as: second}}\n  - settle\n"
        f"  - bulk: {{by: bo, in: team, up_to: second, kind: {kind}}}"
    )
    trace, caption = trace_of(scenario), f"bo's bulk {kind} receipt up to second marks 2"
    _, narrator = replay.story_by_step(judge(scenario, trace), trace)
    told = "\n".join(narrator.why("first"))
    assert caption in told
    assert "the transport's acceptance of first for bo arrives" in told
    assert "Delivered: first, as every handoff is accepted" in told
    assert [m.kind for m in PROTOCOL.draw(scenario, trace).marks if m.text == caption] == [symbol]


def test_why_names_who_holds_up_the_ticks(sim, scenarios_folder):
    path = scenarios_folder / "service/joining-and-leaving.yaml"
    told = sim("replay", path, "--until", 8, "--why", "m1").stdout
    assert "no read receipt has come from cy" in told
    assert "has left but still counts" in told
    assert "di: joined later" in told


def test_the_state_shows_troubles_and_outboxes(sim, scenarios_folder):
    told = sim("replay", scenarios_folder / "service/five-states.yaml", "--until", 8).stdout
    assert "service is busy" in told
    assert "m1: Failed, 5 of 5 attempts used" in told


def test_the_drawing_shows_the_five_states_in_their_order(scenarios_folder):
    scenario = load(scenarios_folder / "service/five-states.yaml")
    marks = PROTOCOL.draw(scenario, trace_of(scenario)).marks
    assert [each.kind for each in marks if each.kind in STATES] == [
        *(Kind.WAITING, Kind.FAILED, Kind.WAITING),
        *(Kind.SENT, Kind.DELIVERED, Kind.READ),
    ]


def test_any_run_can_be_told_and_drawn_even_when_cut_short():
    for seed in range(40):
        scenario = PROTOCOL.generate(Dice.seeded(seed), Aim())
        whole = trace_of(scenario)
        for trace in (whole, whole[: len(whole) // 2], []):
            story, narrator = replay.story_by_step(judge(scenario, trace), trace)
            lines = [line.text for step in story for line in step.lines]
            lines += [*narrator.state(), *(x for m in narrator.messages() for x in narrator.why(m))]
            assert all(line.isprintable() for line in lines)
            drawing = PROTOCOL.draw(scenario, trace)
            positions = [
                *(each.position for each in drawing.marks),
                *(each.end for each in drawing.arrows),
            ]
            assert {position.lane for position in positions} <= {
                lane.name for lane in drawing.lanes
            }
            assert [each.name for each in drawing.messages] == narrator.messages()


def test_digests_do_not_depend_on_the_hash_seed(sim, scenarios_folder):
    names = ("group", "several-devices", "crashes", "tombstones-and-bundles")
    paths = [scenarios_folder / f"service/{name}.yaml" for name in names]
    one, other = (
        sim("run", *paths, "--json", env=os.environ | {"PYTHONHASHSEED": n}).stdout for n in "12"
    )
    assert '"digest"' in one
    assert one == other


def test_the_reference_names_every_step_rule_and_scenario(scenarios_folder):
    page = (scenarios_folder.parent / "docs/scenarios-service.md").read_text()
    wanted = [f"`{verb.word}:" for verb in PROTOCOL.verbs] + [f"`{rule.id}`" for rule in RULES]
    wanted += [f"`{path.name}`" for path in scenarios_folder.glob("service/*.yaml")]
    assert [each for each in wanted if each not in page] == []


def test_the_example_in_the_reference_passes(scenarios_folder):
    page = (scenarios_folder.parent / "docs/scenarios-service.md").read_text()
    assert run(loads(page.split("```")[1].removeprefix("yaml"))).ok
