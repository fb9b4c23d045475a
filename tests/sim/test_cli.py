import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from sim.judge import checks_of
from sim.kernel.trace import digest
from sim.scenario.load import load
from sim.script import trace_of


@pytest.fixture
def handover(scenarios_folder):
    return scenarios_folder / "files/rename-handover.yaml"


def test_a_digest_is_the_same_in_every_process_and_under_any_hash_seed(sim, scenarios_folder):
    runs = [
        sim("run", scenarios_folder, "--json", env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    ]
    assert runs[0].returncode == 0
    assert runs[0].stdout == runs[1].stdout
    for each in json.loads(runs[0].stdout)["scenarios"]:
        assert each["digest"] == digest(trace_of(load(each["path"])))


def test_another_seed_gives_another_digest(sim, handover):
    one, two = (json.loads(sim("run", handover, "--json", "--seed", n).stdout) for n in (1, 2))
    assert one["scenarios"][0]["digest"] != two["scenarios"][0]["digest"]


def test_a_failure_tells_the_story_and_a_command_that_explains_it(sim, handover):
    failed = sim("run", handover, "--mutant", "no-reach", "--seed", 4)
    assert failed.returncode == 1
    assert re.search(rf"^{re.escape(str(handover))}:\d+  \w+\.\w+\n  \S", failed.stdout, re.M)
    assert f"{handover}:19  expect" in failed.stdout
    assert re.search(r"^\d+ more rules? broke in that run: .*\(line \d+\)", failed.stdout, re.M)
    command = next(line for line in failed.stdout.splitlines() if "sim replay" in line)
    replayed = sim(*shlex.split(command)[1:])
    assert replayed.returncode == 1
    assert 'during went from "Bo" to "scout", stamped 10.300 by west' in replayed.stdout


def test_every_bad_file_is_named_before_any_is_run(sim, tmp_path, handover):
    (tmp_path / "a.yaml").write_text("engines: {east: {person: Ada}}\nsteps: [setle]")
    done = sim("run", handover, "a.yaml", "absent.yaml")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.splitlines() == [
        'a.yaml:2: unknown verb "setle". Did you mean "settle"?',
        "absent.yaml: No such file or directory",
    ]


@pytest.mark.parametrize(
    "words",
    [
        "run .",
        "fuzz --mutant no-raech",
        "fuzz --time 5",
        "fuzz --time 5s --runs 5",
        "fuzz --protocol mail",
        "fuzz --hazard none",
    ],
)
def test_bad_input_exits_2_without_a_traceback(sim, words):
    done = sim(*words.split())
    assert done.returncode == 2
    assert "Traceback" not in done.stderr


def test_replay_stops_at_a_step_and_shows_the_state(sim, handover):
    told = sim("replay", handover, "--until", 6).stdout
    assert "5.000  west       4.800  Bo sends before" in told
    assert "  7. " not in told
    assert 'agent-a: "scout" from 0.000 to 10.000; "ranger" from 10.000' in told
    assert 'roster: "Ada" (person-ada), "Bo" (person-bo), "scout" (agent-a)' in told


def test_the_trace_is_written_as_json_lines(sim, tmp_path, handover):
    sim("replay", handover, "--trace", "trace.jsonl")
    events = [json.loads(line) for line in (tmp_path / "trace.jsonl").read_text().splitlines()]
    assert len(events) == len(trace_of(load(handover)))
    assert {"Call", "Landed", "Stepped", "Ended"} <= {event["event"] for event in events}


def test_users_text_cannot_steer_the_terminal(sim, tmp_path):
    (tmp_path / "s.yaml").write_text(
        'title: "\\e[2J"\nengines: {east: {person: Ada}}\nsteps:\n'
        '  - send: {by: Ada, to: "*", as: "\\e[31m"}\n  - send: {by: Ada, to: "\\e]0;x\\a"}\n'
        "  - {list: {by: Ada, sent: true}, expect: []}"
    )
    for words in (["run"], ["replay", "--until", 3], ["replay", "--why", "\x1b[31m"]):
        told = sim(*words, "s.yaml").stdout
        assert "\\x1b" in told
        assert told.replace("\n", "").isprintable()


def test_rules_lists_each_rule_with_its_sentence(sim):
    listed = sim("rules", "--all").stdout
    assert all(check.id in listed and check.sentence in listed for check in checks_of("files"))


def test_a_fuzz_failure_is_saved_where_run_reproduces_it(sim):
    done = sim("fuzz", "--runs", 20, "--mutant", "no-throttle", "--json")
    [failure] = json.loads(done.stdout)["failures"]
    assert done.returncode == 1
    again = json.loads(sim("run", failure["scenario"], "--mutant", "no-throttle", "--json").stdout)
    assert again["scenarios"][0]["violations"][0]["rule"] == failure["rule"]
    assert sim("run", failure["scenario"]).returncode == 0


def test_mutants_gives_the_rule_the_runs_and_the_length(sim):
    [row] = json.loads(sim("mutants", "no-throttle", "--json").stdout)["mutants"]
    assert (row["caught"], row["rule"], row["protocol"]) == (True, "marks.throttle", "files")
    assert row["runs"] >= 1
    assert 1 <= row["steps"] <= 8


def test_a_reader_that_goes_away_is_not_a_failed_rule():
    reading, writing = os.pipe()
    os.close(reading)
    command = [Path(sys.executable).with_name("sim"), "rules"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
