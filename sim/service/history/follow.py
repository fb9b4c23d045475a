"""Following a trace, and running the checks on each topic as it comes up."""

from typing import TYPE_CHECKING, cast

from sim.checks import Emit, Finding
from sim.kernel.trace import START_MS, Event
from sim.scenario.model import Scenario
from sim.service import events, requests
from sim.service.events import SERVICE, PacketStatus
from sim.service.history.conversations import MessageModel
from sim.service.history.outbox import OutboxModel
from sim.service.history.refusals import Reason, reason_to_refuse
from sim.service.history.service import NO_EFFECT, ServiceModel, StateChange
from sim.service.history.subjects import (
    Exchange,
    ExchangeKind,
    OutboxSnapshot,
    PacketTrouble,
    ReturnedMessage,
    RunEnd,
    StartedAttempt,
    StartedHandoff,
)
from sim.service.requests import AnyRequest, Refusal, Request
from sim.service.setup import Setup
from sim.text import printable

if TYPE_CHECKING:
    from messages.service import Message, State

_SLOW_MS = 1000
_ANSWERED_WITH_THEIR_MESSAGE = (requests.DeleteMessage, requests.MarkOne, requests.GetMessage)


class History:
    def __init__(self, scenario: Scenario[Setup], emit: Emit) -> None:
        self.now_ms = START_MS
        self.service = ServiceModel(scenario.setup)
        self.outboxes: dict[str, OutboxModel] = {}  # by device
        self.names: dict[AnyRequest, str] = {}  # of the message that each request makes
        self.first_outsider_refusal: Refusal | None = None
        self._emit = emit
        self._last_status: dict[MessageModel, State] = {}  # as each was last returned

    def follow(self, event: Event) -> None:
        self.now_ms = event.at_ms
        if type(event) is events.PacketEnded:
            self._packet_ended(event)
        elif type(event) is events.RequestServed:
            self._request_served(event)
        elif type(event) is events.OutboxCalled:
            self._outbox_called(event)
        elif type(event) is events.HandoffsStarted:
            for handoff in event.packet.handoffs:
                model = self.service.event(handoff.account, handoff.event.id)
                self._emit(StartedHandoff, StartedHandoff(handoff, model))
        elif type(event) is events.HandoffsFinished and event.packet.accepted:
            for handoff in event.packet.offered.handoffs:
                if model := self.service.event(handoff.account, handoff.event.id):
                    self.service.accept_handoff(handoff.account, model, self.now_ms)
            self._emit_state_changes()
        elif type(event) is events.MessageNamed:
            name = event.label or f"message-{len(self.names) + 1}"
            self.names.setdefault(event.request, printable(name))
        else:
            self._emit(type(event), event)

    def conclude(self) -> None:
        self._emit(RunEnd, RunEnd())
        del self._emit  # It refers back to this, which would keep the model until a collection.

    def name(self, what: MessageModel | AnyRequest) -> str:
        if isinstance(what, Request):
            return self.names.get(what, "a message that no step made")
        if what.has_label:
            return self.name(what.request)
        return printable(f"{what.conversation}/{what.code}")

    def name_at(self, conversation: str, code: str | None) -> str:
        if code is None:
            return "no message"
        message = self.find(conversation, code)
        return self.name(message) if message else "an unknown message"

    def step_name(self, what: MessageModel | AnyRequest | None) -> str | None:
        """The name that `--why` takes. For any message of a backlog, that is the backlog's."""
        request = what.request if isinstance(what, MessageModel) else what
        return self.names.get(request) if request else None

    def find(self, conversation: str, code: str) -> MessageModel | None:
        found = self.service.conversations.get(conversation)
        return found.find(code) if found else None

    def finding(
        self,
        text: str,
        about: MessageModel | AnyRequest | None = None,
        *,
        place: str = SERVICE,
        expected: str | None = None,
        seen: str | None = None,
    ) -> Finding:
        expected, seen = (each and printable(each, 1000) for each in (expected, seen))
        return Finding(text, place, self.step_name(about), expected, seen)

    def _packet_ended(self, event: events.PacketEnded) -> None:
        """These are a third of all events, so checks run only on those that went wrong."""
        if event.status is not PacketStatus.ARRIVED:
            self._emit(event.status, event)
        if event.at_ms - event.sent_ms > _SLOW_MS:
            self._emit(PacketTrouble.SLOW, event)
        if type(event.packet) is events.AnswerPacket and event.packet.answer is requests.BUSY:
            self._emit(PacketTrouble.BUSY, event)

    def _request_served(self, event: events.RequestServed) -> None:
        request, answer = event.request, event.answer
        refusal = answer if type(answer) is Refusal else None
        reason = reason_to_refuse(self.service, request)
        effect = NO_EFFECT if reason else self.service.apply(request, self.now_ms)
        exchange = Exchange(event.caller, request, answer, refusal, event.wrote, reason, effect)
        self._emit(Exchange, exchange)
        if request.viewing:
            self._emit(ExchangeKind.VIEW, exchange)
        if reason or refusal:
            self._emit(ExchangeKind.REFUSAL, exchange)
        if effect.changed:
            self._emit_state_changes()
        if reason:
            self._emit(reason, exchange)
            if reason is Reason.OUTSIDER:
                self.first_outsider_refusal = self.first_outsider_refusal or refusal
        elif not refusal:
            self._emit(type(request), exchange)
            if isinstance(request, _ANSWERED_WITH_THEIR_MESSAGE):
                self._emit_returned(cast("Message", answer), self.service.message_of(request))
            elif type(request) is requests.SendMessage or type(request) is requests.GetHistory:
                page = answer if type(request) is requests.GetHistory else (answer,)
                for seen in cast("tuple[Message, ...]", page):
                    # If the model has no such message, `store.once` or `store.history` says so.
                    if model := self.find(seen.conversation, seen.id):
                        self._emit_returned(seen, model)

    def _emit_returned(self, seen: "Message", model: MessageModel) -> None:
        status, earlier = seen.status, self._last_status.get(model)
        self._last_status[model] = status
        self._emit(ReturnedMessage, ReturnedMessage(seen, model, status, model.status, earlier))

    def _emit_state_changes(self) -> None:
        for change in self.service.changes:
            self._emit(StateChange, change)
        self.service.changes.clear()

    def _outbox_called(self, event: events.OutboxCalled) -> None:
        if (outbox := self.outboxes.get(event.device)) is None:
            outbox = self.outboxes[event.device] = OutboxModel(event.device)
        call, reason = event.call, None
        if type(call) is events.Queue:
            reason = outbox.queue(call.request, self.now_ms)
        elif type(call) is events.RetryOrDiscard:
            reason = outbox.retry_or_discard(call, self.now_ms)
        elif type(call) is events.FinishAttempt:
            outbox.finish(call, self.now_ms)
        elif type(call) is events.StartAttempts:
            outbox.time_out(self.now_ms)
        elif call is events.PlainCall.DISCONNECT:
            outbox.disconnect(self.now_ms)
        elif call is events.PlainCall.RECONNECT:
            outbox.reconnect(self.now_ms)
        for change in outbox.changes:
            self._emit(change.change, change)
        outbox.changes.clear()
        for attempt in call.attempts if type(call) is events.StartAttempts else ():
            entry = outbox.entries.get(attempt.request.key)
            self._emit(StartedAttempt, StartedAttempt(outbox, attempt, entry))
            outbox.start(attempt)
        snapshot = OutboxSnapshot(outbox, event, reason)
        self._emit(OutboxSnapshot, snapshot)
        self._emit(type(call), snapshot)
        if reason:
            self._emit(reason, snapshot)
