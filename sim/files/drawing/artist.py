"""The events of a trace as marks and arrows."""

from typing import Any, Literal

from messages.text import quoted
from sim.checks import Topic
from sim.drawing import Arrow, Fate, Kind, Mark, Moment, Spot
from sim.files.drawing.periods import Periods
from sim.files.drawing.recipients import addressees
from sim.files.drawing.tracks import Tracks
from sim.files.drawing.troubles import Troubles
from sim.files.events import (
    Boot,
    Call,
    Collect,
    Jumped,
    Mounted,
    Removed,
    Stopped,
    Tick,
    Touched,
    Wrote,
)
from sim.files.narrator import Narrator
from sim.files.stored import Mail, mail_in, place_of
from sim.files.truth.follow import Landing
from sim.files.truth.scene import BEGAN, LANDING
from sim.files.truth.site import Site
from sim.files.verbs.calls import AboutMessage, Read, Writing
from sim.files.verbs.sessions import Frame, Join, Rename
from sim.kernel.trace import START_MS, Event
from sim.kernel.traffic import Landed, Lost, Stalled
from sim.scenario.events import Stepped
from sim.scenario.model import Scenario
from sim.scenario.protocol import Line
from sim.scenario.values import time_text

_FATES = {"torn": Fate.TORN, "gap": Fate.TORN, "again": Fate.REPEATED}
_KINDS: dict[type, Kind] = {Boot: Kind.START, Collect: Kind.NOTICE, Read: Kind.OPENED}
_MAIL = ("messages", "chat")


