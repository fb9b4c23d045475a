"""The link's settings in a files scenario."""

import attrs

from sim.kernel.traffic import Faults
from sim.scenario.model import Link
from sim.scenario.values import Chance


@attrs.frozen
class SyncLink(Link):
    """A link with the faults that only a file sync tool has."""

    torn: Chance = attrs.field(default=Chance(0))  # A file first lands empty or half-written.
    conflict: Chance = attrs.field(default=Chance(0))  # A landing leaves a conflict copy.
    restore: Chance = attrs.field(default=Chance(0))  # A removed file comes back.
    gap: Chance = attrs.field(default=Chance(0))  # A file is absent while it is replaced.
    upset: Chance = attrs.field(default=Chance(0))  # The earlier of two colliding writes wins.

    def faults(self) -> Faults:
        return Faults(
            delay_min_ms=self.delay.low,
            delay_max_ms=self.delay.high,
            loss=self.loss,
            duplicate=self.duplicate,
            torn=self.torn,
            conflict=self.conflict,
            restore=self.restore,
            gap=self.gap,
            upset=self.upset,
            manual=self.manual,
        )
