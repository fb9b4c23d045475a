"""A device's state folder: which device it is, which world it has joined, and where both were.

1. A world has no id of its own, since two devices may each make it before their first sync. A
   device knows its world by its own presence file there or, once forgotten, by the folder's inode.
2. A state folder that is not the very folder in which its record was written is a copy. The
   exception is a move on one machine, which leaves no original behind.
"""

import json
import os
import re
import stat
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

import attrs

from messages.disk import IGNORE_FILE, PRESENCE
from messages.ids import slug
from messages.keys import encode_key
from messages.real.disk import RealDisk

ENGINE_FILE = "local/agents/engine"
_LOCATION_FILE = "local/agents/location.json"
_ENGINE_NAME = re.compile(rb"[a-z0-9-]{1,64}")

FileId = list[int] | None  # the file system and the inode


class StateUnusable(OSError):
    """The state folder no longer stands for this device. No later call will succeed."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


def is_world(folder: Path) -> bool:
    return _folder_id(folder / "agents") is not None and (
        _folder_id(folder / PRESENCE) is not None or os.path.isfile(folder / IGNORE_FILE)
    )


@attrs.frozen
class Location:
    """Where the world and the state folder were at the last start."""

    world: str
    world_id: FileId
    parent_id: FileId  # of the folder that holds the world
    agents_id: FileId
    machine: str
    state: str
    state_inode: int

    @classmethod
    def of(cls, world: Path, state: Path) -> Self:
        ids = (_folder_id(each) for each in (world, world.parent, world / "agents"))
        world_id, parent_id, agents_id = ids
        inode = (state / "agents").stat().st_ino
        return cls(str(world), world_id, parent_id, agents_id, machine_id(), str(state), inode)


class StateFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._disk = RealDisk(self.path, self.path, "unnamed")  # for its local files alone

    @cached_property
    def engine(self) -> str | None:
        """The device's name, or None if this folder holds no device."""
        with suppress(FileNotFoundError):
            if found := _ENGINE_NAME.fullmatch(self._disk.read(ENGINE_FILE, None).strip()):
                return found[0].decode()
        return None

    @cached_property
    def location(self) -> Location | None:
        """None in a folder that only version 1 has used."""
        with suppress(OSError, ValueError, TypeError, RecursionError):
            found = Location(**json.loads(self._disk.read(_LOCATION_FILE, None)))
            if isinstance(found.world, str) and isinstance(found.state, str):
                return found
        return None

    def become_device(self, *, replace: bool) -> None:
        """Make up a name for the device, if it has none or is to be a new one."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._disk.lock():
            self.engine = StateFolder(self.path).engine  # Another process may have been first.
            if replace or self.engine is None:
                host = slug(os.uname().nodename.partition(".")[0])
                self.engine = f"{host}-{os.urandom(4).hex()}"
                self._disk.remove_drafts()
                self._disk.write(ENGINE_FILE, f"{self.engine}\n".encode())

    def record_location(self, world: Path) -> None:
        if (now := Location.of(world, self.path)) != self.location:
            # Not orjson, which refuses a path that is not UTF-8.
            self._disk.write(_LOCATION_FILE, json.dumps(attrs.asdict(now)).encode())
            self.location = now

    def presence_path(self) -> str:
        return f"{PRESENCE}/{encode_key(self.engine or '')}.json"

    def has_joined(self, world: Path) -> bool:
        return os.path.lexists(f"{world}/{self.presence_path()}") or self._is_same_folder(world)

    def _is_same_folder(self, world: Path) -> bool:
        was, now = self.location, _folder_id(world / "agents")
        if was is None or now is None or not isinstance(was.agents_id, list):
            return False
        # A file system may get another number each time that it is mounted.
        return now == was.agents_id or (was.world == str(world) and now[1:] == was.agents_id[1:])

    def was_last_at(self, world: Path) -> bool:
        if self.location is None:
            return self.path.name == _default_name(world)
        return self.location.world == str(world)

    def world_has_left(self) -> bool:
        """Whether its world is no longer where it was."""
        return self.location is None or not self.has_joined(Path(self.location.world))

    def looks_unmounted(self, world: Path) -> bool:
        """Of a place that holds no world now: whether another folder has come to be there."""
        if self.location is None:
            return world.exists()
        if not self.was_last_at(world):
            return False
        if world.exists():
            return _folder_id(world) != self.location.world_id
        return _folder_id(world.parent) != self.location.parent_id

    def is_copy(self) -> bool:
        was = self.location
        if was is None or was.state_inode == (self.path / "agents").stat().st_ino:
            return False
        moved = was.machine == machine_id() and was.state != str(self.path)
        return not moved or StateFolder(Path(was.state)).engine == self.engine


class DefaultStates:
    """The state folders in the platform's place for them, each for one copy of one world."""

    def __init__(self) -> None:
        import platformdirs  # Slow to import, and often not needed.

        self.root = platformdirs.user_state_path("driftpost")
        self._all = []
        for path in sorted(self.root.glob("*")):
            with suppress(OSError):
                if (state := StateFolder(path)).engine is not None:
                    self._all.append(state)

    def last_at(self, world: Path) -> list[StateFolder]:
        return [each for each in self._all if each.was_last_at(world)]

    def candidates(self, world: Path) -> list[StateFolder]:
        """Those that may be this folder's device. Several mean that it cannot be told which."""
        joined = [each for each in self._all if each.has_joined(world)]
        agents_id = _folder_id(world / "agents")
        return (
            [each for each in joined if each.location and each.location.agents_id == agents_id]
            or [each for each in self.last_at(world) if each in joined or each.location is None]
            # While its own copy of the world is still there, this one is another device's.
            or [each for each in joined if each.world_has_left()]
        )

    def unused(self, world: Path) -> StateFolder:
        path = self.root / _default_name(world)
        while StateFolder(path).engine is not None:
            path = path.with_name(f"{_default_name(world)}-{os.urandom(2).hex()}")
        return StateFolder(path)


def machine_id() -> str:
    """The same for every state folder on one machine. It tells nothing about the machine."""
    try:
        found = Path("/etc/machine-id").read_bytes().strip()
    except OSError:
        found = b""
    return f"{zlib.crc32(found or os.fsencode(os.uname().nodename)):08x}"


def _default_name(world: Path) -> str:
    import hashlib  # Slow to import, and often not needed.

    return f"{slug(world.name)}-{hashlib.sha256(os.fsencode(world)).hexdigest()[:12]}"


def _folder_id(path: Path) -> FileId:
    try:
        status = path.lstat()
    except OSError:
        return None
    return [status.st_dev, status.st_ino] if stat.S_ISDIR(status.st_mode) else None
