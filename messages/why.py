"""What has become of one message, as far as this device can tell. Asking changes nothing."""

from collections.abc import Iterator
from typing import Literal

import attrs

from messages.delivery import may_have, undelivered_reason
from messages.folder import Flaw
from messages.ids import stamp_of
from messages.mailbox import Mailbox
from messages.message import Message
from messages.participant import Participant
from messages.periods import Held, Period, bears_name_of, is_addressed_to
from messages.receipt import Receipt
from messages.replica import Replica
from messages.retention import FUTURE_BOUND_MS, RETENTION_MS
from messages.sent import SentRecord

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

    key: str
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
        return "removed", "it was sent from this device, and its file has been removed"
    return "not-synced", "its file has not synced to this device yet, or was removed"


def explain(replica: Replica, message_id: str) -> Explanation:
    """The folders must be up to date."""
    now_ms = replica.clock()
    state, reason = file_state(replica, message_id, now_ms)
    found = replica.folder_of(message_id).get(message_id)
    message = found if isinstance(found, Message) else None
    receipts = {each.key: each for each in replica.receipts.of(message_id, now_ms)}

    def verdict(who: Participant) -> Verdict:
        receipt = receipts.get(who.key)
        if message and state == "here" and not (receipt and receipt.read_at_ms is not None):
            return _by_message(replica, message, who, receipt, now_ms)
        return _by_receipt(receipt) if receipt else (state, reason)

    outcomes: dict[str, Outcome] = {}
    for each in (*replica.device.participants(), *replica.roster.participants().members):
        if each.key not in outcomes:
            outcomes[each.key] = Outcome(each.key, each.name, *verdict(each))
    for key, receipt in receipts.items():  # of those who have left
        outcomes.setdefault(key, Outcome(key, receipt.name, *_by_receipt(receipt)))
    for gone in _meant_recipients(replica, message) if message else ():
        outcomes.setdefault(gone.key, gone)
    return Explanation(message_id, state, reason, message, tuple(outcomes.values()))


def _by_receipt(receipt: Receipt) -> Verdict:
    if receipt.read_at_ms is not None:
        return "read", "it has been read"
    return "notified", "a notice was posted, and it is not read yet"


def _by_message(
    replica: Replica, message: Message, who: Participant, receipt: Receipt | None, now_ms: int
) -> Verdict:
    mailbox = Mailbox(replica, who, now_ms) if replica.device.find(who.key) else None
    held = mailbox.held if mailbox else _published_periods(replica, who)
    if mailbox.is_own(message) if mailbox else _may_have_sent(replica, message, who, held):
        return "sender", "it sent this"
    if message.to is None:
        return _for_post(mailbox, message)
    if not is_addressed_to(message, held):
        return _why_not_addressed(message, who, held)
    if receipt:
        return _by_receipt(receipt)
    is_person = who.kind == "person"
    if mailbox is None:
        cause = "it has not been read" if is_person else "it landed while nothing listened"
        return "no-receipt", f"it or its receipt has not synced yet, or {cause}"
    if is_person:
        return "unread", "it waits unread"
    return "not-announced", "it landed while nothing listened, and waits unread"


def _published_periods(replica: Replica, who: Participant) -> Held:
    devices = filter(None, replica.peers.devices().values())
    held = tuple(period for each in devices for period in each.periods.get(who.key, ()))
    return held or (Period(who.name, who.since_ms, None),)


def _may_have_sent(replica: Replica, message: Message, who: Participant, held: Held) -> bool:
    """For a participant on another device, which alone has the record of what it sent."""
    if who.kind == "person":
        return (message.kind, message.account) == (who.kind, who.account)
    return not replica.sent.has(message.id) and bears_name_of(message, who, held)


def _why_not_addressed(message: Message, who: Participant, held: Held) -> Verdict:
    name = next((each.name for each in held if each.name in message.names), None)
    if name is None:
        return "not-addressed", "it is addressed to others"
    return "name-given-up", f"it was not delivered: {undelivered_reason(name, who.name)}"


def _for_post(mailbox: Mailbox | None, post: Message) -> Verdict:
    if mailbox is None:
        return "no-receipt", "a chat post has no receipts, so only its own device can tell"
    if post.id in mailbox.marks.chat:
        return "read", "it has been read"
    if post.id in mailbox.unread_posts():
        return "unread", "it waits unread"
    return "hidden", "the chat setting hides other accounts' agents"


def _meant_recipients(replica: Replica, message: Message) -> Iterator[Outcome]:
    """What this device's own message has come to for its recipients, if they have since left."""
    devices = replica.peers.devices()
    for records in replica.sent.everyones():
        record = records.get(message.id)
        for name, meant in record.meant.items() if isinstance(record, SentRecord) else ():
            verdict: Verdict = "unread", "it was unread when the reader left"
            if not may_have(meant, message.id, message.names, devices):
                verdict = "name-given-up", f"it was not delivered: {undelivered_reason(name, None)}"
            yield Outcome(meant.key, name, *verdict)
