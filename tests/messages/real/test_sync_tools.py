"""The sync tools that the docs name, run with the very commands that the docs give."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from messages import RETENTION_MS, WorldGone
from messages.real import open_folder
from messages.real.engine import wall_clock_ms
from tests.messages.real.devices import need, tree

PAGE = (Path(__file__).parents[3] / "docs/sync-tools.md").read_text()


class Pair:
    """Ada's two devices, which each made the world before they first synced."""

    def __init__(self, root, tool):
        need(tool)
        self.offset_ms = 0
        self.worlds = [root / "west", root / "east"]
        self._commands = [c for c in re.findall(r"```sh\n(.*?)```", PAGE, re.S) if tool in c]

    def start(self, side):
        """A new engine each time, as a command has."""
        world = self.worlds[side]
        return open_folder(
            world,
            state=world.with_suffix(".state"),
            person="Ada",
            announcing=False,
            clock=lambda: wall_clock_ms() + self.offset_ms,
        )

    def run(self):
        command = self._commands.pop(0) if len(self._commands) > 1 else self._commands[0]
        folders = {"HERE": str(self.worlds[0]), "THERE": str(self.worlds[1])}
        return subprocess.run(
            command, shell=True, env=os.environ | folders, capture_output=True, text=True
        )

    def sync(self):
        done = self.run()
        assert done.returncode == 0, done.stderr

    def settle(self):
        """Sync and use both devices until a round changes nothing."""
        for _ in range(5):
            before = [tree(world) for world in self.worlds]
            self.sync()
            synced = [tree(world) for world in self.worlds]
            for side in (0, 1):
                self.start(side).caller().list()
            if [tree(world) for world in self.worlds] == synced == before:
                west, east = ({p: b for p, b in files.items() if "/." not in p} for files in before)
                assert west == east
                return
        pytest.fail("the files keep changing")


@pytest.fixture(params=["unison", "rclone"])
def pair(request, tmp_path):
    pair = Pair(tmp_path, request.param)
    pair.start(0).agent("scout")
    pair.start(1)
    pair.settle()
    return pair


def test_first_sync_reads_on_two_devices_and_expiry(pair):
    scout = pair.start(0).agent("scout")
    sent = [scout.send("Ada", f"Report {n}") for n in range(8)]
    pair.settle()
    assert sorted(each.id for each in pair.start(1).caller().list()) == sorted(sent)

    earliest = {}
    for message, first in ((sent[0], 0), (sent[1], 1)):
        pair.start(first).caller().read(message)
        earliest[message] = pair.start(first).receipts_of(message)
        pair.offset_ms += 1000
        pair.start(1 - first).caller().read(message)
    pair.settle()
    for side in (0, 1):
        assert {each: pair.start(side).receipts_of(each) for each in earliest} == earliest

    pair.offset_ms += RETENTION_MS + 60_000
    pair.settle()
    for world in pair.worlds:
        assert not [path for path in tree(world) if re.search("messages|receipts", path)]
    late = pair.start(1).caller().send("scout", "Still there?")
    pair.sync()
    assert [each.id for each in pair.start(0).agent("scout").list()] == [late]


def test_an_unmounted_drive_costs_the_other_side_nothing(pair):
    west, east = pair.worlds
    (west / "notes.txt").write_text("mine")
    running = pair.start(0)
    running.caller().send("scout", "hello")
    pair.sync()
    before = tree(east)
    west.rename(west.with_name("drive"))
    west.mkdir()
    pair.offset_ms += 2 * 3_600_000
    running.tick()
    with pytest.raises(WorldGone):
        pair.start(0)
    assert pair.run().returncode != 0
    assert tree(east) == before
