import gc
import subprocess
import sys
from pathlib import Path

import pytest

from sim.cli import GC_THRESHOLD, main

gc.set_threshold(GC_THRESHOLD)  # As the command does.


@pytest.fixture(scope="session")
def scenarios_folder():
    return Path(__file__).parents[2] / "scenarios"


@pytest.fixture
def sim(tmp_path):
    """Runs the installed command in an empty folder."""

    def run(*words, **options):
        command = [Path(sys.executable).with_name("sim"), *map(str, words)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)

    return run


@pytest.fixture
def sim_here(capsys, tmp_path, monkeypatch):
    """As `sim`, but in this process, which saves the start-up."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        code = main([str(word) for word in words])
        return subprocess.CompletedProcess(words, code, *capsys.readouterr())

    return run
