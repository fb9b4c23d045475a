"""`sim shrink`, on scenarios that somebody wrote."""

import json
from pathlib import Path

import pytest

from sim.cli import main
from sim.testing import Target, load, run

MINE = """
engines:
  east: {person: Ada}
  west: {person: Bo, skew: SKEW}
  north: {person: Cy}
steps:
  - join: {agent: a, engine: east, name: scout}
  - wait: 4s..5s
  - post: {by: Cy, as: p}
  - send: {by: Bo, to: scout, as: m1}
  - wait: 200ms
  - rename: {who: a, name: ranger}
  - repeat:
      times: 50
      steps:
        - settle
        - list: {by: a}
          expect: [m1]
"""


@pytest.fixture
def shrink(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run_command(text, *words):
        Path("mine.yaml").write_text(text)
        status = main(["shrink", "mine.yaml", "--json", *words])
        assert Path("mine.yaml").read_text() == text
        return status, json.loads(capsys.readouterr().out or "{}").get("failures")

    return run_command


def test_a_broken_rule_is_kept_and_the_result_passes_once_the_bug_is_gone(shrink):
    status, [found] = shrink(MINE.replace("SKEW", "500ms"), "--mutant", "no-reach")
    small = load(found["scenario"])
    assert (status, found["rule"]) == (1, "rename.reach")
    assert found["steps"] <= 6
    assert run(small, Target(mutants=("no-reach",))).incident("rename.reach")
    assert run(small).ok


def test_an_expectation_that_the_library_meets_still_holds_on_it(shrink):
    _, [found] = shrink(MINE.replace("SKEW", "500ms"), "--mutant", "no-reach", "--for", "expect")
    small = load(found["scenario"])
    assert small.steps[-1].expect == ("m1",)
    assert run(small, Target(mutants=("no-reach",))).incident("expect")
    assert run(small).ok


def test_a_failing_expectation_keeps_its_cause(shrink):
    status, [found] = shrink(MINE.replace("SKEW", "1500ms"))
    outcome = run(load(found["scenario"]))
    assert (status, found["rule"]) == (1, "expect")
    assert found["steps"] <= 6
    assert list(outcome.scenario.setup.engines) == ["east", "west"]
    assert outcome.incident("expect").finding.seen == "[]"
    assert outcome.incident("skew.wrong-holder")


def test_a_message_is_not_made_to_miss_by_cutting_the_time_that_it_takes(shrink):
    text = """
        engines: {east: {person: Ada}, west: {person: Bo}}
        steps:
          - send: {by: Bo, to: Ada, as: m1}
          - settle
          - read: {by: Ada, id: m1}
          - list: {by: Ada, unread: true}
            expect: [m1]"""
    _, [found] = shrink(text)
    words = [step.verb.word for step in load(found["scenario"]).steps]
    assert words == ["send", "settle", "read", "list"]


def test_no_file_is_written_over(shrink):
    Path("mine-shrunk.yaml").write_text("mine")
    _, [found] = shrink(MINE.replace("SKEW", "1500ms"), "--out", ".")
    assert found["scenario"] == "mine-shrunk-2.yaml"
    assert Path("mine-shrunk.yaml").read_text() == "mine"


def test_with_nothing_to_keep_nothing_is_saved(shrink):
    passing = MINE.replace("SKEW", "0s")
    assert shrink(passing) == (0, [])
    assert shrink(passing, "--for", "rename.reach") == (2, None)
    assert shrink(f"shows: [roster.stale]{passing}") == (1, [])
    assert not Path("failures").exists()
