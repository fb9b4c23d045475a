"""Following a trace, and showing the checks what each event brings."""

from typing import TYPE_CHECKING

from sim.checks import Finding, Look
from sim.kernel.trace import START_MS, Event
from sim.scenario.model import Scenario
from sim.service import events, requests
from sim.service.events import SERVICE
from sim.service.requests import Refusal, Request
from sim.service.truth import grounds
from sim.service.truth.box import Box
from sim.service.truth.ledger import Effect, Ledger
from sim.service.truth.posts import Post
from sim.service.truth.subjects import (
    END,
    Advance,
    Departure,
    Exchange,
    Handing,
    Sighting,
    Stocktaking,
    Turn,
)
from sim.text import printable

if TYPE_CHECKING:
    from messages.service import Message

_GIVE_A_MESSAGE = (requests.Store, requests.Erase, requests.Mark, requests.GetMessage)


class Truth:
    def __init__(self, scenario: Scenario, look: Look) -> None:
        self.now_ms = START_MS
        self.ledger = Ledger(scenario.setup)
        self.boxes: dict[str, Box] = {}
        self.names: dict[Request, str] = {}
        self.rebuff: Refusal | None = None  # the first answer that an outsider got
        self._look = look
        self._sightings: dict[Post, Message] = {}

    def follow(self, event: Event) -> None:
        self.now_ms = event.at_ms
        self._look(type(event), event)
        if type(event) is events.Served:
            self._served(event)
        elif type(event) is events.Kept:
            self._kept(event)
        elif type(event) is events.Offered:
            for handoff in event.offer.handoffs:
                notice = self.ledger.notice(handoff.account, handoff.event.id)
                self._look(Handing, Handing(handoff, notice))
        elif type(event) is events.Heard and event.verdict.accepted:
            for handoff in event.verdict.offer.handoffs:
                if notice := self.ledger.notice(handoff.account, handoff.event.id):
                    self.ledger.hand_over(handoff.account, notice, self.now_ms)
            self._show_moves()
        elif type(event) is events.Named:
            name = event.label or f"message-{len(self.names) + 1}"
            self.names.setdefault(event.request, printable(name))

    def conclude(self) -> None:
        self._look(END, None)

    def name(self, what: Post | Request) -> str:
        if isinstance(what, Request):
            return self.names.get(what, "a message that no step made")
        return (
            self.name(what.request)
            if what.request
            else printable(f"{what.conversation}/{what.code}")
        )

    def name_at(self, conversation: str, code: str | None) -> str:
        post = self.post(conversation, code) if code else None
        return self.name(post) if post else "a message that is not there" if code else "null"

    def post(self, conversation: str, code: str) -> Post | None:
        found = self.ledger.conversations.get(conversation)
        return found.find(code) if found else None

    def finding(
        self,
        text: str,
        about: Post | Request | None = None,
        *,
        place: str = SERVICE,
        wanted: object = None,
        seen: object = None,
    ) -> Finding:
        sides = [None if each is None else printable(str(each), 400) for each in (wanted, seen)]
        return Finding(text, place, self.name(about) if about else None, *sides)

    def _served(self, event: events.Served) -> None:
        request, answer = event.request, event.answer
        ground = grounds.against(self.ledger, request)
        effect = Effect() if ground else self.ledger.apply(request, self.now_ms)
        exchange = Exchange(event.caller, request, answer, event.wrote, ground, effect)
        self._look(Exchange, exchange)
        self._show_moves()
        if type(answer) is Refusal and ground is grounds.Ground.OUTSIDER:
            self.rebuff = self.rebuff or answer
        if type(answer) is Refusal or ground:
            return
        self._look(type(request), exchange)
        if isinstance(request, _GIVE_A_MESSAGE):
            self._sight(answer)
        elif type(request) is requests.GetHistory:
            for message in answer:
                self._sight(message)

    def _sight(self, message: "Message") -> None:
        if post := self.post(message.conversation, message.id):
            self._look(Sighting, Sighting(message, post, self._sightings.get(post)))
            self._sightings[post] = message

    def _show_moves(self) -> None:
        for post, left in self.ledger.moves:
            self._look(Advance, Advance(post, left))
        self.ledger.moves.clear()

    def _kept(self, kept: events.Kept) -> None:
        box = self.boxes.get(kept.device) or self.boxes.setdefault(kept.device, Box(kept.device))
        deed, ground = kept.deed, None
        if type(deed) is events.Queue:
            ground = box.queue(deed.request, self.now_ms)
        elif type(deed) is events.Decide:
            ground = box.decide(deed, self.now_ms)
        elif type(deed) is events.Finish:
            box.finish(deed, self.now_ms)
        elif type(deed) is events.Begin:
            box.time_out(self.now_ms)
        elif deed == "disconnect":
            box.disconnect(self.now_ms)
        elif deed == "reconnect":
            box.reconnect(self.now_ms)
        for item, what in box.moves:
            self._look(Turn, Turn(box, item, what))
        box.moves.clear()
        for attempt in deed.attempts if type(deed) is events.Begin else ():
            self._look(Departure, Departure(box, attempt, box.items.get(attempt.request.key)))
            box.begin(attempt)
        self._look(Stocktaking, Stocktaking(box, kept, ground))
