"""One call, as the rules see it."""

from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from sim.checks import Finding, RuleSet
from sim.files import spec
from sim.files.events import Call, Removed
from sim.files.history.device import DeviceModel, Reader, Run
from sim.files.history.expect import EITHER, NO, NOT, YES, Expect, exactly
from sim.files.history.facts import Facts, Holders
from sim.files.history.formats import Mail
from sim.files.places import MAIL, Area, place_of
from sim.files.port import answers, requests
from sim.files.port.requests import Request
from sim.kernel.traffic import Landed

R = TypeVar("R", bound=Request)


_SAFE_ONLY = "Only the `safe` rules judge this case."


class MailEntry(NamedTuple):
    """What one file is to the caller."""

    mail: Mail
    present: Expect  # It is a message, inside the window.
    addressed: Expect  # or for a post: let through by the chat setting
    own: Expect
    read: Expect

    @property
    def incoming(self) -> Expect:
        """Whether it is mail from someone else to the caller."""
        return min(self.present, self.addressed, NOT[self.own])

    @property
    def unread(self) -> Expect:
        return min(self.incoming, NOT[self.read])


class CallContext(Generic[R]):
    """Rules see it after the call's file operations, and before its effect on marks and notices."""

    def __init__(self, facts: Facts, device: DeviceModel, run: Run, call: Call) -> None:
        self.facts = facts
        self.device = device
        self.run = run
        self.call = call
        self.request: R = call.request  # type: ignore[assignment]
        self.now_ms = call.clock_ms
        self.answer = call.answer
        self.answered = not (call.crashed or call.refusal)
        self.has_published = False  # whether it has written a private file
        # The files that changed in the middle of the call, which may have seen either content.
        self.landed = [place_of(op.path) for op in call.ops if type(op) is Landed]
        self._is_disturbed = bool(self.landed or device.fault)

    @property
    def reader(self) -> Reader:
        return self.device.readers[self.call.who]

    @property
    def who(self) -> str:
        """The caller as sentences name it."""
        return self.device.called(self.call.who)

    def name(self, message_id: str) -> str:
        return self.facts.labels.called(message_id)

    @property
    def removed(self) -> set[str]:
        """The ids of the messages and posts that the call removed."""
        places = [place_of(op.path) for op in self.call.ops if type(op) is Removed]
        return {place.id for place in places if place.area in MAIL}

    def is_unsure(self, message_id: str) -> bool:
        """Whether the message or its receipts changed during the call, or could not be read."""
        return self._is_disturbed and (
            self.device.cannot_read or any(place.id == message_id for place in self.landed)
        )

    @property
    def roster_lags(self) -> bool:
        return self._is_disturbed and any(place.area == "private" for place in self.landed)

    def holders(self, names: tuple[str, ...] | None = None) -> Holders:
        return self.facts.holders(self.device, names, self.roster_lags)

    def present(self, mail: Mail) -> Expect:
        if self.is_unsure(mail.id):
            return EITHER
        return mail.valid if spec.in_window(mail.stamp_ms, self.now_ms) else NO

    def entry(self, mail: Mail, reader: Reader | None = None) -> MailEntry:
        facts, device, reader = self.facts, self.device, reader or self.reader
        if self.landed and self.is_unsure(mail.id):
            return MailEntry(mail, EITHER, EITHER, EITHER, EITHER)
        if mail.valid == NO:
            return MailEntry(mail, NO, NO, NO, NO)
        if mail.is_post:
            addressed = facts.visible(device, reader, mail, self.roster_lags)
        else:
            addressed = facts.addressed(device, reader, mail, self.now_ms)
        read = (reader.chat_marks if mail.is_post else reader.marks).get(mail.id, NO)
        read = min(read, facts.remembers(device, mail)) if read > EITHER else read
        own = facts.own(device, reader, mail, self.now_ms)
        return MailEntry(mail, self.present(mail), addressed, own, read)

    def _entries(self, area: Area) -> dict[str, MailEntry]:
        return {id: self.entry(mail) for id, mail in self.device.replica.mail[area].items()}

    @cached_property
    def messages(self) -> dict[str, MailEntry]:
        return self._entries("messages")

    @cached_property
    def posts(self) -> dict[str, MailEntry]:
        return self._entries("chat")

    def message(self, message_id: str) -> MailEntry:
        """One direct message, which need not be there."""
        if mail := self.device.replica.mail["messages"].get(message_id):
            return self.entry(mail)
        unknown = EITHER if self.is_unsure(message_id) else NO
        return MailEntry(Mail(message_id, False, 0, NO, "there is no such file"), *[unknown] * 4)

    @property
    def entries(self) -> dict[str, MailEntry]:
        """The posts for a read of the chat, and the direct messages for any other call."""
        return self.posts if type(self.request) is requests.ReadChat else self.messages

    @cached_property
    def shown(self) -> tuple[answers.Message, ...]:
        """The messages in the answer of a list, a read, a chat or a load."""
        if not self.answered:
            return ()
        if type(self.request) is requests.List:
            return tuple(self.answer)
        if type(self.request) is requests.ReadChat:
            return tuple(self.answer.posts)
        return (self.answer.message,) if self.answer.message else ()

    @cached_property
    def shown_ids(self) -> set[str]:
        return {each.id for each in self.shown}

    @cached_property
    def lists_all_incoming(self) -> bool:
        """Whether it is an answered `list` of mail from others, with no filter."""
        request: Any = self.request
        is_list = self.answered and type(request) is requests.List
        return is_list and not (request.sent or request.is_filtered())

    def header(self) -> tuple[object, ...]:
        """All that goes into the file of a send or a post, but for the body and the time."""
        fields = (getattr(self.request, name, None) for name in ("to", "reply_to"))
        return (self.call.who, self.reader.names.name, self.reader.account, *fields)

    def may_move_a_mark(self) -> bool:
        request: Any = self.request
        if getattr(request, "unseen", False) or self.call.refusal:
            return False
        if type(request) in (requests.Read, requests.Unread):
            return self.message(request.id).read != exactly(type(request) is requests.Read)
        if type(request) is requests.ReadChat and self.answered:
            posts = (self.posts.get(post.id) for post in self.answer.posts)
            return any(entry is None or entry.read != YES for entry in posts)
        return type(request) in (requests.ReadChat, requests.MarkChatRead)

    def finding(
        self,
        text: str,
        message_id: str | None = None,
        expected: str | None = None,
        seen: str | None = None,
        *,
        rules: RuleSet = "spec",
    ) -> Finding:
        """With `rules="safe"` it counts only under that set."""
        text = f"{text}\n{_SAFE_ONLY}" if rules == "safe" else text
        called = self.name(message_id) if message_id else None
        return Finding(text, self.device.name, called, expected, seen, rules=rules)