class Artist(Narrator):
    """A narrator that also draws, so that captions are in the story's own words.

    Its marks and arrows name messages by id.
    """

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        engines = scenario.setup.engines
        self.marks: list[Mark] = []
        self.arrows: list[Arrow] = []
        self.mail: dict[str, Mail] = {}
        self.tracks = Tracks(scenario.setup)
        self.periods = Periods(self.truth.history, self.tracks)
        self.troubles = Troubles(engines)
        self._now = Moment(START_MS, 0)
        self._stepped: Stepped | None = None
        self._caller = ""  # the track of the latest call
        self._landings: list[Landing] = []
        self._changed: dict[tuple[str, str], Spot] = {}  # by engine and path, where it last did

    def _look(self, topic: Topic, subject: Any) -> None:
        if topic == LANDING:
            self._landings.append(subject)
        elif topic == BEGAN or topic is Collect:
            self._caller = self.tracks.of(subject.site.name, subject.me.key)
            if subject.me.key.startswith("caller-") and hasattr(subject.verb, "by"):
                self.tracks.seats[subject.site.name][subject.me.key] = subject.me

    def file(self, path: str) -> str:
        place = place_of(path)
        if place.area != "receipts" or not place.key:
            return super().file(path)
        return (
            f"{self.tracks.anywhere(place.key)}'s receipt for {self.truth.history.called(place.id)}"
        )

    def sketch(self, index: int, event: Event) -> None:
        self._now = now = Moment(event.at_ms, index)
        if type(event) is Call:
            self.truth.follow(event)
            self._draw_call(event, self.truth.sites[event.engine])
            return
        for line in self.tell(event):
            self._draw_line(event, line)
        if type(event) is Stepped:
            self._stepped = event
            if mark := self.troubles.step(event.step, now):
                self.marks.append(mark)

    def _draw_line(self, event: Event, line: Line) -> None:
        here = Spot(self._now, line.place)
        match event:
            case Landed() | Lost() if event.source != event.replica:
                self._draw_transfer(event, here, line)
            case Landed() | Stalled() | Touched() if type(event) is Touched or not line.routine:
                self._mark(Kind.FAULT, here, line.text, place_of(event.path).id)
            case Stopped():
                self.troubles.crash(event.engine, self._now)
                self._mark(Kind.CRASH, here, line.text)
            case Mounted():
                self._mark(Kind.FAULT, here, line.text)
            case Jumped():
                self._mark(Kind.CLOCK, here, line.text)
        if isinstance(event, Landed | Touched):
            self._note_change(here, event.path, event.data)

    def _draw_transfer(self, event: Landed | Lost, end: Spot, line: Line) -> None:
        start = self._changed.get((event.source, event.path))
        if start is None or start.moment.at_ms != event.sent_ms:  # It was sent again, or later.
            start = Spot(min(Moment(event.sent_ms), self._now), event.source)
        place = place_of(event.path)
        fate = Fate.LOST if isinstance(event, Lost) else _FATES.get(event.how, Fate.ARRIVED)
        weight: Literal["main", "reply", "routine"] = "main" if place.area in _MAIL else "reply"
        weight = "routine" if line.routine else weight
        self.arrows.append(Arrow(start, end, fate, line.text, place.id or None, weight))

    def _draw_call(self, call: Call, site: Site) -> None:
        kind = type(call.verb)
        if kind is not Tick and kind is not Collect:
            self.tracks.seats[site.name].update(site.seats)
            self.periods.take(site, self._now)
        if kind is Boot:
            self.troubles.start(site.name, self._now)
        track = call.verb.agent if kind is Frame else "" if kind in (Tick, Boot) else self._caller
        here = Spot(self._now, site.name, track)
        for op in call.ops:
            if type(op) is Wrote:
                key = place_of(op.path).key if "/receipts/" in op.path else ""
                spot = Spot(self._now, site.name, self.tracks.of(site.name, key)) if key else here
                self._note_change(spot, op.path, op.data)
        self._draw_notices(site)
        self._draw_deed(call, site, here)
        spine = Spot(self._now, site.name)
        for op in call.ops:
            if type(op) is Landed:
                self._draw_line(op, self._landed(op))
            elif type(op) is Removed:
                self._note_change(spine, op.path, None)
                if (place := place_of(op.path)).area in _MAIL:
                    text = f"the engine removes {self.file(op.path)}"
                    self._mark(Kind.REMOVED, spine, text, place.id)

    def _draw_notices(self, site: Site) -> None:
        for landing in self._landings:
            for track in (self.tracks.of(site.name, seat.key) for seat in landing.audience):
                text = f"{track} is owed notice of {self.truth.history.called(landing.mail.id)}"
                self._mark(Kind.NOTICE, Spot(self._now, site.name, track), text, landing.mail.id)
        self._landings.clear()

    def _draw_deed(self, call: Call, site: Site, here: Spot) -> None:
        verb, history = call.verb, self.truth.history
        who, word = call.handle or site.person.name, getattr(verb, "word", "call")
        about = history.id_of(verb.id) if isinstance(verb, AboutMessage) else ""
        step = self._stepped and self._stepped.step
        if call.refusal:
            self._mark(Kind.REFUSED, here, f"{who}'s {word} is refused: {call.refusal}", about)
        elif call.crashed:
            self._mark(Kind.CALL, here, f"{who}'s {word} is cut short", about)
        elif isinstance(verb, Writing) and (mail := self.mail.get(call.answer)):
            text = f"{who} sends {history.called(mail.id)} to {addressees(mail)}"
            text += f", stamped {time_text(mail.stamp_ms)}"
            self._mark(Kind.SEND, here, text, mail.id, history.labels.get(mail.id, ""))
        elif self._stepped and (deed := self._deed(call, who, site)):
            if type(verb) is Collect and len(call.answer) == 1:
                about = call.answer[0].id
            if not isinstance(verb, Join | Rename | Frame):
                self._mark(_KINDS.get(type(verb), Kind.CALL), here, deed, about)
            elif step and step.verb == verb:
                self._mark(Kind.NAME, here, deed, label=verb.name)
            else:
                self._mark(Kind.CALL, here, f"{who} resumes as {quoted(verb.name)}")

    def _note_change(self, spot: Spot, path: str, data: bytes | None) -> None:
        self._changed[spot.lane, path] = spot
        place = place_of(path)
        unknown = place.area in _MAIL and place.id not in self.mail
        if unknown and data and (mail := mail_in(place, data)):
            self.mail[mail.id] = mail

    def _mark(self, kind: Kind, spot: Spot, text: str, about: str = "", label: str = "") -> None:
        self.marks.append(Mark(kind, spot, text, about or None, label))
