"""A trace as a row of beats, from which both the narrator and the drawing are made."""

from typing import Any

import attrs

from sim.checks import Topic
from sim.drawing import Kind
from sim.kernel.trace import Event
from sim.scenario.model import Scenario
from sim.service import events, requests
from sim.service.events import AUDIT, SERVICE, Carried, Offer, Question, Response
from sim.service.explain import asked, listed, standing, subject_of
from sim.service.requests import Refusal, Request
from sim.service.truth.follow import Truth
from sim.service.truth.subjects import Advance, Departure, Exchange, Stocktaking, Turn
from sim.text import printable, quoted

_SWITCHES = {
    "offline": (Kind.FAULT, "goes offline"),
    "online": (Kind.HEAL, "is back online"),
    "down": (Kind.CRASH, "crashes"),
    "running": (Kind.START, "starts again from its store"),
    "busy": (Kind.FAULT, "becomes busy"),
    "up": (Kind.HEAL, "takes requests again"),
    "refusing": (Kind.FAULT, "begins to decline handoffs for {}"),
    "accepting": (Kind.HEAL, "accepts handoffs for {} again"),
}
_TURNS = {
    "queued": (Kind.WAITING, "{} is queued"),
    "retry": (Kind.WAITING, "{} is retried under the same key"),
    "discard": (Kind.REMOVED, "{} is discarded"),
    "timed out": (Kind.FAULT, "the attempt at {} has timed out"),
    "cut off": (Kind.CALL, "the attempt at {} is cut off, and does not count"),
    "refused": (Kind.FAILED, "{} waits for its sender to decide: {}"),
    "exhausted": (Kind.FAILED, "{} waits for its sender to decide: {}"),
    "answered": (Kind.CALL, "{} leaves the outbox"),
}
_FATES = {
    "arrived": "arrives",
    "repeated": "arrives again",
    "lost": "is lost",
    "cut": "finds nobody to take it",
}
_NAMED_MAX = 3


@attrs.frozen
class Beat:
    at_ms: int
    place: str
    kind: Kind | None  # None: it has no mark of its own in a picture
    text: str
    message: str | None = None
    routine: bool = False
    marked: frozenset[str] = frozenset()  # the messages that a receipt changed


