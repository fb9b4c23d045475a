import pytest
import yaml

from sim.scenario.load import load, loads
from sim.scenario.model import BadScenario
from sim.scenario.values import Chance, Duration, Offset

HEAD = "engines:\n  east: {person: Ada}\n  west: {person: Bo}\nsteps:\n"
JOIN = "  - join: {agent: a, engine: east, name: scout}\n"
CLEAN = HEAD + JOIN + "  - send: {by: Ada, to: scout, as: m1}\n  - wait: 90s\n  - settle\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n\n"),
        f"---\n{CLEAN}...\n",
        CLEAN.replace("send", "Send").replace("steps", "STEPS").replace("by:", "By:"),
        CLEAN.replace("90s", "1m 30s"),
        CLEAN.replace("90s", "1.5 Minutes"),
        CLEAN.replace("settle", "settle:"),
        CLEAN.replace("{person: Bo}", "{<<: {person: Cy}, person: Bo}"),
        "title:\n" + CLEAN,
    ],
)
def test_a_file_as_people_save_it_is_the_same_scenario(saved):
    assert loads(saved) == loads(CLEAN)


@pytest.mark.parametrize("name", ["no", "007", "null", "1e3", "2026-01-01"])
def test_names_are_text_as_typed(name):
    assert loads(HEAD + JOIN.replace("scout", name)).steps[0].verb.name == name


@pytest.mark.parametrize(
    ("steps", "line", "words"),
    [
        ("  - sned: {by: Ada, to: Bo}", 5, 'unknown verb "sned". Did you mean "send"?'),
        ("  - send: {by: Ada, too: Bo}", 5, 'Did you mean "to"?'),
        ("  - send:\n      by: Ada\n      too: Bo", 7, 'Did you mean "to"?'),
        ("  - send: {by: Ada}", 5, 'send needs "to"'),
        ("  - send: {by: ada, to: Bo}", 5, 'Did you mean "Ada"?'),
        ("  - send: {by: Ada, to: *}", 5, 'Did you mean "*", in quotes?'),
        ("  - send:\n      by: Ada\n      to: *\n", 7, 'Did you mean "*", in quotes?'),
        ("  - send: {by: Ada, to: Bo, to: Bo}", 5, '"to" is given twice'),
        ("  - send: {by: Ada, to: Bo, body: !hi}\n", 5, "YAML"),
        ("  - send: {by: Ada, to: Bo\n  - settle", 5, "not valid YAML"),
        ("  - send: {by: Ada, to: Bo}\n    refused: unknwon-name", 6, '"unknown-name"?'),
        ("  - link: {latency: 1s}", 5, 'Did you mean "delay"?'),
        ("  - offline: west", 5, 'Did you mean "partition"?'),
        ("  - link: {bandwidth: 1}", 5, 'Known here: "delay", "loss"'),
        ("  - crash: wset", 5, 'unknown engine "wset". Did you mean "west"?'),
        ("  - post: {by: Bo, as: m1}\n  - read: {by: Bo, id: m2}", 6, 'Did you mean "m1"?'),
        ("  - post: {by: Bo, as: m1}\n  - chat: {by: Bo}\n    expect: [m2]", 6, "unknown label"),
        (JOIN + "  - leave: a\n  - list: {by: a}", 7, '"a" has left'),
        (JOIN + JOIN, 6, '"a" is in session'),
        ("  - crash: west\n  - list: {by: Bo}", 6, '"west" is not running'),
        ("  - list: {by: Bo, crash_at: 1}\n  - list: {by: Bo}", 6, '"west" is not running'),
        ("  - start: west", 5, '"west" is running'),
        ("  - wait: 5", 5, "a number and a unit"),
        ("  - wait: -5s", 5, "cannot be negative"),
        ("  - wait: 0.5ms", 5, "whole number of milliseconds"),
        ("  - link: {loss: 10}", 5, "such as 10%"),
        ("  - wait: 1s\n    expect: []", 6, "no answer to expect"),
        ("  - list: {by: Bo}\n  - expect: []", 6, "Remove the dash"),
        ("  - plant: {engine: east, text: x, name: ../x}", 5, "name of one file"),
        (JOIN + "  - list: {by: scout}", 6, 'Did you mean its handle, "a"?'),
        ("  - list: {by: Bo, expect: []}", 5, "a line of its own"),
        ("  - partition: [east, west]", 5, "each item of partition takes a list"),
        ("\t- settle", 5, "indent with spaces"),
    ],
)
def test_a_bad_step_is_told_by_line_and_cause(steps, line, words):
    with pytest.raises(BadScenario) as caught:
        loads(HEAD + steps)
    assert caught.value.line == line
    assert words in caught.value.cause


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(25))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param("#" * (2**24 + 1), "16 MB", id="size"),
        pytest.param("steps: " + "[" * 100_000, "nested 32 deep", id="nesting"),
        pytest.param(BOMB, "aliases may add", id="aliases"),
        (HEAD + "  - repeat: {times: 99999999999, steps: []}", "1,000,000 steps"),
        (HEAD + "  - repeat: {times: 11, steps: [wait: 365d]}", "3650d at most"),
        (HEAD + "  - clock: {engine: east, jump: -99999d}", "3650d wrong"),
        (HEAD + "  - post: {by: Bo, body: {repeat: x, times: 99999999}}", "characters at most"),
        ("", "empty"),
        (b"title: caf\xe9\n", "UTF-8"),
    ],
)
def test_input_past_a_limit_is_refused(text, words):
    with pytest.raises(BadScenario, match=words):
        loads(text)


def test_a_list_of_maps_merges_with_the_earlier_and_the_maps_own_keys_winning():
    engines = """
engines:
  east: &a {person: Ada, skew: +1s}
  west: &b {person: Bo, skew: +2s, drift: 5ppm}
  north: {<<: [*a, *b], person: Cy}
steps: []"""
    north = loads(engines).setup.engines["north"]
    assert (north.person, north.skew, north.drift) == ("Cy", 1000, 5)
    with pytest.raises(BadScenario, match="5: << takes a map"):
        loads(engines.replace("*b]", "b]"))


def test_pyyaml_without_libyaml_reads_and_complains_alike(monkeypatch):
    with_libyaml = loads(CLEAN)
    monkeypatch.delattr(yaml, "CBaseLoader", raising=False)
    assert loads(CLEAN.encode("utf-16")) == with_libyaml
    with pytest.raises(BadScenario, match="5: not valid YAML"):
        loads(HEAD + "  - send: {by: Ada, to: Bo\n  - settle")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadScenario, match=r"absent\.yaml: No such file"):
        load(tmp_path / "absent.yaml")


@pytest.mark.parametrize(
    ("kind", "text", "value", "spelt"),
    [
        (Duration, "2 days", 172_800_000, "2d"),
        (Duration, "1.001s", 1001, "1s1ms"),
        (Offset, "- 400 ms", -400, "-400ms"),
        (Offset, "1w", 604_800_000, "+7d"),
        (Chance, "0.07", 0.07, "7%"),
        (Chance, "100 %", 1, "100%"),
    ],
)
def test_quantities_are_read_and_spelt(kind, text, value, spelt):
    assert (kind.parse(text), str(kind.parse(text))) == (value, spelt)


def test_a_bad_entry_of_the_setup_is_told_by_its_own_line():
    head = "protocol: service\naccounts: {ada: {}}\nconversations:\n  c: [ada]\n"
    with pytest.raises(BadScenario, match=r'5: unknown account "adda"\. Did you mean "ada"'):
        loads(head + "  d: [adda]\nsteps: []")
