"""Which names a reader has held and when, and so which messages are the reader's.

1. An agent holds its first name from the start of its session. A person or an unnamed caller
   holds each of its names from the start.
2. A recorded rename ends one period and begins the next.
3. A reader found under a name with no open period changed it at some time since its previous
   read. That whole stretch counts for both names.
4. Leaving closes nothing.
5. For mail from others, a period reaches a second past each of its ends.
"""

from collections.abc import Iterable
from typing import Self

import attrs

from messages import codec
from messages.ids import stamp_of
from messages.message import Message
from messages.participant import EVERYONE, Participant, normal

REACH_MS = 1000


@attrs.frozen
class Period:
    """A stretch of time in which a reader went by one name."""

    name: str
    since_ms: int | None  # None: from the start
    until_ms: int | None  # None: still held

    def covers(self, stamp_ms: int, reach_ms: int) -> bool:
        return (self.since_ms is None or self.since_ms - reach_ms <= stamp_ms) and (
            self.until_ms is None or stamp_ms <= self.until_ms + reach_ms
        )

    @classmethod
    def from_fields(cls, fields: codec.Fields) -> Self:
        return cls(
            codec.checked(fields.get("name"), str),
            codec.optional_stamp(fields, "since"),
            codec.optional_stamp(fields, "until"),
        )

    def to_fields(self) -> codec.Fields:
        fields: dict[str, object] = {"name": self.name}
        if self.since_ms is not None:
            fields["since"] = self.since_ms
        if self.until_ms is not None:
            fields["until"] = self.until_ms
        return fields


Held = tuple[Period, ...]


def periods_from(listed: object) -> Held:
    return tuple([Period.from_fields(codec.checked(x, dict)) for x in codec.checked(listed, list)])


def closed(held: Held, at_ms: int) -> Held:
    return tuple([Period(p.name, p.since_ms, at_ms) if p.until_ms is None else p for p in held])


def goes_by(held: Held, name: str) -> bool:
    return bool(held) and held[-1].name == name and held[-1].until_ms is None


def renamed(held: Held, name: str, *, closed_ms: int, opened_ms: int | None) -> Held:
    return (*closed(held, closed_ms), Period(name, opened_ms, None))


def periods_when_found_as(
    held: Held, name: str, session_ms: int | None, previous_read_ms: int | None, now_ms: int
) -> Held:
    """The periods of a reader that turns up under `name`, for which it has no open period."""
    from_session = not held or session_ms is None or previous_read_ms is None
    opened_ms = session_ms if from_session else previous_read_ms
    return renamed(held, name, closed_ms=now_ms, opened_ms=opened_ms)


def held_at(held: Iterable[Period], name: str, at_ms: int) -> bool:
    """Whether a reader held `name` at a stamp that another clock made."""
    name = normal(name)
    return any(period.name == name and period.covers(at_ms, REACH_MS) for period in held)


def is_addressed_to(message: Message, held: Iterable[Period]) -> bool:
    if message.to is None or message.to == EVERYONE:
        return message.to == EVERYONE
    for period in held:
        if period.name in message.to and period.covers(stamp_of(message.id), REACH_MS):
            return True
    return False


def bears_name_of(message: Message, me: Participant, held: Iterable[Period]) -> bool:
    """Whether its file says that `me` sent it. A namesake's says the same."""
    if message.kind != me.kind or message.account != me.account:
        return False
    # One clock made both the stamp and the period, so there is no reach.
    for period in held:
        if period.name == message.sender and period.covers(stamp_of(message.id), 0):
            return True
    return False
