import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random

import pytest

from messages.service import Outbox, Service, State, connect, pump_outbox

HOUR_MS = 3_600_000


def run_and_kill(root: Path, folder: Path, names: str, hour: int, lines: int) -> list[str]:
    """Run a writer for each letter of `names`, kill -9 them in mid-flow, and return their word."""
    command = [sys.executable, "-m", "tests.messages.service.writer", str(folder)]
    said = []
    with ExitStack() as stack:
        outputs = []
        for name in names:
            arguments = [*command, name, str(hour * HOUR_MS)]
            writer = subprocess.Popen(arguments, cwd=root, stdout=subprocess.PIPE, text=True)
            stack.enter_context(writer)
            stack.callback(writer.kill)
            assert writer.stdout is not None
            outputs.append((writer, writer.stdout))
        for _, output in outputs:
            said += [output.readline() for _ in range(lines)]
        for writer, output in outputs:
            assert writer.poll() is None
            writer.kill()
            said += output.readlines()
    return said


def assert_nothing_lost(folder: Path, said: list[str]) -> None:
    acknowledged: dict[str, set[str]] = {"queued": set(), "sent": set(), "read": set()}
    for what, key in map(str.split, said):
        acknowledged[what].add(key)
    with closing(connect(folder / "service.db")) as db, closing(connect(folder / "outbox.db")) as o:
        service = Service(db, clock=lambda: 9 * HOUR_MS)
        outbox = Outbox(o, "ada", clock=lambda: 9 * HOUR_MS, random=Random(0))
        stored = service.history("ada", "c", limit=1000)
        read = [m for m in stored if m.status is State.READ]
        assert {m.body for m in stored} >= acknowledged["sent"]
        assert {m.body for m in read} >= acknowledged["read"] != set()
        heard = [e.message_id for e in service.feed("ada", limit=1000) if e.status is State.READ]
        assert sorted(heard) == [m.id for m in read]

        pump_outbox(outbox, service.send)
        bodies = [m.body for m in service.history("ada", "c", limit=1000)]
        assert len(bodies) == len(set(bodies))
        assert set(bodies) >= acknowledged["queued"]


def test_every_acknowledged_write_survives_kill_9(
    tmp_path: Path, pytestconfig: pytest.Config
) -> None:
    said = []
    for hour, name in enumerate("abc"):
        said += run_and_kill(pytestconfig.rootpath, tmp_path, name, hour, lines=7 + hour)
    assert_nothing_lost(tmp_path, said)


def test_processes_can_create_and_share_the_same_files(
    tmp_path: Path, pytestconfig: pytest.Config
) -> None:
    assert_nothing_lost(tmp_path, run_and_kill(pytestconfig.rootpath, tmp_path, "abc", 0, lines=6))
