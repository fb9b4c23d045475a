"""Each reader's state on this device: its name record and its read marks."""

from collections.abc import Iterable
from typing import Self

import attrs

from messages import codec
from messages.disk import NAMES, READERS, Disk
from messages.keys import check_key, encode_key
from messages.participant import Participant
from messages.periods import REACH_MS, Held, goes_by, periods_from, periods_when_found_as, renamed
from messages.retention import RetentionPolicy

NAMES_MAX_BYTES = 64 * 1024
LAST_READ_THROTTLE_MS = 60 * 1000


Ids = dict[str, None]  # A set that keeps its sorted order, so that saving need not sort anew.


@attrs.frozen
class Marks:
    read: Ids = attrs.Factory(dict)
    chat: Ids = attrs.Factory(dict)
    last_read_ms: int | None = None

    @classmethod
    def from_fields(cls, fields: codec.Fields) -> Self:
        def ids(name: str) -> Ids:
            return dict.fromkeys(sorted(codec.strings(fields.get(name))))

        return cls(ids("read"), ids("chat"), codec.optional_stamp(fields, "lastRead"))


def _with_marks(ids: Ids, moved: set[str], *, read: bool) -> Ids:
    if not moved:
        return ids
    return dict.fromkeys(sorted([*ids, *moved]) if read else [i for i in ids if i not in moved])


def _held_from(fields: codec.Fields) -> Held:
    return periods_from(fields.get("periods"))


class Reader:
    def __init__(self, disk: Disk, retention: RetentionPolicy, key: str) -> None:
        name = encode_key(check_key(key)) + ".json"
        self._disk = disk
        self._retention = retention
        self._names: codec.LocalFile[Held] = codec.LocalFile(
            disk, f"{NAMES}/{name}", _held_from, (), NAMES_MAX_BYTES
        )
        self._marks = codec.LocalFile(disk, f"{READERS}/{name}", Marks.from_fields, Marks())
        # The time of the last read if it is not saved yet, and the time that the file then held.
        self._unsaved_read: tuple[int, int | None] | None = None

    def recorded(self) -> Held:
        return self._names.load()

    def held(self, name: str, session_ms: int | None, now_ms: int) -> Held:
        """The periods as a read under `name` would find them now. Changes nothing."""
        held = self.recorded()
        if goes_by(held, name):
            return held
        return periods_when_found_as(held, name, session_ms, self._previous_read_ms(), now_ms)

    def to_publish(self, me: Participant, now_ms: int) -> Held:
        """As `held`, but with an earlier name still open: it closes at the next read, not now."""
        recorded = self.recorded()
        if goes_by(recorded, me.name):
            return recorded
        return (*recorded, self.held(me.name, me.since_ms, now_ms)[-1])

    def begin_record(self, me: Participant, now_ms: int) -> None:
        """Record a first name, so that its mail is kept for a reader that leaves before reading."""
        with self._disk.lock():
            if not self.recorded():
                self.record_found(me, now_ms)

    def record_found(self, me: Participant, now_ms: int) -> None:
        with self._disk.lock():
            if not goes_by(self.recorded(), me.name):
                self._save_names(self.held(me.name, me.since_ms, now_ms), now_ms)

    def record_rename(self, old: str, new: str, old_since_ms: int | None, now_ms: int) -> None:
        with self._disk.lock():
            held = self.held(old, old_since_ms, now_ms)
            self._save_names(renamed(held, new, closed_ms=now_ms, opened_ms=now_ms), now_ms)

    def note_read(self, me: Participant, now_ms: int) -> None:
        with self._disk.lock():
            self.record_found(me, now_ms)
            marks = self.marks()
            saved_ms = marks.last_read_ms
            self._unsaved_read = (now_ms, saved_ms)
            if saved_ms is None or abs(now_ms - saved_ms) >= LAST_READ_THROTTLE_MS:
                self._save_marks(marks.read, marks.chat, now_ms)

    def marks(self) -> Marks:
        return self._marks.load()

    def mark(
        self, messages: Iterable[str], posts: Iterable[str], now_ms: int, *, read: bool
    ) -> set[str]:
        """Set or clear marks. Returns the ids whose mark moved."""
        with self._disk.lock():
            marks = self.marks()
            messages = {each for each in messages if (each in marks.read) != read}
            posts = {each for each in posts if (each in marks.chat) != read}
            if messages or posts:
                self._save_marks(
                    _with_marks(marks.read, messages, read=read),
                    _with_marks(marks.chat, posts, read=read),
                    now_ms,
                )
            return messages | posts

    def _previous_read_ms(self) -> int | None:
        saved_ms = self.marks().last_read_ms
        if self._unsaved_read and self._unsaved_read[1] == saved_ms:  # No process has saved since.
            return self._unsaved_read[0]
        return saved_ms

    def _save_marks(self, read: Ids, chat: Ids, now_ms: int) -> None:
        read, chat = self._still_needed(read, now_ms), self._still_needed(chat, now_ms)
        last_ms = self._previous_read_ms()
        self._marks.save(
            Marks(read, chat, last_ms),
            codec.encode({"read": list(read), "chat": list(chat), "lastRead": last_ms}),
        )
        self._unsaved_read = None

    def _still_needed(self, ids: Ids, now_ms: int) -> Ids:
        return ids and _with_marks(ids, set(self._retention.forgettable(ids, now_ms)), read=False)

    def _save_names(self, held: Held, now_ms: int) -> None:
        """Save the periods that a message can still need; if they do not fit, the newest."""
        from_ms = self._retention.periods_from_ms(now_ms)
        needed = [p for p in held if p.until_ms is None or p.until_ms + REACH_MS >= from_ms]
        listed = [period.to_fields() for period in needed]
        while len(data := codec.encode({"periods": listed})) > NAMES_MAX_BYTES:
            del needed[0], listed[0]
        self._names.save(tuple(needed), data)
