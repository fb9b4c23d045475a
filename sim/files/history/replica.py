"""The synced files that one engine has."""

from urllib.parse import unquote

from sim.files import spec
from sim.files.history.expect import EITHER, NO, SAFE_YES, YES, Expect, exactly
from sim.files.history.formats import Mail, ReceiptFile, mail_in, receipt_in
from sim.files.places import MAIL, Area, Place


class Decoder:
    """Decodes each version of a file once, for all the replicas that it reaches."""

    def __init__(self) -> None:
        self.copies: set[str] = set()  # paths that the sync tool made
        self.authored: dict[str, bytes] = {}  # by path, the messages that engines wrote
        self.receipt_names: dict[str, str] = {}  # by key, the file name that an engine gave it
        self._keeps_plain_keys = False
        self._mail: dict[str, tuple[bytes, Mail]] = {}
        self._receipts: dict[bytes, ReceiptFile | None] = {}

    def mail(self, path: str, place: Place, data: bytes) -> Mail:
        known = self._mail.get(path)
        if known is None or known[0] != data:
            is_copy, authored = path in self.copies, self.authored.get(path) == data
            known = self._mail[path] = data, mail_in(place, data, is_copy=is_copy and not authored)
            if authored and known[1].valid >= EITHER:  # An implementation reads what it writes.
                known[1].valid = YES
        return known[1]

    def receipt(self, data: bytes) -> ReceiptFile | None:
        if data not in self._receipts:
            self._receipts[data] = receipt_in(data)
        return self._receipts[data]

    def learn_name(self, key: str, name: str) -> None:
        self.receipt_names.setdefault(key, name)
        self._keeps_plain_keys |= "-" in key and name == f"{key}.json"

    def is_named_for(self, key: str, name: str) -> Expect:
        """Each implementation has its own way to turn a key into a file name."""
        if key in self.receipt_names:
            return exactly(self.receipt_names[key] == name)
        is_plain = key.isascii() and key.replace("-", "").isalnum() and key == key.lower()
        if is_plain and name == f"{key}.json":
            return SAFE_YES if self._keeps_plain_keys else EITHER
        return EITHER if unquote(name) == f"{key}.json" and not is_plain else NO


class Replica:
    def __init__(self, decoder: Decoder) -> None:
        self.files: dict[str, bytes] = {}
        self.mail: dict[Area, dict[str, Mail]] = {area: {} for area in MAIL}  # by id
        self.receipts: dict[str, dict[str, bytes]] = {}  # by id and file name
        self.private: set[str] = set()  # paths
        self.was_missing: set[str] = set()  # ids that were once removed or replaced here
        self._decoder = decoder

    def store(self, path: str, place: Place, data: bytes | None) -> None:
        before = self.files.pop(path, None)
        if data is not None:
            self.files[path] = data
        if place.area == "private":
            (self.private.discard if data is None else self.private.add)(path)
        elif place.area == "receipts":
            folder = self.receipts.setdefault(place.id, {})
            if data is not None:
                folder[place.name] = data
            else:
                folder.pop(place.name, None)
            if not folder:
                del self.receipts[place.id]
        elif place.area in MAIL:
            if before is not None and before != data:
                self.was_missing.add(place.id)
            if data is None:
                self.mail[place.area].pop(place.id, None)
            else:
                self.mail[place.area][place.id] = self._decoder.mail(path, place, data)

    def find(self, message_id: str) -> Mail | None:
        return self.mail["messages"].get(message_id) or self.mail["chat"].get(message_id)

    def receipts_of(self, message_id: str, now_ms: int) -> dict[str, tuple[ReceiptFile, Expect]]:
        """By file name, those that may count on this clock, and whether each must."""
        found = {}
        for name, data in self.receipts.get(message_id, {}).items():
            if receipt := self._decoder.receipt(data):
                timely = exactly(not receipt.is_ahead_of(now_ms))
                named = self._decoder.is_named_for(receipt.key, name)
                if (expect := min(receipt.valid, timely, named)) > NO:
                    found[name] = receipt, expect
        return found

    def receipt(self, message_id: str, key: str, now_ms: int | None = None) -> ReceiptFile | None:
        """One reader's receipt. With a clock reading, only one that must count on that clock."""
        name = self._decoder.receipt_names.get(key, f"{key}.json")
        data = self.receipts.get(message_id, {}).get(name)
        receipt = self._decoder.receipt(data) if data else None
        if receipt is None or receipt.key != key or receipt.valid < SAFE_YES:
            return None
        if now_ms is None:
            return receipt
        counts = self._decoder.is_named_for(key, name) > EITHER and not receipt.is_ahead_of(now_ms)
        return receipt if counts else None

    def has_ignore_pattern(self) -> bool:
        return b"*" in self.files.get(spec.IGNORE_FILE, b"").split()
