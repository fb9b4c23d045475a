"""The disk as one process sees it. It records each operation, and can fail between any two."""

from collections.abc import Callable, Collection, Sequence

import attrs

from sim.files import spec
from sim.files.actors.device import Device
from sim.files.events import Call, Denied, Loaded, Removed, Warned, Wrote, WroteLocal
from sim.files.port.host import DiskError, FileTooLarge, RosterEntry
from sim.kernel.files import Crash
from sim.kernel.link import LinkActor

_MAIL = (spec.MESSAGES, spec.CHAT)
_MAIL_AND_RECEIPTS = (*_MAIL, spec.RECEIPTS)
_BAD_PARTS = frozenset(("", ".", ".."))


@attrs.define
class CallFaults:
    """The faults that a step has asked for inside its call."""

    crash_in: int | None = None  # counts down writes and removals
    arrive_in: int | None = None  # counts down operations on synced files
    clash: bool = False  # The next message's path is taken just before it is written.


class ProcessHost:
    """The port's `Host`."""

    def __init__(
        self,
        device: Device,
        link: LinkActor,
        faults: CallFaults,
        on_change: Callable[[str, bytes | None], None],
    ) -> None:
        self.now_ms = 0
        self.changed: Sequence[str] = ()
        self.call: Call  # the one in progress
        self._device = device
        self._files = device.disk.files
        self._link = link
        self._faults = faults
        self._on_change = on_change

    @property
    def roster(self) -> tuple[RosterEntry, ...]:
        return self._device.roster.entries()

    def read(self, path: str, limit: int | None = None) -> bytes | None:
        if self._device.fault or self._faults.arrive_in:
            self._before_operation(path, works_on="readOnly")
        data = self._files.get(path)
        if data is not None:
            if limit is not None and len(data) > limit:
                raise FileTooLarge(path)
            if path.startswith(_MAIL_AND_RECEIPTS):
                self.call.ops.append(Loaded(path, len(data)))
        return data

    def list(self, folder: str) -> Collection[str]:
        if self._device.fault == "gone" and not folder.startswith(spec.LOCAL):
            self._deny(folder)
        return self._device.disk.names(folder.rstrip("/"))

    def write(self, path: str, data: bytes, *, exclusive: bool = False) -> None:
        is_new = path not in self._files
        if is_new and not _BAD_PARTS.isdisjoint(path.split("/")):
            raise ValueError(f"{path[:200]!r} is not a relative path inside the world")
        self._before_change(path)
        if self._faults.clash and path.startswith(_MAIL):
            self._faults.clash = False
            self._link.occupy(path, self._device.name)
        if exclusive and path in self._files:
            raise FileExistsError(path)
        self._device.disk.store(path, data)
        if path.startswith(spec.LOCAL):
            self.call.ops.append(WroteLocal(path, len(data)))
            if is_new:
                self._device.note_local_write(path, self.call.request)
        else:
            self.call.ops.append(Wrote(path, data))
        self._on_change(path, data)

    def remove(self, path: str) -> None:
        if path in self._files:
            self._before_change(path)
            self._device.disk.store(path, None)
            if not path.startswith(spec.LOCAL):
                self.call.ops.append(Removed(path))
            self._on_change(path, None)

    def warn(self, path: str) -> None:
        self.call.ops.append(Warned(path))

    def _before_change(self, path: str) -> None:
        self._before_operation(path, works_on="unreadable")
        self._device.writes += 1
        if self._device.writes in self._device.restart_before:
            raise Crash(self._files)
        if self._faults.crash_in is not None:
            self._faults.crash_in -= 1
            if self._faults.crash_in <= 0:
                raise Crash(self._files)

    def _before_operation(self, path: str, works_on: str) -> None:
        if path.startswith(spec.LOCAL):
            return
        if self._device.fault not in (None, works_on):
            self._deny(path)
        if self._faults.arrive_in:
            self._faults.arrive_in -= 1
            if not self._faults.arrive_in:
                self._link.land_all(self._device.name)

    def _deny(self, path: str) -> None:
        assert self._device.fault
        self.call.ops.append(Denied(path))
        raise DiskError(self._device.fault)
