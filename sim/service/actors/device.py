"""A device: it drives its outbox, and repeats each call until it is answered."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import Generic, TypeVar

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
from sim.service.actors.database import Database
from sim.service.actors.network import Network
from sim.service.actors.node import Node
from sim.service.actors.server import Server, refusal_of
from sim.service.events import (
    AnswerPacket,
    CallAbandoned,
    FinishAttempt,
    MessageNamed,
    OutboxCall,
    OutboxCalled,
    PlainCall,
    Queue,
    RequestPacket,
    RetryOrDiscard,
    StartAttempts,
    Trouble,
    request_of,
)
from sim.service.requests import (
    BUSY,
    OFFLINE,
    PAGE_MAX,
    UNREACHABLE,
    AnyRequest,
    Refusal,
    Request,
    SendMessage,
)
from sim.service.setup import account_of

NO_KEY = "never queued"  # stands for the key of a message that is not in the outbox
_TIMEOUT_MARGIN_MS = 200  # beyond the link's longest round trip
_ALWAYS_LISTED_MAX = 32  # entries

A = TypeVar("A")


@attrs.define(eq=False)
class Call(Generic[A]):
    request: Request[A]
    is_awaited: bool  # by the script
    answer: A | Refusal | None = None  # None: there is none yet


class Device(Node):
    def __init__(self, network: Network, name: str, server: Server) -> None:
        super().__init__(network, name)
        self.account = account_of(name)
        self.db: Database | None = None  # None until the outbox is first needed
        self.call_deadlines_ms: dict[object, int] = {}  # when each unanswered call is made again
        self._server = server
        self._latest_attempt_deadline_ms = 0
        self._open_outbox: Outbox | None = None  # of this run
        self._random: Random | None = None  # One stream serves all runs, so that no key repeats.
        self._listings_to_skip = 0
        self.is_listed = True  # whether the trace shows the outbox as it is now

    @property
    def _reaches_server(self) -> bool:
        server = self._server
        return self.online and server.running and self.network.connects(self.name, server.name)

    @property
    def retry_can_succeed(self) -> bool:
        pending = self.timer_ms is not None or bool(self.call_deadlines_ms)
        return pending and self._reaches_server and not self._server.busy

    def set_online(self, online: bool) -> None:
        if online != self.online:
            self.online = online
            self.record_trouble(Trouble.OFFLINE, began=not online)
            if self.db:
                self.schedule(self._reconnect if online else self._disconnect)

    def crash(self) -> None:
        super().crash()
        self.call_deadlines_ms.clear()
        self._open_outbox = None

    def on_restart(self) -> None:
        if self.db:
            self.db.rollback()
            self.list_outbox()
            if self.online:
                self._reconnect()

    def list_outbox(self) -> None:
        """Put the whole outbox in the trace."""
        self._listings_to_skip = 0
        self._record(PlainCall.LIST)

    def entry(self, request: AnyRequest) -> Entry | None:
        """The outbox's entry for this very request, not for another under the same key."""
        if not self.db or type(request) is not SendMessage:
            return None
        entry = self._outbox.entry(request.key)
        return entry if entry and request_of(entry.request) == request else None

    def queue(
        self, conversation: str, body: str, key: str | None, label: str | None
    ) -> tuple[SendMessage, Refusal | None]:
        refusal = None
        try:
            entry = self._outbox.queue(conversation, body, key=key)
            key = key or entry.request.key
        except Refused as error:
            refusal = refusal_of(error)
        request = SendMessage(self.account, conversation, key or NO_KEY, body)
        self.kernel.trace.append(MessageNamed(self.kernel.now_ms, label, request))
        self._record(Queue(request), refusal)
        return request, refusal

    def retry_or_discard(self, call: RetryOrDiscard) -> Refusal | None:
        refusal = None
        try:
            (self._outbox.retry if call.choice == "retry" else self._outbox.discard)(call.key)
        except Refused as error:
            refusal = refusal_of(error)
        self._record(call, refusal)
        return refusal

    def on_timer(self) -> None:
        attempts = self._outbox.start_attempts(limit=PAGE_MAX)
        if attempts and self.online:
            self._latest_attempt_deadline_ms = max(each.deadline_ms for each in attempts)
        self._record(StartAttempts(attempts))
        for attempt in attempts:
            if self.online:
                request = request_of(attempt.request)
                respond = partial(self._server.respond, self.name, request)
                self._exchange(request, respond, partial(self._finish_attempt, attempt))
            else:
                self._finish_attempt(attempt, OFFLINE)

    def start_call(self, request: Request[A], *, is_awaited: bool) -> Call[A]:
        """Put the request on the link. The device's task takes the answer, or tries again."""
        call = Call(request, is_awaited)
        self.call_deadlines_ms[call] = self.kernel.now_ms
        self._send_call(call)
        return call

    def _send_call(self, call: Call[A]) -> None:
        if call not in self.call_deadlines_ms:
            return
        if not self._reaches_server:
            refusal = UNREACHABLE if self.online else OFFLINE
            event = CallAbandoned(self.kernel.now_ms, self.name, call.request, refusal)
            self.kernel.trace.append(event)
            self._take_answer(call, refusal)
            return
        respond = partial(self._server.respond_once, self.name, call.request, call)
        self._exchange(call.request, respond, partial(self._take_answer, call), call)
        timeout_ms = 2 * self.network.delay_max_ms + _TIMEOUT_MARGIN_MS
        self.call_deadlines_ms[call] = self.kernel.now_ms + timeout_ms
        self.kernel.after(timeout_ms, None, self._time_out, call, awaited=False)

    def _time_out(self, call: Call[A]) -> None:
        if call in self.call_deadlines_ms:
            self.network.note_timer()
            self.schedule(partial(self._send_call, call))

    def _take_answer(self, call: Call[A], answer: A | Refusal) -> None:
        if call in self.call_deadlines_ms:
            del self.call_deadlines_ms[call]
            call.answer = answer

    def _exchange(
        self,
        request: Request[A],
        respond: Callable[[], A | Refusal],
        on_answer: Callable[[A | Refusal], None],
        call: Call[A] | None = None,
    ) -> None:
        """Send a request. The service runs `respond`, and this run of the device `on_answer`."""
        network, server, actor = self.network, self._server, self.actor

        def reply() -> None:
            answer = respond()
            packet = AnswerPacket(request, answer)
            on_arrival = partial(on_answer, answer)
            network.send(server, self, packet, on_arrival, receiver=actor, can_be_held=call is None)

        is_awaited = call is not None and call.is_awaited
        network.send(self, server, RequestPacket(request), reply, can_be_held=not is_awaited)

    def _finish_attempt(self, attempt: Attempt, answer: Message | Refusal) -> None:
        self._outbox.finish_attempt(attempt, _outcome(answer))
        self._record(FinishAttempt(attempt, answer))

    def _disconnect(self) -> None:
        self._outbox.disconnect()
        self._record(PlainCall.DISCONNECT)

    def _reconnect(self) -> None:
        self._outbox.reconnect()
        self._record(PlainCall.RECONNECT)

    def _record(self, call: OutboxCall, refusal: Refusal | None = None) -> None:
        now_ms, due_ms = self.kernel.now_ms, self._outbox.next_attempt_ms()
        entries = self._listing()
        self.is_listed = entries is not None
        self.kernel.trace.append(OutboxCalled(now_ms, self.name, call, refusal, entries, due_ms))
        due_now = due_ms is not None and due_ms <= now_ms
        # Offline, and with no attempt left to time out, the timer only makes probes that fail.
        slow_down = not (self.online or due_now) and now_ms >= self._latest_attempt_deadline_ms
        self.set_timer(due_ms, slow_down=slow_down)

    def _listing(self) -> tuple[Entry, ...] | None:
        """A large outbox of N entries is listed once in N calls, to keep the cost linear."""
        if self._listings_to_skip:
            self._listings_to_skip -= 1
            return None
        entries = self._outbox.entries()
        self._listings_to_skip = len(entries) if len(entries) > _ALWAYS_LISTED_MAX else 0
        return entries

    @property
    def _outbox(self) -> Outbox:
        if self._open_outbox is None:
            self.db = self.db or Database.acquire(schema.OUTBOX)
            self._random = self._random or self.kernel.stream(f"outbox/{self.name}")
            self._open_outbox = Outbox(self.db, self.account, clock=self.clock, random=self._random)
        return self._open_outbox


def _outcome(answer: Message | Refusal) -> Outcome:
    if isinstance(answer, Message):
        return answer
    if answer.status is not None:
        return Refused(answer.status, answer.code, answer.detail)
    return (Busy if answer is BUSY else Offline)(answer.detail)
