"""Partitions, cuts and down time, as bands."""

from collections.abc import Mapping
from string import ascii_uppercase

import attrs

from sim.drawing import Band, Kind, Mark, Moment, Spot
from sim.files.setup import EngineSetup
from sim.files.verbs.faults import Cut, Heal, Hold, Partition
from sim.scenario.model import Step


class Troubles:
    def __init__(self, engines: Mapping[str, EngineSetup]) -> None:
        self._engines = tuple(engines)
        late = (name for name, setup in engines.items() if setup.late)
        self._open = [Band("down", (e,), None, None, f"{e} has not started", "down") for e in late]
        self._ended: list[Band] = []
        self._link_is_cut = False

    def bands(self) -> tuple[Band, ...]:
        return (*self._ended, *self._open)

    def crash(self, engine: str, now: Moment) -> None:
        self._begin(Band("down", (engine,), now, None, f"{engine} is down", "down"))

    def start(self, engine: str, now: Moment) -> None:
        self._end([b for b in self._open if b.kind == "down" and engine in b.lanes], now)

    def step(self, step: Step | None, now: Moment) -> Mark | None:
        """What a step does to the link. None is the run's ending, which heals it."""
        match verb := step.verb if step else Heal():
            case Partition():
                groups = self._lettered(verb)
                text = "partition: " + " | ".join(
                    f"({n}) {', '.join(g)}" for n, g in groups.items()
                )
                side_of = {engine: letter for letter, group in groups.items() for engine in group}
                sides = tuple(side_of[engine] for engine in self._engines)
                self._begin(Band("cut", self._engines, now, None, text, "partition", sides))
            case Cut():
                text = f"the link is cut one way, from {verb.from_} to {verb.to}"
                self._begin(Band("hindered", (verb.to,), now, None, text, "cut one way"))
            case Hold():
                text = f"{verb.id} is to be kept from {verb.to}"
            case Heal() if self._link_is_cut:
                self._link_is_cut = False
                self._end([band for band in self._open if band.kind != "down"], now)
                return Mark(Kind.HEAL, Spot(now), "the link heals")
            case _:
                return None
        self._link_is_cut = True
        return Mark(Kind.FAULT, Spot(now), text)

    def _lettered(self, partition: Partition) -> dict[str, tuple[str, ...]]:
        """The groups by letter, with one more for the engines that it does not name."""
        rest = tuple(e for e in self._engines if not any(e in group for group in partition.groups))
        groups = enumerate(filter(None, (*partition.groups, rest)))
        return {ascii_uppercase[n : n + 1] or str(n + 1): group for n, group in groups}

    def _begin(self, band: Band) -> None:
        if not any(each.text == band.text for each in self._open):
            self._open.append(band)

    def _end(self, bands: list[Band], now: Moment) -> None:
        self._open = [band for band in self._open if band not in bands]
        self._ended += [attrs.evolve(band, until=now) for band in bands]
