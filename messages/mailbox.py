"""Which messages and posts are one reader's, at one moment."""

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from messages.delivery import Devices, Undelivered, undelivered
from messages.device import SHOW_OTHER_AGENTS
from messages.folder import Folder
from messages.ids import check_id
from messages.message import Message
from messages.message_folder import MessageFolder, Selection
from messages.participant import Participant, normal
from messages.periods import is_addressed_to
from messages.receipt import Receipt
from messages.replica import Replica
from messages.sent import SentRecord


class Progress(NamedTuple):
    """What a sender is shown of its own message."""

    receipts: tuple[Receipt, ...] | None = None
    more_receipts: int = 0
    undelivered: tuple[Undelivered, ...] = ()


class Mailbox:
    def __init__(self, replica: Replica, me: Participant, now_ms: int) -> None:
        self.me = me
        self.now_ms = now_ms
        self.held = replica.held(me, now_ms)
        self.marks = replica.reader(me.key).marks()
        self.is_own = replica.own_test(me, self.held)
        self._replica = replica

    def direct(
        self, *, sent: bool = False, sender: str | None = None, to: str | None = None
    ) -> Selection:
        """The direct messages from others, or with `sent` the reader's own."""
        me, held, is_own = self.me, self.held, self.is_own
        sender, to = sender and normal(sender), to and normal(to)

        def wanted(message: Message) -> bool:
            if sender is not None and message.sender != sender:
                return False
            if to is not None and to not in message.names:
                return False
            if sent:
                return is_own(message)
            return is_addressed_to(message, held) and not is_own(message)

        return self._replica.direct.select((me, held, sent, sender, to), wanted)

    def posts_since(self, since_ms: int) -> list[str]:
        everyones = self._replica.chat.select(None, lambda _: True)
        return self._visible(everyones.ids(self.now_ms, since_ms))

    def unread_posts(self) -> list[str]:
        return self._visible(self._others_posts().ids(self.now_ms, without=self.marks.chat))

    def unread_post_count(self) -> int:
        if self._hides_posts():
            return len(self.unread_posts())
        return self._others_posts().count(self.now_ms, without=self.marks.chat)

    def listing(self, folder: MessageFolder, ids: list[str], after: str | None) -> list[str]:
        """Sorted ids in the order of a listing, from after an id that need not be among them."""
        key = folder.listing_order() if folder.has_early_reply else str
        ids = sorted(ids, key=key) if folder.has_early_reply else ids
        return ids if after is None else ids[bisect_right(ids, key(check_id(after)), key=key) :]

    def progress(self, message: Message) -> Progress:
        """For a message that the reader sent."""
        receipts = self._replica.receipts.of(message.id, self.now_ms)
        more = self._replica.receipts.keys_past_limit(message.id, self.now_ms)
        if not message.names:
            return Progress(receipts, len(more))
        found = self._records.get(message.id)
        record = found if isinstance(found, SentRecord) else SentRecord()
        # A receipt that is not looked at may say that the message was read.
        proofs = [*receipts, *(Receipt(key, "", read_at_ms=0) for key in more)]
        return Progress(receipts, len(more), undelivered(message, record, self._devices, proofs))

    @cached_property
    def _records(self) -> Folder[SentRecord]:
        return self._replica.sent.by(self.me.key)

    @cached_property
    def _devices(self) -> Devices:
        return self._replica.peers.devices()

    def _others_posts(self) -> Selection:
        is_own = self.is_own
        return self._replica.chat.select((self.me, self.held), lambda post: not is_own(post))

    def _hides_posts(self) -> bool:
        return not self._replica.device.settings()[SHOW_OTHER_AGENTS]

    def _visible(self, ids: list[str]) -> list[str]:
        if not ids or not self._hides_posts():
            return ids
        replica = self._replica
        posts = replica.roster.without_other_agents(
            replica.chat.messages(ids), replica.person.account
        )
        return [post.id for post in posts]
