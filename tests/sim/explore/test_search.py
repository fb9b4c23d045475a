import gc
import json
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sim.cli import main
from sim.explore.search import explore, plan_for
from sim.files.port.driftpost import Driftpost
from sim.kernel.scheduler import Kernel
from sim.report.wording import verdict
from sim.runner import mutant_named, planted, run
from sim.scenario.load import loads
from sim.scenario.save import dumps
from sim.target import Target
from tests.bench.explore import MUTANTS, SHIPPED, hunt, scenario

ROOT = Path(__file__).parents[3]
ANNOUNCE = ROOT / "scenarios/explore/announce-once.yaml"
UNSETTLED = """engines: {east: {person: Ada}, west: {person: Bo}}
steps:
  - send: {by: Ada, to: Bo, as: m1}
  - wait: 1s
  - list: {by: Bo}
    expect: [m1]
"""


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_scenario_holds_with_one_fault(name):
    result = explore(plan_for(scenario(name)), 1)
    assert (result.ok, result.complete) == (True, True)
    fired = ("link.duplicate", "link.torn", "engine.crash", "engine.crash-in-call")
    assert all(result.counts[fault] for fault in fired)


@pytest.mark.parametrize(
    ("kind", "mutant", "faults"),
    [
        ("order", "high-water-stamp", 0),
        ("order", "last-receipt-wins", 0),
        ("repeats", "key-forgotten", 1),
        ("torn files", "torn-counts-as-seen", 1),
        ("crashes", "truncate-marks", 1),
    ],
)
def test_a_mutant_is_caught_with_the_fewest_faults_and_fails_as_a_scenario(kind, mutant, faults):
    result = hunt(mutant, MUTANTS[kind][mutant])
    [found] = result.failures
    assert (result.faults_covered + 1, result.complete) == (faults, False)
    assert found.check in mutant_named(mutant)[1].caught_by
    saved = loads(dumps(found.outcome.scenario))
    assert run(saved).ok
    with planted(mutant):
        assert run(saved).incident(found.check)


def test_three_timings_of_one_file_are_three_schedules():
    """Before the wait, after it, and after the list."""
    result = explore(plan_for(loads(UNSETTLED)), 0)
    assert (result.ok, result.complete, result.schedules) == (True, True, 3)


def test_an_expectation_is_judged_only_when_asked_and_keeps_the_users_steps():
    [found] = explore(plan_for(loads(UNSETTLED), expect=True), 0).failures
    assert found.check == "expect"
    assert found.outcome.scenario.steps == loads(UNSETTLED).steps
    assert not found.outcome.ok
    settled = loads(UNSETTLED.replace("wait: 1s", "settle"))
    assert explore(plan_for(settled, expect=True), 0).complete


def test_a_search_that_meets_a_limit_never_says_that_all_hold(monkeypatch):
    out_of_time = explore(plan_for(loads(UNSETTLED)), 1, time_ms=0)
    monkeypatch.setattr("sim.explore.run.STEPS_MAX", 2)
    too_long = explore(plan_for(loads(UNSETTLED)), 1)

    def interrupt(faults, *_):
        if faults:
            raise KeyboardInterrupt

    monkeypatch.undo()
    interrupted = explore(plan_for(loads(UNSETTLED)), 1, progress=interrupt)
    assert interrupted.faults_covered == 0
    for result in (out_of_time, too_long, interrupted):
        assert (result.ok, result.complete) == (True, False)
        assert verdict(result).word == "Inconclusive"
        assert "not complete" in verdict(result).text


class Moody(Driftpost):
    """Only the first one that is asked to send does more than it should."""

    sends = 0

    def send(self, request):
        Moody.sends += 1
        if Moody.sends == 1:
            self._host.write("agents/extra", b"x")
        return super().send(request)


def test_an_implementation_that_does_not_repeat_itself_fails():
    plan = plan_for(loads(UNSETTLED), Target(impl=f"{__name__}:Moody"))
    assert [found.check for found in explore(plan, 0).failures] == ["run.deterministic"]


def test_the_command_saves_a_failure_that_run_reproduces_and_reports_it(sim, tmp_path):
    mutant = ("--mutant", "announce-every-landing")
    done = sim("explore", ANNOUNCE, *mutant, "--jobs", 2, "--json", "--report", "report")
    result = json.loads(done.stdout)
    [failure] = result["failures"]
    assert (done.returncode, result["ok"], result["complete"]) == (1, False, False)
    assert failure["rule"] == "announce.once"
    assert failure["steps"] <= 7
    assert sim("run", failure["scenario"], *mutant).returncode == 1
    assert "failure-announce-once.html" in (tmp_path / "report/index.html").read_text()


