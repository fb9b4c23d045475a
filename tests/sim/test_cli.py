import io
import json
import os
import re
import shlex
import subprocess
import sys
import traceback
from contextlib import redirect_stdout
from importlib.metadata import version
from pathlib import Path

import pytest

from sim import runner
from sim.cli import main
from sim.fuzz.hunt import hunt
from sim.judge import checks_of
from sim.kernel.trace import digest
from sim.mutant import Edit, Mutant
from sim.report.as_json import as_json
from sim.report.text import mutants_lines
from sim.result import MutantsResult, RunResult
from sim.scenario.load import load
from sim.script import trace_of
from sim.target import DRIFTPOST


@pytest.fixture
def handover(scenarios_folder):
    return scenarios_folder / "files/rename-handover.yaml"


def test_a_digest_is_the_same_in_every_process_and_under_any_hash_seed(sim, scenarios_folder):
    other_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    done = sim("run", scenarios_folder, "--json", env={**os.environ, "PYTHONHASHSEED": other_seed})
    assert done.returncode == 0
    there = json.loads(done.stdout)["scenarios"]
    for each in there:
        scenario = load(each["path"])
        ran = runner.run_seeds(each["path"], scenario, range(scenario.seed, scenario.seed + 1))
        assert [each] == as_json(RunResult((ran,), DRIFTPOST, ""))["scenarios"]
    assert there[0]["digest"] == digest(trace_of(load(there[0]["path"])))


def test_another_seed_gives_another_digest(sim_here, handover):
    one, two = (json.loads(sim_here("run", handover, "--json", "--seed", n).stdout) for n in (1, 2))
    assert one["scenarios"][0]["digest"] != two["scenarios"][0]["digest"]


def test_a_failure_tells_the_story_and_a_command_that_explains_it(sim_here, handover):
    failed = sim_here("run", handover, "--mutant", "no-reach", "--seed", 4)
    assert failed.returncode == 1
    assert re.search(rf"^{re.escape(str(handover))}:\d+  \w+\.\w+\n  \S", failed.stdout, re.M)
    assert f"{handover}:19  expect" in failed.stdout
    assert re.search(r"^\d+ more rules? broke in that run: .*\(line \d+\)", failed.stdout, re.M)
    command = next(line for line in failed.stdout.splitlines() if "sim replay" in line)
    replayed = sim_here(*shlex.split(command)[1:])
    assert replayed.returncode == 1
    assert 'during went from "Bo" to "scout", stamped 10.300 by west' in replayed.stdout


def test_every_bad_file_is_named_before_any_is_run(sim_here, tmp_path, handover):
    (tmp_path / "a.yaml").write_text("engines: {east: {person: Ada}}\nsteps: [setle]")
    done = sim_here("run", handover, "a.yaml", "absent.yaml")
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
        "fuzz --impl a:b --exec c",
        "mutants no-reach --protocol service",
        "mutants no-reach --protocol neither",
        "fuzz --protocol service --exec c",
    ],
)
def test_bad_input_exits_2_without_a_traceback(sim_here, words):
    done = sim_here(*words.split())
    assert done.returncode == 2
    assert "Traceback" not in done.stderr


def test_replay_stops_at_a_step_and_shows_the_state(sim_here, handover):
    told = sim_here("replay", handover, "--until", 6).stdout
    assert "5.000  west       4.800  Bo sends before" in told
    assert "  7. " not in told
    assert 'a: "scout" from 0.000 to 10.000; "ranger" from 10.000' in told


def test_a_replay_that_stops_early_does_not_ask_for_faults_that_come_later(sim_here, tmp_path):
    (tmp_path / "a.yaml").write_text(
        "engines: {east: {person: Ada}, west: {person: Bo}}\nfires: [link.torn]\n"
        "steps: [wait: 1s, link: {torn: 100%}, post: {by: Ada}, settle]"
    )
    assert sim_here("replay", "a.yaml").returncode == 0
    assert sim_here("replay", "a.yaml", "--until", 1).returncode == 0


@pytest.mark.parametrize("words", ["run absent.yaml", "fuzz --runs 0"])
def test_bad_input_is_one_json_object_too(sim_here, words):
    done = sim_here(*words.split(), "--json")
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["ok"]) == (2, False)
    assert printed["error"] in done.stderr


def test_the_trace_is_written_as_json_lines(sim_here, tmp_path, handover):
    sim_here("replay", handover, "--trace", "trace.jsonl")
    events = [json.loads(line) for line in (tmp_path / "trace.jsonl").read_text().splitlines()]
    assert len(events) == len(trace_of(load(handover)))
    assert {"Call", "Landed", "Stepped", "Ended"} <= {event["event"] for event in events}


