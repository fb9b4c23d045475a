"""A run of the files protocol as a picture."""

from collections.abc import Sequence

from sim.drawing import Drawing, Lane
from sim.kernel.trace import Event
from sim.scenario.model import Scenario


def draw(scenario: Scenario, trace: Sequence[Event]) -> Drawing:
    return Drawing(lanes=tuple(map(Lane, scenario.setup.engines)))
