"""What has become of one message, as far as this device can tell. Asking changes nothing."""

from collections.abc import Iterator
from typing import Literal

import attrs

from messages.delivery import may_have
from messages.folder import Flaw
from messages.ids import stamp_of
from messages.mailbox import Mailbox
from messages.message import Message
from messages.message_folder import MessageFolder
from messages.participant import EVERYONE, Participant
from messages.periods import Period, bears_name_of, is_addressed_to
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
    folder, age_ms = _folder_of(replica, message_id), now_ms - stamp_of(message_id)
    found = folder.get(message_id)
    if age_ms > RETENTION_MS:
        return "outside-window", "it is over seven days old by this device's clock"
    if -age_ms > FUTURE_BOUND_MS:
        return "outside-window", "it is stamped over a day ahead of this device's clock"
    if message_id not in folder:
        if any(
            message_id in name for each in (replica.direct, replica.chat) for name in each.others
        ):
            return "half-written", "only a sync tool's temporary or conflict copy of it is here"
        if any(message_id in records for records in replica.sent.everyones()):
            return "removed", "it was sent from this device, and its file has been removed"
        return "not-synced", "its file has not synced to this device yet, or was removed"
    if found is Flaw.TOO_LARGE:
        return "too-large", "its file is past 64 KB"
    if found is Flaw.UNREADABLE:
        return "unreadable", "its file cannot be read"
    if found is Flaw.MALFORMED:
        if folder.is_whole_json(message_id):
            return (
                "not-a-message",
                "its file is not in the form of a message, or is a conflict copy",
            )
        return "half-written", "its file is empty or half-written"
    return "here", "it is a chat post" if folder is replica.chat else "its file is here"


def _folder_of(replica: Replica, message_id: str) -> MessageFolder:
    return (
        replica.chat
        if message_id in replica.chat and message_id not in replica.direct
        else replica.direct
    )


def explain(replica: Replica, message_id: str) -> Explanation:
    """The folders must be up to date."""
    now_ms, members = replica.clock(), replica.roster.participants().members
    state, reason = file_state(replica, message_id, now_ms)
    found = _folder_of(replica, message_id).get(message_id)
    message = found if isinstance(found, Message) else None
    receipts = {each.key: each for each in replica.receipts.of(message_id, now_ms)}
    outcomes: dict[str, Outcome] = {}
    for each in (*replica.device.participants(), *members):
        if each.key not in outcomes:
            verdict = _by_receipt(receipts.get(each.key), only_read=state == "here")
            if verdict is None and message and state == "here":
                verdict = _by_message(replica, message, each, receipts.get(each.key), now_ms)
            outcomes[each.key] = Outcome(each.key, each.name, *(verdict or (state, reason)))
    for key, receipt in receipts.items():  # of those who have left
        if key not in outcomes and (verdict := _by_receipt(receipt, only_read=False)):
            outcomes[key] = Outcome(key, receipt.name, *verdict)
    for gone in _left_before_it_came(replica, message) if message else ():
        outcomes.setdefault(gone.key, gone)
    return Explanation(message_id, state, reason, message, tuple(outcomes.values()))


def _by_receipt(receipt: Receipt | None, *, only_read: bool) -> tuple[State, str] | None:
    if receipt and receipt.read_at_ms is not None:
        return "read", "it has been read"
    return (
        ("notified", "a notice was posted, and it is not read yet")
        if receipt and not only_read
        else None
    )


def _by_message(
    replica: Replica, message: Message, who: Participant, receipt: Receipt | None, now_ms: int
) -> tuple[State, str]:
    mailbox = Mailbox(replica, who, now_ms) if replica.device.find(who.key) else None
    held = [
        p
        for each in replica.peers.devices().values()
        if each
        for p in each.periods.get(who.key, ())
    ]
    held += mailbox.held if mailbox else () if held else [Period(who.name, who.since_ms, None)]
    is_namesake = (who.kind, who.account) == (message.kind, message.account)
    if (
        mailbox.is_own(message)
        if mailbox
        else is_namesake and _may_have_sent(replica, message, who, held)
    ):
        return "sender", "it sent this"
    if message.to is None:
        return _for_post(mailbox, message)
    if not is_addressed_to(message, held):
        if given_up := next((each.name for each in held if each.name in message.names), None):
            when = (
                f"had become {who.name}" if given_up != who.name else "did not hold that name then"
            )
            return (
                "name-given-up",
                f"it was sent to a name that was not held at its stamp: {given_up} {when}",
            )
        return "not-addressed", "it is addressed to others"
    if notified := _by_receipt(receipt, only_read=False):
        return notified
    if mailbox is None:
        cause = (
            "it has not been read" if who.kind == "person" else "it landed while nothing listened"
        )
        return "no-receipt", f"it or its receipt has not synced yet, or {cause}"
    if who.kind == "person":
        return "unread", "it waits unread"
    return (
        "not-announced",
        "it landed while nothing listened, so there was no notice; it waits unread",
    )


def _may_have_sent(
    replica: Replica, message: Message, who: Participant, held: list[Period]
) -> bool:
    """For a participant on another device, which alone has the record of what it sent."""
    if who.kind == "person":
        return True
    is_ours = any(message.id in records for records in replica.sent.everyones())
    return not is_ours and bears_name_of(message, who, held)


def _for_post(mailbox: Mailbox | None, post: Message) -> tuple[State, str]:
    if mailbox is None:
        return "no-receipt", "a chat post has no receipts, so only its own device can tell"
    if post.id in mailbox.marks.chat:
        return "read", "it has been read"
    if post.id in mailbox.unread_posts():
        return "unread", "it waits unread"
    return "hidden", "the chat setting hides other accounts' agents"


def _left_before_it_came(replica: Replica, message: Message) -> Iterator[Outcome]:
    for records in replica.sent.everyones() if message.to != EVERYONE else ():
        record = records.get(message.id)
        for name, meant in record.meant.items() if isinstance(record, SentRecord) else ():
            if may_have(meant, message.id, message.names, replica.peers.devices()):
                yield Outcome(
                    meant.key, name, "unread", "it arrived, and was unread when the reader left"
                )
            else:
                yield Outcome(
                    meant.key, name, "name-given-up", f"it was not delivered: {name} had left"
                )
