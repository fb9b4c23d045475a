"""The calls that a participant makes."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypedDict, Unpack

import attrs

from messages.answers import Chat, Header, Opened, Page, Unread
from messages.delivery import Undelivered
from messages.disk import write_synced
from messages.errors import Refused
from messages.folder import Flaw
from messages.ids import check_id, complete_id, first_at, id_prefix, new_id
from messages.mailbox import Mailbox, Progress
from messages.message import Message, Recipients
from messages.message_folder import MessageFolder
from messages.notices import Notice
from messages.participant import Participant
from messages.periods import Held, is_addressed_to
from messages.replica import Replica
from messages.retention import FUTURE_BOUND_MS, RETENTION_MS, in_window, window
from messages.sent import SentRecord
from messages.text import quoted
from messages.why import file_state

_ID_TRIES = 8
_NO_PROGRESS = Progress()

Shown = Message | Notice | Undelivered


class ListOptions(TypedDict, total=False):
    sent: bool
    unread: bool
    sender: str | None
    to: str | None
    since_ms: int | None
    with_body: bool
    after: str | None
    limit: int | None


class Handle:
    """One participant's calls on an engine. Get one from `Engine.join` or `Engine.caller`."""

    def __init__(self, replica: Replica, me: Callable[[], Participant]) -> None:
        self._replica = replica
        self.me = me

    # Sending

    def send(self, to: str | Sequence[str], body: str, reply_to: str | None = None) -> str:
        """Send to a name, several names, or "*" for everyone. Returns the new id."""
        replica = self._replica
        replica.peers.refresh()
        recipients = replica.roster.resolve(to)
        if reply_to is not None:
            check_id(reply_to)
        return self._store(replica.direct, recipients, body, reply_to)

    def post(self, body: str) -> str:
        """Post in the world chat. Returns the new id."""
        self._replica.peers.refresh()
        return self._store(self._replica.chat, None, body, None)

    def resend(self, message_id: str) -> str:
        """Send an undelivered message to its recipients' present names. Returns the new id."""
        with self._replica.disk.lock():
            mailbox = self._walk(self._replica.direct)
            opened = self._open(check_id(message_id), mailbox)
            due = [each for each in opened.undelivered if each.now_called and not each.resent_as]
            if not due:
                raise _nothing_to_resend(opened)
            message, names = opened.message, [each.now_called or "" for each in due]
            self._check_clock_reaches(names, mailbox.now_ms)
            second_id = self.send(names, message.body, message.reply_to)
            sent = self._replica.sent
            record = sent.get(mailbox.me.key, message_id)
            resent = {**record.resent, **{each.name: second_id for each in due}}
            with suppress(OSError):  # It is sent, and an error would have the caller send it again.
                sent.save(mailbox.me.key, message_id, attrs.evolve(record, resent=resent))
        return second_id

    def _check_clock_reaches(self, names: Sequence[str], now_ms: int) -> None:
        roster = self._replica.roster
        for name in roster.resolve(names):
            if roster.name_start_ms(name) > now_ms + FUTURE_BOUND_MS:
                raise Refused(
                    "clock-behind",
                    f"By this device's clock, {quoted(name)} takes that name over a day from now,"
                    " so a second message would miss it too. Correct whichever clock is wrong. If"
                    " one was wrong only when the name was taken, have its holder take another.",
                )

    def _store(
        self, folder: MessageFolder, to: Recipients | None, body: str, reply_to: str | None
    ) -> str:
        replica, me = self._replica, self.me()
        now_ms, names = replica.clock(), to if isinstance(to, tuple) else ()
        replica.retention.check_send(now_ms)
        # A slow clock must not miss a name that has just begun. But a stamp that is over a day
        # ahead would be hidden, so such a message goes as it is, and shows as undelivered.
        starts_ms = map(replica.roster.name_start_ms, names)
        stamp_ms = max([now_ms, *(each for each in starts_ms if each <= now_ms + FUTURE_BOUND_MS)])
        record = SentRecord({name: replica.roster.meant_by(name) for name in names})
        data = Message("", me.name, me.kind, me.account, to, now_ms, body, reply_to).encode()
        # Messages that share a stamp, as all do until a slow clock catches up, keep their order.
        prefix, after = id_prefix(stamp_ms, me.name), replica.highest_ids.get(me.key, "")
        if stamp_ms > now_ms or (after > prefix and after[:-6] != prefix):
            after = replica.sent.highest_id(me.key, prefix)
        for _ in range(_ID_TRIES - 1):
            with suppress(FileExistsError):
                return self._write(folder, new_id(prefix, replica.rng, after), record, data)
        return self._write(folder, new_id(prefix, replica.rng), record, data)

    def _write(
        self, folder: MessageFolder, message_id: str, record: SentRecord, data: bytes
    ) -> str:
        """The record goes first, so that no process ever takes the message for another's."""
        replica, key = self._replica, self.me().key
        replica.sent.create(key, message_id, record)
        try:
            write_synced(replica.disk, folder.path_of(message_id), data, replace=False)
        except FileExistsError:
            replica.sent.remove(key, message_id)
            raise
        replica.highest_ids[key] = max(message_id, replica.highest_ids.get(key, ""))
        if record.meant:
            devices = replica.peers.devices()
            replica.delivery_check(key).note_send(message_id, record, devices)
            if self.me().kind == "person":
                replica.missed.check(key).note_send(message_id, record, devices)
        return message_id

    # Calls that mark nothing as read or seen

    def list(self, **options: Unpack[ListOptions]) -> Sequence[Header]:
        """The headers of `page`, which takes the same options."""
        return self.page(**options).headers

    def page(
        self,
        *,
        sent: bool = False,
        unread: bool = False,
        sender: str | None = None,
        to: str | None = None,
        since_ms: int | None = None,
        with_body: bool = False,
        after: str | None = None,
        limit: int | None = None,
    ) -> Page:
        """The caller's mail from others, or with `sent` its own, oldest first."""
        replica = self._replica
        mailbox = self._walk(replica.direct)
        now_ms, marked = mailbox.now_ms, mailbox.marks.read
        selection = mailbox.direct(sent=sent, sender=sender, to=to)
        ids = selection.ids(now_ms, since_ms, without=marked if unread else ())
        ids = [] if sent and unread else mailbox.listing(replica.direct, ids, after)
        headers = [
            Header(
                *(m.id, m.sender, m.kind, m.account, m.to, m.at_ms, m.reply_to),
                sent or m.id in marked,
                m.body if with_body else None,
                *(mailbox.progress(m) if sent else _NO_PROGRESS),
            )
            for m in replica.direct.messages(ids[:limit])
        ]
        return Page(headers, len(ids) - len(headers))

    def peek(self, message_id: str) -> Opened:
        """What `read` would give."""
        check_id(message_id)
        return self._open(message_id, self._walk(self._replica.direct))

    def peek_chat(self, since_ms: int | None = None, *, after: str | None = None) -> Chat:
        """What `read_chat` would give, or the part of it that follows the post `after`."""
        mailbox = self._walk(self._replica.chat)
        ids = mailbox.unread_posts() if since_ms is None else mailbox.posts_since(since_ms)
        chat = self._replica.chat
        return Chat(tuple(chat.messages(mailbox.listing(chat, ids, after))))

    def peek_notices(self) -> Sequence[Notice]:
        """What `notices` would give."""
        self._replica.refresh_or_pause()
        return tuple(self._replica.inboxes.get(self.me().key, ()))

    def peek_undelivered(self) -> Sequence[Undelivered]:
        """The caller's undelivered mail from this device, unless it has been told or has resent."""
        replica, check = self._replica, self._replica.delivery_check(self.me().key)
        replica.peers.refresh()
        if check.is_clear(replica.peers.devices()):
            return ()
        if found := self._unreported():
            return found
        with suppress(OSError), replica.disk.lock():  # Again, now that no process can send.
            if not self._unreported() and not self._has_hidden_candidate():
                check.set_clear(replica.peers.devices())
        return ()

    def _has_hidden_candidate(self) -> bool:
        """Whether a message that may be undelivered cannot be judged now, but may be later."""
        replica, now_ms = self._replica, self._replica.clock()
        ids = sorted(replica.delivery_check(self.me().key).candidates(replica.peers.devices()))
        judged = {each.id for each in replica.direct.messages(ids[window(ids, now_ms)])}
        oldest = first_at(now_ms - RETENTION_MS)
        return any(id not in judged and (id >= oldest or id in replica.direct) for id in ids)

    def _unreported(self) -> Sequence[Undelivered]:
        replica, key = self._replica, self.me().key
        if not (ids := sorted(replica.delivery_check(key).candidates(replica.peers.devices()))):
            return ()
        replica.refresh_messages()
        replica.receipts.refresh()
        mailbox = Mailbox(replica, self.me(), replica.clock())
        return [
            each
            for message in replica.direct.messages(ids[window(ids, mailbox.now_ms)])
            for each in mailbox.progress(message).undelivered
            if not each.resent_as and each.name not in replica.sent.get(key, each.id).reported
        ]

    def unread_count(self, *, chat: bool = True) -> int:
        """Unread messages and visible unread posts, from others. Changes no reader state."""
        mailbox = self._refresh()
        messages = mailbox.direct().count(mailbox.now_ms, without=mailbox.marks.read)
        return messages + (mailbox.unread_post_count() if chat else 0)

    def unread_summary(self) -> Unread:
        """What `unread_count` counts, and who sent the messages. Changes no reader state."""
        mailbox = self._refresh()
        ids = mailbox.direct().ids(mailbox.now_ms, without=mailbox.marks.read)
        senders = Counter(each.sender for each in self._replica.direct.messages(ids))
        return Unread(len(ids), mailbox.unread_post_count(), dict(senders.most_common()))

    def full_id(self, part: str, *, chat: bool = False) -> str:
        """The one id that holds `part`. The caller's mail goes first; `chat` takes only posts."""
        replica, mailbox = self._replica, self._refresh()
        if part in replica.chat or (part in replica.direct and not chat):
            return part
        if chat:
            found = complete_id(part, replica.chat.stems)
            if found in replica.direct and found not in replica.chat:
                raise Refused("no-such-message", f"{found} is a direct message, not a chat post.")
            return found
        mine = [
            *mailbox.direct().ids(mailbox.now_ms),
            *mailbox.direct(sent=True).ids(mailbox.now_ms),
        ]
        return complete_id(part, mine, replica.direct.stems, replica.chat.stems)

    # Calls that mark something as read or seen

    def spend(self, shown: Iterable[Shown]) -> Sequence[Shown]:
        """Record that what was peeked at has reached the caller. Returns what was new to it.

        A message gets its receipt and its read mark, a post its mark, and a notice is taken. An
        `Undelivered` is not given again by `peek_undelivered`.
        """
        replica, me = self._replica, self.me()
        now_ms, reader, shown = replica.clock(), replica.reader(me.key), tuple(shown)
        notices = replica.take_notices(me, [each for each in shown if isinstance(each, Notice)])
        told: list[Shown] = [*notices, *self._set_reported(shown, True)]
        direct, posts = _messages_and_posts(shown)
        if not direct and not posts:
            return told
        is_own = replica.own_test(me, replica.held(me, now_ms))
        direct = [each for each in direct if not is_own(each)]
        # Receipts go first: after a crash in between, the message is still there to be read.
        for each in direct:
            replica.receipts.record(each.id, me.key, me.name, "readAt", now_ms, now_ms)
        replica.note_read_under_other_name(me, direct)
        moved = reader.mark([m.id for m in direct], [p.id for p in posts], now_ms, read=True)
        return [*told, *(each for each in (*direct, *posts) if each.id in moved)]

    def give_back(self, spent: Sequence[Shown]) -> None:
        """Undo a `spend`, for an answer that turned out to be discarded. Receipts stay."""
        replica, key = self._replica, self.me().key
        if key in replica.inboxes:
            replica.inboxes[key][:0] = [each for each in spent if isinstance(each, Notice)]
        if self._set_reported(spent, False):
            replica.delivery_check(key).reset()
        direct, posts = _messages_and_posts(spent)
        replica.reader(key).mark(
            [m.id for m in direct], [p.id for p in posts], replica.clock(), read=False
        )

    def read(self, message_id: str) -> Opened:
        """Open a message. A recipient's first read is put on its receipt."""
        opened = self.peek(message_id)
        self.spend([opened.message])
        return opened

    def mark_read(self, ids: Iterable[str]) -> None:
        """As a `read` of each. If one is refused, none is marked."""
        mailbox = self._walk(self._replica.direct)
        self.spend([self._open(check_id(each), mailbox).message for each in ids])

    def unread(self, message_id: str) -> None:
        """Take the read mark off a message. Its receipt stays as it is."""
        opened = self.peek(message_id)
        if opened.receipts is not None:
            raise Refused("own-message", f"You sent {message_id}, so it is always read.")
        self.give_back([opened.message])

    def read_chat(self, since_ms: int | None = None) -> Chat:
        """The posts stamped after `since_ms`, or else others' unread ones. They are now read."""
        chat = self.peek_chat(since_ms)
        self.spend(chat.posts)
        return chat

    def mark_chat_read(self, ids: Iterable[str]) -> None:
        ids = [check_id(each) for each in ids]
        self._replica.refresh_messages()  # Saving drops the old marks whose files are gone.
        self._replica.reader(self.me().key).mark((), ids, self._replica.clock(), read=True)

    def notices(self) -> Sequence[Notice]:
        """The notices posted since this was last called. A host adds them to each tool result."""
        waiting = self.peek_notices()
        if waiting:
            self.spend(waiting)
        return waiting

    def _set_reported(self, shown: Iterable[Shown], reported: bool) -> Sequence[Undelivered]:
        found, sent = [each for each in shown if isinstance(each, Undelivered)], self._replica.sent
        return [u for u in found if sent.set_reported(self.me().key, u.id, u.name, reported)]

    def _refresh(self) -> Mailbox:
        """For a call that does not count as a read."""
        me, now_ms = self.me(), self._replica.clock()
        self._replica.refresh(now_ms)
        return Mailbox(self._replica, me, now_ms)

    def _walk(self, folder: MessageFolder) -> Mailbox:
        """For a call that counts as a read, and removes the folder's expired files."""
        me, now_ms = self.me(), self._replica.clock()
        self._replica.walk(folder, me, now_ms)
        return Mailbox(self._replica, me, now_ms)

    def _open(self, message_id: str, mailbox: Mailbox) -> Opened:
        now_ms = mailbox.now_ms
        message = self._replica.direct.load(message_id)
        if isinstance(message, Flaw) or not in_window(message_id, now_ms):
            state, cause = file_state(self._replica, message_id, now_ms)
            if state == "here":
                raise Refused("no-such-message", f"{message_id} is a chat post, not a message.")
            raise Refused("no-such-message", f"There is no message {message_id} here: {cause}.")
        if mailbox.is_own(message):
            receipts, more, undelivered = mailbox.progress(message)
            return Opened(message, receipts, more_receipts=more, undelivered=undelivered)
        if not is_addressed_to(message, mailbox.held):
            raise _not_yours(message, mailbox.held)
        return Opened(message, None)


def _not_yours(message: Message, held: Held) -> Refused:
    text = f"{message.id} is neither to you nor from you."
    if name := next((each.name for each in held if each.name in message.names), None):
        text += f" It is to {quoted(name)}, but dated when you did not go by that name."
    return Refused("not-yours", text)


def _nothing_to_resend(opened: Opened) -> Refused:
    message_id = opened.message.id
    if opened.receipts is None:
        return Refused("not-yours", f"You did not send {message_id}.")
    if not opened.undelivered:
        return Refused(
            "not-undelivered", f"{message_id} is not undelivered, as far as this device knows."
        )
    if second_id := next((each.resent_as for each in opened.undelivered if each.resent_as), None):
        return Refused("already-resent", f"{message_id} has been sent again, as {second_id}.")
    name = quoted(opened.undelivered[0].name)
    return Refused("unknown-name", f"{name} is no longer on the roster, so it cannot be sent.")


def _messages_and_posts(shown: Iterable[Shown]) -> tuple[list[Message], list[Message]]:
    messages = [each for each in shown if isinstance(each, Message)]
    return [m for m in messages if m.to is not None], [m for m in messages if m.to is None]