@pytest.mark.skipif(not (shutil.which("lua5.4") or os.environ.get("CI")), reason="needs lua5.4")
def test_a_program_is_explored(sim, tmp_path):
    (tmp_path / "one.yaml").write_text(UNSETTLED)
    done = sim(
        "explore", "one.yaml", "--exec", f"lua5.4 '{ROOT}/tests/lua/engine.lua'", "--jobs", 1
    )
    assert done.returncode == 0
    assert "schedules hold, within these bounds: at most 1 fault." in done.stdout


@pytest.fixture
def explored(tmp_path, monkeypatch, capsys):
    """The exit status and the output of a search in this process."""
    monkeypatch.chdir(tmp_path)

    def run(text, *words):
        (tmp_path / "mine.yaml").write_text(text)
        return main(["explore", "mine.yaml", "--jobs", "1", *words]), capsys.readouterr()

    return run


def test_a_call_that_is_refused_in_every_schedule_gets_a_warning(explored, tmp_path):
    mistyped = UNSETTLED.replace("to: Bo", "to: Bob")
    status, said = explored(mistyped, "--report", "report")
    reports = [(tmp_path / "report" / name).read_text() for name in ("index.html", "summary.md")]
    assert status == 0
    assert all("mine.yaml:3 was refused in every" in text for text in (said.out, *reports))
    meant = mistyped.replace(", as: m1}", "}\n    refused: unknown-name").replace("[m1]", "[]")
    join = "steps:\n  - join: {agent: a, engine: west, name: Bob}"
    for text in (meant, mistyped.replace("steps:", join)):
        assert explore(plan_for(loads(text)), 0).always_refused == {}


def test_a_hazard_is_named_and_the_report_has_a_schedule_that_meets_it(explored, tmp_path):
    join = "steps:\n  - join: {agent: a, engine: west, name: scout}\n  - settle"
    text = UNSETTLED.replace("steps:", join).replace("to: Bo", "to: scout").partition("  - wait")[0]
    status, said = explored(text, "--report", "report")
    assert status == 0
    assert "Hazards met, which fail nothing: announce.lost-in-crash." in said.out
    example = loads((tmp_path / "report/hazard-announce-lost-in-crash.yaml").read_text())
    assert run(example).incident("announce.lost-in-crash")


@pytest.mark.parametrize(
    "words", [("explore", "--jobs=1"), ("shrink",), ("fuzz", "--runs=1", "--jobs=1", "--from")]
)
def test_a_report_does_not_remove_the_scenario_that_was_given(explored, tmp_path, words):
    explored(UNSETTLED, "--expect", "--report", "report")
    main([*words, "report/failure-expect.yaml", "--report", "report"])
    assert not (tmp_path / "report/failure-expect.html").exists()
    assert (tmp_path / "report/failure-expect.yaml").exists()


def test_a_failure_that_cannot_be_saved_is_printed(explored):
    status, said = explored(UNSETTLED, "--expect", "--out", "mine.yaml/failures")
    assert status == 2
    assert not run(loads(said.err.partition("could not be saved:")[2])).ok


def test_the_bar_on_a_terminal_promises_no_time_left(tmp_path):
    (tmp_path / "one.yaml").write_text(UNSETTLED)
    ours, theirs = pty.openpty()
    command = [Path(sys.executable).with_name("sim"), "explore", "one.yaml", "--jobs=1"]
    terminal = os.environ | {"TERM": "xterm", "COLUMNS": "80"}
    with subprocess.Popen(command, cwd=tmp_path, stdout=theirs, stderr=theirs, env=terminal):
        os.close(theirs)
        shown = b""
        while b"To repeat" not in shown:
            shown += os.read(ours, 65536)
    os.close(ours)
    assert b"now with 1 of 1 fault" in shown
    assert b"%" not in shown


def test_a_search_does_not_keep_the_worlds_of_its_runs(request):
    def worlds():
        return sum(type(each) is Kernel for each in gc.get_objects())

    request.addfinalizer(gc.enable)
    gc.disable()  # A collection in the middle of a run would keep that world for longer.
    before, result = worlds(), explore(plan_for(scenario("announce-once")), 0)
    assert result.runs > 3
    assert worlds() - before <= 1
