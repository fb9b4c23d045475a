"""Notices, and the landings that cause them."""

import re
from typing import Self

import attrs

from messages.folder import Flaw
from messages.ids import stamp_of
from messages.message import CHAT_WARNING, DM_NOTE, Message
from messages.message_folder import MessageFolder
from messages.retention import FUTURE_BOUND_MS, in_window
from messages.text import printable

_FIRST_LINE = re.compile(r"[^\r\n]*")


@attrs.frozen
class Notice:
    """Tells of one arrival. `sender` and `first_line` are bounded, printable text."""

    id: str
    sender: str
    first_line: str
    chat: bool

    @classmethod
    def of(cls, message: Message) -> Self:
        first_line = next(_FIRST_LINE.finditer(message.body))[0]
        return cls(message.id, printable(message.sender), printable(first_line), message.to is None)

    @property
    def note(self) -> str:
        return CHAT_WARNING if self.chat else DM_NOTE

    def __str__(self) -> str:
        what = "Chat post" if self.chat else "Message"
        sender, first_line = (text.replace('"', "'") for text in (self.sender, self.first_line))
        return f'{what} {self.id} from "{sender}": "{first_line}" ({self.note})'


class Landings:
    """Tells, once for each id in a run, that a file on a folder has become a message."""

    def __init__(self, folder: MessageFolder, seen: set[str]) -> None:
        self._folder = folder
        self._seen = seen
        self.waiting: set[str] = set()  # changed, hidden by the clock, or unreadable for now
        folder.refresh()
        # What the world holds now is where the run starts, whatever this clock makes of it.
        # A file that cannot be read for now is most likely a message. A half-written one is not.
        flaws = (Flaw.MALFORMED, Flaw.TOO_LARGE)
        seen.update(each for each in folder.stems if folder.load(each) not in flaws)

    def take(self, now_ms: int) -> list[Message]:
        landed = []
        for message_id in sorted(self.waiting):
            found = self._folder.load(message_id)
            if message_id in self._folder and message_id not in self._seen:
                if found is Flaw.UNREADABLE:
                    continue
                if isinstance(found, Message):
                    if not in_window(message_id, now_ms):
                        continue
                    self._seen.add(message_id)
                    landed.append(found)
            self.waiting.remove(message_id)
        if len(landed) > 1:
            key = self._folder.listing_order()
            landed.sort(key=lambda message: key(message.id))
        return landed

    def admissions_ms(self, now_ms: int) -> list[int]:
        """When the clock will admit each of the files that are too far ahead."""
        due = [stamp_of(each) - FUTURE_BOUND_MS for each in self.waiting]
        return [at_ms for at_ms in due if at_ms > now_ms]
