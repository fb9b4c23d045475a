import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

import pytest_driftpost

GOOD = "engines: {east: {person: Ada}}\nsteps:\n  - unread_count: {by: Ada}\n    expect: 0\n"
OTHER_PLUGINS_OFF = [f"-pno:{name}" for name in ("hypothesispytest", "xdist", "anyio", "trio")]
THEIR_TEST = """
import messages, sim

def test_the_names_are_mine():
    assert sim.MINE and messages.MINE
"""


@pytest.fixture
def project(tmp_path):
    """Writes a user's project, and gives what pytest prints in it."""

    def run(files, *options, program=(sys.executable, "-m", "pytest")):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        command = [*program, "-q", "-rs", *OTHER_PLUGINS_OFF, *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    return run


def test_scenario_files_are_tests_in_a_users_project(project):
    told = project(
        {
            "good.yaml": GOOD,
            "wrong.yml": GOOD.replace("0", "1"),
            "scenarios/broken.yaml": "stpes: []\nengines:\n  east:\n    person: Ada",
        }
    )
    assert "2 failed, 1 passed" in told
    assert "wrong.yml:3  expect" in told
    assert 'broken.yaml:1: unknown scenario field "stpes". Did you mean "steps"?' in told
    assert "Traceback" not in told
    assert "The scenarios tested driftpost's library" in told


def test_other_tools_yaml_is_left_alone_and_neither_package_is_imported(project):
    files = {
        "scenarios/login.yaml": "steps:\n  - visit: /login\n  - person: bob",
        "scenarios/browsers.yaml": "engines: [chromium]\nsteps: [open]",
        "scenarios/bot.yaml": "protocol: http\nconversations: []\nsteps: []",
        "test_mine.py": "import sys\ndef test(): assert not {'sim', 'messages'} & set(sys.modules)",
    }
    assert project(files).splitlines()[-1].startswith("1 passed")


@pytest.mark.parametrize(
    "program", [(sys.executable, "-m", "pytest"), (Path(sys.executable).with_name("pytest"),)]
)
def test_a_project_keeps_its_own_sim_and_messages_and_still_runs_scenarios(project, program):
    mine = {"sim.py": "MINE = True", "messages.py": "MINE = True", "test_mine.py": THEIR_TEST}
    told = project(mine | {"wrong.yaml": GOOD.replace("0", "1")}, program=program)
    assert "1 failed, 1 passed" in told
    assert "wrong.yaml:3  expect" in told


def test_the_options_choose_what_is_tested_and_what_cannot_run_is_skipped(
    project, scenarios_folder
):
    files = {"a.yaml": (scenarios_folder / "files/rename-handover.yaml").read_text()}
    told = project(files, "--sim-mutant", "no-reach", "--sim-rules", "spec")
    assert "sim replay a.yaml --rules spec --mutant no-reach" in told
    files = {"a.yaml": (scenarios_folder / "service/group.yaml").read_text()}
    assert project(files, "--sim-exec", "unused").splitlines()[-1].startswith("1 skipped")


def test_a_project_with_its_own_sim_can_test_its_own_implementation(project):
    mine = "class Engine:\n    def __init__(self, host): 1 / 0\n    def start(self, request): ..."
    files = {"sim.py": "", "mine.py": mine, "a.yaml": "engines: {e: {person: Ada}}\nsteps: []"}
    told = project(files, "--sim-impl", "mine:Engine")
    assert 'File "mine.py", line 2' in told
    assert "The scenarios tested mine:Engine, by the spec rules." in told


def test_a_pytest_older_than_7_is_given_no_hook_that_it_would_refuse(monkeypatch):
    for name in ("version_tuple", "Parser", "Config"):
        monkeypatch.delattr(pytest, name)
    spec = importlib.util.spec_from_file_location("again", pytest_driftpost.__file__)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    assert not hasattr(module, "pytest_collect_file")
