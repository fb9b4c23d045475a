"""A `RealDisk` that refuses to work if its world is gone, or its state folder is gone or copied.

A clone of a whole disk looks just like the original. So the device gives each presence file that
it writes a serial number. If the world shows a higher number than this state folder last wrote, a
copy of the state folder is in use.
"""

import errno
import os
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from messages import codec
from messages.disk import PRESENCE, Watch, WorldGone
from messages.participant import Participant, participants_from
from messages.presence import PRESENCE_MAX_BYTES
from messages.real.disk import RealDisk
from messages.real.state import ENGINE_FILE, StateFolder, StateUnusable
from messages.real.tree import Signature, signature_of
from messages.text import quoted

_SERIAL_FILE = "local/agents/serial.json"


def world_gone(world: Path) -> WorldGone:
    return WorldGone(
        f"This device's world is not at {quoted(str(world))}. Mount its drive, or use its new"
        " place if it has moved. To start afresh there, run `messages init --new`."
    )


def state_copied(state: Path) -> StateUnusable:
    return StateUnusable(
        "state-copied",
        f"The state folder {quoted(str(state))} is a copy, or a copy of it is in use, and two"
        " machines cannot be one device. `messages init` makes it a device of its own, with the"
        " same person, agents and read marks.",
    )


class DeviceDisk(RealDisk):
    _MAY_CREATE_AGENTS = False  # It would be created in the mount point of an unmounted drive.

    def __init__(self, world: Path, state: StateFolder) -> None:
        assert state.engine is not None
        super().__init__(world, state.path, state.engine)
        self.engine = state.engine
        self._state_folder = state
        self._presence_path = state.presence_path()
        self._serial = codec.LocalFile(self, _SERIAL_FILE, _serial_from, None)
        self._copy_in_use = False
        self._engine_file = f"{self.state}/{ENGINE_FILE.removeprefix('local/')}"
        self._engine_file_signature: Signature | None = None  # when it last named this device

    def check_state(self) -> None:
        if self._copy_in_use:
            raise state_copied(self.state)
        with suppress(FileNotFoundError, NotADirectoryError):
            found = signature_of(os.lstat(self._engine_file))
            name = self.engine.encode()
            if found == self._engine_file_signature or self.read(ENGINE_FILE, None).strip() == name:
                self._engine_file_signature = found
                return
        raise StateUnusable(
            "state-gone",
            f"The state folder {quoted(str(self.state))} was deleted or replaced."
            " Restore it, or run `messages init`, and start again.",
        )

    def check_world(self) -> None:
        if not self._state_folder.has_joined(self.world):
            raise world_gone(self.world)

    def is_copy_in_use(self) -> bool:
        # A writer saves its number and then publishes it. Reading in the opposite order means that
        # a write in progress is not taken for a copy's.
        published, written = self._published_serial(), self._serial.load()
        return written is not None and published > written

    def published_participants(self) -> tuple[Participant, ...]:
        with suppress(OSError, ValueError):
            return participants_from(self._published())
        return ()

    def forget_serial(self) -> None:
        self.remove(_SERIAL_FILE)

    def write(self, path: str, data: bytes, *, replace: bool = True) -> None:
        self._check(path)
        if path == self._presence_path:
            data = codec.encode({**codec.decode(data), "serial": self._next_serial()})
        try:
            super().write(path, data, replace=replace)
        except OSError:
            self._check(path)  # Give the better error if a folder has gone since the first check.
            raise

    def remove(self, path: str) -> None:
        self._check(path)
        super().remove(path)

    def watch(self, folder: str) -> Watch:
        changes = super().watch(folder)
        if folder != PRESENCE:
            return changes

        def checked_changes() -> dict[str, bool]:
            self._check(folder)  # Every call on the world refreshes the roster first.
            return dict(changes())

        return checked_changes

    def _open_watched(self, folder: str) -> int:
        try:
            return super()._open_watched(folder)
        except OSError:
            self._check(folder)  # If the whole world is gone, the folder must not read as empty.
            raise

    def _check(self, path: str) -> None:
        self.check_state()
        if not path.startswith("local/"):
            self.check_world()

    def _next_serial(self) -> int:
        with self.lock():
            self._copy_in_use = self.is_copy_in_use()
            self.check_state()
            serial = max(self._serial.load() or 0, self._published_serial()) + 1
            self._serial.save(serial, codec.encode({"serial": serial}))
            return serial

    def _published_serial(self) -> int:
        with suppress(OSError, ValueError):
            return _serial_from(self._published()) or 0
        return 0

    def _published(self) -> codec.Fields:
        return codec.decode(self.read(self._presence_path, PRESENCE_MAX_BYTES))


class ReadOnlyDisk(DeviceDisk):
    """Refuses every change, as a read-only mount does, so an engine on it writes nothing."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    write = remove = lock = _refuse


def _serial_from(fields: codec.Fields) -> int | None:
    return codec.optional_stamp(fields, "serial")
