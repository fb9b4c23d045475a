"""A device's state folder: the device's name, its world, and where the two folders last were.

1. A world has no id of its own, since two devices may each make it before their first sync. A
   device recognises its world by its own presence file, or by a marker file, which is still there
   after another device has run `forget`.
2. A state folder is a copy if its inode is not the one that it recorded. The exception is a move to
   another file system on the same machine, which leaves no original behind.
"""

import json
import os
import re
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Self

import attrs

from messages.disk import DEVICE_FILE, IGNORE_FILE, PRESENCE
from messages.ids import slug
from messages.keys import encode_key
from messages.real.disk import RealDisk
from messages.real.lock import FileLock

ENGINE_FILE = "local/agents/engine"
_LOCATION_FILE = "local/agents/location.json"
_ENGINE_NAME = re.compile(rb"[a-z0-9-]{1,64}")

FolderId = list[int] | None  # [file system, inode], as JSON stores it. None: there is no folder.


class StateUnusable(OSError):
    """The state folder is gone, or is a copy. No later call will succeed."""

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
    world_id: FolderId
    parent_id: FolderId  # of the folder that holds the world
    agents_id: FolderId
    machine: str
    state: str
    state_inode: int
    marked: bool  # whether the device's marker file is in the world; version 1 wrote none

    @classmethod
    def of(cls, world: Path, state: Path, *, marked: bool) -> Self:
        return cls(
            world=str(world),
            world_id=_folder_id(world),
            parent_id=_folder_id(world.parent),
            agents_id=_folder_id(world / "agents"),
            machine=machine_id(),
            state=str(state),
            state_inode=(state / "agents").stat().st_ino,
            marked=marked,
        )


class StateFolder:
    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))
        self._disk = RealDisk(self.path, self.path, "unnamed")  # used only for `local/` paths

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

    def assign_name(self, *, replace: bool) -> None:
        """Give the device a random name, if it has none or `replace` is set."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._disk.lock():
            self.engine = StateFolder(self.path).engine  # Another process may have been first.
            if replace or self.engine is None:
                host = slug(os.uname().nodename.partition(".")[0])
                self.engine = f"{host}-{os.urandom(4).hex()}"
                self._disk.remove_temporary_files()
                self._disk.write(ENGINE_FILE, f"{self.engine}\n".encode())

    def record_location(self, world: Path) -> None:
        marked = os.path.lexists(f"{world}/{self._marker_path()}")
        if (now := Location.of(world, self.path, marked=marked)) != self.location:
            # Not orjson, which refuses a path that is not UTF-8.
            self._disk.write(_LOCATION_FILE, json.dumps(attrs.asdict(now)).encode())
            self.location = now

    def presence_path(self) -> str:
        return f"{PRESENCE}/{encode_key(self.engine or '')}.json"

    def is_in_use(self) -> bool:
        """Whether it holds a device with somebody signed in. A failed `init` signs nobody in."""
        return self.engine is not None and (self.path / DEVICE_FILE.partition("/")[2]).exists()

    def _marker_path(self) -> str:
        return f"agents/.joined-{self.engine}"

    def write_marker(self, world: Path) -> None:
        assert self.engine is not None
        if not os.path.lexists(f"{world}/{self._marker_path()}"):
            RealDisk(world, self.path, self.engine).write(self._marker_path(), b"joined\n")

    def has_joined(self, world: Path) -> bool:
        own_files = (self.presence_path(), self._marker_path())
        if any(os.path.lexists(f"{world}/{path}") for path in own_files):
            return True
        unmarked = self.location is None or not self.location.marked
        return unmarked and self.was_last_at(world) and is_world(world)

    def was_last_at(self, world: Path) -> bool:
        if self.location is None:
            return self.path.name == _default_name(world)
        return self.location.world == str(world)

    def world_has_moved(self) -> bool:
        """Whether its world is no longer where it was."""
        return self.location is None or not self.has_joined(Path(self.location.world))

    def looks_unmounted(self, world: Path) -> bool:
        """For a path with no world: whether it seems to be on a drive that is not mounted."""
        if self.location is None:
            return world.exists() and self.is_in_use()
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


class DefaultStateFolders:
    """The state folders in the platform's state directory: one for each copy of a world."""

    def __init__(self) -> None:
        import platformdirs  # Slow to import, and often not needed.

        self.root = platformdirs.user_state_path("driftpost")
        self._all = self._find_all()

    def _find_all(self) -> list[StateFolder]:
        found = []
        for path in sorted(self.root.glob("*")):
            with suppress(OSError):
                if (state := StateFolder(path)).engine is not None:
                    found.append(state)
        return found

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Several `init`s at once must not each make a device."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(f"{self.root}/.lock"):
            self._all = self._find_all()
            yield

    def last_at(self, world: Path) -> list[StateFolder]:
        return [each for each in self._all if each.was_last_at(world)]

    def candidates(self, world: Path) -> list[StateFolder]:
        """The state folders that may belong to this copy of a world. Usually there is one."""
        joined = [each for each in self._all if each.has_joined(world)]
        agents_id = _folder_id(world / "agents")
        return (
            [each for each in joined if each.location and each.location.agents_id == agents_id]
            or [each for each in self.last_at(world) if each in joined]
            # A device whose own copy of the world is still in place does not own this copy too.
            or [each for each in joined if each.world_has_moved()]
        )

    def unused(self, world: Path) -> StateFolder:
        path, numbers = self.root / _default_name(world), count(2)
        while (state := StateFolder(path)).is_in_use():
            path = path.with_name(f"{_default_name(world)}-{next(numbers)}")
        return state


def machine_id() -> str:
    """The same for every state folder on one machine. It is a hash, since others can read it."""
    try:
        found = Path("/etc/machine-id").read_bytes().strip()
    except OSError:
        found = b""
    return f"{zlib.crc32(found or os.fsencode(os.uname().nodename)):08x}"


def _default_name(world: Path) -> str:
    import hashlib  # Slow to import, and often not needed.

    return f"{slug(world.name)}-{hashlib.sha256(os.fsencode(world)).hexdigest()[:12]}"


def _folder_id(path: Path) -> FolderId:
    try:
        status = path.lstat()
    except OSError:
        return None
    return [status.st_dev, status.st_ino] if stat.S_ISDIR(status.st_mode) else None
