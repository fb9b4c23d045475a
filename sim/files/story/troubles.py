"""Partitions, down time and disk faults, as words and as bands that have no times yet."""

from string import ascii_uppercase

from sim.drawing import Band
from sim.files.port.host import DiskFault
from sim.files.verbs.faults import Cut, Heal, Hold, Partition, Release
from sim.scenario.model import Verb
from sim.text import printable

ON_LINK = PARTITION, ONE_WAY = "partition", "cut one way"
DOWN, DISK = ("down",), ("disk fault",)

_DISK_STATES = {
    "readOnly": "is read-only",
    "unreadable": "cannot be read",
    "gone": "is gone",
    None: "works again",
}


def heals(verb: Verb | None) -> bool:
    """None is the run's ending."""
    return verb is None or type(verb) is Heal


def on_link(verb: Verb | None, engines: tuple[str, ...]) -> tuple[str, Band | None] | None:
    match verb:
        case Partition():
            rest = tuple(e for e in engines if not any(e in group for group in verb.groups))
            numbered = enumerate(filter(None, (*verb.groups, rest)))
            groups = {ascii_uppercase[n : n + 1] or str(n + 1): group for n, group in numbered}
            text = "partition: " + " | ".join(f"({n}) {', '.join(g)}" for n, g in groups.items())
            side_of = {engine: letter for letter, group in groups.items() for engine in group}
            sides = tuple(side_of[engine] for engine in engines)
            return text, Band("cut", engines, None, None, text, PARTITION, sides)
        case Cut():
            text = f"the link is cut one way, from {verb.from_} to {verb.to}"
            return text, Band("hindered", (verb.to,), None, None, text, ONE_WAY)
        case Hold():
            return f"{printable(verb.id)} is to be kept from {verb.to}", None
        case Release():
            return f"{printable(verb.id)} is no longer kept from {verb.to}", None
    return None


def down(engine: str) -> Band:
    return Band("down", (engine,), None, None, f"{engine} is down", *DOWN)


def not_started(engine: str, *, empty: bool) -> Band:
    text = f"{engine} has not started" + ", and its replica is empty" * empty
    return Band("down", (engine,), None, None, text, *DOWN)


def on_disk(engine: str, fault: DiskFault | None) -> tuple[str, Band | None]:
    text = f"the world's disk {_DISK_STATES[fault]}"
    return text, Band("hindered", (engine,), None, None, text, *DISK) if fault else None
