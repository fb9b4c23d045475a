"""Other implementations behind the port: classes, and programs that misbehave."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

import messages
from sim.files.port import answers, program, time_limit
from sim.files.port.driftpost import Driftpost
from sim.files.port.requests import FEATURES, REQUESTS, REQUIRED
from sim.files.port.wire import WrongForm, reader_for
from sim.fuzz.batch import Plan, run_batch
from sim.kernel.trace import digest
from sim.runner import run
from sim.scenario.load import load, loads
from sim.scenario.save import dumps
from sim.script import trace_of
from sim.target import BadTarget, Target

ONE = "engines: {east: {person: Ada}}\n"
LIST = loads(ONE + "steps: [list: {by: Ada}]")
PROGRAM = """
import json, os, subprocess, sys, time
def say(value): print(json.dumps(value), flush=True)
open({pids!r}, "a").write(f"{{os.getpid()}}\\n")
for line in sys.stdin:
    call = json.loads(line).get("call")
    if call == "hello":
        say({{"ok": {{"supports": {supports!r}}}}})
    elif call == "start":
        say({{"ok": {{"dmNote": "n", "chatWarning": "w"}}}})
    elif call == "me":
        say({{"ok": {{"key": "k", "name": "Ada", "kind": "person", "account": "ada"}}}})
    elif call == "list":
        print("about to list", file=sys.stderr, flush=True)
{on_list}
    else:
        say({{"ok": None}})
