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

UNKNOWN_NAME = ""  # of the period that stands for those which were left out

# These keep a presence file far below its limit.
_PERIODS_MAX = 2000
_PERIODS_EACH_MAX = 32
_LEFT_WITH_MAX = 2000


@attrs.frozen
class Residents:
    participants: tuple[Participant, ...] = ()
    # By key. A file of format 1 has none.
    periods: Mapping[str, Held] = attrs.field(factory=dict, hash=False)
    # By key, the ids that had arrived for a participant when it left. Those that it had read are
    # here too, since this file may sync before their receipts do.
    left_with: Mapping[str, frozenset[str]] = attrs.field(factory=dict, hash=False)

    @classmethod
    def from_fields(cls, fields: codec.Fields) -> Self:
        periods = codec.checked(fields.get("periods", {}), dict)
        left_with = codec.checked(fields.get("leftWith", {}), dict)
        return cls(
            participants_from(fields),
            {key: periods_from(listed) for key, listed in periods.items()},
            {key: frozenset(codec.strings(ids)) for key, ids in left_with.items()},
        )

    @cached_property
    def fields(self) -> codec.Fields:
        periods = {key: [each.to_fields() for each in held] for key, held in self.periods.items()}
        return {
            "participants": [each.to_fields() for each in self.participants],
            "periods": periods or None,
            "leftWith": {key: sorted(ids) for key, ids in self.left_with.items()} or None,
        }

    def find(self, key: str) -> Participant | None:
        for each in self.participants:
            if each.key == key:
                return each
        return None

    @cached_property
    def left_with_from(self) -> str:
        """`left_with` is complete from this id on. Older ones may have been cut to make room."""
        ids = [each for ids in self.left_with.values() for each in ids]
        return min(ids) if len(ids) >= _LEFT_WITH_MAX else ""

    def with_participant(self, newcomer: Participant, held: Held) -> "Residents":
        """Add a participant, or bring its name and periods up to date."""
        others = [each for each in self.participants if each.key != newcomer.key]
        room = max(2, min(_PERIODS_EACH_MAX, _PERIODS_MAX // (len(others) + 1)))
        return Residents(
            tuple(sorted([*others, newcomer], key=lambda each: each.key)),
            {**self.periods, newcomer.key: _shortened(held, room)},
            {key: ids for key, ids in self.left_with.items() if key != newcomer.key},
        )

    def without(self, leaver: str, arrived: Iterable[str], oldest: str) -> "Residents":
        """Take a participant off. Ids that sort before `oldest` have expired, and are dropped."""
        pairs = [(id, key) for key, ids in self.left_with.items() for id in ids if id >= oldest]
        left_with: dict[str, list[str]] = {}
        for id, key in sorted([*pairs, *((id, leaver) for id in arrived)])[-_LEFT_WITH_MAX:]:
            left_with.setdefault(key, []).append(id)
        return Residents(
            tuple(each for each in self.participants if each.key != leaver),
            {key: held for key, held in self.periods.items() if key != leaver},
            {key: frozenset(ids) for key, ids in left_with.items()},
        )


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
