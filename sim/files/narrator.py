"""A run of the files protocol in words."""

from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from messages.text import printable, quoted
from sim.checks import Topic
from sim.files.events import (
    Boot,
    Call,
    Collect,
    Denied,
    Jumped,
    Mounted,
    Op,
    Removed,
    Stopped,
    Tick,
    Touched,
    Warned,
    Wrote,
)
from sim.files.explain import clock_text, span, stamps_text
from sim.files.stored import Stub, mail_in, place_of, stub_in
from sim.files.truth.follow import Truth
from sim.files.truth.site import Site
from sim.files.verbs.calls import Chat, List, Notices, Read, Receipts, UnreadCount, Writing
from sim.files.verbs.lookups import Names, Who
from sim.files.verbs.sessions import Forget, Frame, Join, Leave, Rename, Setting
from sim.files.why import Journal
from sim.kernel.trace import Event
from sim.kernel.traffic import Landed, Lost, Stalled
from sim.scenario.model import Scenario
from sim.scenario.protocol import Line
from sim.scenario.values import Offset, time_text

_LANDINGS = {
    "whole": "lands from {}",
    "torn": "lands half-written from {}",
    "gap": "is absent while a new version comes from {}",
    "upset": "is kept over a later write, and syncs again",
    "again": "lands again from {}",
    "copy": "is left by the sync tool",
    "restored": "comes back after its removal",
}