"""


@pytest.fixture
def pids(tmp_path):
    return tmp_path / "pids"


@pytest.fixture
def program_that(tmp_path, pids):
    commands = []

    def make(on_list, supports=()):
        fields = {"pids": str(pids), "supports": list(supports)}
        text = PROGRAM.format(on_list=textwrap.indent(on_list, " " * 8), **fields)
        (tmp_path / "engine.py").write_text(text)
        commands.append(shlex.join([sys.executable, "-S", str(tmp_path / "engine.py")]))
        return Target(command=commands[-1])

    yield make
    for command in commands:
        program.pool_for(command, False).close()


def is_running(pid):
    """A killed orphan that nobody has reaped yet has ended too."""
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    status = Path(f"/proc/{pid}/stat")
    return not (status.exists() and status.read_text().rpartition(")")[2].split()[0] == "Z")


@pytest.mark.parametrize(
    ("on_list", "complaint"),
    [
        ("time.sleep(60)", "did not answer within 0.3 s"),
        ("while True: print('x' * 9999, file=sys.stderr)", "did not answer within 0.3 s"),
        ("sys.exit(3)", "exited with code 3"),
        ("os.kill(os.getpid(), 9)", "was ended by signal 9"),
        ("print('hello?\\x1b[2J', flush=True)", r"not a JSON object: hello?\x1b[2J"),
        ("print('{\"ok\": []}', end='', flush=True); time.sleep(60)", "within 0.3 s.\nrequest"),
        ("print('{\"ok\": [\"' + 'x' * 999 + '\", NaN]}', flush=True)", 'xxx", NaN]}'),
        ('os.write(1, b\'{"ok": "caf\\xe9"}\\n\')', r"not UTF-8, at the end of: b'{"),
        ("say({'ok': {'key': 'k'}})", 'answer: {"ok": {"key": "k"}}'),
        ("say({'fine': 1})", 'no "ok", "refused" or "op"'),
        ("say({'ok': [{'id': 7}]})", "ok[0].id is 7, and should be a string"),
        ("say({'op': 'format', 'path': 'x'})", "op is 'format'"),
        ("say({'op': 'write', 'path': '../x', 'text': ''})", "gave a bad path"),
        ("while True: say({'op': 'list', 'path': 'x'}); input()", "over 50 file operations"),
        ("while True: print('x' * 2**20, end='')", "printed over 1 MB"),
    ],
)
def test_a_program_that_misbehaves_fails_the_run_and_is_ended(
    on_list, complaint, program_that, pids, monkeypatch
):
    monkeypatch.setattr(program, "OPERATIONS_MAX", 50)
    monkeypatch.setattr("sim.files.port.child.LINE_MAX_BYTES", 2**20)
    target = program_that(on_list)
    if "within" in complaint:
        monkeypatch.setattr(time_limit, "ANSWER_TIME_S", 0.3)
    [violation] = run(LIST, target).violations
    assert violation.check == "run.no-exception"
    assert complaint in violation.finding.text
    assert '"call":"list"' in violation.finding.text
    assert (
        "stderr: about to list" in violation.finding.text or "stderr: xxx" in violation.finding.text
    )
    assert not any(map(is_running, pids.read_text().split()))


def test_a_byte_order_mark_blank_lines_and_crlf_are_passed_over(program_that):
    assert run(LIST, program_that(r"""os.write(1, b'\r\n\xef\xbb\xbf{"ok": []}\r\n\n')""")).ok


def test_a_long_stack_trace_keeps_its_first_and_last_lines(program_that):
    on_list = "sys.exit('first\\n' + '\\tat frame\\n' * 5000 + 'last')"
    [violation] = run(LIST, program_that(on_list)).violations
    lines = violation.finding.text.splitlines()
    assert {"stderr: first", "stderr:     at frame", "stderr: last"} <= set(lines)
    assert len(lines) < 15


def test_a_hang_does_not_make_slow_answers_look_like_hangs():
    limit = time_limit.TimeLimit()
    limit.note_hang()
    assert limit.seconds == 0.5
    limit.note_answer(time.monotonic() - 0.8)
    assert 3.2 <= limit.seconds <= time_limit.ANSWER_TIME_S


def test_replay_shows_what_the_program_logs(sim, program_that, tmp_path):
    (tmp_path / "s.yaml").write_text(dumps(LIST))
    command = program_that("say({'ok': []})").command
    assert "about to list" in sim("replay", "s.yaml", "--exec", command).stderr
    assert not sim("run", "s.yaml", "--exec", command).stderr


@pytest.mark.parametrize(
    ("how", "jobs"), [(signal.SIGINT, "2"), (signal.SIGTERM, "2"), (signal.SIGKILL, "1")]
)
def test_a_signal_ends_the_command_and_a_busy_program(how, jobs, program_that, pids, tmp_path):
    hung = tmp_path / "hung"
    command = program_that(f"open({str(hung)!r}, 'w'); time.sleep(60)").command
    words = [Path(sys.executable).with_name("sim"), "fuzz", "--exec", command, "--jobs", jobs]
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        assert comes_true(hung.exists)
        process.send_signal(how)
    assert comes_true(lambda: not any(map(is_running, pids.read_text().split())))


def comes_true(condition):
    return any(condition() or time.sleep(0.02) for _ in range(1000))


def test_a_failed_program_takes_its_own_children_with_it(program_that, pids):
    spawn = f"open({str(pids)!r}, 'a').write(str(subprocess.Popen(['sleep', '60']).pid))"
    assert not run(LIST, program_that(f"{spawn}\nprint('?', flush=True)")).ok
    _, child = pids.read_text().split()
    assert comes_true(lambda: not is_running(child))


def test_one_process_serves_many_runs_and_crashes(program_that, pids):
    write = "say({'op': 'write', 'path': 'local/x', 'text': ''}); input()"
    target = program_that(f"{write}\n{write}\nsay({{'ok': []}})")
    scenario = loads(ONE + "steps: [list: {by: Ada, crash_at: 1}, start: east]")
    assert [run(scenario, target).counts["engine.crash-in-call"] for _ in range(3)] == [1, 1, 1]
    assert len(pids.read_text().split()) == 1


def test_the_command_leaves_no_process_behind(sim, program_that, pids):
    command = program_that("say({'ok': []})").command
    done = sim("fuzz", "--exec", command, "--runs", 40, "--jobs", 2, "--json")
    assert (done.returncode, json.loads(done.stdout)["implementation"]) == (1, command)
    assert not any(map(is_running, pids.read_text().split()))


@pytest.mark.parametrize(
    ("target", "complaint"),
    [
        (Target(command="no-such-program"), "cannot be run: no-such-program: No such file"),
        (Target(command="true"), "exited with code 0"),
        (Target(command="yes"), "not a JSON object: y"),
        (Target(command="cat"), 'no "ok"'),
        (Target(command="'"), "cannot be run"),
        (Target(impl="json"), "takes MODULE:NAME"),
        (Target(impl="no_such_module:Engine"), "No module named"),
        (Target(impl="json:dumps"), "not a class"),
        (Target(impl="engine.py:Engine"), "takes MODULE:NAME"),
        (Target(impl=f"{__name__}:OneWord"), "should be a list of names"),
    ],
)
def test_what_cannot_be_started_is_bad_input(target, complaint):
    with pytest.raises(BadTarget, match=complaint):
        run(LIST, target)


def test_a_misspelt_call_in_supports_gets_a_hint(program_that):
    with pytest.raises(BadTarget, match='Did you mean "readChat"'):
        run(LIST, program_that("pass", supports=["read_chat"]))


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        (ONE + "steps: [post: {by: Ada}]", "post"),
        (ONE + "steps: [list: {by: Ada, one_shot: true}]", "oneShot"),
        (ONE + 'steps: [join: {agent: a, engine: east, name: "Jose\\u0301"}]', "nameChecks"),
        (ONE + "needs: [ownRoster]\nsteps: []", "ownRoster"),
    ],
)
def test_a_scenario_that_needs_more_is_skipped(text, needs, program_that):
    outcome = run(loads(text), program_that("sys.exit(1)"))
    assert needs in outcome.skipped
    assert not outcome.counts


class Minimal(Driftpost):
    supports = ("ownRoster",)


class Raising(Driftpost):
    def list(self, request):
        raise KeyError("inbox")


class OneWord(Driftpost):
    supports = "post"


class Exiting(Driftpost):
    def list(self, request):
        sys.exit(0)


class Hanging(Driftpost):
    def list(self, request):
        while True:
            with contextlib.suppress(Exception):
                time.sleep(60)


@pytest.mark.parametrize(
    ("name", "complaint"), [("Exiting", "raised SystemExit"), ("Hanging", "within 0.3 s")]
)
def test_a_class_that_exits_or_hangs_fails_the_run_with_the_place(name, complaint, monkeypatch):
    monkeypatch.setattr(time_limit, "ANSWER_TIME_S", 0.3)
    monkeypatch.setattr(sys, "gettrace", lambda: None)  # as without coverage
    [violation] = run(LIST, Target(impl=f"{__name__}:{name}")).violations
    assert complaint in violation.finding.text
    assert violation.finding.traceback[-3].endswith("in list")


@pytest.mark.parametrize("code", ["1 / 0", "raise SystemExit"])
def test_a_module_that_fails_on_import_is_told_with_its_line(code, sim, tmp_path):
    (tmp_path / "mine.py").write_text(f"\n{code}\n")
    done = sim("fuzz", "--impl", "mine:Engine")
    assert done.returncode == 2
    assert 'File "mine.py", line 2' in done.stderr


def test_a_messages_package_in_the_current_folder_is_the_one_tested(sim, tmp_path):
    shutil.copytree(Path(messages.__file__).parent, tmp_path / "messages")
    with (tmp_path / "messages/__init__.py").open("a") as file:
        file.write("print('the fork')\n")
    done = sim("fuzz", "--runs", 1, "--jobs", 1, "--impl", "sim.files.port.driftpost:Driftpost")
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "the fork")


def test_a_module_named_messages_can_be_tested_beside_service_scenarios(
    sim, tmp_path, scenarios_folder
):
    (tmp_path / "messages.py").write_text("class Engine:\n  start = None")
    service = next((scenarios_folder / "service").rglob("*.yaml"))
    (tmp_path / "s.yaml").write_text(dumps(LIST))
    done = sim("run", service, "s.yaml", "--impl", "messages:Engine", "--report", "report")
    assert (done.returncode, "Engine() takes no arguments" in done.stdout) == (1, True)


def test_a_failure_that_does_not_repeat_is_still_told(sim, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from sim.files.port.driftpost import Driftpost\n"
        "once = [KeyError('only once')]\n"
        "class Engine(Driftpost):\n"
        "    def list(self, request):\n"
        "        if once: raise once.pop()\n"
        "        return super().list(request)\n"
    )
    done = sim("fuzz", "--jobs", 1, "--impl", "mine:Engine", "--report", "report")
    assert done.returncode == 1
    assert "KeyError: 'only once'" in done.stdout
    assert "a replay may not show it" in done.stdout


def test_the_generator_leaves_out_what_is_not_supported():
    plan = Plan("files", 0, Target(impl=f"{__name__}:Minimal"))
    for seed in range(20):
        trace = trace_of(plan.scenario(seed), plan.target)
        made = {type(event.request) for event in trace if hasattr(event, "request")}
        assert made
        assert made <= {REQUESTS[name] for name in REQUIRED}


def test_a_green_run_names_the_calls_that_it_could_not_test(sim, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from sim.files.port.driftpost import Driftpost\n"
        "class Engine(Driftpost): supports = Driftpost.supports - {'post', 'heldAt', 'watch'}"
    )
    done = sim("fuzz", "--runs", 1, "--jobs", 1, "--impl", "mine:Engine", "--report", "report")
    assert "2 unsupported calls not tested." in done.stdout
    assert "not tested: post, heldAt" in done.stdout
    assert "not tested: post, heldAt." in (tmp_path / "report/index.html").read_text()
    results = json.loads((tmp_path / "report/results.json").read_text())
    assert results["unsupported"] == ["post", "heldAt"]


def test_a_class_that_raises_fails_the_run_with_the_request():
    [violation] = run(LIST, Target(impl=f"{__name__}:Raising")).violations
    assert "KeyError: 'inbox'\nrequest: List(" in violation.finding.text


def test_the_adapter_plays_the_same_trace_when_it_is_loaded_as_a_class(scenarios_folder):
    scenario = load(scenarios_folder / "files/receipts.yaml")
    loaded = Target(impl="sim.files.port.driftpost:Driftpost")
    assert digest(trace_of(scenario, loaded)) == digest(trace_of(scenario))


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_the_real_disk_code_keeps_every_rule(first, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)  # Nothing here loses power.
    target = Target(impl="tests.sim.files.real_disk:OnRealDisk", chosen_rules="safe")
    tally = run_batch(Plan("files", 5, target), range(first, first + 50))
    assert not tally.broken
    assert tally.counts["rename.reach"]


@pytest.mark.parametrize(
    ("kind", "value", "read"),
    [
        (tuple[str, ...], {}, ()),
        (answers.Timers, [], answers.Timers()),
        (answers.Timers, {"wakeAt": 1.5e3, "refreshAt": None}, answers.Timers(1500)),
        (answers.Recipients, ["a"], ("a",)),
    ],
)
def test_an_answer_may_be_spelt_as_other_languages_do(kind, value, read):
    assert reader_for(kind)(value, "ok") == read


@pytest.mark.parametrize("value", [True, "1", None, 1e300])
def test_a_number_must_be_one(value):
    with pytest.raises(WrongForm):
        reader_for(int)(value, "ok")


def test_the_docs_page_names_every_call_and_feature():
    page = (Path(__file__).parents[3] / "docs/own-implementation.md").read_text()
    assert [name for name in (*REQUESTS, *FEATURES) if f"| `{name}` |" not in page] == []
