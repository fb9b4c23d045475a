"""Who is on a device, and what their mail is. The device file and the presence file both hold this.

A sender needs it to tell whether a message has reached the participant that it meant.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Self

import attrs

from messages import codec
from messages.participant import Participant, participants_from
from messages.periods import Held, Period, periods_from
from messages.sent import Meant, meant_from, meant_to_fields

FIELDS = ("participants", "periods", "arrived", "forgotten", "missed")
UNKNOWN_NAME = ""  # of the period that stands for those which were left out

# These keep a presence file far below its limit.
_PERIODS_MAX = 2000
_ARRIVED_MAX = 2000
_FORGOTTEN_MAX = 200
_MISSED_MAX = 200

Missed = Mapping[str, Mapping[str, Meant]]
"""By id and then by name, the recipients that a message does not reach."""


@attrs.frozen
class Residents:
    participants: tuple[Participant, ...] = ()
    # By key. A file of format 1 has none.
    periods: Mapping[str, Held] = attrs.field(factory=dict, hash=False)
    # By key, ids that did arrive although no period shows it: the mail that a participant had when
    # it left, what it read before a rename took it back, and what a person read under a name from
    # another device. A receipt may sync later, or never be.
    arrived: Mapping[str, frozenset[str]] = attrs.field(factory=dict, hash=False)
    # The engines that this device took off the roster. A sync tool can make a presence file vanish
    # for a moment, so its absence alone proves nothing.
    forgotten: tuple[str, ...] = ()
    # For the person's other devices, which cannot know whom this one's roster meant by a name.
    missed: Missed = attrs.field(factory=dict, hash=False)

    @classmethod
    def from_fields(cls, fields: codec.Fields) -> Self:
        periods = codec.checked(fields.get("periods", {}), dict)
        arrived = codec.checked(fields.get("arrived", {}), dict)
        return cls(
            participants_from(fields),
            {key: periods_from(listed) for key, listed in periods.items()},
            {key: frozenset(codec.strings(ids)) for key, ids in arrived.items()},
            codec.strings(fields.get("forgotten", [])),
            _missed_from(fields.get("missed", {})),
        )

    @cached_property
    def fields(self) -> codec.Fields:
        periods = {key: [each.to_fields() for each in held] for key, held in self.periods.items()}
        return {
            "participants": [each.to_fields() for each in self.participants],
            "periods": periods or None,
            "arrived": {key: sorted(ids) for key, ids in self.arrived.items()} or None,
            "forgotten": self.forgotten or None,
            "missed": {id: meant_to_fields(meant) for id, meant in self.missed.items()} or None,
        }

    def find(self, key: str) -> Participant | None:
        for each in self.participants:
            if each.key == key:
                return each
        return None

    @cached_property
    def arrived_from(self) -> str:
        """`arrived` is complete from this id on. Older ones may have been cut to make room."""
        ids = [each for ids in self.arrived.values() for each in ids]
        return min(ids) if len(ids) >= _ARRIVED_MAX else ""

    def with_participant(self, newcomer: Participant, held: Held) -> "Residents":
        """Add a participant, or bring its name and periods up to date."""
        others = [each for each in self.participants if each.key != newcomer.key]
        room = max(2, _PERIODS_MAX // (len(others) + 1))
        periods = {**self.periods, newcomer.key: held}
        return Residents(
            tuple(sorted([*others, newcomer], key=lambda each: each.key)),
            {key: _shortened(each, room) for key, each in periods.items()},
            self.arrived,
            self.forgotten,
            self.missed,
        )

    def without(self, leaver: str) -> "Residents":
        return attrs.evolve(
            self,
            participants=tuple(each for each in self.participants if each.key != leaver),
            periods={key: held for key, held in self.periods.items() if key != leaver},
        )

    def with_arrived(self, reader: str, ids: Iterable[str], oldest: str) -> "Residents":
        """Set one reader's ids. Those that sort before `oldest` have expired, and are dropped."""
        every = {**self.arrived, reader: ids}
        pairs = {(id, key) for key, known in every.items() for id in known if id >= oldest}
        arrived: dict[str, list[str]] = {}
        for id, key in sorted(pairs)[-_ARRIVED_MAX:]:
            arrived.setdefault(key, []).append(id)
        return attrs.evolve(self, arrived={key: frozenset(each) for key, each in arrived.items()})

    def with_forgotten(self, engines: Iterable[str]) -> "Residents":
        return attrs.evolve(self, forgotten=tuple(dict.fromkeys(engines))[-_FORGOTTEN_MAX:])

    def with_missed(self, more: Missed, oldest: str) -> "Residents":
        """Add to those that are listed. None is taken off before it expires.

        Otherwise a presence file that is absent for a moment would make this one change, and two
        devices could keep each other rewriting theirs.
        """
        rows = {
            (id, name, each)
            for found in (self.missed, more)
            for id, meant in found.items()
            for name, each in meant.items()
            if id >= oldest
        }
        missed: dict[str, dict[str, Meant]] = {}
        for id, name, each in sorted(rows)[-_MISSED_MAX:]:
            missed.setdefault(id, {})[name] = each
        return attrs.evolve(self, missed=missed)


def _missed_from(stored: object) -> Missed:
    """Damage here must not take the device's participants off the roster."""
    try:
        return {id: meant_from(meant) for id, meant in codec.checked(stored, dict).items()}
    except ValueError:
        return {}


def _shortened(held: Held, room: int) -> Held:
    """If they do not fit, the older periods are merged: those of each name, or else all."""
    if len(held) <= room:
        return held
    older, newer = held[: -(room // 2)], held[-(room // 2) :]
    by_name: dict[str, list[Period]] = {}
    for period in older:
        by_name.setdefault(period.name, []).append(period)
    if len(by_name) + len(newer) > room:
        by_name = {UNKNOWN_NAME: list(older)}
    return (*(_merged(name, periods) for name, periods in by_name.items()), *newer)


def _merged(name: str, periods: list[Period]) -> Period:
    ends_ms = [each.until_ms for each in periods if each.until_ms is not None]
    since_ms = min(each.since_ms or 0 for each in periods)
    return Period(name, since_ms or None, max(ends_ms) if len(ends_ms) == len(periods) else None)
