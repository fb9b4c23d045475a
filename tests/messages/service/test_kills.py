import signal
import subprocess
import sys
from pathlib import Path
from random import Random

from messages.service import Outbox, State, pump_outbox
from tests.messages.service.world import World

SENDER = Path(__file__).with_name("sender.py")


def acknowledged_until_killed(folder, run, lines):
    command = [sys.executable, SENDER, folder, str(run)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            printed = [child.stdout.readline() for _ in range(lines)]
        finally:
            child.kill()
        printed += child.stdout.readlines()
    assert child.returncode == -signal.SIGKILL
    return [line.split() for line in printed]


def test_killed_processes_lose_nothing_acknowledged_and_store_nothing_twice(tmp_path, open_db):
    World(setup := open_db(tmp_path / "service.db"))
    setup.close()  # With no connection left open, each run has to recover the last one's log.
    steps = {"queued": [], "sent": [], "read": []}
    for run, lines in enumerate([10, 11, 12, 13]):  # one kill after each kind of step
        for step, body in acknowledged_until_killed(tmp_path, run, lines):
            steps[step].append(body)

    world = World(open_db(tmp_path / "service.db"))
    stored = {m.body: m.status for m in world.service.history("bo", "pair", limit=1_000)}
    assert set(steps["sent"]) <= set(stored)
    assert {stored[body] for body in steps["read"]} == {State.READ}

    db = open_db(tmp_path / "outbox.db")
    outbox = Outbox(db, "ada", clock=world.clock, random=Random(9))
    pump_outbox(outbox, world.service.send)
    assert outbox.entries() == ()
    bodies = [message.body for message in world.service.history("bo", "pair", limit=1_000)]
    assert [body for body in bodies if body in steps["queued"]] == steps["queued"]
    assert {each.execute("PRAGMA integrity_check").fetchone()[0] for each in (db, world.db)} == {
        "ok"
    }
