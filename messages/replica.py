"""The parts of one engine run, wired together, and the upkeep that keeps them current.

Upkeep that cannot write, on a full or read-only disk, is left for next time: reading goes on.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random

from messages.device import SHOW_OTHER_AGENTS, Device
from messages.disk import CHAT, MESSAGES, Disk, WorldGone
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

_CHECKED_HOURLY = 4096  # messages from before this run whose receipts are checked each hour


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
        self.receipt_on_spend: set[str] = set()  # keys for which posting writes no `notifiedAt`
        self.paused_ms: int | None = None  # when the world was last found gone, if it still is
        self._log = log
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

    def refresh_or_pause(self) -> None:
        """`refresh`, which a world that is gone puts off. Each pause and its end is logged."""
        now_ms = self.clock()
        try:
            self.refresh(now_ms)
        except WorldGone as gone:
            if self.paused_ms is None:
                self._log().warning("world_gone", reason=f"{gone} Paused until it is back.")
            self.paused_ms = now_ms

    def refresh(self, now_ms: int, *, skip_unreadable: bool = True) -> None:
        """Take in whatever changed on the disk, and do what that or the clock calls for."""
        self.peers.refresh()
        if self.paused_ms is not None:
            self.paused_ms = None
            self._log().warning("world_back", reason="The world is back. Resuming.")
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
        if published:
            self.receipts.check_inherited(_CHECKED_HOURLY)
        self.receipts.repair(
            now_ms, skip_unreadable=skip_unreadable and not published, skip_conflicts=not published
        )

    def walk(self, folder: MessageFolder, me: Participant, now_ms: int) -> None:
        """What `list`, `read`, `unread` and `read_chat` all begin with."""
        self.refresh(now_ms, skip_unreadable=False)
        for message_id in self.retention.removable(folder, now_ms):
            with suppress(OSError):
                self.disk.remove(folder.path_of(message_id))
        if folder is self.direct:
            self.receipts.remove_expired(now_ms)
        with suppress(OSError):
            self.reader(me.key).note_read(me, now_ms)

    def take_notices(self, me: Participant, notices: Sequence[Notice]) -> list[Notice]:
        """Remove these from `me`'s inbox. Returns those that were in it."""
        if not notices or not (inbox := self.inboxes.get(me.key)):
            return []
        ids = {notice.id for notice in notices}
        taken = [notice for notice in inbox if notice.id in ids]
        inbox[:] = [notice for notice in inbox if notice.id not in ids]
        if me.key in self.receipt_on_spend:
            for notice in taken:
                self._record_notified(notice, me, self.clock())
        return taken

    def _announce(self, message: Message, now_ms: int) -> None:
        direct = message.to is not None
        if not self.inboxes or not (direct or self._shows(message)):
            return
        for me in self.device.participants():
            if me.key not in self.inboxes:
                continue
            held = self.held(me, now_ms)
            if (direct and not is_addressed_to(message, held)) or is_own(message, me, held):
                continue
            self.inboxes[me.key].append(notice := Notice.of(message))
            if me.key not in self.receipt_on_spend:
                self._record_notified(notice, me, now_ms)

    def _shows(self, post: Message) -> bool:
        return self.device.settings()[SHOW_OTHER_AGENTS] or bool(
            self.roster.without_other_agents([post], self.person.account)
        )

    def _record_notified(self, notice: Notice, me: Participant, now_ms: int) -> None:
        if not notice.chat and me.kind == "agent":
            with suppress(OSError):
                self.receipts.record(notice.id, me.key, me.name, "notifiedAt", now_ms, now_ms)
