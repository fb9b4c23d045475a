"""Whether a direct message has reached those whom its sender meant.

The roster lags and clocks disagree, so a message can go to a name that its holder has just given
up. Each presence file carries its participants' name periods, from which the sender can tell.
Where the files do not settle it, nothing is said.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import attrs

from messages.folder import Folder
from messages.ids import stamp_of
from messages.message import Message
from messages.periods import held_at
from messages.receipt import Receipt
from messages.residents import UNKNOWN_NAME, Residents
from messages.sent import Meant, SentRecord
from messages.text import printable

Devices = Mapping[str, Residents | None]
"""By engine, this one included. None stands for a presence file that cannot be read."""
Receipts = Callable[[], Sequence[Receipt]]


@attrs.frozen
class Undelivered:
    """One recipient that a message does not reach."""

    id: str
    name: str
    reason: str  # such as "scout had become pilot"
    now_called: str | None  # None: it has left
    resent_as: str | None = None  # the id that `resend` gave it

    def __str__(self) -> str:
        advice = " `resend` sends it to the present name." if self.now_called else ""
        return f"Your message {self.id} was not delivered: {printable(self.reason)}.{advice}"


def undelivered(
    message: Message, record: SentRecord, devices: Devices, receipts: Receipts
) -> tuple[Undelivered, ...]:
    found = []
    for name in message.names:
        meant = record.meant.get(name) or _likely_meant(message, name, devices, receipts)
        if meant is None or may_have(meant, message.id, message.names, devices):
            continue
        present = (each.find(meant.key) for each in devices.values() if each)
        now_called = next((each.name for each in present if each), None)
        receipt = next((each for each in receipts() if each.key == meant.key), None)
        # A notice alone is not enough for one who is still here, and can no longer read it.
        if receipt and (receipt.read_at_ms is not None or now_called is None):
            continue
        reason = undelivered_reason(name, now_called)
        found.append(Undelivered(message.id, name, reason, now_called, record.resent.get(name)))
    return tuple(found)


def undelivered_reason(name: str, now_called: str | None) -> str:
    if now_called is None:
        return f"{name} had left"
    if now_called != name:
        return f"{name} had become {now_called}"
    return f"{name} did not hold that name at the time on the message"


def may_have(meant: Meant, message_id: str, names: Iterable[str], devices: Devices) -> bool:
    """False if the presence files show that a message to these names is not the participant's."""
    if meant.engine in devices and not ((home := devices[meant.engine]) and home.periods):
        return True  # Its file is unreadable, or of format 1.
    stamp_ms = stamp_of(message_id)
    for residents in filter(None, devices.values()):
        held = residents.periods.get(meant.key)
        if message_id in residents.left_unread.get(meant.key, ()) or (
            held is None and residents.find(meant.key)
        ):
            return True
        if held and any(held_at(held, name, stamp_ms) for name in (*names, UNKNOWN_NAME)):
            return True
    return False


def _likely_meant(
    message: Message, name: str, devices: Devices, receipts: Receipts
) -> Meant | None:
    """For a person's message from another device: the name's one known holder, past or present."""
    holders = dict(_holders(name, devices))
    has_arrived = any(
        message.id in ids for each in devices.values() if each for ids in each.left_unread.values()
    )
    if len(holders) != 1 or has_arrived or any(each.read_at_ms is not None for each in receipts()):
        return None
    return Meant(*holders.popitem())


def _holders(name: str, devices: Devices) -> Iterator[tuple[str, str]]:
    for engine, residents in devices.items():
        for key, held in residents.periods.items() if residents else ():
            if any(period.name == name for period in held):
                yield key, engine


class Suspects:
    """Those of one sender's messages that may be undelivered.

    A record is looked at once, until the roster changes, so that asking on every call is cheap.
    """

    def __init__(self, records: Folder[SentRecord]) -> None:
        self._records = records
        self._changed = records.follow()
        self._devices: Devices | None = None
        self._found: set[str] = set()

    def current(self, devices: Devices) -> list[str]:
        self._records.refresh()
        if devices != self._devices:
            self._devices, self._found = devices, set()
            self._changed.update(self._records.stems)
        for message_id in self._changed:
            record = self._records.get(message_id)
            meant = record.meant if isinstance(record, SentRecord) else {}
            if all(may_have(each, message_id, meant, devices) for each in meant.values()):
                self._found.discard(message_id)
            else:
                self._found.add(message_id)
        self._changed.clear()
        return sorted(self._found)
