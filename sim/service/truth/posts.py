"""A stored message as it ought to stand, and a conversation of them."""

from string import ascii_lowercase, digits

import attrs

from sim.service.requests import Request, Word

UNREAD_CAP = 1000
BULK_CAP = 5000

_DIGITS = digits + ascii_lowercase


@attrs.define
class Recipient:
    handed_ms: int | None = None
    delivered_ms: int | None = None
    read_ms: int | None = None
    device: str | None = None

    def has_said(self, kind: Word) -> bool:
        return (self.read_ms if kind == "read" else self.delivered_ms) is not None


@attrs.define(eq=False)
class Post:
    conversation: str
    position: int
    sender: str
    body: str | None
    recipients: dict[str, Recipient]
    sent_ms: int
    delivered_ms: int | None = None
    read_ms: int | None = None
    request: Request | None = None  # None within a backlog
    folds: tuple[str, ...] = ()
    folded_into: str | None = None

    @property
    def code(self) -> str:
        return code_at(self.position)

    @property
    def status(self) -> str:
        return "read" if self.read_ms else "delivered" if self.delivered_ms else "sent"

    def earned(self) -> str:
        everyone = self.recipients.values()
        if all(each.read_ms for each in everyone):
            return "read"
        if all(each.handed_ms for each in everyone) or all(each.delivered_ms for each in everyone):
            return "delivered"
        return "sent"

    def awaits(self, account: str, kind: Word) -> bool:
        """Whether this receipt would be news."""
        recipient = self.recipients.get(account)
        return recipient is not None and self.body is not None and not recipient.has_said(kind)


@attrs.define
class Conversation:
    members: set[str]
    posts: list[Post] = attrs.Factory(list)
    newest_read: dict[str, int] = attrs.Factory(dict)  # a position, by account

    def find(self, code: str) -> Post | None:
        position = int(code, 36) if code.isascii() and code.isalnum() else len(self.posts)
        return self.posts[position] if position < len(self.posts) else None

    def unread(self, account: str) -> int:
        """With no cap."""
        return sum(not post.folded_into and post.awaits(account, "read") for post in self.posts)

    def last_read(self, account: str) -> str | None:
        return code_at(self.newest_read[account]) if account in self.newest_read else None

    def read(self, account: str, posts: list[Post]) -> bool:
        """Whether reading these moves the last read message. One need not be their recipient."""
        before = self.newest_read.get(account, -1)
        for post in posts:
            if post.position > before and post.sender != account and post.body is not None:
                self.newest_read[account] = post.position
        return self.newest_read.get(account, -1) > before

    def last_status(self, account: str) -> str | None:
        return next((post.status for post in reversed(self.posts) if post.sender == account), None)


def code_at(position: int) -> str:
    width = 3
    while position >= 36**width:
        width += 1
    return "".join([_DIGITS[position // 36**place % 36] for place in reversed(range(width))])
