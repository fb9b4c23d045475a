"""Engines on in-memory disks, with a clock set by hand and a sync that copies files."""

import json
from contextlib import contextmanager
from random import Random

import pytest

from messages import Engine, Participant, Refused
from sim.kernel.disk import MemoryDisk
from sim.kernel.files import Crash


class WatchedDisk(MemoryDisk):
    """Records what an engine does to it, and can fail."""

    def __init__(self, outgoing):
        super().__init__()
        self.reads = []
        self.writes = []
        self.read_only = False
        self.writes_left = None
        self._outgoing = outgoing

    def read(self, path, limit):
        data = super().read(path, limit)
        self.reads.append(path)
        return data

    def write(self, path, data, *, replace=True):
        self._check_writable()
        super().write(path, data, replace=replace)
        self._changed(path, data)

    def remove(self, path):
        self._check_writable()
        if path in self.files:
            super().remove(path)
            self._changed(path, None)

    def _check_writable(self):
        if self.read_only:
            raise PermissionError("read-only disk")
        if self.writes_left == 0:
            raise Crash
        if self.writes_left is not None:
            self.writes_left -= 1

    def _changed(self, path, data):
        self.writes.append(path)
        if not path.startswith("local/"):
            self._outgoing[path] = data


class Device:
    def __init__(self, world, name, person, disk):
        self.name = name
        self.person = person
        self.disk = disk
        self.skew_ms = 0
        self._world = world
        self.restart()

    def restart(self, **options):
        self.disk.writes_left = None
        self.engine = Engine(
            self.disk,
            lambda: self._world.now_ms + self.skew_ms,
            self._world.rng,
            name=self.name,
            person=self.person,
            **options,
        )
        self.user = self.engine.caller()

    def join(self, name, account=None):
        return self.engine.join(name, name, account)

    def stored(self, path):
        return json.loads(self.disk.files[path])

    def holds(self, message_id):
        """Whether any file is named for this id."""
        return any(message_id in path for path in self.disk.files)

    def drop(self, folder="messages", *, stamp_ms=None, without=(), **fields):
        """Make a file from Zed land here and nowhere else. Returns its id."""
        stamp_ms = self._world.now_ms if stamp_ms is None else stamp_ms
        message_id = f"{stamp_ms:013d}-zed-{self._world.rng.randrange(10**6):06d}"
        whole = {"from": "Zed", "kind": "person", "account": "zed", "at": stamp_ms, "body": "hi"}
        whole |= ({"to": "*"} if folder == "messages" else {}) | fields
        kept = {name: value for name, value in whole.items() if name not in without}
        self.put(f"agents/{folder}/{message_id}.json", kept)
        return message_id

    def put(self, path, fields):
        self.disk.put(path, json.dumps(fields).encode())


class World:
    def __init__(self):
        self.now_ms = 1_800_000_000_000
        self.rng = Random(0)
        self._devices = []
        self._outgoing = {}  # Of two writes to one path, the later wins.

    def disk(self, files=()):
        disk = WatchedDisk(self._outgoing)
        for path, data in dict(files).items():
            disk.put(path, data)
        return disk

    def device(self, name, person, account=None, *, files=None):
        """Start an engine on `files`, or else on a synced copy of the world."""
        if files is None:
            self.sync()
            there = self._devices[0].disk.files if self._devices else {}
            files = {path: data for path, data in there.items() if not path.startswith("local/")}
        device = Device(self, name, Participant.person(person, account), self.disk(files))
        self._devices.append(device)
        self.sync()
        return device

    def wait(self, span_ms):
        self.now_ms += span_ms

    def sync(self):
        """Tick every engine and copy what changed, until nothing does."""
        for _ in range(10):
            changes = self._outgoing.copy()
            self._outgoing.clear()
            for device in self._devices:
                for path, data in changes.items():
                    if device.disk.files.get(path) != data:
                        device.disk.put(path, data)
            for device in self._devices:
                device.engine.tick()
            if not self._outgoing:
                return
        pytest.fail("the engines keep rewriting files")


@pytest.fixture(scope="session")
def new_world():
    """For Hypothesis tests, which need a world for each example."""
    return World


@pytest.fixture
def world():
    return World()


@pytest.fixture
def east(world):
    """Ada's device, the first on the world."""
    return world.device("east", "Ada")


@pytest.fixture
def only(east):
    """Ada's device, whose host knows that the world has no other."""
    east.restart(alone=True)
    return east


@pytest.fixture
def west(world, east):
    """Bo's device."""
    return world.device("west", "Bo")


@pytest.fixture(scope="session")
def refused():
    @contextmanager
    def expecting(code):
        with pytest.raises(Refused) as caught:
            yield caught
        assert caught.value.code == code

    return expecting


@pytest.fixture(scope="session")
def ids():
    return lambda found: [each.id for each in found]


@pytest.fixture
def scout(world, west):
    scout = west.join("scout")
    world.sync()
    world.wait(5000)
    return scout


@pytest.fixture
def lost(world, east, west, scout):
    """Ada's message to a name that was given up before her roster knew."""
    west.engine.rename("scout", "pilot")
    world.wait(5000)
    sent = east.user.send("scout", "hi")
    world.sync()
    return sent


@pytest.fixture(scope="session")
def reasons():
    """Why each of a sender's undelivered messages is so."""
    return lambda sender: [u.reason for each in sender.list(sent=True) for u in each.undelivered]
