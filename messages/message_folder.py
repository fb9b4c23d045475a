"""One folder of messages: the direct ones, or the chat."""

from collections.abc import Callable, Container, Hashable, Mapping
from typing import Protocol

from orjson import JSONDecodeError

from messages.disk import CHAT, Disk
from messages.folder import Flaw, Folder
from messages.ids import is_id
from messages.message import MESSAGE_MAX_BYTES, Message
from messages.retention import window
from messages.sorted_ids import discard_all, insert_all

_SELECTIONS_MAX = 64
_UNUSED_AFTER = 4096  # changes, after which a selection that nobody has asked for is dropped


class Log(Protocol):
    """The part of a structlog logger that an engine uses."""

    def warning(self, event: str, **fields: object) -> object: ...


class MessageFolder(Folder[Message]):
    def __init__(self, disk: Disk, path: str, log: Callable[[], Log]) -> None:
        super().__init__(disk, path, is_id, self._decode_message, MESSAGE_MAX_BYTES)
        self.cut_short: set[str] = set()  # ids whose files, when last read, were not JSON
        self.senders: set[str] = set()  # of the messages that a selection has looked at
        self.has_early_reply = False  # whether one of those is stamped before what it answers
        self._log = log
        self._warned: set[str] = set()
        self._selections: dict[Hashable, Selection] = {}  # the least recently used first

    def _decode_message(self, message_id: str, data: bytes) -> Message:
        decode = Message.decode_post if self.path == CHAT else Message.decode_direct
        self.cut_short.discard(message_id)
        try:
            return decode(message_id, data)
        except JSONDecodeError:
            self.cut_short.add(message_id)
            raise

    def _apply(self, changes: Mapping[str, bool]) -> list[str]:
        changed = super()._apply(changes)
        if changed:
            for key, selection in list(self._selections.items()):
                if len(selection.changed) > _UNUSED_AFTER:
                    del self._selections[key]
                else:
                    selection.changed.update(changed)
        return changed

    def load(self, message_id: str) -> Message | Flaw:
        found = self.get(message_id)
        if found is Flaw.TOO_LARGE and message_id not in self._warned:
            self._warned.add(message_id)
            path = self.path_of(message_id)
            self._log().warning("message_too_large", path=path, limit_bytes=MESSAGE_MAX_BYTES)
        return found

    def messages(self, ids: list[str]) -> list[Message]:
        return [each for each in map(self.get, ids) if isinstance(each, Message)]

    def listing_order(self) -> Callable[[str], tuple[str, int, str]]:
        """A sort key: by stamp, but a reply from a slow clock goes just below what it answers."""
        # By id: the id that it is listed with, and how far below.
        places: dict[str, tuple[str, int]] = {}

        def key(message_id: str) -> tuple[str, int, str]:
            thread: dict[str, None] = {}  # from the reply up to the first message with a place
            above: str | None = message_id
            while above is not None and above not in places and above not in thread:
                found = self.get(above)
                if not isinstance(found, Message) and thread:
                    break
                thread[above], above = None, found.reply_to if isinstance(found, Message) else None
            anchor, depth = places.get(above or "", ("", 0))
            for each in reversed(thread):
                anchor, depth = places[each] = (each, 0) if each > anchor else (anchor, depth + 1)
            return *places[message_id], message_id

        return key

    def select(self, key: Hashable, wanted: Callable[[Message], bool]) -> "Selection":
        """The messages that are `wanted`. `key` must hold everything that the test depends on."""
        selection = self._selections.pop(key, None) or Selection(self, wanted)
        self._selections[key] = selection
        if len(self._selections) > _SELECTIONS_MAX:
            del self._selections[next(iter(self._selections))]
        return selection


class Selection:
    """The messages that pass a test. Each is tested once, so a repeated query costs no walk."""

    def __init__(self, folder: MessageFolder, wanted: Callable[[Message], bool]) -> None:
        self.changed: set[str] = set()  # since the last query
        self._folder = folder
        self._wanted = wanted
        self._untested = list(folder.stems)
        self._passed: list[str] = []
        self._unmarked: tuple[Container[str], list[str]] | None = None  # the marks, and the ids

    def ids(
        self, now_ms: int, since_ms: int | None = None, *, without: Container[str] = ()
    ) -> list[str]:
        """Those inside the window, oldest first. `without` must never be changed in place."""
        ids = self._current(now_ms, since_ms, without)
        return ids[window(ids, now_ms, since_ms)]

    def count(self, now_ms: int, *, without: Container[str]) -> int:
        ids = self._current(now_ms, None, without)
        return len(range(len(ids))[window(ids, now_ms)])

    def _current(self, now_ms: int, since_ms: int | None, without: Container[str]) -> list[str]:
        if self.changed:
            if discard_all(self._passed, self.changed):
                self._unmarked = None
            discard_all(self._untested, self.changed)
            insert_all(self._untested, [each for each in self.changed if each in self._folder])
            self.changed.clear()
        if self._untested:
            self._test(window(self._untested, now_ms, since_ms))
        if not without:
            return self._passed
        if self._unmarked is None or self._unmarked[0] is not without:
            self._unmarked = (without, [each for each in self._passed if each not in without])
        return self._unmarked[1]

    def _test(self, part: slice) -> None:
        passed, unreadable = [], []
        for message_id in self._untested[part]:
            found = self._folder.load(message_id)
            if isinstance(found, Message):
                self._folder.senders.add(found.sender)
                if found.reply_to is not None and found.reply_to > message_id:
                    self._folder.has_early_reply = True
                if self._wanted(found):
                    passed.append(message_id)
            elif found is Flaw.UNREADABLE:
                unreadable.append(message_id)
        self._untested[part] = unreadable
        if passed:
            insert_all(self._passed, passed)
            self._unmarked = None
