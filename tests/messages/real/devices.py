"""A device as a test sees it: through the library, the command, or a process of its own."""

import io
import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import attrs
import pytest

from messages.cli import main
from messages.real import FolderEngine, open_folder

T = TypeVar("T")
PATIENCE_S = 60


@attrs.frozen
class Outcome:
    status: int
    out: str
    err: str


def run(*argv: str, stdin: bytes = b"") -> Outcome:
    out, err = io.StringIO(), io.StringIO()
    piped = patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
    with redirect_stdout(out), redirect_stderr(err), piped:
        return Outcome(main(argv), out.getvalue(), err.getvalue())


@attrs.frozen
class Device:
    world: Path
    state: Path
    person: str
    _processes: list[subprocess.Popen[str]] = attrs.Factory(list)

    @property
    def options(self) -> list[str]:
        return ["--world", str(self.world), "--state", str(self.state), "--person", self.person]

    def open(self) -> FolderEngine:
        return open_folder(self.world, state=self.state, person=self.person)

    def run(self, *argv: str, stdin: bytes = b"") -> Outcome:
        return run(*self.options, *argv, stdin=stdin)

    def ask(self, *argv: str, stdin: bytes = b"") -> Any:
        outcome = self.run(*argv, "--json", stdin=stdin)
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    def ids(self, *argv: str) -> list[str]:
        return [each["id"] for each in self.ask(*argv)["messages"]]

    def start(self, *argv: str, **options: Any) -> subprocess.Popen[str]:
        command = ["messages", *self.options, *argv]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(command, text=True, **(pipes | options))
        self._processes.append(process)
        return process

    def end_processes(self) -> None:
        for process in self._processes:
            with process:
                process.kill()


def listeners(seen_from: Device) -> list[str]:
    return [each["name"] for each in seen_from.ask("who")["participants"] if each["listening"]]


def tree(folder: Path) -> dict[str, bytes]:
    files = (each for each in folder.rglob("*") if each.is_file())
    return {str(each.relative_to(folder)): each.read_bytes() for each in files}


def carry(source: Path, target: Path) -> None:
    """One direction of a sync, in which newer files win and nothing is removed."""
    for path in tree(source):
        file, copy = source / path, target / path
        if not copy.exists() or copy.stat().st_mtime_ns < file.stat().st_mtime_ns:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, copy)


def need(program: str) -> None:
    if shutil.which(program) is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"{program} is not installed")


def eventually(probe: Callable[[], T | None]) -> T:
    deadline_s = time.monotonic() + PATIENCE_S
    while not (found := probe()):
        assert time.monotonic() < deadline_s, "it never came about"
        time.sleep(0.02)
    return found
