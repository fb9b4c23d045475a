"""A run of the files protocol as a picture."""

from collections.abc import Mapping, Sequence
from typing import Literal

import attrs

from sim.drawing import (
    Arrow,
    Band,
    Drawing,
    Kind,
    Lane,
    Mark,
    Message,
    Moment,
    Position,
    TransferStatus,
)
from sim.files.events import Who
from sim.files.explain import recipients_text, stamps_text
from sim.files.history.device import DeviceModel, Reader
from sim.files.history.expect import EITHER, NO
from sim.files.history.formats import Mail
from sim.files.places import MAIL, place_of
from sim.files.setup import Setup
from sim.files.story.assumptions import ASSUMPTIONS, LINK_FAULTS, clock_note, settings
from sim.files.story.lines import Story, StoryLine
from sim.files.story.periods import Periods
from sim.files.story.why import reader_results
from sim.kernel.trace import Event
from sim.kernel.traffic import Landed, Lost
from sim.scenario.model import Scenario
from sim.text import quoted

_STATUSES = {
    "torn": TransferStatus.TORN,
    "gap": TransferStatus.TORN,
    "again": TransferStatus.REPEATED,
}
_HEADINGS = ("Recipient", "Engine", "Marked", "Receipt there", "Receipt at the sender")

Tracks = Mapping[str, Mapping[Who, str]]  # by engine


def draw(scenario: Scenario[Setup], trace: Sequence[Event]) -> Drawing:
    story, lines = Story(scenario), list[StoryLine]()
    periods, devices = Periods(story, trace), story.history.devices
    for event in trace:
        lines += (told := story.follow(event))
        for engine in {line.engine for line in told if line.engine and not line.path}:
            periods.catch_up(devices[engine])

    # A label that is given again passes to the later message, so only now are the names known.
    tracks = {name: _tracks(device) for name, device in devices.items()}
    marks, arrows = _marks_and_arrows(story, lines, tracks)
    sent = {line.about[0]: line.moment for line in lines if line.kind is Kind.SEND}
    names = [periods.draw(device, tracks[name], sent) for name, device in devices.items()]
    return Drawing(
        lanes=tuple(
            Lane(name, clock_note(setup), tuple(tracks[name].values()))
            for name, setup in scenario.setup.engines.items()
        ),
        marks=(*marks, *(mark for _, near_edges in names for mark in near_edges)),
        arrows=tuple(arrows),
        bars=tuple(bar for bars, _ in names for bar in bars),
        bands=_bands(lines),
        messages=tuple(_table(story, m, tracks) for m in story.mail.values() if m.valid > NO),
        routine="presence traffic",
        settings=tuple(settings(scenario)),
        assumptions=ASSUMPTIONS,
        link_faults=LINK_FAULTS,
    )


def _tracks(device: DeviceModel) -> dict[Who, str]:
    tracks: dict[Who, str] = {}
    for who, reader in device.readers.items():
        name = reader.script_name
        tracks[who] = f"{name} ({who.kind} {who.handle})" if name in tracks.values() else name
    return tracks


def _marks_and_arrows(
    story: Story, lines: list[StoryLine], tracks: Tracks
) -> tuple[list[Mark], list[Arrow]]:
    marks, arrows = [], []
    changed: dict[tuple[str, str], Position] = {}  # by engine and path, where it last did
    for line in lines:
        track = tracks[line.engine].get(line.who, "") if line.who else ""
        position = Position(line.moment, line.engine, track)
        message = story.naming.message(line.about[0]) if len(line.about) == 1 else None
        if transfer := line.transfer:
            start = changed.get((transfer.source, line.path))
            if start is None or start.moment.at_ms != transfer.sent_ms:  # It was sent again.
                start = Position(min(Moment(transfer.sent_ms), line.moment), transfer.source)
            arrow = Arrow(start, position, _status(transfer), line.text, message, _weight(line))
            arrows.append(arrow)
        elif line.kind:
            marks.append(Mark(line.kind, position, line.text, message, line.label))
        if line.changes_file:
            changed[line.engine, line.path] = position
    return marks, arrows


def _status(transfer: Landed | Lost) -> TransferStatus:
    if isinstance(transfer, Lost):
        return TransferStatus.LOST
    return _STATUSES.get(transfer.how, TransferStatus.ARRIVED)


def _weight(line: StoryLine) -> Literal["main", "reply", "routine"]:
    return "routine" if line.routine else "main" if place_of(line.path).area in MAIL else "reply"


def _bands(lines: list[StoryLine]) -> tuple[Band, ...]:
    ended: list[Band] = []
    lasting: dict[Band, Moment] = {}  # each with its start
    for line in lines:
        for band in list(lasting) if line.ends else ():
            if band.word in line.ends and line.engine in ("", *band.lanes):
                ended.append(attrs.evolve(band, since=lasting.pop(band), until=line.moment))
        if line.begins:
            lasting.setdefault(line.begins, line.moment)
    return (*ended, *(attrs.evolve(band, since=since) for band, since in lasting.items()))


def _table(story: Story, mail: Mail, tracks: Tracks) -> Message:
    """A message's recipients and receipts, as they stand when the run ends."""
    devices, origin = story.history.devices, story.history.origins.get(mail.id)
    home = devices[origin.engine] if origin else None
    rows = [
        (
            tracks[engine][each.reader.who],
            engine,
            "read" if each.entry.read > EITHER else "not known" if each.entry.read else "unread",
            *(_receipt(place, mail, each.reader) for place in (device, home)),
        )
        for engine, device in devices.items()
        for each in reader_results(story, device, mail)
        if each.status in ("gets", "unseen") or each.entry.incoming > EITHER
    ]
    columns = 3 if mail.is_post else 5 if home else 4  # A post draws no receipts.
    summary = f"from {quoted(mail.sender)} to {recipients_text(mail)}"
    if undelivered := story.undelivered.get(mail.id):
        summary += f", shown as undelivered to {undelivered}"
    name = story.naming.message(mail.id)
    return Message(name, summary, mail.body, _HEADINGS[:columns], tuple(r[:columns] for r in rows))


def _receipt(device: DeviceModel | None, mail: Mail, reader: Reader) -> str:
    receipt = device.replica.receipt(mail.id, reader.key or "") if device else None
    return f"as {quoted(receipt.name)}: {stamps_text(receipt)}" if receipt else "none"
