"""The service as it ought to be: what each accepted request and handoff does."""

import attrs

from sim.service.requests import (
    IMPORTED_BODY,
    Enrol,
    Erase,
    Import,
    Mark,
    MarkUpTo,
    Request,
    Store,
    Word,
)
from sim.service.setup import Setup
from sim.service.truth.posts import BULK_CAP, Conversation, Post, Recipient


@attrs.define
class Notice:
    """An event that an account's feed owes it."""

    type: str
    post: Post
    at_ms: int
    status: str | None = None
    accepted: bool = False  # whether the service has heard that the transport took it


@attrs.frozen
class Effect:
    """What a request ought to have done."""

    changed: int = 0  # messages
    left: int = 0  # messages that the cap kept from a bulk receipt
    read_further: bool = False  # whether the account's last read message moved
    marked: tuple[Post, ...] = ()  # by a receipt


class Ledger:
    def __init__(self, setup: Setup) -> None:
        self.custodians = {name: each.custodian for name, each in setup.accounts.items()}
        self.conversations = {
            name: Conversation(set(setup.members(name))) for name in setup.conversations
        }
        self.feeds: dict[str, list[Notice]] = {name: [] for name in setup.accounts}
        self.by_key: dict[tuple[str, str], Post] = {}
        self.moves: list[tuple[Post, str]] = []  # each with the state it left, until taken

    def apply(self, request: Request, now_ms: int) -> Effect:
        """For a request that there are no grounds to refuse."""
        if type(request) is Store:
            return self._store(request, now_ms)
        if type(request) is Import:
            return self._import(request, now_ms)
        if type(request) is Enrol:
            members = self.conversations[request.conversation].members
            (members.add if request.member else members.discard)(request.account)
        elif isinstance(request, Erase | Mark | MarkUpTo):
            conversation = self.conversations[request.conversation]
            posts, position = conversation.posts, int(request.code, 36)
            if isinstance(request, Erase):
                return self._erase(posts[position], now_ms)
            named = posts[0 if type(request) is MarkUpTo else position : position + 1]
            news = [each for each in reversed(named) if each.awaits(request.account, request.kind)]
            marked = tuple(news[:BULK_CAP])
            for post in marked:
                self._mark(post, request.account, request.kind, request.device or "bulk", now_ms)
            further = request.kind == "read" and conversation.read(request.account, named)
            return Effect(len(marked), len(news) - len(marked), further, marked)
        return Effect()

    def notice(self, account: str, event_id: int) -> Notice | None:
        feed = self.feeds[account]
        return feed[event_id - 1] if 0 < event_id <= len(feed) else None

    def hand_over(self, account: str, notice: Notice, now_ms: int) -> None:
        if not notice.accepted and notice.type == "message":
            notice.post.recipients[account].handed_ms = now_ms
            self._advance(notice.post, now_ms)
        notice.accepted = True

    def _store(self, request: Store, now_ms: int) -> Effect:
        if (request.account, request.key) in self.by_key:
            return Effect()
        conversation = self.conversations[request.conversation]
        recipients = {each: Recipient() for each in self._others(request)}
        position = len(conversation.posts)
        post = Post(
            request.conversation, position, request.account, request.body, recipients, now_ms
        )
        post.request, post.folds = request, request.folds
        for code in request.folds:
            conversation.posts[int(code, 36)].folded_into = post.code
        conversation.posts.append(post)
        self.by_key[request.account, request.key] = post
        self.moves.append((post, "waiting"))
        for account in recipients:
            self.feeds[account].append(Notice("message", post, now_ms))
        return Effect(1)

    def _import(self, request: Import, now_ms: int) -> Effect:
        name, others = request.conversation, self._others(request)
        posts = self.conversations[name].posts
        for position in range(len(posts), len(posts) + request.count):
            recipients = {each: Recipient(now_ms) for each in others}
            post = Post(name, position, request.account, IMPORTED_BODY, recipients, now_ms, now_ms)
            posts.append(post)
        posts[-1].request = request
        self.moves.append((posts[-1], "waiting"))
        return Effect(request.count)

    def _erase(self, post: Post, now_ms: int) -> Effect:
        if post.body is None:
            return Effect()
        post.body = None
        for account in self.conversations[post.conversation].members - {post.sender}:
            self.feeds[account].append(Notice("message_deleted", post, now_ms))
        return Effect(1)

    def _mark(self, post: Post, account: str, kind: Word, device: str, now_ms: int) -> None:
        recipient = post.recipients[account]
        recipient.device = recipient.device or device
        recipient.delivered_ms = recipient.delivered_ms or now_ms
        if kind == "read":
            recipient.read_ms = now_ms
        self._advance(post, now_ms)

    def _advance(self, post: Post, now_ms: int) -> None:
        if (status := post.earned()) != post.status:
            self.moves.append((post, post.status))
            post.delivered_ms = post.delivered_ms or now_ms
            post.read_ms = now_ms if status == "read" else None
            self.feeds[post.sender].append(Notice("message_status", post, now_ms, status))

    def _others(self, request: Request) -> list[str]:
        return sorted(self.conversations[request.conversation].members - {request.account})
