"""The parts of one engine run, wired together, and the upkeep that keeps them current.

Upkeep that cannot write, on a full or read-only disk, is left for next time: reading goes on.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import takewhile
from random import Random

from messages.delivery import DeliveryCheck
from messages.device import SHOW_OTHER_AGENTS, Device, Sender
from messages.disk import CHAT, CHECKED, MESSAGES, Disk, WorldGone
from messages.ids import first_at, stamp_of
from messages.message import Message
from messages.message_folder import Log, MessageFolder
from messages.missed import MissedMail
from messages.notices import Landings, Notice
from messages.participant import Participant
from messages.periods import Held, bears_name_of, closed, is_addressed_to
from messages.presence import REFRESH_MS, Peers
from messages.readers import Reader
from messages.receipts import Receipts
from messages.residents import Residents
from messages.retention import RETENTION_MS, RetentionPolicy
from messages.roster import Roster
from messages.sent import SentRecords

_CHECKED_HOURLY = 4096  # messages from before this run whose receipts are checked each hour


class Replica:
    def __init__(
        self,
        disk: Disk,
        clock: Callable[[], int],
        rng: Random,
        log: Callable[[], Log],
        person: Participant,
        *,
        engine: str,
        machine: str,
        alone: bool,
    ) -> None:
        self.disk = disk
        self.clock = clock
        self.rng = rng
        self.person = person
        self.device = Device(disk)
        self.peers = Peers(disk, self.device, engine, machine)
        self.roster = Roster(self.device, self.peers)
        self.retention = RetentionPolicy(
            self.peers, alone=alone, is_ours=self._is_ours, has_file=self._has_file
        )
        self.sent = SentRecords(disk)
        self.delivery_check = cache(partial(DeliveryCheck, disk, self.sent, CHECKED))  # for a key
        self.highest_ids: dict[str, str] = {}  # by key, of what this run has sent and posted
        self.direct = MessageFolder(disk, MESSAGES, log)
        self.chat = MessageFolder(disk, CHAT, log)
        self.receipts = Receipts(disk, self.retention)
        self.missed = MissedMail(
            disk, self.device, self.peers, self.sent, self.receipts, self.retention
        )
        self.inboxes: dict[str, list[Notice]] = {}  # by key, for the participants this run hosts
        self.receipt_on_spend: set[str] = set()  # keys for which posting writes no `notifiedAt`
        self.paused_ms: int | None = None  # when the world was last found gone, if it still is
        self._log = log
        self.landings: dict[MessageFolder, Landings] = {}  # empty unless this run announces
        self._expiring = (self.direct, self.chat, self.receipts.index)
        self._readers: dict[str, Reader] = {}
        self._peers_followed_at: object = None  # the peers' revision, and the person's key

    def begin_announcing(self) -> None:
        seen: set[str] = set()
        self.landings = {folder: Landings(folder, seen) for folder in (self.direct, self.chat)}
        self.refresh(self.clock(), skip_unreadable=False)

    def reader(self, key: str) -> Reader:
        if key not in self._readers:
            self._readers[key] = Reader(self.disk, self.retention, key)
        return self._readers[key]

    def held(self, me: Participant, now_ms: int) -> Held:
        """A reader's periods. A person's include those on their other devices."""
        held = self.reader(me.key).held(me.name, me.since_ms, now_ms)
        if me.kind == "person" and (elsewhere := self.device.state().elsewhere.get(me.key)):
            others = {p: None for each in elsewhere.values() for p in each if p not in held}
            return (*others, *held)
        return held

    def own_test(self, me: Participant, held: Held) -> Callable[[Message], bool]:
        """Tells whether `me` sent a message. Make it after the folders have been refreshed."""
        if me.kind == "person":
            return lambda message: message.kind == "person" and message.account == me.account
        records, state = self.sent.by(me.key), self.device.state()
        return lambda message: (
            message.id in records
            or (state.has_no_records_at(stamp_of(message.id)) and bears_name_of(message, me, held))
        )

    def note_periods(self, me: Participant, now_ms: int) -> None:
        """Bring what the presence file is to say of a participant's periods up to date."""
        with self.disk.lock():
            residents = self.device.state().residents
            held = self.reader(me.key).to_publish(me, now_ms)
            if residents.periods.get(me.key) != held and residents.find(me.key) == me:
                self.device.update(residents=self.with_periods(residents, me, held))

    def with_periods(self, residents: Residents, me: Participant, held: Held) -> Residents:
        """The residents with a participant's periods, and the read mail that those leave out.

        A period that closes takes back whatever a faster clock has stamped after its end.
        """
        before, marks = residents.arrived.get(me.key, frozenset()), self.reader(me.key).marks().read
        arrived = {each for each in before if each in marks}
        for end_ms in [each.until_ms for each in held[-2:] if each.until_ms is not None]:
            if later := list(takewhile(first_at(end_ms).__lt__, reversed(marks))):
                self.refresh_messages()
                arrived |= {
                    m.id for m in self.direct.messages(later) if not is_addressed_to(m, held)
                }
        if arrived != before:
            residents = self.with_arrived(residents, me.key, arrived)
        return residents.with_participant(me, held)

    def with_arrived(self, residents: Residents, key: str, ids: Iterable[str]) -> Residents:
        return residents.with_arrived(key, ids, self.retention.oldest_listed(self.clock()))

    def note_read_under_other_name(self, me: Participant, read: Sequence[Message]) -> None:
        """List as arrived the mail that is a person's only by a name on another device.

        That device may end the name's period before the stamp, and will not know of this read.
        """
        if not read or me.key not in self.device.state().elsewhere:
            return
        with self.disk.lock():
            residents = self.device.state().residents
            held = residents.periods.get(me.key, ())
            if ids := [m.id for m in read if m.names and not is_addressed_to(m, held)]:
                ids += residents.arrived.get(me.key, ())
                self.device.update(residents=self.with_arrived(residents, me.key, ids))
                with suppress(OSError):  # The device file has it, so it follows when it can.
                    self.publish()

    def _follow_peers(self, now_ms: int) -> None:
        """Bring what the device file says of the other engines up to date."""
        if self._peers_followed_at == (self.peers.revision, self.person.key):
            return
        with suppress(OSError), self.disk.lock():
            self.peers.refresh()  # Another process may just have forgotten one.
            self.missed.follow_peers(self.person.key)
            self._copy_periods_from_elsewhere(now_ms)
            residents, others = self.device.state().residents, self.peers.others
            if not others.keys().isdisjoint(residents.forgotten):
                gone = (each for each in residents.forgotten if each not in others)
                self.device.update(residents=residents.with_forgotten(gone))
            self._peers_followed_at = (self.peers.revision, self.person.key)

    def _copy_periods_from_elsewhere(self, now_ms: int) -> None:
        """Keep the person's periods on other devices, so that their mail outlasts those devices."""
        key, elsewhere, others = self.person.key, self.device.state().elsewhere, self.peers.others
        known = dict(elsewhere.get(key, {}))
        for engine in [*known, *others]:
            if (other := others.get(engine)) and (held := other.residents.periods.get(key)):
                known[engine] = held
            elif engine in known and (other or engine not in others):
                known[engine] = closed(known[engine], now_ms)
        if known:
            self.device.update(elsewhere={**elsewhere, key: known})

    def publish(self) -> None:
        """Bring the presence file up to date, without looking at the mail."""
        self.peers.refresh()
        self._follow_peers(now_ms := self.clock())
        self._publish_if_due(now_ms)

    def _publish_if_due(self, now_ms: int) -> bool:
        self.missed.note(now_ms)
        return self.peers.publish_if_due(now_ms)

    def folder_of(self, message_id: str) -> MessageFolder:
        is_post = message_id in self.chat and message_id not in self.direct
        return self.chat if is_post else self.direct

    def _has_file(self, message_id: str) -> bool:
        return message_id in self.direct or message_id in self.chat

    def _is_ours(self, message_id: str) -> bool:
        """Whether this device wrote a message, or has taken it over from a forgotten engine."""
        if self.sent.has(message_id):
            return True
        adopted = self.device.state().adopted
        found = self.folder_of(message_id).get(message_id) if adopted else None
        if not isinstance(found, Message):
            return False
        until_ms = adopted.get(Sender(found.kind, found.account, found.sender), -1)
        return stamp_of(message_id) <= until_ms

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
        self._follow_peers(now_ms)
        self.refresh_messages()
        for landings in self.landings.values():
            for message in landings.take(now_ms) if landings.waiting else ():
                self._announce(message, now_ms)
        self.receipts.refresh()
        self.retention.note_ahead(self._expiring, now_ms)
        try:
            published = self._publish_if_due(now_ms)
        except OSError:
            published = False
        if published:
            self.receipts.check_inherited(_CHECKED_HOURLY)
        self.receipts.repair(
            now_ms, skip_unreadable=skip_unreadable and not published, skip_conflicts=not published
        )

    def refresh_messages(self) -> None:
        for folder in (self.direct, self.chat):
            if (changed := folder.refresh()) and self.landings:
                self.landings[folder].waiting.update(changed)

    def walk(self, folder: MessageFolder, me: Participant, now_ms: int) -> None:
        """What `list`, `read`, `unread` and `read_chat` all begin with."""
        self.refresh(now_ms, skip_unreadable=False)
        if folder is self.direct:  # Receipts go first, while their message shows whose they are.
            self.receipts.remove_expired(now_ms)
        removable = self.retention.removable(folder, now_ms)
        for message_id in removable:
            with suppress(OSError):
                self.disk.remove(folder.path_of(message_id))
        with suppress(OSError):
            last_read_ms = self.reader(me.key).marks().last_read_ms or 0
            if removable or last_read_ms // REFRESH_MS != now_ms // REFRESH_MS:  # about hourly
                self._remove_expired_records(now_ms)
            self.reader(me.key).note_read(me, now_ms)
            self.note_periods(me, now_ms)
            self._publish_if_due(now_ms)

    def _remove_expired_records(self, now_ms: int) -> None:
        """Each is kept for as long again as its message, which a sync tool may bring back."""
        for records in self.sent.everyones():
            for message_id in self.retention.forgettable(records.stems, now_ms - RETENTION_MS):
                if not self._has_file(message_id):
                    self.disk.remove(records.path_of(message_id))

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
        if not self.inboxes or not (direct or self._is_visible(message)):
            return
        for me in self.device.participants():
            if me.key not in self.inboxes:
                continue
            held = self.held(me, now_ms)
            if (direct and not is_addressed_to(message, held)) or self.own_test(me, held)(message):
                continue
            self.inboxes[me.key].append(notice := Notice.of(message))
            if me.key not in self.receipt_on_spend:
                self._record_notified(notice, me, now_ms)

    def _is_visible(self, post: Message) -> bool:
        return self.device.settings()[SHOW_OTHER_AGENTS] or bool(
            self.roster.without_other_agents([post], self.person.account)
        )

    def _record_notified(self, notice: Notice, me: Participant, now_ms: int) -> None:
        if not notice.chat and me.kind == "agent":
            with suppress(OSError):
                self.receipts.record(notice.id, me.key, me.name, "notifiedAt", now_ms, now_ms)
