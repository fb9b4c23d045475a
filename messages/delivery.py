"""Whether a direct message has reached those whom its sender meant.

The roster lags and clocks disagree, so a message can go to a name that its holder has just given
up. Each presence file carries its participants' name periods, from which the sender can tell.
Where the files do not settle it, nothing is said.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import attrs

from messages import codec
from messages.disk import Disk
from messages.ids import stamp_of
from messages.keys import encode_key
from messages.message import Message
from messages.periods import held_at
from messages.receipt import Receipt
from messages.residents import UNKNOWN_NAME, Missed, Residents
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
    is_certain: bool = True  # False: its device was forgotten, and may have had it first

    def __str__(self) -> str:
        verdict = "was not delivered" if self.is_certain else "may not have been delivered"
        advice = f" `resend` sends it to {quoted(self.now_called)}." if self.now_called else ""
        if self.now_called == self.name:
            advice = " A clock may be wrong. Once it is right, try `resend`."
        return f"Your message {self.id} {verdict}: {printable(self.reason)}.{advice}"


def undelivered(
    message: Message, record: SentRecord, devices: Devices, receipts: Sequence[Receipt]
) -> tuple[Undelivered, ...]:
    found, recipients = [], recipients_meant(message.id, record, devices)
    for name in message.names:
        meant = recipients.get(name)
        if meant is None or may_have(meant, message.id, message.names, devices):
            continue
        present = (each.find(meant.key) for each in devices.values() if each)
        now_called = next((each.name for each in present if each), None)
        receipt = next((each for each in receipts if each.key == meant.key), None)
        # A rename can take back a message that was announced. So a notice proves that it arrived
        # only if the device is forgotten, and there are no periods to go by.
        is_gone = now_called is None and is_forgotten(meant.engine, devices)
        if not (receipt and (receipt.read_at_ms is not None or is_gone)):
            reason = undelivered_reason(name, now_called, device_is_gone=is_gone)
            resent_as = record.resent.get(name)
            found.append(Undelivered(message.id, name, reason, now_called, resent_as, not is_gone))
    return tuple(found)


def undelivered_reason(name: str, now_called: str | None, *, device_is_gone: bool = False) -> str:
    if device_is_gone:
        return f"{name}'s device was forgotten before any receipt came"
    if now_called is None:
        return f"{name} had left"
    if now_called != name:
        return f"{name} had become {now_called}"
    return f"it is dated when {name} did not go by that name"


def is_forgotten(engine: str, devices: Devices) -> bool:
    return engine not in devices and any(
        engine in each.forgotten for each in devices.values() if each
    )


def may_have(meant: Meant, message_id: str, names: Iterable[str], devices: Devices) -> bool:
    """False if the presence files show that a message to these names is not the participant's."""
    for engine in (meant.engine, *meant.also_on):
        there = devices.get(engine)
        if not (there and there.periods) and not is_forgotten(engine, devices):
            return True  # Its presence file is absent, cannot be read, or is of format 1.
    home = devices.get(meant.engine)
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


def recipients_meant(message_id: str, record: SentRecord, devices: Devices) -> Mapping[str, Meant]:
    """By name. Of a person's message from another device, only those who were missed are known."""
    published = (each.missed.get(message_id, {}) for each in devices.values() if each)
    return record.meant or {name: each for found in published for name, each in found.items()}


class DeliveryCheck:
    """Finds those of one sender's messages that may be undelivered, cheaply enough for every call.

    1. Within a run, a record is looked at once for each state of the devices.
    2. Between runs, a file in `folder` holds a checksum of the devices at the last check that left
       nothing to be done. While they match it, no record is read.
    """

    def __init__(self, disk: Disk, sent: SentRecords, folder: str, key: str) -> None:
        self._disk = disk
        self._sent = sent
        self._key = key
        self._path = f"{folder}/{encode_key(key)}.json"
        self._file = codec.LocalFile(disk, self._path, lambda fields: fields.get("devices"), None)
        self._summed: tuple[Devices, int] | None = None
        self._changed: set[str] | None = None  # records written since they were last looked at
        self._devices: Devices | None = None
        self._candidates: dict[str, Mapping[str, Meant]] = {}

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
            if not self.is_clear(devices) or _missed(message_id, record, devices):
                self.reset()

    def candidates(self, devices: Devices) -> Missed:
        """Receipts are not looked at here, and one may show that the message did arrive."""
        records = self._sent.by(self._key)
        if self._changed is None:
            self._changed = records.follow()
        if devices != self._devices:
            self._devices, self._candidates = devices, {}
            self._changed.update(records.stems)
        for message_id in self._changed:
            record = records.get(message_id)
            if isinstance(record, SentRecord) and (missed := _missed(message_id, record, devices)):
                self._candidates[message_id] = missed
            else:
                self._candidates.pop(message_id, None)
        self._changed.clear()
        return self._candidates

    def _checksum(self, devices: Devices) -> int:
        if self._summed is None or self._summed[0] != devices:
            fields = {engine: each.fields if each else {} for engine, each in devices.items()}
            self._summed = (devices, zlib.crc32(codec.encode(fields)))
        return self._summed[1]


def _missed(message_id: str, record: SentRecord, devices: Devices) -> Mapping[str, Meant]:
    meant = record.meant
    return {
        name: each for name, each in meant.items() if not may_have(each, message_id, meant, devices)
    }
