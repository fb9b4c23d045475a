"""A trace as a list of story lines, from which both the narrator and the drawing are made."""

from typing import TYPE_CHECKING, cast

import attrs

from sim.checks import Topic
from sim.drawing import Kind
from sim.kernel.trace import Event
from sim.scenario.model import Scenario
from sim.service import events, requests
from sim.service.events import AUDIT, SERVICE, PacketEnded, PacketStatus, Trouble, request_of
from sim.service.history.follow import History
from sim.service.history.outbox import Change, EntryChange
from sim.service.history.service import StateChange
from sim.service.history.subjects import AnyExchange, Exchange, OutboxSnapshot, StartedAttempt
from sim.service.requests import AnyRequest, Refusal
from sim.service.wording import joined, request_text, status_reason, subject_of
from sim.text import printable, quoted

if TYPE_CHECKING:
    from messages.service import BulkAnswer, Message, Summary

_TROUBLES = {  # by the trouble, and whether it begins
    (Trouble.OFFLINE, True): (Kind.FAULT, "goes offline"),
    (Trouble.OFFLINE, False): (Kind.HEAL, "is back online"),
    (Trouble.DOWN, True): (Kind.CRASH, "crashes"),
    (Trouble.DOWN, False): (Kind.START, "starts again from its database"),
    (Trouble.BUSY, True): (Kind.FAULT, "becomes busy"),
    (Trouble.BUSY, False): (Kind.HEAL, "takes requests again"),
    (Trouble.DECLINING, True): (Kind.FAULT, "begins to decline handoffs for {}"),
    (Trouble.DECLINING, False): (Kind.HEAL, "accepts handoffs for {} again"),
}
_CHANGES = {
    Change.QUEUED: (Kind.WAITING, "{} is queued"),
    Change.RETRIED: (Kind.WAITING, "{} is retried under the same key"),
    Change.DISCARDED: (Kind.REMOVED, "{} is discarded"),
    Change.TIMED_OUT: (Kind.FAULT, "the attempt to send {} has timed out"),
    Change.CUT_OFF: (Kind.CALL, "the attempt to send {} is cut off, and does not count"),
    Change.REFUSED: (Kind.FAILED, "{} must be retried or discarded, as {}"),
    Change.OUT_OF_ATTEMPTS: (Kind.FAILED, "{} must be retried or discarded: {}"),
    Change.SENT: (Kind.CALL, "{} leaves the outbox"),
}
_STATUSES = {
    PacketStatus.ARRIVED: "arrives",
    PacketStatus.REPEATED: "arrives again",
    PacketStatus.LOST: "is lost",
    PacketStatus.UNREACHABLE: "is dropped, as its target is offline or has crashed",
}
_NAMED_MAX = 3


@attrs.frozen
class StoryLine:
    at_ms: int
    place: str
    kind: Kind | None  # None: it has no mark of its own in a picture
    text: str
    message: str | None = None
    routine: bool = False
    marked: frozenset[str] = frozenset()  # the messages that a receipt changed


