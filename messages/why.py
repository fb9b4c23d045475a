"""What has become of one message, as far as this device can tell. Asking changes nothing."""

from collections.abc import Iterator
from typing import Literal

import attrs

from messages.delivery import may_have, recipients_meant, undelivered, undelivered_reason
from messages.folder import Flaw
from messages.ids import complete_id, ids_in, stamp_of
from messages.mailbox import Mailbox
from messages.message import Message
from messages.participant import Participant
from messages.periods import Held, Period, bears_name_of, held_at, is_addressed_to
from messages.receipt import Receipt
from messages.replica import Replica
from messages.residents import UNKNOWN_NAME
from messages.retention import FUTURE_BOUND_MS, RETENTION_MS
from messages.sent import Meant, SentRecord

FileState = Literal[
    "here",
    "not-synced",
    "half-written",
    "not-a-message",
    "too-large",
    "unreadable",
    "outside-window",
    "removed",
]
ReaderState = Literal[
    "sender",
    "read",
    "notified",
    "unread",
    "not-announced",
    "no-receipt",
    "name-given-up",
    "not-addressed",
    "hidden",
]
State = FileState | ReaderState
Verdict = tuple[State, str]


@attrs.frozen
class Outcome:
    """What a message has come to for one participant."""

    key: str  # empty for a recipient of whom only the name is known
    name: str
    state: State
    reason: str


@attrs.frozen
class Explanation:
    id: str
    state: FileState
    reason: str
    message: Message | None  # also if it is outside the window
    outcomes: tuple[Outcome, ...]


def file_state(replica: Replica, message_id: str, now_ms: int) -> tuple[FileState, str]:
    """Why an id gives a message here or does not, as the rest of a sentence."""
    folder, age_ms = replica.folder_of(message_id), now_ms - stamp_of(message_id)
    if age_ms > RETENTION_MS:
        return "outside-window", "it is over seven days old by this device's clock"
    if -age_ms > FUTURE_BOUND_MS:
        return "outside-window", "it is stamped over a day ahead of this device's clock"
    if message_id not in folder:
        return _why_missing(replica, message_id)
    found = folder.get(message_id)
    if found is Flaw.TOO_LARGE:
        return "too-large", "its file is past 64 KB"
    if found is Flaw.UNREADABLE:
        return "unreadable", "its file cannot be read"
    if found is Flaw.MALFORMED and message_id not in folder.cut_short:
        return "not-a-message", "its file is not in the form of a message, or is a conflict copy"
    if found is Flaw.MALFORMED:
        return "half-written", "its file is empty or half-written"
    return "here", "it is a chat post" if folder is replica.chat else "its file is here"


def _why_missing(replica: Replica, message_id: str) -> tuple[FileState, str]:
    if any(message_id in name for name in (*replica.direct.others, *replica.chat.others)):
        return "half-written", "only a sync tool's temporary or conflict copy of it is here"
    if replica.sent.has(message_id):
        return "removed", "its file was removed after this device sent it, or the send failed"
    return "not-synced", "its file has not synced to this device yet, or was removed"


def explain(replica: Replica, typed_id: str) -> Explanation:
    """The folders must be up to date."""
    direct, chat = replica.direct, replica.chat
    message_id = complete_id(typed_id, direct.stems + chat.stems, _other_known_ids(replica))
    inquiry = _Inquiry(replica, message_id)
    outcomes = sorted(inquiry.outcomes(), key=lambda each: each.state == "not-addressed")
    return Explanation(message_id, inquiry.state, inquiry.reason, inquiry.message, tuple(outcomes))


def _other_known_ids(replica: Replica) -> Iterator[str]:
    """Every id that a receipt, a sent record or a sync tool's copy bears."""
    sent = (each for records in replica.sent.everyones() for each in records.stems)
    copies = ids_in([*replica.direct.others, *replica.chat.others])
    yield from sorted({*replica.receipts.index.stems, *sent, *copies})


