"""A run of the files protocol as a picture."""

from collections.abc import Sequence

import attrs

from sim.drawing import Drawing, Lane
from sim.files.drawing.artist import Artist
from sim.files.drawing.premises import ASSUMPTIONS, LINK_FAULTS, clock_note, settings
from sim.files.drawing.recipients import message
from sim.kernel.trace import START_MS, Event
from sim.scenario.model import Scenario


def draw(scenario: Scenario, trace: Sequence[Event]) -> Drawing:
    artist = Artist(scenario)
    for index, event in enumerate(trace):
        artist.sketch(index, event)
    truth, periods = artist.truth, artist.periods
    near_edges = periods.marks(artist.mail.values(), trace[-1].at_ms if trace else START_MS)

    # A label that is given again passes to the later message, so only now are the names known.
    labels = {message_id: label for label, message_id in truth.history.ids.items()}

    def name(message_id: str | None) -> str | None:
        return message_id and labels.get(message_id, message_id)

    return Drawing(
        lanes=tuple(
            Lane(engine, clock_note(setup), artist.tracks.on(engine))
            for engine, setup in scenario.setup.engines.items()
        ),
        marks=tuple(attrs.evolve(m, message=name(m.message)) for m in artist.marks + near_edges),
        arrows=tuple(attrs.evolve(a, message=name(a.message)) for a in artist.arrows),
        bars=periods.bars(),
        bands=artist.troubles.bands(),
        messages=tuple(
            message(labels.get(mail.id, mail.id), mail, truth, artist.tracks)
            for mail in artist.mail.values()
        ),
        routine="presence traffic",
        settings=tuple(settings(scenario)),
        assumptions=ASSUMPTIONS,
        link_faults=LINK_FAULTS,
    )
