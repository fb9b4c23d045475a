"""A trace as story lines, from which the narrator, `--why` and the drawing are all made."""

from collections import defaultdict
from typing import Any, NamedTuple

import attrs

from sim.checks import Topic
from sim.drawing import Band, Kind, Moment
from sim.files import events
from sim.files.events import Call, Who
from sim.files.explain import outside_text, stamps_text
from sim.files.history.context import CallContext
from sim.files.history.expect import EITHER, NO, YES, Expect, broken_by
from sim.files.history.follow import History
from sim.files.history.formats import Mail
from sim.files.history.topics import ENTERED_WINDOW
from sim.files.places import MAIL, place_of, stamp_of
from sim.files.port import requests
from sim.files.setup import Setup
from sim.files.story import calls, troubles
from sim.files.story.naming import Naming
from sim.kernel.trace import START_MS, Event
from sim.kernel.traffic import Landed, Lost, Stalled
from sim.scenario.events import Stepped
from sim.scenario.model import Scenario
from sim.scenario.values import Offset, time_text
from sim.text import printable

_LANDINGS = {  # in the story, and in `--why`
    "whole": ("lands from {}", "arrived from {}"),
    "torn": ("lands half-written from {}", "arrived half-written"),
    "gap": ("is absent while a new version comes from {}", "was absent"),
    "upset": ("is kept over a later write, and syncs again", "was kept over a later write"),
    "again": ("lands again from {}", "arrived again"),
    "copy": ("is left by the sync tool", "was left by the sync tool"),
    "restored": ("comes back after its removal", "came back"),
    "removal": ("is removed, as on {}", "was removed, as on {},"),
}


@attrs.frozen
class StoryLine:
    """One thing that happened: to the file at `path`, to the participant `who`, or to an engine."""

    moment: Moment
    engine: str  # empty for the link
    text: str  # empty if only `--why` tells of it
    kind: Kind | None = None  # None: it has no mark of its own in a picture
    who: Who | None = None
    about: tuple[str, ...] = ()  # ids
    recap: str = ""  # as `--why` tells it, with the time
    routine: bool = False
    label: str = ""
    path: str = ""
    changes_file: bool = False
    transfer: Landed | Lost | None = None  # from another engine
    begins: Band | None = None
    ends: tuple[str, ...] = ()  # the words of the bands that end


class Observation(NamedTuple):
    """Whether an answer showed a reader a message, and whether it should have."""

    at_ms: int
    shown: bool
    expect: Expect
    read: bool | None = None


