"""Where each message's file has been, engine by engine."""

from collections import defaultdict

from messages.text import printable
from sim.files.events import Touched
from sim.files.stored import Mail, flaw_in, mail_in, place_of
from sim.files.truth.follow import Change, Truth
from sim.files.truth.replica import WEEK
from sim.files.truth.site import Site
from sim.kernel.traffic import Landed, Lost, Stalled
from sim.scenario.values import DAY, time_text

_TOLD_MAX = 8


class Journeys:
    def __init__(self, truth: Truth) -> None:
        self.mail: dict[str, Mail | str] = {}  # by id: the message, or why the file is none
        self._truth = truth
        self._legs: defaultdict[tuple[str, str], list[str]] = defaultdict(list)  # by engine and id

    def add(self, engine: str, message_id: str, text: str) -> None:
        legs = self._legs[engine, message_id]
        if legs[-1:] != [text]:
            legs.append(text)

    def note(self, subject: Change | Touched | Landed | Lost | Stalled) -> None:
        place = place_of(subject.path)
        if place.area not in ("messages", "chat"):
            return
        data = None if isinstance(subject, Lost | Stalled) else subject.data
        if data is not None and not isinstance(self.mail.get(place.id), Mail):
            self.mail[place.id] = mail_in(place, data) or flaw_in(place, data) or ""
        match subject:
            case Change(scene=scene):
                engine, at_ms = scene.site.name, scene.call.at_ms
                text = "was sent" if data else f"was removed by {scene.who}'s {scene.verb.word}"
            case Touched(engine=engine, at_ms=at_ms):
                text = "was removed by hand" if data is None else "was written by hand"
            case Landed(replica=engine, at_ms=at_ms):
                text = _landing(subject)
            case Lost(replica=engine, at_ms=at_ms):
                text = "was cut off on its way" if subject.cut else "was lost on its way"
            case Stalled(replica=engine, at_ms=at_ms):
                text = "was held back" if subject.held else "found no route"
        hidden = data and _outside(place.id, at_ms + self._truth.sites[engine].offset_ms)
        self.add(
            engine, place.id, f"{text} at {time_text(at_ms)}" + (f", {hidden}" if hidden else "")
        )

    def on(self, site: Site, mail: Mail) -> str:
        """A sentence, less its subject."""
        legs = self._legs.get((site.name, mail.id), [])
        if len(legs) > _TOLD_MAX:
            legs = [*legs[:2], "...", *legs[3 - _TOLD_MAX :]]
        path = f"agents/{'chat' if mail.to is None else 'messages'}/{mail.id}.json"
        hidden = path in site.replica.files and _outside(mail.id, site.now_ms)
        now = f" It is hidden now, {hidden}." if hidden else ""
        return f"{'; '.join(legs) or 'has not arrived'}.{now}"


def _landing(landed: Landed) -> str:
    if landed.how == "whole":
        source = printable(landed.source)
        return f"arrived from {source}" if landed.data else f"was removed, as on {source},"
    return {"torn": "arrived half-written", "gap": "was absent"}.get(landed.how, "arrived again")


def _outside(message_id: str, clock_ms: int) -> str | None:
    age_ms = clock_ms - int(message_id[:13])
    if -DAY <= age_ms <= WEEK:
        return None
    return f"over {'seven days old' if age_ms > 0 else 'a day ahead'} by that clock"
