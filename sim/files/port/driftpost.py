"""Driftpost's library behind the port. No other part of the files simulator imports it."""

from collections.abc import Callable, Collection
from contextlib import nullcontext
from random import Random
from typing import Any

import messages
from messages.disk import Disk, TooLarge, WorldGone
from sim.files.port import answers, requests
from sim.files.port.host import DiskError, FileTooLarge, Host, Implementation, Refusal
from sim.kernel.disk import WatchedDisk


class HostDisk(WatchedDisk):
    """The library's `Disk` on the port's `Host`."""

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host

    def names(self, folder: str) -> Collection[str]:
        try:
            return self._host.list(folder)
        except DiskError as error:
            raise _as_library_error(error) from None

    def read(self, path: str, limit: int | None) -> bytes:
        try:
            data = self._host.read(path, limit)
        except FileTooLarge:
            raise TooLarge(path) from None
        except DiskError as error:
            raise _as_library_error(error) from None
        if data is None:
            raise FileNotFoundError(path)
        return data

    def write(self, path: str, data: bytes, *, replace: bool = True) -> None:
        try:
            self._host.write(path, data, exclusive=not replace)
        except DiskError as error:
            raise _as_library_error(error) from None
        self.tell_watchers(path)

    def remove(self, path: str) -> None:
        try:
            self._host.remove(path)
        except DiskError as error:
            raise _as_library_error(error) from None
        self.tell_watchers(path)


def _as_library_error(error: DiskError) -> OSError:
    return WorldGone("The world is gone.") if error.fault == "gone" else error


