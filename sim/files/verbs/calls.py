"""The calls of people and agents.

Most go through a handle. With `explicit` one goes through the engine's `_as` or `_for` call, as an
editor does.
"""

from typing import TYPE_CHECKING, Any, Literal

import attrs

from sim.files.events import Call, Labels, Wrote
from sim.files.verbs.base import ParticipantCall
from sim.scenario.values import Text, size_of, spelt_out

if TYPE_CHECKING:
    from sim.files.cast import Cast
    from sim.files.machine import Machine
    from sim.files.world import World


@attrs.frozen
class Writing(ParticipantCall):
    heeds = "the roster"

    body: Text = attrs.field(default="Hello.", kw_only=True)
    as_: str | None = attrs.field(default=None, kw_only=True)
    clash: bool = attrs.field(default=False, kw_only=True)  # the first id that it tries is taken
    explicit: bool = attrs.field(default=False, kw_only=True)

    def change(self, cast: "Cast") -> None:
        cast.spend(size_of(self.body))
        if self.as_ is not None:
            cast.labels[self.as_] = None

    def remember(self, world: "World", machine: "Machine", call: Call) -> None:
        for op in call.ops:
            if type(op) is Wrote and op.path.startswith(("agents/messages/", "agents/chat/")):
                world.label(self.as_, op.path)


@attrs.frozen
class Send(Writing):
    """Send a direct message to a name, a list of names, or `"*"`."""

    word = "send"

    to: str | tuple[str, ...]
    reply_to: str | None = None

    def check_fields(self, cast: "Cast") -> None:
        cast.check_labels([self.reply_to])

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> Any:
        engine, body, machine.drive.clash = machine.engine, spelt_out(self.body), self.clash
        reply_to = None if self.reply_to is None else world.id_of(self.reply_to)
        if self.explicit:
            return engine.send_as(engine.caller(handle).me(), self.to, body, reply_to)
        return engine.caller(handle).send(self.to, body, reply_to)


@attrs.frozen
class Post(Writing):
    """Post in the chat."""

    word = "post"

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> Any:
        engine, body, machine.drive.clash = machine.engine, spelt_out(self.body), self.clash
        if self.explicit:
            return engine.post_as(engine.caller(handle).me(), body)
        return engine.caller(handle).post(body)


@attrs.frozen
class List(ParticipantCall):
    """List the caller's mail, or what it sent. Gives labels."""

    word = "list"
    expects = Labels

    sent: bool = False
    unread: bool = False
    from_: str | None = None
    to: str | None = None
    since: str | None = None
    with_body: bool = False
    explicit: bool = False

    def is_filtered(self) -> bool:
        return self.unread or (self.from_, self.to, self.since) != (None, None, None)

    def check_fields(self, cast: "Cast") -> None:
        cast.check_since(self.since)

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> Any:
        engine = machine.engine
        options: dict[str, Any] = {"sent": self.sent, "unread": self.unread, "to": self.to}
        options.update(sender=self.from_, with_body=self.with_body)
        options.update(since_ms=world.since_ms(self.since))
        if self.explicit:
            return engine.list_for(engine.caller(handle).me(), **options)
        return engine.caller(handle).list(**options)

    def shown(self, world: "World", call: Call) -> Labels:
        return world.labelled(header.id for header in call.answer)


@attrs.frozen
class AboutMessage(ParticipantCall):
    id: str

    def check_fields(self, cast: "Cast") -> None:
        cast.check_labels([self.id])


@attrs.frozen
class Read(AboutMessage):
    """Open a direct message."""

    word = "read"

    explicit: bool = False

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> Any:
        engine = machine.engine
        if self.explicit:
            return engine.read_for(engine.caller(handle).me(), world.id_of(self.id))
        return engine.caller(handle).read(world.id_of(self.id))


@attrs.frozen
class Unread(AboutMessage):
    """Take the read mark off a direct message."""

    word = "unread"

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> None:
        machine.engine.caller(handle).unread(world.id_of(self.id))


@attrs.frozen
class Receipts(AboutMessage):
    """A message's receipts, as the caller's replica has them. Gives `{name: [notified, read]}`."""

    word = "receipts"
    expects = dict[str, tuple[Literal["notified", "read"], ...]]
    partial = False

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> Any:
        return machine.engine.receipts_of(world.id_of(self.id))

    def shown(self, world: "World", call: Call) -> dict[str, list[str]]:
        stamps: dict[str, list[str]] = {}
        for receipt in call.answer:
            held = {"notified": receipt.notified_at_ms, "read": receipt.read_at_ms}
            stamps.setdefault(receipt.name, []).extend(k for k, v in held.items() if v is not None)
        return stamps


@attrs.frozen
class Chat(ParticipantCall):
    """Read the chat: others' unread posts, or all since a stamp. Gives labels."""

    word = "chat"
    expects = Labels

    since: str | None = None
    explicit: bool = False

    def check_fields(self, cast: "Cast") -> None:
        cast.check_since(self.since)

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> Any:
        if self.explicit:
            me = None if handle is None else machine.engine.caller(handle).me()
            return machine.engine.read_chat_for(me, world.since_ms(self.since))
        return machine.engine.caller(handle).read_chat(world.since_ms(self.since))

    def shown(self, world: "World", call: Call) -> Labels:
        return world.labelled(post.id for post in call.answer.posts)


@attrs.frozen
class MarkChat(ParticipantCall):
    """Mark chat posts read without reading them."""

    word = "mark_chat"
    heeds = "nothing"

    ids: Labels

    def check_fields(self, cast: "Cast") -> None:
        cast.check_labels(self.ids)

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> None:
        me = machine.engine.caller(handle).me()
        machine.engine.mark_chat_read_for(me, [world.id_of(label) for label in self.ids])


@attrs.frozen
class Notices(ParticipantCall):
    """A tool call that does nothing else. Gives the labels of all notices since the last one."""

    word = "notices"
    heeds = "nothing"
    expects = Labels

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> None:
        """The notices are collected after every call of an agent, and so after this one."""

    def shown(self, world: "World", call: Call) -> Labels:
        return world.labelled(world.handed.pop(call.handle or world.machines[call.engine], ()))


@attrs.frozen
class UnreadCount(ParticipantCall):
    """Unread messages and posts. Gives a number."""

    word = "unread_count"
    expects = int

    def perform(self, world: "World", machine: "Machine", handle: str | None) -> int:
        engine = machine.engine
        return engine.unread_count() if handle is None else engine.caller(handle).unread_count()

    def shown(self, world: "World", call: Call) -> object:
        return call.answer


VERBS = (Send, Post, List, Read, Unread, Chat, MarkChat, Notices, Receipts, UnreadCount)
