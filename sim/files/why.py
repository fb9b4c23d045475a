"""What became of one message, for each participant."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from messages.text import printable, quoted
from sim.checks import Topic
from sim.files.events import Boot, Collect, Stopped, Touched
from sim.files.explain import clock_text, held, stamps_text, went_to
from sim.files.journeys import Journeys
from sim.files.stored import Mail, Seat
from sim.files.truth.follow import Change, Landing, Truth
from sim.files.truth.reader import is_from, reaches
from sim.files.truth.replica import receipt_path
from sim.files.truth.scene import BEGAN, LANDING, Scene
from sim.files.truth.site import Site
from sim.files.verbs.sessions import Leave
from sim.kernel.traffic import Landed, Lost, Stalled
from sim.scenario.values import time_text


class Journal:
    """Listens to ground truth as the checks do, and keeps what an explanation will need."""

    def __init__(self, truth: Truth) -> None:
        self._truth = truth
        self._journeys = Journeys(truth)
        self._seats: defaultdict[str, dict[str, Seat]] = defaultdict(dict)  # all ever, by engine
        self._taken: set[tuple[str, str]] = set()  # (engine, id) that a run has taken as a message
        self._notices: dict[tuple[str, str, str], str] = {}  # by engine, key and id
        self._postings: list[str] = []

    def note(self, topic: Topic, subject: Any) -> None:
        if topic == LANDING:
            self._landing(subject)
        elif topic == BEGAN:
            self._began(subject)
        elif topic is Collect:
            for notice in subject.call.answer or ():
                handed = f" Handed over at {time_text(subject.call.at_ms)}."
                self._add_to_notice(subject.site.name, subject.me.key, notice.id, handed)
        elif topic is Boot:
            for each in subject.site.missed:
                text = "was there when the engine started, which announces nothing"
                self._journeys.add(subject.site.name, each, text)
                self._taken.add((subject.site.name, each))
        elif topic is Stopped:
            site = self._truth.sites[subject.engine]
            for key in site.run.owed:
                self._drop(site, key, f" Lost in the crash at {time_text(subject.at_ms)}.")
        elif isinstance(subject, Change | Touched | Landed | Lost | Stalled):
            self._journeys.note(subject)

    def take_postings(self) -> list[str]:
        postings, self._postings = self._postings, []
        return postings

    def _began(self, scene: Scene) -> None:
        site = scene.site
        self._seats[site.name].update(site.seats)
        if scene.me.key.startswith("caller-") and hasattr(scene.verb, "by"):
            self._seats[site.name][scene.me.key] = scene.me
        if type(scene.verb) is Leave:
            self._drop(site, scene.me.key, f" Dropped as it left at {time_text(scene.call.at_ms)}.")

    def _drop(self, site: Site, key: str, text: str) -> None:
        for mail in site.run.owed.get(key, ()):
            self._add_to_notice(site.name, key, mail.id, text)

    def _add_to_notice(self, engine: str, key: str, message_id: str, text: str) -> None:
        before = self._notices.get((engine, key, message_id), "A notice that was not owed.")
        self._notices[engine, key, message_id] = before + text

    def _landing(self, landing: Landing) -> None:
        scene, mail = landing.scene, landing.mail
        site, when = scene.site, time_text(scene.call.at_ms)
        self._taken.add((site.name, mail.id))
        if landing.waited:
            self._journeys.add(site.name, mail.id, f"came inside the window at {when}")
        for key in site.run.owed:
            seat = site.seats[key]
            if seat in landing.audience:
                text = f"Notice due at {when}."
                self._postings.append(f"{_handle(seat)} is owed notice of {scene.name(mail.id)}")
            elif mail.to is None and not site.shows(mail):
                text = "No notice: the chat setting hid it when it landed."
            else:
                text = "No notice: when it landed, it was not another's message to this reader."
            self._notices[site.name, key, mail.id] = text

    def messages(self) -> list[str]:
        history = self._truth.history
        latest = {message_id: label for label, message_id in history.ids.items()}
        return list(
            dict.fromkeys([*(latest.get(each, each) for each in self._journeys.mail), *history.ids])
        )

    def why(self, message: str) -> Iterator[str]:
        history = self._truth.history
        mail = self._journeys.mail.get(history.ids.get(message, message), "its name is no id")
        if isinstance(mail, str):
            yield f"{printable(message)} is no message: {mail}."
            yield "Nobody lists it, and nobody is told of it."
            return
        yield went_to(history, mail)
        for site in self._truth.sites.values():
            where = f"{printable(site.name)} ({clock_text(site.offset_ms)})"
            yield f"On {where} it {self._journeys.on(site, mail)}"
            for seat in (self._seats[site.name] | site.seats).values():
                verdict, *reasons = self._for_reader(site, seat, mail)
                yield f"  {_handle(seat)}: {verdict}"
                yield from (f"    {reason}" for reason in reasons)

    def _for_reader(self, site: Site, seat: Seat, mail: Mail) -> Iterator[str]:
        reader, who = site.readers[seat.key], _handle(seat)
        holds = reader.found_under(seat, site.now_ms)
        marked = mail.id in (reader.chat if mail.to is None else reader.read)
        visible = site.replica.find("chat" if mail.to is None else "messages", mail.id, site.now_ms)
        if is_from(mail, seat, holds):
            yield "counts it as its own, so it is never unread and draws no notice."
            yield from held(who, site.name, holds, (mail.sender,), reach=False)
            return
        if mail.to is None and not site.shows(mail):
            yield "does not see it: the chat setting hides other accounts' agents."
        elif mail.to is not None and not reaches(mail, holds):
            yield "does not get it."
        elif visible:
            yield f"gets it, and has {'read' if marked else 'not read'} it."
        else:
            yield "is a recipient, but cannot see it on this engine now."
        if isinstance(mail.to, tuple):
            yield from held(who, site.name, holds, mail.to, reach=True)
        if notice := self._notices.get((site.name, seat.key, mail.id)):
            yield notice
        elif seat.key.startswith("agent-") and (site.name, mail.id) in self._taken:
            yield "No notice: it was not in session on a running engine when the file landed."
        if stub := site.replica.stub(receipt_path(mail.id, seat.key)):
            yield f"Receipt, as {quoted(stub.name)}: {stamps_text(stub)}."


def _handle(seat: Seat) -> str:
    return printable(seat.name if seat.kind == "person" else seat.key.partition("-")[2])