class Driftpost:
    """One process. Each method answers the request of its name."""

    supports = requests.EVERYTHING

    def __init__(self, host: Host) -> None:
        self._host = host
        self._disk = HostDisk(host)
        self._engine: messages.Engine

    def __call__(self, request: requests.Request) -> Any:
        for path in self._host.changed:
            self.notice_change(path)
        try:
            return getattr(self, request.method)(request)
        except messages.Refused as refusal:
            raise Refusal(refusal.code, refusal.reason) from None
        except WorldGone as gone:
            raise Refusal("disk", str(gone)) from None

    def disk(self) -> Disk:
        return self._disk

    def notice_change(self, path: str) -> None:
        self._disk.tell_watchers(path)

    def warning(self, event: str, **fields: object) -> None:
        if "path" in fields:
            self._host.warn(str(fields["path"]))

    def _handle(self, request: requests.Request) -> messages.Handle:
        return self._engine.caller(request.caller)

    def _call(self, request: Any, on_handle: str, on_engine: str) -> Callable[..., Any]:
        """A handle's method, or for an explicit request the engine's, given the caller."""
        handle = self._handle(request)
        if not request.explicit:
            return getattr(handle, on_handle)  # type: ignore[no-any-return]
        return lambda *args, **options: getattr(self._engine, on_engine)(
            handle.me(), *args, **options
        )

    def start(self, request: requests.Start) -> answers.Cautions:
        host = self._host
        self._engine = messages.Engine(
            self.disk(),
            lambda: host.now_ms,
            Random(request.seed),
            name=request.engine,
            person=messages.Participant.person(request.person, request.account),
            announcing=not request.one_shot,
            log=self,
            machine=request.machine,
            alone=request.alone,
        )
        return answers.Cautions(messages.DM_NOTE, messages.CHAT_WARNING)

    def tick(self, _: requests.Tick) -> answers.Timers:
        self._engine.tick()
        return answers.Timers(self._engine.next_admission_ms(), self._engine.next_due_ms())

    def notices(self, request: requests.Notices) -> tuple[answers.Notice, ...]:
        handle = self._handle(request)
        found = handle.peek_notices() if request.unseen else handle.notices()
        return tuple([answers.Notice(each.id, str(each)) for each in found])

    def join(self, request: requests.Join) -> None:
        self._engine.join(request.caller or "", request.name, request.account)

    def leave(self, request: requests.Leave) -> None:
        self._engine.leave(request.caller or "")

    def rename(self, request: requests.Rename) -> None:
        if request.caller is None:
            self._engine.rename_person(request.name)
        else:
            self._engine.rename(request.caller, request.name)

    def frame(self, request: requests.Frame) -> None:
        self._engine.presence_frame({"agent": request.agent, "name": request.name})

    def watch(self, _: requests.Watch) -> None:
        self._engine.notify_person()

    def engines(self, _: requests.Engines) -> tuple[str, ...]:
        return tuple(self._engine.engines())

    def forget(self, request: requests.Forget) -> None:
        self._engine.forget(request.engine)

    def me(self, request: requests.Me) -> answers.Participant:
        return _participant(self._handle(request).me())

    def participants(self, _: requests.Participants) -> answers.Roster:
        found = self._engine.participants()
        return answers.Roster(tuple(map(_participant, found.members)), found.ambiguous)

    def resolve(self, request: requests.Resolve) -> answers.Recipients:
        return self._engine.resolve(request.to)

    def send(self, request: requests.Send) -> Any:
        return self._call(request, "send", "send_as")(request.to, request.body, request.reply_to)

    def post(self, request: requests.Post) -> Any:
        return self._call(request, "post", "post_as")(request.body)

    def list(self, request: requests.List) -> tuple[answers.Message, ...]:
        headers = self._call(request, "list", "list_for")(
            sent=request.sent,
            unread=request.unread,
            sender=request.sender,
            to=request.to,
            since_ms=request.since_ms,
            with_body=request.with_body,
        )
        return tuple([_message(each, each.read, each.receipts) for each in headers])

    def read(self, request: requests.Read) -> answers.Opened:
        read = (
            self._handle(request).peek
            if request.unseen
            else self._call(request, "read", "read_for")
        )
        opened = read(request.id)
        return answers.Opened(_message(opened.message, None, opened.receipts), opened.note)

    def unread(self, request: requests.Unread) -> None:
        self._handle(request).unread(request.id)

    def receipts_of(self, request: requests.ReceiptsOf) -> tuple[answers.Receipt, ...]:
        return _receipts(self._engine.receipts_of(request.id))

    def record_receipt(self, request: requests.RecordReceipt) -> None:
        me = self._handle(request).me()
        self._engine.record_receipt(request.id, me.key, me.name, request.field, request.at_ms)

    def read_chat(self, request: requests.ReadChat) -> answers.Chat:
        if request.unseen:
            chat = self._handle(request).peek_chat(request.since_ms)
        elif request.explicit and request.caller is None:
            chat = self._engine.read_chat_for(None, request.since_ms)
        else:
            chat = self._call(request, "read_chat", "read_chat_for")(request.since_ms)
        return answers.Chat(tuple(map(_message, chat.posts)), chat.warning)

    def mark_chat_read(self, request: requests.MarkChatRead) -> None:
        self._engine.mark_chat_read_for(self._handle(request).me(), request.ids)

    def unread_count(self, request: requests.UnreadCount) -> int:
        return (self._engine if request.caller is None else self._handle(request)).unread_count()

    def set_setting(self, request: requests.SetSetting) -> None:
        self._engine.set_setting(request.key, request.value)

    def held_for(self, request: requests.HeldFor) -> tuple[answers.Period, ...]:
        held = self._engine.held_for(self._handle(request).me())
        return tuple(answers.Period(each.name, each.since_ms, each.until_ms) for each in held)

    def held_at(self, request: requests.HeldAt) -> bool:
        held = self._engine.held_names(self._handle(request).me().key)
        return messages.held_at(held, request.name, request.at_ms)

    def load_message(self, request: requests.LoadMessage) -> answers.LoadResult:
        found: Any = self._engine.load_message(request.folder, request.id)
        if isinstance(found, messages.Message):
            return answers.LoadResult(_message(found))
        return answers.LoadResult(why=found.value)


def _participant(each: messages.Participant) -> answers.Participant:
    return answers.Participant(each.key, each.name, each.kind, each.account)


def _receipts(found: Collection[messages.Receipt]) -> tuple[answers.Receipt, ...]:
    return tuple([answers.Receipt(r.name, r.notified_at_ms, r.read_at_ms) for r in found])


def _message(
    m: messages.Message | messages.Header,
    read: bool | None = None,
    receipts: Collection[messages.Receipt] | None = None,
) -> answers.Message:
    undelivered = m.undelivered if isinstance(m, messages.Header) else ()
    return answers.Message(
        *(m.id, m.sender, m.kind, m.at_ms, m.account, m.to, m.body, m.reply_to, read),
        receipts=None if receipts is None else _receipts(receipts),
        undelivered=tuple([answers.Undelivered(each.name, each.reason) for each in undelivered]),
        untrusted=getattr(m, "untrusted", False),
    )


DRIFTPOST = Implementation(Driftpost.supports, lambda host: nullcontext(Driftpost(host)))