def test_users_text_cannot_steer_the_terminal(sim_here, tmp_path):
    (tmp_path / "s.yaml").write_text(
        'title: "\\e[2J"\nengines: {east: {person: Ada}}\nsteps:\n'
        '  - send: {by: Ada, to: "*", as: "\\e[31m"}\n  - send: {by: Ada, to: "\\e]0;x\\a"}\n'
        "  - {list: {by: Ada, sent: true}, expect: []}"
    )
    for words in (["run"], ["replay", "--until", 3], ["replay", "--why", "\x1b[31m"]):
        told = sim_here(*words, "s.yaml").stdout
        assert "\\x1b" in told
        assert told.replace("\n", "").isprintable()


def test_rules_lists_each_rule_with_its_sentence(sim_here):
    listed = sim_here("rules", "--all").stdout
    assert all(check.id in listed and check.sentence in listed for check in checks_of("files"))


def test_a_fuzz_failure_is_saved_where_run_reproduces_it(sim_here):
    done = sim_here("fuzz", "--jobs", 1, "--mutant", "no-throttle", "--json")
    [failure] = json.loads(done.stdout)["failures"]
    assert done.returncode == 1
    again = json.loads(
        sim_here("run", failure["scenario"], "--mutant", "no-throttle", "--json").stdout
    )
    assert again["scenarios"][0]["violations"][0]["rule"] == failure["rule"]
    assert sim_here("run", failure["scenario"]).returncode == 0


def test_mutants_gives_the_rule_the_runs_and_the_length(sim_here):
    [row] = json.loads(sim_here("mutants", "no-throttle", "--jobs", 1, "--json").stdout)["mutants"]
    assert (row["caught"], row["rule"], row["protocol"]) == (True, "marks.throttle", "files")
    assert row["runs"] >= 1
    assert 1 <= row["steps"] <= 8


def test_the_output_can_be_caught_in_a_string(handover):
    with redirect_stdout(io.StringIO()) as printed:
        assert main(["run", str(handover)]) == 0
    assert "held every rule" in printed.getvalue()


@pytest.mark.parametrize("command", ["", " "])
def test_an_empty_command_is_refused_as_such(sim_here, command):
    done = sim_here("fuzz", "--exec", command)
    assert done.returncode == 2
    assert "--exec needs a command" in done.stderr


