"""The parts of one engine run, wired together, and the upkeep that keeps them current.

Upkeep that cannot write, on a full or read-only disk, is left for next time: reading goes on.
"""

from collections.abc import Callable
from contextlib import suppress
from random import Random

from messages.device import Device
from messages.disk import CHAT, MESSAGES, Disk
from messages.message import Message
from messages.message_folder import Log, MessageFolder
from messages.notices import Landings, Notice
from messages.participant import Participant
from messages.periods import Held, is_addressed_to, is_own
from messages.presence import Peers
from messages.readers import Reader
from messages.receipts import Receipts
from messages.retention import RetentionPolicy
from messages.roster import Roster

# A one-shot command checks the receipts of so many of the newest messages, and all of them hourly.
_ONE_SHOT_REPAIR_MAX = 256


class Replica:
    def __init__(
        self,
        disk: Disk,
        clock: Callable[[], int],
        rng: Random,
        log: Callable[[], Log],
        engine: str,
        person: Participant,
    ) -> None:
        self.disk = disk
        self.clock = clock
        self.rng = rng
        self.person = person
        self.device = Device(disk)
        self.peers = Peers(disk, self.device, engine)
        self.roster = Roster(self.device, self.peers)
        self.retention = RetentionPolicy(self.device, self.peers)
        self.direct = MessageFolder(disk, MESSAGES, log)
        self.chat = MessageFolder(disk, CHAT, log)
        self.receipts = Receipts(disk, self.retention)
        self.inboxes: dict[str, list[Notice]] = {}  # by key, for the participants this run hosts
        self.landings: dict[MessageFolder, Landings] = {}  # empty unless this run announces
        self._expiring = (self.direct, self.chat, *self.receipts.indexes)
        self._readers: dict[str, Reader] = {}

    def begin_announcing(self) -> None:
        seen: set[str] = set()
        self.landings = {folder: Landings(folder, seen) for folder in (self.direct, self.chat)}
        self.refresh(self.clock(), skip_unreadable=False)

    def reader(self, key: str) -> Reader:
        if key not in self._readers:
            self._readers[key] = Reader(self.disk, self.retention, key)
        return self._readers[key]

    def held(self, me: Participant, now_ms: int) -> Held:
        return self.reader(me.key).held(me.name, me.since_ms, now_ms)

    def refresh(self, now_ms: int, *, skip_unreadable: bool = True) -> None:
        """Take in whatever changed on the disk, and do what that or the clock calls for."""
        self.peers.refresh()
        for folder in (self.direct, self.chat):
            changed, landings = folder.refresh(), self.landings.get(folder)
            if landings and (changed or landings.waiting):
                for message in landings.take(changed, now_ms):
                    self._announce(message, now_ms)
        self.receipts.refresh()
        self.retention.note_ahead(self._expiring, now_ms)
        try:
            published = self.peers.publish_if_due(now_ms)
        except OSError:
            published = False
        limit = None if published or self.landings else _ONE_SHOT_REPAIR_MAX
        self.receipts.repair(now_ms, skip_unreadable=skip_unreadable and not published, limit=limit)

    def walk(self, folder: MessageFolder, me: Participant, now_ms: int) -> Held:
        """What `list`, `read`, `unread` and `read_chat` all begin with. Returns `me`'s periods."""
        self.refresh(now_ms, skip_unreadable=False)
        for message_id in self.retention.removable(folder, now_ms):
            with suppress(OSError):
                self.disk.remove(folder.path_of(message_id))
        if folder is self.direct:
            self.receipts.remove_expired(now_ms)
        with suppress(OSError):
            self.reader(me.key).note_read(me, now_ms)
        return self.held(me, now_ms)

    def _announce(self, message: Message, now_ms: int) -> None:
        direct = message.to is not None
        if not self.inboxes or not (direct or self.roster.shows(message, self.person.account)):
            return
        for me in self.device.participants():
            if me.key not in self.inboxes:
                continue
            held = self.held(me, now_ms)
            if (direct and not is_addressed_to(message, held)) or is_own(message, me, held):
                continue
            self.inboxes[me.key].append(Notice.of(message))
            if direct and me.kind == "agent":
                with suppress(OSError):
                    self.receipts.record(message.id, me.key, me.name, "notifiedAt", now_ms, now_ms)
