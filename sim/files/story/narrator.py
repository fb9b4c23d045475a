"""A run of the files protocol in words."""

from collections.abc import Iterable, Iterator, Sequence

from sim.files.events import Call
from sim.files.explain import clock_text, span_text, stamps_text
from sim.files.history.device import DeviceModel, Holder
from sim.files.history.expect import EITHER, NO
from sim.files.places import MAIL, place_of
from sim.files.story import troubles
from sim.files.story.lines import Story
from sim.files.story.periods import recorded
from sim.files.story.why import why
from sim.kernel.trace import Event
from sim.scenario.model import Scenario
from sim.scenario.protocol import Line
from sim.scenario.values import time_text
from sim.text import printable, quoted


class Narrator:
    def __init__(self, scenario: Scenario) -> None:
        self._story = Story(scenario)

    def tell(self, event: Event) -> list[Line]:
        clock_ms = event.clock_ms if type(event) is Call else None
        return [
            Line(event.at_ms, line.engine, line.text, clock_ms, line.routine)
            for line in self._story.follow(event)
            if line.text
        ]

    def messages(self) -> Sequence[str]:
        return list(self._story.naming.messages())

    def why(self, message: str) -> Iterator[str]:
        return why(self._story, message)

    def state(self) -> Iterator[str]:
        history = self._story.history
        for name, device in history.devices.items():
            notes = ["running" if device.run else "down", clock_text(device.offset_ms)]
            notes += ["alone"] * history.is_alone
            notes += [f"on {printable(device.machine)}'s machine"] * (device.machine != name)
            notes += [troubles.on_disk(name, device.fault)[0]] * bool(device.fault)
            yield f"{printable(name)}: {', '.join(notes)}"
            must, may = history.holders(device, None, lagging=False)
            yield f"  roster: {_roster(must) or 'nobody'}"
            if unsure := _roster(set(may) - set(must)):
                yield f"  perhaps on the roster: {unsure}"
            yield "  files:" + " none" * (not device.replica.files)
            yield from (f"    {self._file(device, path)}" for path in sorted(device.replica.files))
            yield "  name periods, by the specification and this clock:"
            for reader in device.readers.values():
                spans = recorded(reader, history.clock_of(device))
                periods = "; ".join(f"{quoted(span.name)} {span_text(span)}" for span in spans)
                away = " (away)" * bool(reader.true_periods and reader.who not in device.present)
                yield f"    {reader.called}{away}: {periods or 'none'}"

    def _file(self, device: DeviceModel, path: str) -> str:
        place, called = place_of(path), self._story.naming.file(path)
        if place.area in MAIL:
            mail = device.replica.mail[place.area][place.id]
            what = "post" if mail.is_post else "message"
            if mail.valid <= EITHER:
                what = f"perhaps a {what}" if mail.valid > NO else "not a message"
            return f"{called}: {what}, stamped {time_text(mail.stamp_ms)}"
        if place.area == "receipts":
            receipt = self._story.history.decoder.receipt(device.replica.files[path])
            return f"{called}: {stamps_text(receipt) if receipt else 'not a receipt'}"
        return called


def _roster(holders: Iterable[Holder]) -> str:
    names = {f"{quoted(h.name)} ({h.who.kind} {printable(h.who.handle)})" for h in holders}
    return ", ".join(sorted(names))
