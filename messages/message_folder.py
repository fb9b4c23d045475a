"""One folder of messages: the direct ones, or the chat."""

from collections.abc import Callable
from typing import Protocol

from messages.disk import CHAT, Disk
from messages.folder import Flaw, Folder
from messages.ids import is_id
from messages.message import MESSAGE_MAX_BYTES, Message
from messages.retention import window


class Log(Protocol):
    """The part of a structlog logger that an engine uses."""

    def warning(self, event: str, **fields: object) -> object: ...


class MessageFolder(Folder[Message]):
    def __init__(self, disk: Disk, path: str, log: Callable[[], Log]) -> None:
        decode = Message.decode_post if path == CHAT else Message.decode_direct
        super().__init__(disk, path, is_id, decode, MESSAGE_MAX_BYTES)
        self._log = log
        self._warned: set[str] = set()

    def load(self, message_id: str) -> Message | Flaw:
        found = self.get(message_id)
        if found is Flaw.TOO_LARGE and message_id not in self._warned:
            self._warned.add(message_id)
            path = self.path_of(message_id)
            self._log().warning("message_too_large", path=path, limit_bytes=MESSAGE_MAX_BYTES)
        return found

    def live(self, now_ms: int, since_ms: int | None = None) -> list[Message]:
        """The messages inside the window, oldest first."""
        loaded = map(self.load, window(self.stems, now_ms, since_ms))
        return [each for each in loaded if isinstance(each, Message)]
