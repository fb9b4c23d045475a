import json
import shlex

import pytest
from hypothesis import given, settings

from sim.cli import main
from sim.files.generate.moves import BY_TOPIC as FILES_TOPICS
from sim.fuzz.batch import Plan, checked_aim
from sim.scenario.load import load, validate, without_expectations
from sim.scenario.protocol import Aim, protocol_named
from sim.service.generate.aim import TOPICS as SERVICE_TOPICS
from sim.target import DRIFTPOST
from sim.testing import BadScenario, check, loads, scenarios

START = loads("""
engines: {home: {person: Di}, lab: {person: Ed}}
steps:
  - join: {agent: helper, engine: lab, name: porter}
  - settle
  - send: {by: Di, to: porter, as: m2}
  - list: {by: helper}
    expect: [m2]
""")


def test_each_topic_that_a_protocol_offers_has_its_moves():
    assert set(protocol_named("files").topics) == FILES_TOPICS.keys()
    assert protocol_named("service").topics == tuple(SERVICE_TOPICS)


@pytest.mark.parametrize(
    ("topic", "word"),
    [
        ("rename", "rename"),
        ("announce", "notices"),
        ("receipts", "receipts"),
        ("retention", "clock"),
        ("chat", "chat"),
    ],
)
def test_a_focus_makes_more_of_its_steps(topic, word):
    def count(aim):
        generated = map(Plan("files", 0, DRIFTPOST, aim).scenario, range(60))
        return sum(step.verb.word == word for each in generated for step in each.steps)

    assert count(Aim((topic,))) > 1.5 * count(Aim())


def test_every_shipped_scenario_can_be_gone_on_from(scenarios_folder):
    for path in sorted(scenarios_folder.rglob("*.yaml")):
        start = load(path)
        aim = checked_aim(start.protocol, DRIFTPOST, (), start)
        generated = Plan(start.protocol, 0, DRIFTPOST, aim).scenario(1)
        validate(generated)
        assert (generated.setup, generated.link) == (start.setup, start.link)
        assert generated.steps[: len(start.steps)] == without_expectations(start).steps


def test_generated_steps_use_the_starts_agents_names_and_labels_and_take_no_label_from_it():
    plan = Plan("files", 0, DRIFTPOST, checked_aim("files", DRIFTPOST, (), START))
    verbs = [step.verb for seed in range(20) for step in plan.scenario(seed).steps[4:]]
    for field, value in (("by", "helper"), ("to", "porter"), ("id", "m2")):
        assert value in [getattr(verb, field, None) for verb in verbs]
    assert "m2" not in [getattr(verb, "as_", None) for verb in verbs]


@settings(max_examples=5, deadline=None, derandomize=True, database=None)
@given(scenarios(focus="rename", from_=START))
def test_hypothesis_keeps_the_first_steps(scenario):
    assert scenario.steps[:3] == START.steps[:3]
    check(scenario)


def test_a_bad_aim_is_refused_at_once():
    with pytest.raises(BadScenario, match='Did you mean "receipts"'):
        scenarios(focus=["receipt"])
    with pytest.raises(BadScenario, match="of the files protocol, not service"):
        scenarios("service", from_=START)


def test_the_printed_command_repeats_an_aimed_fuzz(scenarios_folder, tmp_path, capsys):
    start = str(scenarios_folder / "files/chat.yaml")
    rest = ["--json", "--jobs", "1", "--out", str(tmp_path)]
    aim = ["--from", start, "--focus", "chat", "--focus", "rename"]
    assert main(["fuzz", *aim, "--runs", "3", *rest]) == 0
    first = json.loads(capsys.readouterr().out)
    assert main([*shlex.split(first["command"])[1:], *rest]) == 0
    assert json.loads(capsys.readouterr().out) == first
