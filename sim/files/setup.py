"""The `engines` of a scenario."""

import attrs

from messages import Participant, Refused
from messages.keys import check_key
from sim.scenario.model import about_entry
from sim.scenario.values import DAY, Drift, Offset

ENGINES_MAX = 200
CLOCK_ERROR_MAX_MS = 3650 * DAY


@attrs.frozen
class EngineSetup:
    person: str
    account: str | None = None
    skew: Offset = attrs.field(default=Offset(0))
    drift: Drift = attrs.field(default=Drift(0))
    late: bool = False  # it has never run, and waits for a `start` step

    def __attrs_post_init__(self) -> None:
        if abs(self.skew) > CLOCK_ERROR_MAX_MS:
            raise ValueError(f"a clock may be {CLOCK_ERROR_MAX_MS // DAY}d wrong at most")
        try:
            Participant.person(self.person, self.account)
        except Refused as refusal:
            raise ValueError(refusal) from None


@attrs.frozen
class Setup:
    engines: dict[str, EngineSetup]

    def __attrs_post_init__(self) -> None:
        if not 1 <= len(self.engines) <= ENGINES_MAX:
            raise ValueError(f"there must be 1 to {ENGINES_MAX} engines")
        for name in self.engines:
            with about_entry("engines", name):
                try:
                    check_key(name)
                except Refused as refusal:
                    raise ValueError(f"an engine's name is its key, and {refusal}") from None
