"""What became of one message, for each participant."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from messages.text import printable, quoted
from sim.checks import Topic
from sim.files.events import Boot, Collect, Stopped, Touched, Wrote
from sim.files.explain import clock_text, held, stamps_text, went_to
from sim.files.stored import Mail, Seat, mail_in, place_of
from sim.files.truth.follow import Landing, Truth
from sim.files.truth.reader import is_from, reaches
from sim.files.truth.replica import in_window, receipt_path
from sim.files.truth.scene import BEGAN, LANDING, Scene
from sim.files.truth.site import Site
from sim.files.verbs.sessions import Leave
from sim.kernel.link import Landed
from sim.scenario.values import time_text


class Journal:
    """Listens to ground truth as the checks do, and keeps what an explanation will need."""

    def __init__(self, truth: Truth) -> None:
        self._truth = truth
        self._mail: dict[str, Mail | None] = {}  # by id; None while the file has been no message
        self._seats: defaultdict[str, dict[str, Seat]] = defaultdict(dict)  # all ever, by engine
        self._arrivals: dict[tuple[str, str], str] = {}  # by engine and id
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
                text = "was there when the engine started, so it is announced to nobody"
                self._arrivals.setdefault((subject.site.name, each), text)
        elif topic is Stopped:
            site = self._truth.sites[subject.engine]
            for key in site.run.owed:
                self._drop(site, key, f" Lost in the crash at {time_text(subject.at_ms)}.")
        elif topic in (Touched, (Landed, "whole"), (Wrote, "messages"), (Wrote, "chat")):
            place = place_of(subject.path)
            if place.area in ("messages", "chat") and subject.data is not None:
                self._mail[place.id] = self._mail.get(place.id) or mail_in(place, subject.data)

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
        admitted = ", when the clock admitted it" * landing.waited
        self._arrivals[site.name, mail.id] = f"landed at {when} true time{admitted}"
        for key in site.run.owed:
            seat = site.seats[key]
            if seat in landing.audience:
                text = f"Notice due at {when}."
                self._postings.append(f"{_handle(seat)} is owed notice of {scene.name(mail.id)}")
            elif mail.to is None and not site.shows(mail):
                text = "No notice: the chat setting hid it when it landed."
            else:
                text = "No notice: when it landed, it was not another's message to this agent."
            self._notices[site.name, key, mail.id] = text

    def messages(self) -> list[str]:
        history = self._truth.history
        latest = {message_id: label for label, message_id in history.ids.items()}
        return list(dict.fromkeys([*(latest.get(each, each) for each in self._mail), *history.ids]))

    def why(self, message: str) -> Iterator[str]:
        history = self._truth.history
        mail = self._mail.get(history.ids.get(message, message))
        if mail is None:
            yield f"{printable(message)} is no message: its name or its content is not well formed,"
            yield "or it is past 64 KB. Nobody lists it, and nobody is told of it."
            return
        yield went_to(history, mail)
        for site in self._truth.sites.values():
            arrival = self._arrivals.get((site.name, mail.id))
            where = f"{printable(site.name)} ({clock_text(site.offset_ms)})"
            yield f"On {where} it {_fate(site, mail, arrival)}."
            for seat in (self._seats[site.name] | site.seats).values():
                verdict, *reasons = self._for_reader(site, seat, mail, arrival is not None)
                yield f"  {_handle(seat)}: {verdict}"
                yield from (f"    {reason}" for reason in reasons)

    def _for_reader(self, site: Site, seat: Seat, mail: Mail, arrived: bool) -> Iterator[str]:
        reader, who = site.readers[seat.key], _handle(seat)
        holds = reader.found_under(seat, site.now_ms)
        marked = mail.id in (reader.chat if mail.to is None else reader.read)
        visible = site.replica.find("chat" if mail.to is None else "messages", mail.id, site.now_ms)
        if is_from(mail, seat, holds):
            yield "counts it as its own, so it is under sent and draws no notice."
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
        elif seat.key.startswith("agent-") and arrived:
            yield "No notice: it was not in session on a running engine when the file landed."
        if stub := site.replica.stub(receipt_path(mail.id, seat.key)):
            yield f"Receipt, as {quoted(stub.name)}: {stamps_text(stub)}."


def _fate(site: Site, mail: Mail, arrival: str | None) -> str:
    there = (
        f"agents/{'chat' if mail.to is None else 'messages'}/{mail.id}.json" in site.replica.files
    )
    hidden = there and not in_window(mail.id, site.now_ms)
    if arrival is None:
        if hidden:
            return "is hidden: its stamp is outside the window by that clock"
        return (
            "is on the replica, but the engine has not taken it"
            if there
            else "is not there, and never landed"
        )
    return arrival + (
        ", and is now outside the window"
        if hidden
        else ""
        if there
        else ", and has since been removed"
    )


def _handle(seat: Seat) -> str:
    return printable(seat.name if seat.kind == "person" else seat.key.partition("-")[2])
