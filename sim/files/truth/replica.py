"""What one replica holds, and what of that its engine has heard of."""

from bisect import bisect_left, insort
from collections.abc import Callable
from typing import Any, TypeVar

from sim.files.stored import (
    Area,
    Card,
    Mail,
    Place,
    Stub,
    card_in,
    file_name,
    mail_in,
    place_of,
    stub_in,
)
from sim.scenario.values import DAY

WEEK = 7 * DAY
RECEIPTS_READ = 256
DATED: tuple[Area, ...] = ("messages", "chat", "receipts", "ledger")

T = TypeVar("T")
Decoded = dict[tuple[Place, bytes], Any]  # shared by all replicas, which mostly hold the same bytes


def in_window(message_id: str, now_ms: int) -> bool:
    return -DAY <= now_ms - int(message_id[:13]) <= WEEK


def before(ids: list[str], stamp_ms: float) -> int:
    """How many of the sorted ids are stamped before a time."""
    return bisect_left(ids, f"{int(min(max(stamp_ms, 0), 10**13 - 1)):013}")


class Replica:
    def __init__(self, decoded: Decoded) -> None:
        self.files: dict[str, bytes] = {}
        self.unheard: dict[str, None] = {}
        # The receipts and the ledger as they are: area -> id -> paths.
        self.folders: dict[Area, dict[str, set[str]]] = {"receipts": {}, "ledger": {}}
        # As last heard: every dated id in order, and the files that are messages.
        self.ids: dict[Area, list[str]] = {area: [] for area in DATED}
        self.mail: dict[Area, dict[str, Mail]] = {"messages": {}, "chat": {}}
        self._decoded = decoded

    def put(self, path: str, place: Place, data: bytes | None) -> None:
        if data is None:
            self.files.pop(path, None)
        else:
            self.files[path] = data
        self.unheard[path] = None
        if (folders := self.folders.get(place.area)) is not None:
            paths = folders.setdefault(place.id, set())
            (paths.discard if data is None else paths.add)(path)
            if not paths:
                del folders[place.id]

    def hear(self, path: str, place: Place) -> None:
        """Bring the dated ids, and the mail, up to date with one path."""
        data, ids = self.files.get(path), self.ids[place.area]
        if place.area in self.mail:
            there = data is not None
            if data is not None and (mail := self.decode(mail_in, place, data)):
                self.mail[place.area][place.id] = mail
            else:
                self.mail[place.area].pop(place.id, None)
        else:
            there = place.id in self.folders[place.area]
        at = bisect_left(ids, place.id)
        listed = at < len(ids) and ids[at] == place.id
        if there and not listed:
            insort(ids, place.id)
        elif listed and not there:
            del ids[at]

    def decode(self, read: Callable[[Place, bytes], T], place: Place, data: bytes) -> T:
        try:
            found: T = self._decoded[place, data]
        except KeyError:
            found = self._decoded[place, data] = read(place, data)
        return found

    def live(self, area: Area, now_ms: int, since_ms: int | None = None) -> list[Mail]:
        ids, mail = self.ids[area], self.mail[area]
        first_ms = now_ms - WEEK if since_ms is None else max(now_ms - WEEK, since_ms + 1)
        inside = ids[before(ids, first_ms) : before(ids, now_ms + DAY + 1)]
        return [mail[each] for each in inside if each in mail]

    def find(self, area: Area, message_id: str, now_ms: int) -> Mail | None:
        mail = self.mail[area].get(message_id)
        return mail if mail and in_window(message_id, now_ms) else None

    def card(self, path: str) -> Card | None:
        data = self.files.get(path)
        return None if data is None else self.decode(card_in, place_of(path), data)

    def stub(self, path: str) -> Stub | None:
        data = self.files.get(path)
        return None if data is None else self.decode(stub_in, place_of(path), data)

    def valid_stub(self, path: str, now_ms: int) -> Stub | None:
        stub = self.stub(path)
        return (
            stub
            if stub and all((s or 0) - now_ms <= DAY for s in (stub.notified, stub.read))
            else None
        )

    def receipts(self, message_id: str, now_ms: int) -> list[Stub]:
        """What a sender here is to be shown."""
        paths = self.folders["receipts"].get(message_id)
        if not paths or not in_window(message_id, now_ms):
            return []
        read = sorted(path for path in paths if place_of(path).key)[:RECEIPTS_READ]
        return [stub for path in read if (stub := self.valid_stub(path, now_ms))]


def receipt_path(message_id: str, key: str) -> str:
    return f"agents/receipts/{message_id}/{file_name(key)}"
