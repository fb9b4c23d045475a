"""Whether a direct message has reached those whom its sender meant.

The roster lags and clocks disagree, so a message can go to a name that its holder has just given
up. Each presence file carries its participants' name periods, from which the sender can tell.
Where the files do not settle it, nothing is said.
"""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

import attrs

from messages import codec
from messages.disk import CHECKED, Disk
from messages.ids import stamp_of
from messages.keys import encode_key
from messages.message import Message
from messages.periods import held_at
from messages.receipt import Receipt
from messages.residents import UNKNOWN_NAME, Residents
from messages.sent import Meant, SentRecord, SentRecords
from messages.text import printable, quoted

Devices = Mapping[str, Residents | None]
"""By engine, this one included. None stands for a presence file that cannot be read."""


@attrs.frozen
class Undelivered:
    """One recipient that a message does not reach."""

    id: str
    name: str
    reason: str  # such as "scout had become pilot"
    now_called: str | None  # None: it has left
    resent_as: str | None = None  # the id that `resend` gave it

    def __str__(self) -> str:
        advice = f" `resend` sends it to {quoted(self.now_called)}." if self.now_called else ""
        return f"Your message {self.id} was not delivered: {printable(self.reason)}.{advice}"


def undelivered(
    message: Message, record: SentRecord, devices: Devices, receipts: Sequence[Receipt]
) -> tuple[Undelivered, ...]:
    found = []
    for name in message.names:
        meant = record.meant.get(name) or _likely_meant(message, name, devices, receipts)
        if meant is None or may_have(meant, message.id, message.names, devices):
            continue
        present = (each.find(meant.key) for each in devices.values() if each)
        now_called = next((each.name for each in present if each), None)
        receipt = next((each for each in receipts if each.key == meant.key), None)
        # A rename can take back a message that was announced. So a notice proves that it arrived
        # only if the device is forgotten, and there are no periods to go by.
        is_forgotten = now_called is None and _is_forgotten(meant.engine, devices)
        if not (receipt and (receipt.read_at_ms is not None or is_forgotten)):
            reason = undelivered_reason(name, now_called, is_forgotten=is_forgotten)
            found.append(Undelivered(message.id, name, reason, now_called, record.resent.get(name)))
    return tuple(found)


def undelivered_reason(name: str, now_called: str | None, *, is_forgotten: bool = False) -> str:
    if is_forgotten:
        return f"{name}'s device is no longer on the world"
    if now_called is None:
        return f"{name} had left"
    if now_called != name:
        return f"{name} had become {now_called}"
    return f"it is dated when {name} did not go by that name"


def _shows_periods(residents: Residents | None) -> bool:
    """False for a presence file that is absent, cannot be read, or is of format 1."""
    return bool(residents and residents.periods)


def _is_forgotten(engine: str, devices: Devices) -> bool:
    return engine not in devices and any(
        engine in each.forgotten for each in devices.values() if each
    )


def may_have(meant: Meant, message_id: str, names: Iterable[str], devices: Devices) -> bool:
    """False if the presence files show that a message to these names is not the participant's."""
    home = devices.get(meant.engine)
    if not _shows_periods(home) and not _is_forgotten(meant.engine, devices):
        return True
    if home and message_id < home.arrived_from and not home.find(meant.key):
        return True
    stamp_ms = stamp_of(message_id)
    for residents in filter(None, devices.values()):
        held = residents.periods.get(meant.key)
        if message_id in residents.arrived.get(meant.key, ()) or (
            held is None and residents.find(meant.key)
        ):
            return True
        if held and any(held_at(held, name, stamp_ms) for name in (*names, UNKNOWN_NAME)):
            return True
    return False


def _likely_meant(
    message: Message, name: str, devices: Devices, receipts: Sequence[Receipt]
) -> Meant | None:
    """For a person's message from another device: the name's one known holder, past or present."""
    if not all(map(_shows_periods, devices.values())):
        return None
    holders = dict(_holders(name, devices))
    has_arrived = any(
        message.id in ids for each in devices.values() if each for ids in each.arrived.values()
    )
    if len(holders) != 1 or has_arrived or any(each.read_at_ms is not None for each in receipts):
        return None
    return Meant(*holders.popitem())


def _holders(name: str, devices: Devices) -> Iterator[tuple[str, str]]:
    for engine, residents in devices.items():
        for key, held in residents.periods.items() if residents else ():
            if any(period.name == name for period in held):
                yield key, engine


class DeliveryCheck:
    """Finds those of one sender's messages that may be undelivered, cheaply enough for every call.

    1. Within a run, a record is looked at once for each state of the devices.
    2. Between runs, a file holds a checksum of the devices at the last check that left the sender
       nothing to be told. While they match it, no record is read.
    """

    def __init__(self, disk: Disk, sent: SentRecords, key: str) -> None:
        self._disk = disk
        self._sent = sent
        self._key = key
        self._path = f"{CHECKED}/{encode_key(key)}.json"
        self._file = codec.LocalFile(disk, self._path, lambda fields: fields.get("devices"), None)
        self._summed: tuple[Devices, int] | None = None
        self._changed: set[str] | None = None  # records written since they were last looked at
        self._devices: Devices | None = None
        self._candidates: set[str] = set()

    def is_clear(self, devices: Devices) -> bool:
        saved = self._file.load()
        return saved is not None and saved == self._checksum(devices)

    def set_clear(self, devices: Devices) -> None:
        """Hold the disk's lock from the check until this returns."""
        checksum = self._checksum(devices)
        self._file.save(checksum, codec.encode({"devices": checksum}))

    def reset(self) -> None:
        """Have the next check read the records."""
        with suppress(OSError):
            if self._file.load() is not None:
                self._disk.remove(self._path)

    def note_send(self, message_id: str, record: SentRecord, devices: Devices) -> None:
        """`devices` are those by which the message was addressed."""
        with suppress(OSError):  # The message is sent.
            if not self.is_clear(devices) or _may_miss(message_id, record, devices):
                self.reset()

    def candidates(self, devices: Devices) -> list[str]:
        records = self._sent.by(self._key)
        if self._changed is None:
            self._changed = records.follow()
        if devices != self._devices:
            self._devices, self._candidates = devices, set()
            self._changed.update(records.stems)
        for message_id in self._changed:
            record = records.get(message_id)
            if isinstance(record, SentRecord) and _may_miss(message_id, record, devices):
                self._candidates.add(message_id)
            else:
                self._candidates.discard(message_id)
        self._changed.clear()
        return sorted(self._candidates)

    def _checksum(self, devices: Devices) -> int:
        if self._summed is None or self._summed[0] != devices:
            fields = {engine: each.fields if each else {} for engine, each in devices.items()}
            self._summed = (devices, zlib.crc32(codec.encode(fields)))
        return self._summed[1]


def _may_miss(message_id: str, record: SentRecord, devices: Devices) -> bool:
    meant = record.meant
    return not all(may_have(each, message_id, meant, devices) for each in meant.values())
