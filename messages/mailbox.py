"""Which messages and posts are one reader's, at one moment."""

from bisect import bisect_right

from messages.device import SHOW_OTHER_AGENTS
from messages.ids import check_id
from messages.message import Message
from messages.message_folder import Selection
from messages.participant import EVERYONE, Participant, normal
from messages.periods import is_addressed_to, is_own
from messages.replica import Replica


class Mailbox:
    def __init__(self, replica: Replica, me: Participant, now_ms: int) -> None:
        self.me = me
        self.now_ms = now_ms
        self.held = replica.held(me, now_ms)
        self.marks = replica.reader(me.key).marks()
        self._replica = replica

    def direct(
        self, *, sent: bool = False, sender: str | None = None, to: str | None = None
    ) -> Selection:
        """The direct messages from others, or with `sent` the reader's own."""
        me, held = self.me, self.held
        sender, to = sender and normal(sender), to and normal(to)

        def wanted(message: Message) -> bool:
            if sender is not None and message.sender != sender:
                return False
            if to is not None and (message.to == EVERYONE or to not in (message.to or ())):
                return False
            if sent:
                return is_own(message, me, held)
            return is_addressed_to(message, held) and not is_own(message, me, held)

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

    def following(self, ids: list[str], after: str | None) -> list[str]:
        """The part of a listing that comes after an id, which need not be in it any more."""
        return ids if after is None else ids[bisect_right(ids, check_id(after)) :]

    def _others_posts(self) -> Selection:
        me, held = self.me, self.held
        return self._replica.chat.select((me, held), lambda post: not is_own(post, me, held))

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
