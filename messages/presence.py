"""Presence: each engine owns one synced file, with its participants and a reading of its clock."""

from contextlib import suppress

import attrs

from messages import codec
from messages.activity import NO_ACTIVITY, Activity, LocalActivity, Status
from messages.device import Device
from messages.disk import PRESENCE, Disk, write_synced
from messages.errors import Refused
from messages.folder import Flaw, Folder
from messages.keys import check_key, decode_key, encode_key, is_encoded_key
from messages.participant import Participant
from messages.residents import FIELDS, Residents
from messages.text import quoted

PRESENCE_MAX_BYTES = 1024 * 1024
REFRESH_MS = 60 * 60 * 1000
RETRY_MS = 60 * 1000  # after a write that failed


@attrs.frozen
class Presence:
    engine: str
    clock_ms: int  # It may be stale, so it is only a lower bound on that engine's time.
    residents: Residents
    activity: Activity = NO_ACTIVITY
    machine: str | None = None  # A file of format 1 does not say.

    @property
    def participants(self) -> tuple[Participant, ...]:
        return self.residents.participants

    def encode(self) -> bytes:
        fields = {"engine": self.engine, "machine": self.machine, "clock": self.clock_ms}
        return codec.encode({**fields, **self.residents.fields, **self.activity.to_fields()})


