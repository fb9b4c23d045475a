"""This device's record of what each participant has sent from it.

A message's file names its sender only by name, kind and account, which a namesake shares, and
dates it by a clock that can step. So each send first writes a record under the sender's key.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

import attrs

from messages import codec
from messages.disk import SENT, Disk
from messages.folder import Folder, FolderIndex
from messages.ids import is_id
from messages.keys import decode_key, encode_key, is_encoded_key
from messages.message import MESSAGE_MAX_BYTES

# A record holds more for each recipient than the message does.
_RECORD_MAX_BYTES = 64 * MESSAGE_MAX_BYTES


class Meant(NamedTuple):
    """The holder of a name on the sender's roster."""

    key: str
    engine: str
    also_on: tuple[str, ...] = ()  # A person's other engines, any of which may have the mail.


def meant_from(stored: object) -> dict[str, Meant]:
    pairs = {name: codec.strings(pair) for name, pair in codec.checked(stored, dict).items()}
    return {name: Meant(key, engine, tuple(rest)) for name, (key, engine, *rest) in pairs.items()}


def meant_to_fields(meant: Mapping[str, Meant]) -> codec.Fields:
    return {name: [each.key, each.engine, *each.also_on] for name, each in meant.items()}


@attrs.frozen
class SentRecord:
    meant: Mapping[str, Meant] = attrs.Factory(dict)  # by name
    reported: tuple[str, ...] = ()  # names for which the sender has been told it is undelivered
    resent: Mapping[str, str] = attrs.Factory(dict)  # by name, the id of the second message

    @classmethod
    def decode(cls, _: str, data: bytes) -> Self:
        fields = codec.decode(data)
        resent = codec.checked(fields.get("resent", {}), dict)
        return cls(
            meant_from(fields.get("meant", {})),
            codec.strings(fields.get("reported", [])),
            {name: codec.checked(id, str) for name, id in resent.items()},
        )

    def encode(self) -> bytes:
        meant = meant_to_fields(self.meant)
        fields = {"meant": meant, "reported": self.reported, "resent": self.resent}
        return codec.encode({name: value or None for name, value in fields.items()})


class SentRecords:
    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._senders: FolderIndex | None = None
        self._folders: dict[str, Folder[SentRecord]] = {}  # by key

    def by(self, key: str) -> Folder[SentRecord]:
        """One sender's records. They are up to date for every message that has been seen so far."""
        folder = self._folders.get(key)
        if folder is None:
            path = f"{SENT}/{encode_key(key)}"
            folder = Folder(self._disk, path, is_id, SentRecord.decode, _RECORD_MAX_BYTES)
            self._folders[key] = folder
        folder.refresh()
        return folder

    def _sender_index(self) -> FolderIndex:
        self._senders = self._senders or FolderIndex(self._disk, SENT, is_encoded_key, "")
        self._senders.refresh()
        return self._senders

    def everyones(self) -> Iterator[Folder[SentRecord]]:
        return (self.by(decode_key(stem)) for stem in self._sender_index().stems)

    def has_sender(self, key: str) -> bool:
        return encode_key(key) in self._sender_index()

    def has(self, message_id: str) -> bool:
        """Whether anybody sent it from this device."""
        return any(message_id in records for records in self.everyones())

    def get(self, key: str, message_id: str) -> SentRecord:
        found = self.by(key).get(message_id)
        return found if isinstance(found, SentRecord) else SentRecord()

    def highest_id(self, key: str, prefix: str) -> str:
        """The highest of the sender's ids that are this prefix and a random part, or nothing."""
        ids = self.by(key).stems
        starting = ids[bisect_left(ids, prefix) : bisect_left(ids, f"{prefix}~")]
        return next((each for each in reversed(starting) if each[:-6] == prefix), "")

    def save(self, key: str, message_id: str, record: SentRecord) -> None:
        self._disk.write(_path_of(key, message_id), record.encode())

    def set_reported(self, key: str, message_id: str, name: str, reported: bool) -> bool:
        """Note whether the sender has been told it is undelivered. True if that is a change."""
        with self._disk.lock():
            record = self.get(key, message_id)
            if is_change := (name in record.reported) != reported:
                names = tuple(sorted(set(record.reported) ^ {name}))
                self.save(key, message_id, attrs.evolve(record, reported=names))
            return is_change

    def create(self, key: str, message_id: str, record: SentRecord) -> None:
        """Raises `FileExistsError` if the sender has used the id."""
        self._disk.write(_path_of(key, message_id), record.encode(), replace=False)

    def remove(self, key: str, message_id: str) -> None:
        self._disk.remove(_path_of(key, message_id))


def _path_of(key: str, message_id: str) -> str:
    return f"{SENT}/{encode_key(key)}/{message_id}.json"
