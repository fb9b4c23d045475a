"""Everyone who has been on each engine, under the names that a scenario's steps use."""

from sim.files.setup import Setup
from sim.files.stored import Seat


class Tracks:
    def __init__(self, setup: Setup) -> None:
        self.seats: dict[str, dict[str, Seat]] = {engine: {} for engine in setup.engines}  # by key
        self._engines = setup.engines

    def of(self, engine: str, key: str) -> str:
        """An agent's handle, or the name that the engine's person began with."""
        kind, _, handle = key.partition("-")
        return self._engines[engine].person if kind == "person" else handle

    def on(self, engine: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.of(engine, key) for key in self.seats[engine]))

    def anywhere(self, key: str) -> str:
        """The key itself for a stranger, or for a person whose devices disagree on the name."""
        names = {self.of(engine, key) for engine, seats in self.seats.items() if key in seats}
        return names.pop() if len(names) == 1 else key