class Story:
    def __init__(self, scenario: Scenario[Setup]) -> None:
        self.setup = scenario.setup
        self.history = History(scenario, self._on_topic)
        self.naming = Naming(self.history)
        self.now = Moment(START_MS, -1)
        self.mail: dict[str, Mail] = {}  # by id: the first version that was a message, if any
        # By engine and id, the lines that `--why` tells.
        self.recaps: defaultdict[tuple[str, str], list[StoryLine]] = defaultdict(list)
        # By engine, reader and id: the first wrong observation, or else the latest.
        self.observations: dict[tuple[str, Who, str], Observation] = {}
        self.undelivered: dict[str, str] = {}  # by id, what its sender was last shown
        self._lines: list[StoryLine] = []
        self._arriving: list[str] = []  # ids that the engine has to take in during this call
        self._has_stepped = self._link_is_cut = False

    def follow(self, event: Event) -> list[StoryLine]:
        self.now, self._lines = Moment(event.at_ms, self.now.event + 1), []
        if type(event) is Call:
            self._call(event)
        elif type(event) is Stepped:
            self._step(event)
        else:
            self._update_history(event)
            self._other(event)
        return self._lines

    def _add(self, engine: str, text: str, kind: Kind | None = None, **fields: Any) -> None:
        line = StoryLine(self.now, engine, text, kind, **fields)
        self._lines.append(line)
        self.naming.ids.update(dict.fromkeys(line.about))
        for id in line.about if line.recap else ():
            self.recaps[engine, id].append(line)

    def _recap(self, engine: str, who: Who, id: str, words: str) -> None:
        self._add(engine, "", who=who, about=(id,), recap=f"{words} at {self._time()}.")

    def _time(self) -> str:
        return time_text(self.now.at_ms)

    def _update_history(self, event: Event) -> None:
        try:
            self.history.follow(event)
        except Exception:  # The judge raises it too, unless a rule was broken before.
            self._add("", "the history cannot account for this, so later verdicts may be wrong")

    def _on_topic(self, topic: Topic, subject: Any) -> None:
        if topic is requests.Tick or topic is requests.Notices:
            self._take_in(subject)
        elif topic in (requests.List, requests.Read, requests.ReadChat) and subject.answered:
            self._observe(subject)
        elif topic is ENTERED_WINDOW:
            context, mail = subject
            text = f"{context.name(mail.id)} comes inside this clock's window"
            recap = f"came inside the window at {self._time()}"
            self._add(context.device.name, text, about=(mail.id,), recap=recap)
        elif topic is events.Stopped:
            self._drop_notices(subject.engine, None, "Notice lost in the crash")

    # The link, the machines, and files

    def _step(self, stepped: Stepped) -> None:
        verb, self._has_stepped = stepped.step.verb if stepped.step else None, True
        if label := getattr(verb, "as_", None):
            self.naming.declared[label] = None
        if trouble := troubles.on_link(verb, tuple(self.setup.engines)):
            self._link_is_cut = True
            self._add("", trouble[0], Kind.FAULT, routine=True, begins=trouble[1])
        elif self._link_is_cut and troubles.heals(verb):
            self._link_is_cut = False
            self._add("", "the link heals", Kind.HEAL, routine=True, ends=troubles.ON_LINK)

    def _other(self, event: Event) -> None:
        match event:
            case events.Began():
                for engine, setup in self.setup.engines.items():
                    if setup.starts_late:
                        band = troubles.not_started(engine, empty=setup.empty)
                        self._add(engine, "", begins=band)
            case Landed() | Lost() | Stalled():
                self._traffic(event)
            case events.EditedByHand(engine=engine, path=path):
                done = f"{'removed' if event.data is None else 'written'} by hand"
                text, recap = f"{{}} is {done}", f"was {done}"
                self._file(engine, path, text, recap, Kind.FAULT, data=event.data, told=True)
            case events.Stopped(engine=engine):
                band = troubles.down(engine)
                self._add(engine, "the engine crashes", Kind.CRASH, begins=band, ends=troubles.DISK)
            case events.DiskFaultSet(engine=engine, fault=fault):
                text, disk_band = troubles.on_disk(engine, fault)
                kind = Kind.FAULT if fault else Kind.HEAL
                self._add(engine, text, kind, begins=disk_band, ends=troubles.DISK)
            case events.ClockJumped():
                for device in self.history.devices.values():
                    if device.machine == event.machine:
                        self._add(device.name, f"the clock jumps {Offset(event.by_ms)}", Kind.CLOCK)
            case events.Damaged(engine=engine, who=who):
                record = "name record" if event.record == "names" else "file of read marks"
                text = f"{self.naming.reader(engine, who)}'s {record} is damaged"
                self._add(engine, text, Kind.FAULT, who=who)

    def _traffic(self, event: Landed | Lost | Stalled, lead: str = "") -> None:
        if isinstance(event, Stalled):
            text = "{} is held back" if event.held else "{} cannot get through"
            recap = "was held back" if event.held else "found no route"
            self._file(event.replica, event.path, text, recap, Kind.FAULT, changes_file=False)
            return
        if isinstance(event, Lost):
            how = "cut off" if event.cut else "lost"
            text, recap = f"is {how} on its way from {{}}", f"was {how} on its way"
        else:
            is_removal = event.data is None and event.how != "gap"
            text, recap = _LANDINGS["removal" if is_removal else event.how]
        source, is_transfer = printable(event.source), event.source != event.replica
        self._file(
            *(event.replica, event.path, f"{lead}{{}} {text.format(source)}", recap.format(source)),
            kind=None if is_transfer else Kind.FAULT,
            data=event.data if isinstance(event, Landed) else None,
            changes_file=isinstance(event, Landed),
            transfer=event if is_transfer else None,
        )

    def _file(
        self,
        engine: str,
        path: str,
        text: str,
        recap: str = "",
        kind: Kind | None = None,
        *,
        data: bytes | None = None,
        told: bool = False,
        changes_file: bool = True,
        **fields: Any,
    ) -> None:
        """The first `{}` in the text stands for the file. Upkeep is routine unless `told`."""
        place, device = place_of(path), self.history.devices[engine]
        id, routine = self.naming.id_at(path), not (told or place.id or place.area == "stray")
        recap = f"{recap} at {self._time()}" if recap and place.area != "receipts" else ""
        if place.area in MAIL and data is not None:
            if id not in self.mail or self.mail[id].valid == NO:
                self.mail[id] = self.history.decoder.mail(path, place, data)
            outside = outside_text(stamp_of(id), self.history.clock_of(device))
            recap += f", {outside} by that clock" if outside and recap else ""
        fields |= {"about": (id,) if id else (), "recap": recap, "routine": routine, "path": path}
        text = text.replace("{}", self.naming.file(path), 1)
        self._add(engine, text, None if routine else kind, changes_file=changes_file, **fields)

    # Calls

    def _call(self, call: Call) -> None:
        device, engine = self.history.devices[call.engine], call.engine
        before = calls.Before.of(device, self.setup.engines[engine].empty)
        self._arriving = [place.id for place in device.run.waiting] if device.run else []
        if type(call.request) is requests.Leave:
            self._drop_notices(engine, call.who, "Notice dropped as it left")
        self._update_history(call)
        if line := calls.call_line(self.naming, call, before):
            kind = line.kind if self._has_stepped else None
            recap = line.recap and f"{line.recap} at {self._time()}."
            self._add(engine, **line._replace(kind=kind, recap=recap)._asdict())
        if type(call.request) is requests.Start and not call.one_shot:
            self._add(engine, "", ends=troubles.DOWN)
            recap = f"was there when the engine started at {self._time()}, so was not announced"
            missed = tuple(sorted(filter(device.replica.find, device.missed)))
            self._add(engine, "", about=missed, recap=recap)
        if type(call.request) is requests.List and call.request.sent:
            self.undelivered |= {m.id: calls.undelivered_text(m) for m in call.answer or ()}
        denied = dict.fromkeys(op.path for op in call.ops if type(op) is events.Denied)
        for op in call.ops:
            self._operation(call, op)
        for path in denied:
            self._file(engine, path, "the disk fails on {}", changes_file=False)

    def _operation(self, call: Call, op: events.Op) -> None:
        engine, area = call.engine, place_of(op.path).area
        match op:
            case Landed():
                self._traffic(op, "in mid-call, ")
            case events.Wrote() if area in MAIL:
                is_sent = call.answer == place_of(op.path).id
                text = "" if is_sent else "the engine writes {}"
                recap = "was sent" if is_sent else "was written"
                self._file(engine, op.path, text, recap, data=op.data, who=call.who)
            case events.Wrote():
                receipt = self.history.decoder.receipt(op.data) if area == "receipts" else None
                who = self.naming.learn_owner(engine, op.path, receipt.key) if receipt else None
                stamps = f": {stamps_text(receipt)}" if receipt else ""
                self._file(engine, op.path, f"the engine writes {{}}{stamps}", who=who)
            case events.WroteLocal():
                self._file(engine, op.path, "the engine writes {}")
            case events.Removed():
                recap = f"was removed by {calls.call_text(self.naming, call)}"
                kind = Kind.REMOVED if area in MAIL else None
                self._file(engine, op.path, "the engine removes {}", recap, kind)
            case events.Warned():
                self._file(engine, op.path, "the engine warns of {}", changes_file=False)
            case events.Loaded() if id := place_of(op.path).id:
                self.naming.ids[id] = None

    def _take_in(self, context: CallContext[Any]) -> None:
        """For each file that the engine has now processed, say who is due a notice of it."""
        run, engine = context.run, context.device.name
        for id in self._arriving:
            mail = context.device.replica.find(id)
            if not mail or context.present(mail) == NO or id in run.arriving:
                continue
            told = {line.who for line in self.recaps[engine, id] if line.kind is Kind.NOTICE}
            for who, reader in context.device.readers.items():
                owed = run.owed[who].get(id, NO)
                if who in told or (who.kind != "agent" and who not in run.listeners):
                    continue
                if owed > EITHER:
                    whose = "" if owed == YES else " by driftpost's own rules"
                    text = f"{reader.called} is due notice of {context.name(id)}{whose}"
                    recap = f"Notice due at {self._time()}{whose}."
                    self._add(engine, text, Kind.NOTICE, who=who, about=(id,), recap=recap)
                elif who not in run.listeners:
                    self._recap(engine, who, id, "No notice: it was not in session for the landing")
                elif mail.is_post and context.entry(mail, reader).addressed < EITHER:
                    self._recap(engine, who, id, "No notice: the chat setting hid it")
                elif owed == EITHER:
                    self._recap(engine, who, id, "A notice was allowed, but not required,")
                elif context.entry(mail, reader).own < EITHER:
                    self._recap(engine, who, id, "No notice was required for the landing")

    def _drop_notices(self, engine: str, only: Who | None, words: str) -> None:
        run = self.history.devices[engine].run
        for who, owed in run.owed.items() if run else ():
            for id in owed if only in (None, who) else ():
                if owed[id] > EITHER:
                    self._recap(engine, who, id, words)

    def _observe(self, context: CallContext[Any]) -> None:
        request, shown = context.request, {m.id: m for m in context.shown}
        if getattr(request, "sent", False):
            return
        is_list, entries = type(request) is requests.List, context.entries
        for id in entries if context.lists_all_incoming else shown.keys() & entries:
            key, entry = (context.device.name, context.call.who, id), entries[id]
            earlier = self.observations.get(key)
            if earlier and broken_by(earlier.expect, earlier.shown):
                continue
            if (id in shown or entry.present > NO) and (is_list or entry.own < EITHER):
                read = shown[id].read if is_list and id in shown else None
                seen = Observation(self.now.at_ms, id in shown, entry.incoming, read)
                self.observations[key] = seen
