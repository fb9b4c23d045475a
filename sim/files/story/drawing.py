"""A run of the files protocol as a picture."""

from collections.abc import Mapping, Sequence
from typing import Literal

import attrs

from sim.drawing import Arrow, Band, Drawing, Fate, Kind, Lane, Mark, Message, Moment, Spot
from sim.files.events import Who
from sim.files.explain import recipients_text, stamps_text
from sim.files.history.device import DeviceModel, Reader
from sim.files.history.expect import EITHER, NO
from sim.files.history.formats import Mail
from sim.files.places import MAIL, place_of
from sim.files.story.beats import Beat, Story
from sim.files.story.periods import Periods
from sim.files.story.premises import ASSUMPTIONS, LINK_FAULTS, clock_note, settings
from sim.files.story.why import verdicts
from sim.kernel.trace import Event
from sim.kernel.traffic import Landed, Lost
from sim.scenario.model import Scenario
from sim.text import quoted

_FATES = {"torn": Fate.TORN, "gap": Fate.TORN, "again": Fate.REPEATED}
_HEADINGS = ("Recipient", "Engine", "Marked", "Receipt there", "Receipt at the sender")

Tracks = Mapping[str, Mapping[Who, str]]  # by engine


def draw(scenario: Scenario, trace: Sequence[Event]) -> Drawing:
    story, beats = Story(scenario), list[Beat]()
    periods, devices = Periods(story, trace), story.history.devices
    for event in trace:
        beats += (told := story.follow(event))
        for engine in {beat.engine for beat in told if beat.engine and not beat.path}:
            periods.catch_up(devices[engine])

    # A label that is given again passes to the later message, so only now are the names known.
    tracks = {name: _tracks(device) for name, device in devices.items()}
    marks, arrows = _marks_and_arrows(story, beats, tracks)
    sent = {beat.about[0]: beat.moment for beat in beats if beat.kind is Kind.SEND}
    names = [periods.draw(device, tracks[name], sent) for name, device in devices.items()]
    return Drawing(
        lanes=tuple(
            Lane(name, clock_note(setup), tuple(tracks[name].values()))
            for name, setup in scenario.setup.engines.items()
        ),
        marks=(*marks, *(mark for _, near_edges in names for mark in near_edges)),
        arrows=tuple(arrows),
        bars=tuple(bar for bars, _ in names for bar in bars),
        bands=_bands(beats),
        messages=tuple(_table(story, m, tracks) for m in story.mail.values() if m.valid > NO),
        routine="presence traffic",
        settings=tuple(settings(scenario)),
        assumptions=ASSUMPTIONS,
        link_faults=LINK_FAULTS,
    )


def _tracks(device: DeviceModel) -> dict[Who, str]:
    """As steps name them: an agent by its handle, and a person by the name that it began with."""
    tracks: dict[Who, str] = {}
    for who, reader in device.readers.items():
        name = reader.tenures[0].name if who.kind == "person" and reader.tenures else who.handle
        tracks[who] = f"{name} ({who.kind} {who.handle})" if name in tracks.values() else name
    return tracks


def _marks_and_arrows(
    story: Story, beats: list[Beat], tracks: Tracks
) -> tuple[list[Mark], list[Arrow]]:
    marks, arrows = [], []
    changed: dict[tuple[str, str], Spot] = {}  # by engine and path, where it last did
    for beat in beats:
        spot = Spot(
            beat.moment, beat.engine, tracks[beat.engine].get(beat.who, "") if beat.who else ""
        )
        message = story.naming.message(beat.about[0]) if len(beat.about) == 1 else None
        if transfer := beat.transfer:
            start = changed.get((transfer.source, beat.path))
            if start is None or start.moment.at_ms != transfer.sent_ms:  # It was sent again.
                start = Spot(min(Moment(transfer.sent_ms), beat.moment), transfer.source)
            arrows.append(Arrow(start, spot, _fate(transfer), beat.text, message, _weight(beat)))
        elif beat.kind:
            marks.append(Mark(beat.kind, spot, beat.text, message, beat.label))
        if beat.changes_file:
            changed[beat.engine, beat.path] = spot
    return marks, arrows


def _fate(transfer: Landed | Lost) -> Fate:
    return Fate.LOST if isinstance(transfer, Lost) else _FATES.get(transfer.how, Fate.ARRIVED)


def _weight(beat: Beat) -> Literal["main", "reply", "routine"]:
    return "routine" if beat.routine else "main" if place_of(beat.path).area in MAIL else "reply"


def _bands(beats: list[Beat]) -> tuple[Band, ...]:
    ended: list[Band] = []
    lasting: dict[Band, Moment] = {}  # each with its start
    for beat in beats:
        for band in list(lasting) if beat.ends else ():
            if band.word in beat.ends and beat.engine in ("", *band.lanes):
                ended.append(attrs.evolve(band, since=lasting.pop(band), until=beat.moment))
        if beat.begins:
            lasting.setdefault(beat.begins, beat.moment)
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
        for each in verdicts(story, device, mail)
        if each.fate in ("gets", "unseen") or each.entry.incoming > EITHER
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