def test_a_reader_that_goes_away_is_not_a_failed_rule():
    reading, writing = os.pipe()
    os.close(reading)
    command = [Path(sys.executable).with_name("sim"), "rules"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.fixture
def here(sim_here):
    """Gives a command's exit code and all its output."""

    def run(*words):
        done = sim_here(*words)
        return done.returncode, done.stdout + done.stderr

    return run


@pytest.fixture
def broken_codec(monkeypatch):
    monkeypatch.setattr("messages.codec.orjson", None)


@pytest.mark.parametrize("options", [["--mutant", "no-reach"], ["--mutant", "repeats-kept"]])
def test_fuzz_prints_its_first_failure_on_one_screen_whatever_the_jobs(here, options):
    code, told = here("fuzz", *options, "--jobs", 1)
    assert code == 1
    assert len(told.splitlines()) <= 40
    assert told.count("sim replay") == 1
    assert here("fuzz", *options, "--jobs", 2) == (code, told)
    assert here(*shlex.split(told.splitlines()[-1])[3:]) == (code, told)


def test_keep_going_makes_every_run_and_shrinks_every_rule(here):
    two_bugs = ("--mutant", "no-throttle", "--mutant", "current-name-only")
    words = ("fuzz", *two_bugs, "--runs", 20, "--jobs", 1, "--json")
    first, every = (json.loads(here(*words, *more)[1]) for more in ([], ["--keep-going"]))
    assert (len(first["failures"]), every["runs"]) == (1, 20)
    assert [each["rule"] for each in every["failures"]] == every["broken"]
    assert every["broken"][0] == first["failures"][0]["rule"]
    assert len(every["broken"]) > 1


def test_an_exception_comes_with_the_librarys_traceback(here, broken_codec):
    code, told = here("fuzz", "--jobs", 1)
    assert code == 1
    assert len(told.splitlines()) <= 40
    assert re.search(r'File ".*messages/codec\.py", line \d+', told)
    assert "AttributeError: 'NoneType'" in told
    assert "trio" not in told


def test_pdb_stops_where_the_library_raised(here, handover, broken_codec, monkeypatch):
    stops = []
    monkeypatch.setattr("pdb.post_mortem", lambda tb: stops.append(traceback.extract_tb(tb)[-1]))
    assert here("replay", handover, "--pdb", "--trace", "trace.jsonl")[0] == 1
    assert [Path(frame.filename).name for frame in stops] == ["codec.py"]


def test_pdb_says_when_nothing_raised(here, handover):
    code, told = here("replay", handover, "--pdb")
    assert (code, "no Python code of the implementation raised" in told) == (0, True)


def test_why_answers_for_what_a_finding_is_about_even_if_it_never_was_a_message(here, tmp_path):
    (tmp_path / "a.yaml").write_text(
        "engines: {east: {person: Ada}}\nallow_refusals: true\nsteps:\n"
        "  - send: {by: Ada, to: Cy, as: m}\n  - {list: {by: Ada, sent: true}, expect: [m]}"
    )
    command = re.search("sim (replay .* --why m)", here("run", "a.yaml")[1])[1]
    code, told = here(*command.split())
    assert (code, "BROKEN  expect at step 2" in told) == (1, True)
    assert here("replay", "a.yaml", "--why", "Di")[0] == 2


def test_results_name_what_was_tested_and_commands_carry_the_options(here, handover, tmp_path):
    options = ["--rules", "spec", "--mutant", "no-reach", "--mutant", "no-throttle"]
    code, told = here("run", handover, *options, "--report", "out")
    result = json.loads((tmp_path / "out/results.json").read_text())
    assert (code, result["rule_set"]) == (1, "spec")
    assert result["implementation"].endswith("with the mutants no-reach, no-throttle")
    for text in (told, *(p.read_text() for p in tmp_path.glob("out/[!.]*"))):
        assert "with the mutants no-reach, no-throttle" in text
        assert all(" ".join(options) in each for each in re.findall("sim (?:run|replay) .*", text))
    replayed = json.loads(here("replay", handover, *options, "--json")[1])
    assert replayed["scenarios"][0]["violations"] == result["scenarios"][0]["violations"]


MINE = """
class Engine:
    supports = ()

    def __init__(self, host):
        print("debugging")

    def __call__(self, request):
        return 1 / 0
"""


def test_another_implementation_is_named_traced_and_replayed_from_where_sim_ran(sim, tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    done = sim("fuzz", "--impl", "mine:Engine", "--json", "--report", "out")
    result = json.loads(done.stdout)
    assert (done.returncode, result["implementation"], result["rule_set"]) == (
        1,
        "mine:Engine",
        "spec",
    )
    assert 'File "mine.py", line 9, in __call__' in result["failures"][0]["message"]
    [command] = set(re.findall("sim (replay .*?)<", (tmp_path / "out/index.html").read_text()))
    assert command == "replay out/failure-run-no-exception.yaml --impl mine:Engine"
    debugged = sim(*command.split(), "--pdb", input="p type(self).__name__\n")
    assert (debugged.returncode, "(Pdb) 'Engine'" in debugged.stdout) == (1, True)


def test_a_skipped_scenario_is_counted_and_is_no_pass(here, scenarios_folder, tmp_path):
    path = scenarios_folder / "service/group.yaml"
    code, told = here("run", path, "--exec", "unused", "--report", "out")
    assert (code, told[:4]) == (0, "skip")
    assert "No scenario ran. 1 skipped." in told
    [row] = json.loads((tmp_path / "out/results.json").read_text())["scenarios"]
    assert (row["ok"], "service protocol" in row["skipped"]) == (None, True)
    assert f'<skipped message="{row["skipped"][:10]}' in (tmp_path / "out/junit.xml").read_text()
    front = (tmp_path / "out/index.html").read_text()
    assert (">Skipped<" in front, "Passed" in front, "Held" in front) == (True, False, False)
    assert "Skipped: " in here("replay", path, "--exec", "unused")[1]


@pytest.fixture
def hunted(monkeypatch):
    """What `sim mutants` prints of a mutant with these edits, which `run.ends` should catch."""

    def run(edits):
        mutants = {"odd": ("files", Mutant("odd", "Odd.", edits, ("run.ends",)))}
        monkeypatch.setattr(runner, "all_mutants", lambda: mutants)
        result = MutantsResult([hunt("odd", 0, 40)], "sim mutants")
        assert not result.ok
        return "\n".join(mutants_lines(result))

    return run


def test_a_mutant_that_no_longer_applies_is_stale(hunted):
    assert re.search("STALE .* no longer applies", hunted((Edit("messages.codec:gone", "a", "b"),)))


def test_a_mutant_that_only_raises_is_stale(hunted, broken_codec):
    assert re.search("STALE .* only makes the library raise", hunted(()))


def test_a_mutant_is_caught_only_by_its_own_rules(hunted):
    edits = runner.mutant_named("no-reach")[1].edits
    assert re.search("SURVIVED .* It broke", hunted(edits))


def test_mutants_can_be_listed_and_sim_has_a_version(here):
    code, listed = here("mutants", "--list")
    assert code == 0
    assert all(f" {name} " in listed for name in runner.all_mutants())
    assert here("--version") == (0, f"sim {version('driftpost')}\n")


def test_rules_gives_each_rules_set_and_source(here):
    listed = here("rules", "--protocol", "files")[1]
    only_spec = here("rules", "--protocol", "files", "--rules", "spec")[1]
    for check in checks_of("files"):
        if check.kind == "rule":
            assert re.search(
                rf"  {check.id} .*\[{check.rules}.*{re.escape(check.source)}\]", listed
            )
            assert (f"  {check.id} " in only_spec) == (check.rules == "spec")
