"""The calls that a participant makes."""

from collections.abc import Callable, Iterable, Sequence

from messages.answers import Chat, Header, Opened
from messages.disk import write_synced
from messages.errors import Refused
from messages.folder import Flaw
from messages.ids import check_id, new_id
from messages.message import Message, Recipients
from messages.message_folder import MessageFolder
from messages.notices import Notice
from messages.participant import EVERYONE, Participant, normal
from messages.periods import Held, is_addressed_to, is_own
from messages.replica import Replica
from messages.retention import in_window

_ID_TRIES = 8


class Handle:
    """One participant's hold on an engine. Get one from `Engine.join` or `Engine.caller`."""

    def __init__(self, replica: Replica, me: Callable[[], Participant]) -> None:
        self._replica = replica
        self.me = me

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

    def _store(
        self, folder: MessageFolder, to: Recipients | None, body: str, reply_to: str | None
    ) -> str:
        replica, me = self._replica, self.me()
        now_ms = replica.clock()
        replica.retention.check_send(now_ms)
        for tries_left in reversed(range(_ID_TRIES)):
            message_id = new_id(now_ms, me.name, replica.rng)
            message = Message(message_id, me.name, me.kind, me.account, to, now_ms, body, reply_to)
            data = message.encode()
            try:
                write_synced(replica.disk, folder.path_of(message_id), data, replace=False)
                break
            except FileExistsError:
                if not tries_left:
                    raise
        return message_id

    def list(
        self,
        *,
        sent: bool = False,
        unread: bool = False,
        sender: str | None = None,
        to: str | None = None,
        since_ms: int | None = None,
        with_body: bool = False,
    ) -> Sequence[Header]:
        """The caller's mail from others, or with `sent` its own, oldest first. Marks nothing."""
        replica, me = self._replica, self.me()
        now_ms = replica.clock()
        held = replica.walk(replica.direct, me, now_ms)
        found = replica.direct.live(now_ms, since_ms)
        found = [m for m in found if is_own(m, me, held)] if sent else _from_others(found, me, held)
        if sender is not None:
            found = [m for m in found if m.sender == normal(sender)]
        if to is not None:
            found = [m for m in found if m.to and m.to != EVERYONE and normal(to) in m.to]
        marked = replica.reader(me.key).marks().read
        return [
            Header(
                *(m.id, m.sender, m.kind, m.account, m.to, m.at_ms, m.reply_to),
                read=read,
                body=m.body if with_body else None,
                receipts=replica.receipts.of(m.id, now_ms) if sent else None,
            )
            for m in found
            if not ((read := sent or m.id in marked) and unread)
        ]

    def read(self, message_id: str) -> Opened:
        """Open a message. A recipient's first read is put on its receipt."""
        replica, me = self._replica, self.me()
        now_ms = replica.clock()
        message, own = self._find(message_id, me, now_ms)
        if own:
            return Opened(message, replica.receipts.of(message_id, now_ms))
        # The receipt goes first: after a crash in between, the message is still there to be read.
        replica.receipts.record(message_id, me.key, me.name, "readAt", now_ms, now_ms)
        replica.reader(me.key).mark(message_id, now_ms, read=True)
        return Opened(message, None)

    def unread(self, message_id: str) -> None:
        """Take the read mark off a message. Its receipt stays as it is."""
        me, now_ms = self.me(), self._replica.clock()
        _, own = self._find(message_id, me, now_ms)
        if own:
            raise Refused("own-message", f"You sent {message_id}, so it is always read.")
        self._replica.reader(me.key).mark(message_id, now_ms, read=False)

    def _find(self, message_id: str, me: Participant, now_ms: int) -> tuple[Message, bool]:
        """The message, and whether `me` sent it."""
        check_id(message_id)
        held = self._replica.walk(self._replica.direct, me, now_ms)
        message = self._replica.direct.load(message_id)
        if isinstance(message, Flaw) or not in_window(message_id, now_ms):
            raise Refused("no-such-message", f"There is no message {message_id} here.")
        own = is_own(message, me, held)
        if not own and not is_addressed_to(message, held):
            raise Refused("not-yours", f"{message_id} is neither to you nor from you.")
        return message, own

    def read_chat(self, since_ms: int | None = None) -> Chat:
        """The posts stamped after `since_ms`, or else others' unread ones. They are now read."""
        replica, me = self._replica, self.me()
        now_ms = replica.clock()
        held = replica.walk(replica.chat, me, now_ms)
        if since_ms is None:
            posts = self._unread_posts(me, held, now_ms)
        else:
            posts = self._visible(replica.chat.live(now_ms, since_ms))
        replica.reader(me.key).mark_chat([post.id for post in posts], now_ms)
        return Chat(tuple(posts))

    def mark_chat_read(self, ids: Iterable[str]) -> None:
        ids = tuple(ids)
        for each in ids:
            check_id(each)
        self._replica.reader(self.me().key).mark_chat(ids, self._replica.clock())

    def unread_count(self) -> int:
        """Unread messages and visible unread posts, from others. Changes no reader state."""
        replica, me = self._replica, self.me()
        now_ms = replica.clock()
        replica.refresh(now_ms)
        held, marked = replica.held(me, now_ms), replica.reader(me.key).marks().read
        unmarked = [m for m in replica.direct.live(now_ms) if m.id not in marked]
        return len(_from_others(unmarked, me, held)) + len(self._unread_posts(me, held, now_ms))

    def _unread_posts(self, me: Participant, held: Held, now_ms: int) -> Sequence[Message]:
        marked = self._replica.reader(me.key).marks().chat
        posts = self._replica.chat.live(now_ms)
        return self._visible(p for p in posts if p.id not in marked and not is_own(p, me, held))

    def _visible(self, posts: Iterable[Message]) -> Sequence[Message]:
        account = self._replica.person.account
        return [post for post in posts if self._replica.roster.shows(post, account)]

    def notices(self) -> Sequence[Notice]:
        """The notices posted since this was last called. A host adds them to each tool result."""
        replica, key = self._replica, self.me().key
        replica.refresh(replica.clock())
        inbox = replica.inboxes.get(key, [])
        handed = tuple(inbox)
        inbox.clear()
        return handed


def _from_others(messages: Iterable[Message], me: Participant, held: Held) -> list[Message]:
    return [m for m in messages if is_addressed_to(m, held) and not is_own(m, me, held)]