class _Inquiry:
    """What this device's files say of one id."""

    def __init__(self, replica: Replica, message_id: str) -> None:
        self._replica = replica
        self._id = message_id
        self._now_ms = replica.clock()
        self.state, self.reason = file_state(replica, message_id, self._now_ms)
        found = replica.folder_of(message_id).get(message_id)
        self.message = found if isinstance(found, Message) else None
        self._receipts = {each.key: each for each in replica.receipts.of(message_id, self._now_ms)}
        self._devices = replica.peers.devices()
        records = (each.get(message_id) for each in replica.sent.everyones())
        self._record = next((each for each in records if isinstance(each, SentRecord)), None)
        self._meant = recipients_meant(message_id, self._record or SentRecord(), self._devices)
        everyone = (*replica.roster.participants().members, *replica.device.participants())
        self._present = {each.key: each for each in everyone}
        self._held = {key: self._periods_of(each) for key, each in self._present.items()}

    def outcomes(self) -> Iterator[Outcome]:
        for key, who in self._present.items():
            is_here = self._replica.device.find(key) is not None
            yield Outcome(key, who.name, *(self._here(who) if is_here else self._elsewhere(who)))
        absent = {key: each for key, each in self._receipts.items() if key not in self._present}
        for key, receipt in absent.items():
            yield Outcome(key, receipt.name, *_by_receipt(receipt))
        known = {each.name for held in self._held.values() for each in held}
        known |= {each.name for each in absent.values()}
        for name in self.message.names if self.message else ():
            meant = self._meant.get(name)
            if meant and meant.key not in self._present and meant.key not in absent:
                yield Outcome(meant.key, name, *self._after_leaving(name, meant))
            elif meant is None and name not in known:
                reason = f"nobody on the roster goes by {name}, and no receipt has come"
                yield Outcome("", name, "no-receipt", reason)

    def _here(self, who: Participant) -> Verdict:
        """For a participant on this device, whose marks and sent records are at hand."""
        mailbox, receipt = Mailbox(self._replica, who, self._now_ms), self._receipts.get(who.key)
        if self._id in self._replica.sent.by(who.key) or (
            self.message and mailbox.is_own(self.message)
        ):
            return "sender", f"{who.name} sent it"
        if self._id in mailbox.marks.read or self._id in mailbox.marks.chat:
            return "read", f"{who.name} has read it"
        if receipt and receipt.read_at_ms is not None:
            return "read", f"{who.name} has read it, but it is not marked read on this device"
        if missed := self._why_not_for(who):
            return missed
        if self.message is None or self.state != "here":
            return _by_receipt(receipt) if receipt else (self.state, self.reason)
        if receipt:
            return _by_receipt(receipt)
        if self.message.to is None and self._id not in mailbox.unread_posts():
            return "hidden", "this device's chat setting hides other accounts' agents"
        if self.message.to is None or who.kind == "person":
            return "unread", "it waits unread"
        return "not-announced", "it landed while nothing listened for notices, and waits unread"

    def _elsewhere(self, who: Participant) -> Verdict:
        receipt = self._receipts.get(who.key)
        if receipt and receipt.read_at_ms is not None:
            return _by_receipt(receipt)
        if self._names_as_sender(who):
            return "sender", f"its file names {who.name} as the sender"
        if missed := self._why_not_for(who):
            return missed
        if receipt:
            return _by_receipt(receipt)
        ages_ms = self._ages_ms(who) or [0]
        if min(ages_ms) > RETENTION_MS:
            return (
                "outside-window",
                f"it is over seven days old by the clock of {who.name}'s device",
            )
        if self.state == "outside-window":
            return "no-receipt", "this device cannot tell, since it hides the receipts too"
        if max(ages_ms) < -FUTURE_BOUND_MS:
            ahead = f"it is stamped over a day after the last time that {who.name}'s device gave"
            return "no-receipt", f"{ahead}, so that device is out of touch, or a clock is wrong"
        if self.message is None:
            return "no-receipt", "no receipt has come to this device"
        if self.message.to is None:
            return (
                "no-receipt",
                f"a chat post has no receipts, so only {who.name}'s device can tell",
            )
        cause = "it is unread" if who.kind == "person" else "it landed while nothing listened"
        return "no-receipt", f"either it or its receipt has not synced yet, or {cause}"

    def _after_leaving(self, name: str, meant: Meant) -> Verdict:
        """For one whom the sender meant, and who is no longer on the roster."""
        assert self.message is not None
        home = self._devices.get(meant.engine)
        if home and self._id in home.arrived.get(meant.key, ()):
            return "no-receipt", f"it had arrived when {name} left, but no receipt has come"
        for each in undelivered(self.message, SentRecord(self._meant), self._devices, receipts=()):
            if each.name == name and each.is_certain:
                return "name-given-up", f"it was not delivered: {each.reason}"
            if each.name == name:
                return "no-receipt", each.reason
        if home is None:
            return "no-receipt", f"the presence file of {name}'s device is absent or unreadable"
        return "no-receipt", f"{name} is no longer on the roster, and no receipt has come"

    def _why_not_for(self, who: Participant) -> Verdict | None:
        """None if the message is, or may be, addressed to the participant."""
        message, held = self.message, self._held[who.key]
        if message is None or message.to is None or is_addressed_to(message, held):
            return None
        meant = self._meant
        names = [name for name, each in meant.items() if each.key == who.key]
        if names and may_have(meant[names[0]], self._id, message.names, self._devices):
            return None  # Its device does not publish the period that would settle it.
        names += [each.name for each in held if each.name in message.names]
        if not names and self._knows_every_name(who):
            return "not-addressed", "it is addressed to others"
        if not names:
            return "not-addressed", f"it is to others, unless {who.name} had one of their names"
        name, stamp_ms = names[0], stamp_of(self._id)
        if name in meant:
            is_for_another = meant[name].key != who.key
        else:
            is_for_another = any(held_at(each, name, stamp_ms) for each in self._held.values())
            is_for_another |= len(message.names) == 1 and bool(self._arrived_for() - {who.key})
        if is_for_another:
            return "not-addressed", f"it is for another holder of the name {name}"
        was_earlier = any(p.name == name and (p.since_ms or 0) <= stamp_ms for p in held)
        reason = undelivered_reason(name, who.name if was_earlier else name)
        if second_id := self._record and self._record.resent.get(name):
            reason += f"; it was resent as {second_id}"
        if name not in meant:  # Only the sending device has a record of that.
            return "name-given-up", f"if {who.name} was meant, it was not delivered: {reason}"
        return "name-given-up", f"it was not delivered: {reason}"

    def _arrived_for(self) -> set[str]:
        """The keys for which a presence file says that it had arrived."""
        devices = filter(None, self._devices.values())
        return {key for each in devices for key, ids in each.arrived.items() if self._id in ids}

    def _periods_of(self, who: Participant) -> Held:
        if self._replica.device.find(who.key):
            return self._replica.held(who, self._now_ms)
        devices = filter(None, self._devices.values())
        held = tuple(period for each in devices for period in each.periods.get(who.key, ()))
        return held or (Period(who.name, who.since_ms, None),)

    def _knows_every_name(self, who: Participant) -> bool:
        is_published = any(each and who.key in each.periods for each in self._devices.values())
        return is_published and not held_at(self._held[who.key], UNKNOWN_NAME, stamp_of(self._id))

    def _names_as_sender(self, who: Participant) -> bool:
        """For a participant on another device, which alone has the record of what it sent."""
        if self.message is None:
            return False
        if who.kind == "person":
            return (self.message.kind, self.message.account) == (who.kind, who.account)
        return self._record is None and bears_name_of(self.message, who, self._held[who.key])

    def _ages_ms(self, who: Participant) -> list[int]:
        """The message's age by the last clock reading of each other device that lists `who`."""
        others = filter(None, self._replica.peers.others.values())
        homes = (each for each in others if each.residents.find(who.key))
        return [each.clock_ms - stamp_of(self._id) for each in homes]


def _by_receipt(receipt: Receipt) -> Verdict:
    if receipt.read_at_ms is not None:
        return "read", "a receipt shows that it has been read"
    return "notified", "a receipt shows that a notice was posted, but not that it was read"