class Narrator:
    def __init__(self, scenario: Scenario) -> None:
        self.truth = Truth(scenario, self._look)
        self.journal = Journal(self.truth)

    def _look(self, topic: Topic, subject: object) -> None:
        self.journal.note(topic, subject)

    def messages(self) -> Sequence[str]:
        return self.journal.messages()

    def why(self, message: str) -> Iterator[str]:
        return self.journal.why(message)

    def tell(self, event: Event) -> list[Line]:
        self.truth.follow(event)
        if type(event) is Call:
            return list(self._call(event))
        at_ms = event.at_ms
        match event:
            case Landed():
                return [self._landed(event)]
            case Lost(replica=engine, path=path):
                how = "is cut off on its way" if event.cut else "is lost on its way"
                return [self._on_file(at_ms, engine, path, f"{how} from {printable(event.source)}")]
            case Stalled(replica=engine, path=path):
                return [
                    self._on_file(
                        at_ms, engine, path, "is held back" if event.held else "cannot get through"
                    )
                ]
            case Touched(engine=engine, path=path):
                done = "removed" if event.data is None else "written"
                return [Line(at_ms, engine, f"{self.file(path)} is {done} by hand")]
            case Stopped(engine=engine):
                return [Line(at_ms, engine, "the engine crashes")]
            case Mounted(engine=engine):
                state = "read-only" if event.read_only else "writable again"
                return [Line(at_ms, engine, f"the world is {state}")]
            case Jumped(engine=engine):
                return [Line(at_ms, engine, f"the clock jumps {Offset(event.by_ms)}")]
        return []

    def file(self, path: str) -> str:
        place, history = place_of(path), self.truth.history
        if place.area in ("messages", "chat"):
            return history.called(place.id)
        if place.area == "receipts" and place.key:
            return f"{printable(place.key)}'s receipt for {history.called(place.id)}"
        if place.area == "presence" and place.key:
            return f"{printable(place.key)}'s presence"
        return quoted(path)

    def _on_file(self, at_ms: int, engine: str, path: str, text: str) -> Line:
        routine = place_of(path).area in ("presence", "ignore")
        return Line(at_ms, engine, f"{self.file(path)} {text}", routine=routine)

    def _landed(self, landed: Landed) -> Line:
        removal = landed.data is None and landed.how != "gap"
        text = "is removed, as on {}" if removal else _LANDINGS[landed.how]
        return self._on_file(
            landed.at_ms, landed.replica, landed.path, text.format(printable(landed.source))
        )

    def _call(self, call: Call) -> Iterator[Line]:
        site = self.truth.sites[call.engine]
        who = printable(call.handle or site.person.name)

        def line(text: str, routine: bool = False) -> Line:
            return Line(call.at_ms, call.engine, text, call.clock_ms, routine)

        for text in self.journal.take_postings():
            yield line(text)
        if call.refusal:
            yield line(f"{who}'s {call.verb.word} is refused ({call.refusal}): {call.reason}")
        elif call.crashed:
            yield line("the call is cut short")
        elif deed := self._deed(call, who, site):
            yield line(
                deed, routine=type(call.verb) is Boot and not site.run.baseline and not site.claims
            )
        for op in call.ops:
            if type(op) is Landed:
                yield line(f"in mid-call, {self._landed(op).text}")
            elif told := self._op(op):
                yield line(
                    told, routine=place_of(op.path).area not in ("messages", "chat", "receipts")
                )

    def _op(self, op: Op) -> str | None:
        place = place_of(op.path)
        if type(op) is Removed:
            return f"the engine removes {self.file(op.path)}"
        if type(op) is Denied:
            return f"the disk refuses a change to {self.file(op.path)}"
        if type(op) is Warned:
            return f"the engine warns that {self.file(op.path)} is too large"
        if type(op) is not Wrote or place.area in ("messages", "chat"):
            return None
        stub = stub_in(place, op.data) if place.area == "receipts" else None
        stamps = f": {stamps_text(stub)}" if stub else ""
        return f"the engine writes {self.file(op.path)}{stamps}"

    def _deed(self, call: Call, who: str, site: Site) -> str | None:
        verb, answer, called = call.verb, call.answer, self.truth.history.called

        def listed(items: Sequence[Any]) -> str:
            return ", ".join(called(each.id) for each in items) or "nothing"

        match verb:
            case Boot():
                return f"a run starts, with {len(site.run.baseline)} messages as its baseline"
            case Collect():
                return f"{who} is handed notice of {listed(answer)}" if answer else None
            case Tick() | Notices():
                return None
            case Join():
                return f"{who} joins as {quoted(verb.name)}"
            case Leave():
                return f"{who} leaves"
            case Rename():
                return f"{printable(verb.who)} now goes by {quoted(verb.name)}"
            case Frame():
                return f"a presence frame calls {printable(verb.agent)} {quoted(verb.name)}"
            case Setting():
                return f"the chat now {'shows' if verb.show else 'hides'} other accounts' agents"
            case Forget():
                return f"the engine forgets {printable(verb.other)}"
            case Writing():
                return f"{who} {verb.word}s {called(answer)}"
            case List():
                return f"{who} lists {listed(answer)}" + " as sent" * verb.sent
            case Chat():
                return f"{who} reads in the chat: {listed(answer.posts)}"
            case Read():
                return f"{who} reads {printable(verb.id)}"
            case Receipts():
                told = [
                    f"{quoted(r.name)} {stamps_text(Stub(*attrs.astuple(r)))}" for r in answer[:20]
                ]
                return f"receipts for {printable(verb.id)}: {'; '.join(told) or 'none'}"
            case UnreadCount():
                return f"{who} has {answer} unread"
            case Who():
                return f"the roster has {', '.join(quoted(each.name) for each in answer.members)}"
            case Names():
                return f"{who} has held {', '.join(quoted(each.name) for each in answer)}"
        return f"{who} calls {verb.word}"

    def state(self) -> Iterator[str]:
        for name, site in self.truth.sites.items():
            running = "running" if site.running else "down"
            yield (
                f"{printable(name)}: {running}, {clock_text(site.offset_ms)}"
                + ", alone" * site.alone
            )
            roster = [
                f"{quoted(n)} ({printable(s.key)})" for n in site.names() for s in site.holders(n)
            ]
            yield f"  roster: {', '.join(roster) or 'nobody'}"
            paths = [p for p in sorted(site.replica.files) if not p.startswith("local/")]
            yield "  files:" + " none" * (not paths)
            yield from (f"    {self._held_file(site, path)}" for path in paths)
            yield "  name periods:"
            for key, reader in site.readers.items():
                if reader.holds:
                    periods = "; ".join(
                        f"{quoted(hold.name)} {span(hold)}" for hold in reader.holds
                    )
                    yield f"    {printable(key)}: {periods}"

    def _held_file(self, site: Site, path: str) -> str:
        place, replica = place_of(path), site.replica
        if place.area in ("messages", "chat"):
            valid = replica.decode(mail_in, place, replica.files[path])
            what = "no message" if not valid else "post" if place.area == "chat" else "message"
            return f"{self.file(path)}: {what}, stamped {time_text(int(place.id[:13]))}"
        if place.area == "receipts" and (stub := replica.stub(path)):
            return f"{self.file(path)}: {stamps_text(stub)}"
        if place.area == "presence" and (card := replica.card(path)):
            return f"{self.file(path)}: clock reading {time_text(card.clock_ms)}"
        return self.file(path)
