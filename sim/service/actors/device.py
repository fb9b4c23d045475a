"""A device: it drives its outbox, and makes calls until they are answered."""

from collections.abc import Callable
from functools import cached_property, partial
from random import Random
from typing import Any

import attrs

from messages.service import (
    Attempt,
    Busy,
    Entry,
    Message,
    Offline,
    Outbox,
    Outcome,
    Refused,
    schema,
)
from sim.service.actors.database import Database, blank
from sim.service.actors.network import Network, Party
from sim.service.actors.server import PAGE, Server
from sim.service.events import (
    Begin,
    Decide,
    Deed,
    Finish,
    GaveUp,
    Kept,
    Named,
    Question,
    Queue,
    Response,
    as_store,
)
from sim.service.requests import BUSY, OFFLINE, UNREACHABLE, Refusal, Request, Store
from sim.service.setup import account_of

NO_KEY = "never queued"
_PATIENCE_MS = 200  # beyond the link's longest round trip
_ALWAYS_LISTED = 32


@attrs.define(eq=False)
class Call:
    request: Request
    answer: Any = None


class Device(Party):
    def __init__(self, network: Network, name: str, server: Server) -> None:
        super().__init__(network, name)
        self.account = account_of(name)
        self.calls: set[Call] = set()  # those not answered yet
        self.db: Database | None = None  # None until the outbox is first needed
        self._server = server
        self._last_deadline_ms = 0
        self._listings_to_skip = 0

    @property
    def hopeful(self) -> bool:
        """Whether it has something to try again that could now succeed."""
        pending = self.alarm_ms is not None or bool(self.calls)
        return pending and self.online and self._server_in_reach() and not self._server.busy

    def set_online(self, online: bool) -> None:
        if online != self.online:
            self.online = online
            self.switch("online" if online else "offline")
            if self.db:
                self.soon(self._reconnect if online else self._disconnect)

    def crash(self) -> None:
        super().crash()
        self.calls.clear()

    def reopen(self) -> None:
        if self.db:
            self.db = self.db.reopened()
            del self._outbox
            self.look()
            if self.online:
                self._reconnect()

    def look(self) -> None:
        """Put the whole outbox in the trace."""
        self._listings_to_skip = 0
        self._record("open")

    def entry(self, request: Request) -> Entry | None:
        entry = self._outbox.entry(request.key) if self.db and type(request) is Store else None
        return entry if entry and as_store(entry.request) == request else None

    def queue(
        self, conversation: str, body: str, key: str | None, label: str | None
    ) -> tuple[Store, Refusal | None]:
        refusal = None
        try:
            entry = self._outbox.queue(conversation, body, key=key)
            key = key or entry.request.key
        except Refused as error:
            refusal = _refusal(error)
        request = Store(self.account, conversation, key or NO_KEY, body)
        self.kernel.trace.append(Named(self.kernel.now_ms, label, request))
        self._record(Queue(request), refusal)
        return request, refusal

    def decide(self, deed: Decide) -> Refusal | None:
        refusal = None
        try:
            (self._outbox.retry if deed.choice == "retry" else self._outbox.discard)(deed.key)
        except Refused as error:
            refusal = _refusal(error)
        self._record(deed, refusal)
        return refusal

    def pump(self) -> None:
        attempts = self._outbox.start_attempts(limit=PAGE)
        if self.online:
            deadlines_ms = (each.deadline_ms for each in attempts)
            self._last_deadline_ms = max([self._last_deadline_ms, *deadlines_ms])
        self._record(Begin(attempts))
        for attempt in attempts:
            if self.online:
                request = as_store(attempt.request)
                respond = partial(self._server.respond, self.name, request)
                self._exchange(request, respond, partial(self._finish, attempt))
            else:
                self._finish(attempt, OFFLINE)

    def call(self, call: Call) -> None:
        self.calls.add(call)
        self._try(call)

    def _try(self, call: Call) -> None:
        if call not in self.calls:
            return
        if not (self.online and self._server_in_reach()):
            refusal = UNREACHABLE if self.online else OFFLINE
            self.kernel.trace.append(GaveUp(self.kernel.now_ms, self.name, call.request, refusal))
            self._answer(call, refusal)
            return
        respond = partial(self._server.respond_once, self.name, call.request, call)
        self._exchange(call.request, respond, partial(self._answer, call))
        self.network.later(2 * self.network.link.delay.high + _PATIENCE_MS, self._time_out, call)

    def _time_out(self, call: Call) -> None:
        if call in self.calls:
            self.soon(self._try, call)

    def _answer(self, call: Call, answer: object) -> None:
        if call in self.calls:
            self.calls.remove(call)
            call.answer = answer

    def _exchange(
        self, request: Request, respond: Callable[[], Any], then: Callable[[Any], None]
    ) -> None:
        """`respond` runs in the service's task, and `then` in this run's with the answer."""
        network, server, run = self.network, self._server, self.actor

        def reply() -> None:
            answer = respond()
            network.carry(server, self, Response(request, answer), partial(then, answer), run=run)

        network.carry(self, server, Question(request), reply)

    def _finish(self, attempt: Attempt, answer: Message | Refusal) -> None:
        self._outbox.finish_attempt(attempt, _outcome(answer))
        self._record(Finish(attempt, answer))

    def _disconnect(self) -> None:
        self._outbox.disconnect()
        self._record("disconnect")

    def _reconnect(self) -> None:
        self._outbox.reconnect()
        self._record("reconnect")

    def _record(self, deed: Deed, refusal: Refusal | None = None) -> None:
        now_ms, wake_ms = self.kernel.now_ms, self._outbox.next_attempt_ms()
        self.kernel.trace.append(Kept(now_ms, self.name, deed, refusal, self._listing(), wake_ms))
        at_once = wake_ms is not None and wake_ms <= now_ms
        doze = not (self.online or at_once) and now_ms >= self._last_deadline_ms
        self.set_alarm(wake_ms, doze=doze)

    def _listing(self) -> tuple[Entry, ...] | None:
        """A long outbox is listed the more seldom the longer it is, to keep the cost linear."""
        if self._listings_to_skip:
            self._listings_to_skip -= 1
            return None
        entries = self._outbox.entries()
        self._listings_to_skip = len(entries) if len(entries) > _ALWAYS_LISTED else 0
        return entries

    def _server_in_reach(self) -> bool:
        return self._server.running and self.network.alive

    @cached_property
    def _outbox(self) -> Outbox:
        self.db = self.db or Database(blank(schema.OUTBOX))
        return Outbox(self.db, self.account, clock=lambda: self.kernel.now_ms, random=self._random)

    @cached_property
    def _random(self) -> Random:
        return self.kernel.stream(f"outbox/{self.name}")


def _refusal(error: Refused) -> Refusal:
    return Refusal(error.status, error.code, error.detail)


def _outcome(answer: Message | Refusal) -> Outcome:
    if isinstance(answer, Message):
        return answer
    if answer.status is not None:
        return Refused(answer.status, answer.code, answer.detail)
    return (Busy if answer is BUSY else Offline)(answer.detail)
