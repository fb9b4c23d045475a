"""The Lua implementation, judged through the `sim` command as anyone else's would be."""

import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ENGINE = HERE / "engine.lua"
SCENARIOS = HERE.parents[1] / "scenarios" / "files"
SIM = Path(sys.executable).with_name("sim")
BUGS = runpy.run_path(str(HERE / "bugs.py"))["BUGS"]


@pytest.fixture(scope="module", autouse=True)
def lua():
    missing = pytest.fail if os.environ.get("CI") else pytest.skip
    if not shutil.which("lua5.4"):
        missing("lua5.4 is not installed")
    probe = subprocess.run(["lua5.4", "-e", "require 'cjson'"], capture_output=True, check=False)
    if probe.returncode:
        missing("lua-cjson is not installed")


def sim(folder, *arguments, engine=ENGINE):
    """Run `sim` in a folder where it may save its failures, and return what it reports."""
    command = [SIM, *arguments, "--exec", shlex.join(["lua5.4", str(engine)]), "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return json.loads(done.stdout)


def test_generated_runs_pass(tmp_path):
    result = sim(tmp_path, "fuzz", "--jobs", "1", "--runs", "200")
    assert result["failures"] == []
    assert result["ok"]
    assert result["runs"] == 200


def test_scenario_files_pass_or_are_skipped(tmp_path):
    scenarios = sim(tmp_path, "run", SCENARIOS)["scenarios"]
    assert len(scenarios) == len(list(SCENARIOS.rglob("*.yaml")))
    assert [each["path"] for each in scenarios if not each["ok"] and not each["skipped"]] == []
    assert sum(each["ok"] is True for each in scenarios) >= 10


OVERSIZE_RECORD = """
engines: {east: {person: Ada}}
steps:
  - join: {agent: a, engine: east, name: smith}
  - repeat: {times: 108, steps: [rename: {who: a, name: FIRST}, rename: {who: a, name: SECOND}]}
  - list: {by: a}
  - crash: east
  - start: east
  - leave: a
  - join: {agent: a, engine: east, name: smith}
  - names: {by: a}
"""
CALLER_UNDER_TWO_ACCOUNTS = """
engines: {east: {person: Cy}}
steps:
  - connect: {caller: cron, engine: east}
  - send: {by: cron, to: "*", as: m1}
  - crash: east
  - start: {engine: east, person: Bo}
  - read: {by: cron, id: m1}
"""


@pytest.mark.parametrize(
    "text",
    [
        OVERSIZE_RECORD.replace("FIRST", "\U0001f600" * 64).replace("SECOND", "\U0001f601" * 64),
        CALLER_UNDER_TWO_ACCOUNTS,
    ],
    ids=["an oversize record is lost in a crash", "an unnamed caller's account changes"],
)
def test_a_rare_result_that_the_specification_allows_raises_no_alarm(tmp_path, text):
    (tmp_path / "rare.yaml").write_text(text, "utf-8")
    [scenario] = sim(tmp_path, "run", "rare.yaml")["scenarios"]
    assert (scenario["ok"], scenario["violations"]) == (True, [])


def test_the_literal_reading_loses_mail_to_one_wrong_clock(tmp_path):
    result = sim(tmp_path, "run", SCENARIOS / "one-wrong-clock.yaml", "--rules", "safe")
    assert not result["ok"]
    assert result["scenarios"][0]["violations"][0]["rule"] == "retention.one-clock"


@pytest.mark.parametrize(("name", "old", "new", "rules"), BUGS, ids=[bug[0] for bug in BUGS])
def test_a_planted_bug_is_caught_by_its_rule(tmp_path, name, old, new, rules):
    result = sim(tmp_path, "fuzz", "--jobs", "1", engine=edited(tmp_path / f"{name}.lua", old, new))
    assert set(rules.split()) & set(result["broken"])


def edited(copy, old, new):
    source = ENGINE.read_text(encoding="utf-8")
    assert source.count(old) == 1
    copy.write_text(source.replace(old, new), encoding="utf-8")
    return copy


def test_unseeded_ids_are_told_by_the_first_write_that_differs(tmp_path):
    copy = edited(tmp_path / "unseeded.lua", "math.randomseed(", "tostring(")
    [failure] = sim(tmp_path, "fuzz", "--jobs", "1", engine=copy)["failures"]
    assert failure["rule"] == "run.deterministic"
    assert failure["steps"] <= 3
    again = sim(tmp_path, "replay", failure["scenario"], "--twice", engine=copy)
    [violation] = again["scenarios"][0]["violations"]
    assert violation["message"].count('the write of "agents/') == 2


OPEN_READINGS = {
    "marking-posts-is-a-read": """
      - post: {by: Ada, as: m1}
      - join: {agent: a, engine: east, name: mason}
      - mark_chat: {by: a, ids: [m1]}
      - leave: a
      - wait: 1s
      - join: {agent: a, engine: east, name: smith}
      - names: {by: a}
    """,
    "a-name-that-came-back-was-never-closed": """
      - list: {by: Ada}
      - rename: {who: Ada, name: scout}
      - rename: {who: Ada, name: Ada}
      - list: {by: Ada}
      - clock: {engine: east, jump: -1s}
      - rename: {who: Ada, name: scout}
      - names: {by: Ada}
    """,
}


def test_readings_that_the_specification_allows_raise_no_alarm(tmp_path):
    for name, steps in OPEN_READINGS.items():
        (tmp_path / f"{name}.yaml").write_text("engines: {east: {person: Ada}}\nsteps:" + steps)
    scenarios = sim(tmp_path, "run", ".")["scenarios"]
    assert [(each["ok"], each["violations"]) for each in scenarios] == [(True, [])] * 2