class Story:
    def __init__(self, scenario: Scenario) -> None:
        self.history = History(scenario, self._on_topic)
        self._lines: list[StoryLine] = []

    def follow(self, event: Event) -> list[StoryLine]:
        self._lines = []
        self.history.follow(event)
        if isinstance(event, PacketEnded):
            self._packet_ended(event)
        return self._lines

    def _on_topic(self, topic: Topic, subject: object) -> None:
        if topic is not type(subject) and not isinstance(topic, Change):
            return  # Most subjects are emitted under several topics, and are told only once.
        history = self.history
        match subject:
            case events.TroubleChanged(place=place):
                kind, text = _TROUBLES[subject.trouble, subject.began]
                self._add(place, kind, text.format(printable(subject.account)))
            case events.CallAbandoned(device=place, request=request):
                text = f"{request_text(history, request)} is refused: {subject.refusal.detail}"
                self._add(place, Kind.REFUSED, text, self._about(request))
            case EntryChange(entry=entry, change=change) if change in _CHANGES:
                (kind, text), name = _CHANGES[change], history.name(entry.request)
                self._add(subject.device, kind, text.format(name, entry.failure), name)
            case StartedAttempt(attempt=attempt, outbox=outbox):
                name = history.name(request_of(attempt.request))
                self._add(outbox.device, None, f"{name} is due for attempt {attempt.number}", name)
            case OutboxSnapshot(seen=event):
                self._outbox_called(event)
            case StateChange(message=message) if message.has_label:
                name = history.name(message)
                text = f"{name} is stored as {message.code} in {quoted(message.conversation)}"
                if subject.before != "waiting":
                    reason = status_reason(message)
                    text = f"{name}, as {reason[0].lower()}{reason[1:]}"
                self._add(SERVICE, Kind(message.status.capitalize()), text, name)
            case Exchange() if subject.caller != AUDIT:
                self._served(subject)

    def _outbox_called(self, event: events.OutboxCalled) -> None:
        call = event.call
        if event.refusal:
            name = self.history.name(call.request) if isinstance(call, events.Queue) else None
            text = f"the outbox refuses: {printable(event.refusal.detail)}"
            self._add(event.device, Kind.REFUSED, text, name)
        elif isinstance(call, events.FinishAttempt) and call.outcome == requests.OFFLINE:
            name = self.history.name(request_of(call.attempt.request))
            text = f"{name} cannot be sent while offline, and uses no attempt"
            self._add(event.device, None, text, name)

    def _served(self, exchange: AnyExchange) -> None:
        request, history = exchange.request, self.history
        if refusal := exchange.refusal:
            kind, text = Kind.REFUSED, f"is refused ({refusal.code}): {printable(refusal.detail)}"
        elif isinstance(request, requests.FETCHES):
            kind, text = Kind.CALL, f"gives {self._fetched(request, exchange.answer)}"
        elif not exchange.wrote:
            kind, text = Kind.CALL, "changes nothing"
        elif isinstance(request, requests.MarkUpTo):
            updated = cast("BulkAnswer", exchange.answer)["updated"]
            kind, text = _mark_kind(request), f"marks {updated:,}"
        elif isinstance(request, requests.SendMessage):
            return
        else:
            kind, text = _mark_kind(request), "is recorded"
        text = f"{request_text(history, request)} {text}"
        marked = frozenset(history.name(each) for each in exchange.effect.marked if each.has_label)
        line = StoryLine(history.now_ms, SERVICE, kind, text, self._about(request), marked=marked)
        self._lines.append(line)

    def _fetched(self, request: AnyRequest, answer: object) -> str:
        if isinstance(request, requests.GetMessage):
            return cast("Message", answer).status.capitalize()
        if isinstance(request, requests.GetSummary):
            summary = cast("Summary", answer)
            last_read = self.history.name_at(request.conversation, summary.last_read_message_id)
            status = summary.last_message_status or "none"
            return f"{summary.unread_count} unread; last read: {last_read}; last status: {status}"
        count = len(cast("tuple[object, ...]", answer))
        return f"{count:,} item" + "s" * (count != 1)

    def _packet_ended(self, ended: PacketEnded) -> None:
        packet, history, routine = ended.packet, self.history, False
        if isinstance(packet, events.RequestPacket | events.AnswerPacket):
            what, name = request_text(history, packet.request), self._about(packet.request)
            if isinstance(packet, events.AnswerPacket):
                answer = packet.answer
                noun = f'"{answer.code}"' if isinstance(answer, Refusal) else "the answer"
                what = f"{noun} to {what}"
        else:
            offered, noun = packet, "the handoff"
            if isinstance(packet, events.HandoffAnswerPacket):
                offered = packet.offered
                noun = f"the transport's {'acceptance' if packet.accepted else 'refusal'}"
            assert isinstance(offered, events.HandoffPacket)
            shown = [each.event for each in offered.handoffs[:_NAMED_MAX]]
            names = joined(history.name_at(each.conversation, each.message_id) for each in shown)
            more = len(offered.handoffs) - len(shown)
            routine = all(each.event.type != "message" for each in offered.handoffs)
            what = f"{noun} of {'an event about ' * routine}{names}"
            what += f" and {more:,} more" * bool(more) + f" for {printable(offered.account)}"
            name = history.step_name(history.find(shown[0].conversation, shown[0].message_id))
        self._add(ended.target, None, f"{what} {_STATUSES[ended.status]}", name, routine)

    def _about(self, request: AnyRequest) -> str | None:
        return self.history.step_name(subject_of(self.history, request))

    def _add(
        self,
        place: str,
        kind: Kind | None,
        text: str,
        message: str | None = None,
        routine: bool = False,
    ) -> None:
        self._lines.append(StoryLine(self.history.now_ms, place, kind, text, message, routine))


def _mark_kind(request: AnyRequest) -> Kind:
    if isinstance(request, requests.MarkOne | requests.MarkUpTo) and request.kind == "read":
        return Kind.OPENED
    return Kind.REMOVED if isinstance(request, requests.DeleteMessage) else Kind.CALL
