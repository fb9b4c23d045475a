"""Partitions, cuts and down time, as bands."""

from collections.abc import Iterable
from typing import Literal

import attrs

from sim.drawing import Band, Kind, Mark, Moment, Spot
from sim.files.verbs.faults import Cut, Heal, Hold, Partition
from sim.scenario.model import Step


class Troubles:
    def __init__(self, late: Iterable[str]) -> None:
        self._open = [Band("down", (e,), None, None, f"{e} has not started") for e in late]
        self._ended: list[Band] = []
        self._link_is_cut = False

    def bands(self) -> tuple[Band, ...]:
        return (*self._ended, *self._open)

    def crash(self, engine: str, now: Moment) -> None:
        self._begin("down", (engine,), now, f"{engine} is down")

    def start(self, engine: str, now: Moment) -> None:
        self._end([b for b in self._open if b.kind == "down" and engine in b.lanes], now)

    def step(self, step: Step | None, now: Moment) -> Mark | None:
        """What a step does to the link. None is the run's ending, which heals it."""
        match verb := step.verb if step else Heal():
            case Partition():
                text = "partition: " + " | ".join(", ".join(group) for group in verb.groups)
                for group in verb.groups:
                    self._begin("cut", group, now, text)
            case Cut():
                text = f"the link is cut one way, from {verb.from_} to {verb.to}"
                self._begin("hindered", (verb.to,), now, text)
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

    def _begin(
        self,
        kind: Literal["down", "cut", "hindered"],
        lanes: tuple[str, ...],
        now: Moment,
        text: str,
    ) -> None:
        if not any((band.kind, band.lanes) == (kind, lanes) for band in self._open):
            self._open.append(Band(kind, lanes, now, None, text))

    def _end(self, bands: list[Band], now: Moment) -> None:
        self._open = [band for band in self._open if band not in bands]
        self._ended += [attrs.evolve(band, until=now) for band in bands]