class Peers:
    """The other engines as their presence files show them, and this engine's own file."""

    def __init__(self, disk: Disk, device: Device, engine: str, machine: str) -> None:
        self.engine = check_key(engine)
        self.machine = check_key(machine)
        self.others: dict[str, Presence | None] = {}  # None: its file has not been readable yet
        self.epoch = 0  # counts the times that a reading was seen to advance
        self.advanced_in: dict[str, int] = {}  # engine -> epoch of its latest advance
        self.revision = 0  # counts the changes to who is on the other engines
        self.activity = LocalActivity(disk)
        self._disk = disk
        self._device = device
        self._stem = encode_key(engine)
        self._unreadable: list[str] = []  # files to try again, although they have not changed
        self._last_readings: dict[str, int] = {}  # kept while a file is away being replaced
        self._written: tuple[bytes, Presence] | None = None  # so that it need not be decoded
        self._failed_ms: int | None = None
        self._residents: dict[str, tuple[object, Residents]] = {}  # stored and decoded
        self._files = Folder(disk, PRESENCE, is_encoded_key, self._decode, PRESENCE_MAX_BYTES)

    def _decode(self, stem: str, data: bytes) -> Presence:
        if self._written and self._written[0] == data:
            return self._written[1]
        fields = codec.decode(data)
        stored = [fields.get(name) for name in FIELDS]
        known = self._residents.get(stem)
        if known is None or not _is_same(known[0], stored):  # Most often, only the reading is new.
            known = self._residents[stem] = (stored, Residents.from_fields(fields))
        return Presence(
            codec.checked(fields.get("engine"), str),
            codec.stamp(fields.get("clock")),
            known[1],
            Activity.from_fields(fields),
            codec.checked(fields["machine"], str) if "machine" in fields else None,
        )

    def refresh(self) -> None:
        changed = self._files.refresh()
        if self._unreadable:
            changed, self._unreadable = [*self._unreadable, *changed], []
        for stem in changed:
            if stem != self._stem:
                self._update_peer(stem)

    def _update_peer(self, stem: str) -> None:
        engine, found = decode_key(stem), self._files.get(stem)
        before = self.others.get(engine)
        if isinstance(found, Flaw) and stem in self._files:
            self.others[engine] = before  # Half-written: what it last said still stands.
            self.revision += before is None
            if found is Flaw.UNREADABLE and stem not in self._unreadable:
                self._unreadable.append(stem)
        elif isinstance(found, Flaw) or found.engine != engine:  # Gone, or a conflict copy.
            self.others.pop(engine, None)
            self.revision += 1
        else:
            self.others[engine] = found
            earlier_ms = self._last_readings.get(engine)
            self._last_readings[engine] = found.clock_ms
            if earlier_ms is not None and found.clock_ms > earlier_ms:
                self.epoch += 1
                self.advanced_in[engine] = self.epoch
            if not before or found.residents != before.residents:
                self.revision += 1

    def other_machines(self) -> dict[str, Presence | None]:
        """The engines that are not known to share this machine, and so its clock."""
        return {e: p for e, p in self.others.items() if p is None or p.machine != self.machine}

    def readings(self) -> dict[str, int]:
        """By machine, the latest reading of each other clock."""
        found: dict[str, int] = {}
        for other in filter(None, self.others.values()):
            if (machine := other.machine or other.engine) != self.machine:
                found[machine] = max(found.get(machine, other.clock_ms), other.clock_ms)
        return found

    def devices(self) -> dict[str, Residents | None]:
        """By engine, this one first."""
        others = {e: p.residents if p else None for e, p in sorted(self.others.items())}
        return {self.engine: self._device.state().residents, **others}

    def statuses(self, now_ms: int) -> dict[str, Status]:
        """By key. For a participant on several devices, the most recently active one."""
        own, activity = self._files.get(self._stem), self.activity.load()
        written_ms = own.clock_ms if isinstance(own, Presence) else None
        found = {
            each.key: Status(
                each.key in activity.listening, activity.last_heard_ms(each.key, written_ms)
            )
            for each in self._device.participants()
        }
        for other in filter(None, self.others.values()):
            for each in other.participants:
                status = other.activity.status(each.key, other.clock_ms, now_ms)
                found[each.key] = max(
                    found.get(each.key, status),
                    status,
                    key=lambda status: (status.listening, status.last_heard_ms or 0),
                )
        return found

    def refresh_due_ms(self, now_ms: int) -> int:
        """When this engine's file next needs writing: at once, if it is out of date."""
        own = self._files.get(self._stem)
        if isinstance(own, Flaw) or own.clock_ms > now_ms:
            return now_ms
        residents, activity = self._device.state().residents, self.activity.load()
        if own.residents is not residents and own.residents != residents:
            return now_ms
        if own.machine != self.machine or activity.is_news_after(own.activity):
            return now_ms
        return own.clock_ms + REFRESH_MS

    def next_try_ms(self, now_ms: int) -> int:
        due_ms, failed_ms = self.refresh_due_ms(now_ms), self._failed_ms
        return due_ms if failed_ms is None else max(due_ms, min(failed_ms, now_ms) + RETRY_MS)

    def publish_if_due(self, now_ms: int) -> bool:
        if now_ms < self.refresh_due_ms(now_ms):
            return False
        self._failed_ms = now_ms
        with self._disk.lock():
            residents = self._device.state().residents
            here = residents.participants
            activity = self.activity.for_publishing([each.key for each in here], now_ms)
            own = Presence(self.engine, now_ms, residents, activity, self.machine)
            self._written = (data := own.encode(), own)
            before = self._files.get(self._stem)
            joining = isinstance(before, Flaw) or before.participants != here  # Else it is upkeep.
            write_synced(self._disk, self._files.path_of(self._stem), data, amend=joining)
        self._failed_ms = None
        self.refresh()
        return True

    def other(self, engine: str) -> Presence | None:
        if engine not in self.others:
            known = ", ".join(map(quoted, sorted(self.others))) or "none"
            raise Refused(
                "unknown-engine", f"No other engine is {quoted(engine)}. Others: {known}."
            )
        return self.others[engine]

    def forget(self, engine: str) -> None:
        self._disk.remove(self._files.path_of(encode_key(engine)))
        self.refresh()


def _is_same(one: object, other: object) -> bool:
    with suppress(RecursionError):  # The parser takes deeper nesting than a comparison does.
        return one == other
    return False
