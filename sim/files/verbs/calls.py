"""The calls of people and agents.

With `explicit` a call goes through its As or For form, as an editor's does. With `unseen` its
answer cannot be handed over, as when a pipe has closed.
"""

from collections.abc import Iterator
from typing import Literal

import attrs

from sim.files.actors.world import World
from sim.files.labels import Labels
from sim.files.port import answers, requests
from sim.files.scope import Caller, ScriptScope
from sim.files.verbs.base import AboutMessage, ParticipantCall
from sim.scenario.model import BadScenario
from sim.scenario.values import Text, size_of, spelt_out


@attrs.frozen
class Writing(ParticipantCall):
    body: Text = attrs.field(default="Hello.", kw_only=True)
    as_: str | None = attrs.field(default=None, kw_only=True)
    clash: bool = attrs.field(default=False, kw_only=True)  # the first id that it tries is taken
    explicit: bool = attrs.field(default=False, kw_only=True)

    def change(self, scope: ScriptScope) -> None:
        scope.count_written(size_of(self.body))
        if self.as_ is not None:
            scope.labels[self.as_] = None


@attrs.frozen
class Send(Writing):
    """Send a direct message to a name, a list of names, or `"*"`."""

    word = "send"
    makes = requests.Send
    name_fields = ("to",)

    to: str | tuple[str, ...]
    reply_to: str | None = None

    def check_fields(self, scope: ScriptScope) -> None:
        scope.check_labels([self.reply_to])

    def request(self, world: World, caller: Caller) -> requests.Send:
        reply_to = None if self.reply_to is None else world.labels.id_of(self.reply_to)
        return requests.Send(caller.handle, self.to, spelt_out(self.body), reply_to, self.explicit)


@attrs.frozen
class Post(Writing):
    """Post in the chat."""

    word = "post"
    makes = requests.Post

    def request(self, world: World, caller: Caller) -> requests.Post:
        return requests.Post(caller.handle, spelt_out(self.body), self.explicit)


@attrs.frozen
class List(ParticipantCall):
    """List the caller's mail, or what it sent. Gives labels."""

    word = "list"
    makes = requests.List
    expects = Labels
    name_fields = ("from_", "to")

    sent: bool = False
    unread: bool = False
    from_: str | None = None
    to: str | None = None
    since: str | None = None
    with_body: bool = False
    explicit: bool = False

    def check_fields(self, scope: ScriptScope) -> None:
        scope.check_since(self.since)

    def request(self, world: World, caller: Caller) -> requests.List:
        since_ms = None if self.since is None else world.labels.stamp_of(self.since)
        filters = (self.sent, self.unread, self.from_, self.to, since_ms)
        return requests.List(caller.handle, *filters, self.with_body, self.explicit)

    def shown(self, world: World, caller: Caller, answer: tuple[answers.Message, ...]) -> Labels:
        return world.labels.labelled(header.id for header in answer)


@attrs.frozen
class Undelivered(ParticipantCall):
    """List what the caller sent. Gives `{label: [names]}` for what is shown as undelivered."""

    word = "undelivered"
    makes = requests.List
    expects = dict[str, tuple[str, ...]]
    expect_may_omit_keys = False

    def needs(self) -> Iterator[str]:
        yield from (*super().needs(), "undelivered")

    def request(self, world: World, caller: Caller) -> requests.List:
        return requests.List(caller.handle, sent=True)

    def shown(self, world: World, caller: Caller, answer: tuple[answers.Message, ...]) -> object:
        return {
            world.labels.labelled([header.id])[0]: [each.name for each in header.undelivered]
            for header in answer
            if header.undelivered
        }


@attrs.frozen
class Read(AboutMessage):
    """Open a direct message."""

    word = "read"
    makes = requests.Read
    weight = 80

    explicit: bool = False
    unseen: bool = False

    def request(self, world: World, caller: Caller) -> requests.Read:
        return requests.Read(caller.handle, world.labels.id_of(self.id), self.explicit, self.unseen)


@attrs.frozen
class Unread(AboutMessage):
    """Take the read mark off a direct message."""

    word = "unread"
    makes = requests.Unread
    weight = 20

    def request(self, world: World, caller: Caller) -> requests.Unread:
        return requests.Unread(caller.handle, world.labels.id_of(self.id))


@attrs.frozen
class Receipts(AboutMessage):
    """A message's receipts, as the caller's replica has them. Gives `{name: [notified, read]}`."""

    word = "receipts"
    makes = requests.ReceiptsOf
    expects = dict[str, tuple[Literal["notified", "read"], ...]]
    expect_may_omit_keys = False
    weight = 20

    def request(self, world: World, caller: Caller) -> requests.ReceiptsOf:
        return requests.ReceiptsOf(caller.handle, world.labels.id_of(self.id))

    def shown(self, world: World, caller: Caller, answer: tuple[answers.Receipt, ...]) -> object:
        stamps: dict[str, list[str]] = {}
        for receipt in answer:
            held = {"notified": receipt.notified_at_ms, "read": receipt.read_at_ms}
            stamps.setdefault(receipt.name, []).extend(k for k, v in held.items() if v is not None)
        return stamps


@attrs.frozen
class Chat(ParticipantCall):
    """Read the chat: others' unread posts, or all since a stamp. Gives labels."""

    word = "chat"
    makes = requests.ReadChat
    expects = Labels

    since: str | None = None
    explicit: bool = False
    unseen: bool = False

    def check_fields(self, scope: ScriptScope) -> None:
        scope.check_since(self.since)

    def request(self, world: World, caller: Caller) -> requests.ReadChat:
        since_ms = None if self.since is None else world.labels.stamp_of(self.since)
        return requests.ReadChat(caller.handle, since_ms, self.explicit, self.unseen)

    def shown(self, world: World, caller: Caller, answer: answers.Chat) -> Labels:
        return world.labels.labelled(post.id for post in answer.posts)


@attrs.frozen
class MarkChat(ParticipantCall):
    """Mark chat posts read without reading them."""

    word = "mark_chat"
    makes = requests.MarkChatRead

    ids: Labels

    def check_fields(self, scope: ScriptScope) -> None:
        scope.check_labels(self.ids)

    def request(self, world: World, caller: Caller) -> requests.MarkChatRead:
        return requests.MarkChatRead(caller.handle, tuple(map(world.labels.id_of, self.ids)))


@attrs.frozen
class Notices(ParticipantCall):
    """A tool call that does nothing else. Gives the labels of all notices since the last one."""

    word = "notices"
    makes = requests.Notices
    expects = Labels
    weight = 8

    unseen: bool = False

    def check_fields(self, scope: ScriptScope) -> None:
        if self.one_shot:
            raise BadScenario("a second process posts no notices")

    def request(self, world: World, caller: Caller) -> requests.Notices:
        return requests.Notices(caller.handle, self.unseen)

    def shown(self, world: World, caller: Caller, answer: tuple[answers.Notice, ...]) -> Labels:
        if self.unseen:
            return ()
        handed = world.handed_to(caller)
        ids, handed[:] = [*handed, *(notice.id for notice in answer)], []
        return world.labels.labelled(ids)


@attrs.frozen
class UnreadCount(ParticipantCall):
    """Unread messages and posts. Gives a number."""

    word = "unread_count"
    makes = requests.UnreadCount
    expects = int
    weight = 17


VERBS = (
    Send,
    Post,
    List,
    Undelivered,
    Read,
    Unread,
    Chat,
    MarkChat,
    Notices,
    Receipts,
    UnreadCount,
)