class Story:
    def __init__(self, scenario: Scenario) -> None:
        self.truth = Truth(scenario, self._look)
        self._beats: list[Beat] = []

    def follow(self, event: Event) -> list[Beat]:
        self._beats = []
        self.truth.follow(event)
        return self._beats

    def _look(self, topic: Topic, subject: object) -> None:
        truth = self.truth
        match subject:
            case events.Switched(place=place):
                kind, text = _SWITCHES[subject.to]
                self._add(place, kind, text.format(printable(subject.account)))
            case events.GaveUp(device=place, request=request):
                text = f"{asked(truth, request)} is refused: {subject.refusal.detail}"
                self._add(place, Kind.REFUSED, text, self._about(request))
            case Carried():
                self._carried(subject)
            case Turn(item=item, what=what) if what in _TURNS:
                (kind, text), name = _TURNS[what], truth.name(item.request)
                self._add(subject.box.device, kind, text.format(name, item.failure), name)
            case Departure(attempt=attempt):
                name = truth.name(events.as_store(attempt.request))
                self._add(
                    subject.box.device, None, f"{name} is due for attempt {attempt.number}", name
                )
            case Stocktaking(kept=kept):
                self._kept(kept)
            case Advance(post=post) if post.request:
                name = truth.name(post)
                text = f"{name} is stored as {post.code} in {quoted(post.conversation)}"
                if subject.left != "waiting":
                    reason = standing(post)
                    text = f"{name}, as {reason[0].lower()}{reason[1:]}"
                self._add(SERVICE, Kind(post.status.capitalize()), text, name)
            case Exchange() if topic is Exchange and subject.caller != AUDIT:
                self._served(subject)

    def _kept(self, kept: events.Kept) -> None:
        deed = kept.deed
        if kept.refusal:
            name = self.truth.name(deed.request) if isinstance(deed, events.Queue) else None
            text = f"the outbox refuses: {printable(kept.refusal.detail)}"
            self._add(kept.device, Kind.REFUSED, text, name)
        elif isinstance(deed, events.Finish) and deed.outcome == requests.OFFLINE:
            name = self.truth.name(events.as_store(deed.attempt.request))
            self._add(kept.device, None, f"{name} cannot leave, which uses no attempt", name)

    def _served(self, exchange: Exchange) -> None:
        request, what = exchange.request, asked(self.truth, exchange.request)
        if refusal := exchange.refusal:
            kind, text = Kind.REFUSED, f"is refused ({refusal.code}): {printable(refusal.detail)}"
        elif isinstance(request, requests.FETCHES):
            kind, text = Kind.CALL, f"gives {self._fetched(request, exchange.answer)}"
        elif not exchange.wrote:
            kind, text = Kind.CALL, "changes nothing"
        elif isinstance(request, requests.MarkUpTo):
            kind, text = _symbol(request), f"marks {exchange.answer['updated']:,}"
        elif isinstance(request, requests.Store):
            return
        else:
            kind, text = _symbol(request), "is recorded"
        marked = frozenset(self.truth.name(post) for post in exchange.effect.marked if post.request)
        beat = Beat(self.truth.now_ms, SERVICE, kind, f"{what} {text}", self._about(request))
        self._beats.append(attrs.evolve(beat, marked=marked))

    def _fetched(self, request: Request, answer: Any) -> str:
        if isinstance(request, requests.GetMessage):
            return str(answer.status).capitalize()
        if isinstance(request, requests.GetSummary):
            last_read = self.truth.name_at(request.conversation, answer.last_read_message_id)
            status = answer.last_message_status or "null"
            return f"{answer.unread_count} unread, last read {last_read}, last status {status}"
        return f"{len(answer):,} item" + "s" * (len(answer) != 1)

    def _carried(self, trip: Carried) -> None:
        cargo, truth, routine = trip.cargo, self.truth, False
        if isinstance(cargo, Question | Response):
            what, name = asked(truth, cargo.request), self._about(cargo.request)
            if isinstance(cargo, Response):
                answer = cargo.answer
                noun = f'"{answer.code}"' if isinstance(answer, Refusal) else "the answer"
                what = f"{noun} to {what}"
        else:
            offer = cargo if isinstance(cargo, Offer) else cargo.offer
            shown = [each.event for each in offer.handoffs[:_NAMED_MAX]]
            names = [truth.name_at(each.conversation, each.message_id) for each in shown]
            more = len(offer.handoffs) - len(shown)
            routine = all(each.event.type != "message" for each in offer.handoffs)
            act = "the handoff"
            if not isinstance(cargo, Offer):
                act = f"the transport's {'acceptance' if cargo.accepted else 'refusal'}"
            what = f"{act} of {'news of ' * routine}{listed(names)}"
            what += f" and {more:,} more" * bool(more) + f" for {printable(offer.account)}"
            name = names[0]
        self._add(trip.target, None, f"{what} {_FATES[trip.fate]}", name, routine)

    def _about(self, request: Request) -> str | None:
        subject = subject_of(self.truth, request)
        return self.truth.name(subject) if subject else None

    def _add(
        self,
        place: str,
        kind: Kind | None,
        text: str,
        message: str | None = None,
        routine: bool = False,
    ) -> None:
        self._beats.append(Beat(self.truth.now_ms, place, kind, text, message, routine))


def _symbol(request: Request) -> Kind:
    if isinstance(request, requests.Mark | requests.MarkUpTo) and request.kind == "read":
        return Kind.OPENED
    return Kind.REMOVED if isinstance(request, requests.Erase) else Kind.CALL
