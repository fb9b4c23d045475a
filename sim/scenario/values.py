"""The quantities that a scenario holds. Each is read from text, and `str` spells it again."""

import re
from decimal import Decimal
from random import Random
from typing import Any, ClassVar, Self

import attrs

from sim.kernel.trace import START_MS

SECOND, MINUTE, HOUR, DAY = 1000, 60_000, 3_600_000, 86_400_000

TEXT_MAX_CHARS = 4_000_000

_UNITS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND, "ms": 1}
_SPELLINGS = {
    spelling: size
    for size, spellings in {
        1: "ms msec msecs millisecond milliseconds",
        SECOND: "s sec secs second seconds",
        MINUTE: "m min mins minute minutes",
        HOUR: "h hr hrs hour hours",
        DAY: "d day days",
        7 * DAY: "w week weeks",
    }.items()
    for spelling in spellings.split()
}
_NUMBER = r"(?:[0-9]{1,15}(?:\.[0-9]{1,9})?|\.[0-9]{1,9})"
_PART = re.compile(rf"({_NUMBER})\s*([a-z]+)\s*")


class Duration(int):
    """Milliseconds, zero or more: `250ms`, `1.5s`, `1h 30m`, `2 days`."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        value = Offset.parse(text)
        if value < 0:
            raise ValueError("it cannot be negative")
        return cls(value)

    def __str__(self) -> str:
        left, parts = abs(self), []
        for unit, size in _UNITS.items():
            count, left = divmod(left, size)
            if count:
                parts.append(f"{count}{unit}")
        return "".join(parts) or "0ms"


class Offset(Duration):
    """Milliseconds with a sign: `+400ms`, `-8d`."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        text = text.strip().lower().replace("\N{MINUS SIGN}", "-")
        amount = text[1:].lstrip() if text[:1] in ("+", "-") else text
        if amount == "0":
            return cls(0)
        parts = _PART.findall(amount[:100])
        if not parts or _PART.sub("", amount[:100]) or any(u not in _SPELLINGS for _, u in parts):
            raise ValueError("write a number and a unit (ms, s, m, h or d), such as 2s")
        total = sum(Decimal(number) * _SPELLINGS[unit] for number, unit in parts)
        if total != int(total) or len(amount) > 100:
            raise ValueError("write a whole number of milliseconds")
        return cls(-total if text[0] == "-" else total)

    def __str__(self) -> str:
        return ("-" if self < 0 else "+") + super().__str__()


class Chance(float):
    """A probability: `10%` or `0.1`."""

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(rf"({_NUMBER})\s*(%?)", text.strip())
        share = Decimal(found[1]) / (100 if found[2] else 1) if found else -1
        if not 0 <= share <= 1 or text.strip() == "1":  # A bare 1 could mean 1% or all.
            raise ValueError("write a share from 0% to 100%, such as 10%")
        return cls(share)

    def __str__(self) -> str:
        return f"{(Decimal(float.__repr__(self)) * 100).normalize():f}%"


class Drift(int):
    """How much faster than true time a clock runs, in parts per million: `50ppm`."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"([+-]?[0-9]{1,6})\s*ppm|(0)", text.strip().lower())
        if not found or abs(value := int(found[1] or 0)) > 100_000:
            raise ValueError("write whole parts per million, up to 100000, such as 50ppm")
        return cls(value)

    def __str__(self) -> str:
        return f"{int(self)}ppm"


class Range(int):
    """`LOW..HIGH`, from which each seed draws one value.

    As a number it is the end that is farthest from zero, so a limit that it meets holds for
    every draw.
    """

    kind: ClassVar[type[Duration | Drift]]  # of its ends
    ends: tuple[int, int]

    @classmethod
    def parse(cls, text: str) -> Any:
        """Text without `..` gives a plain value of the kind."""
        first, dots, second = text.partition("..")
        low, high = cls.kind.parse(first), cls.kind.parse(second if dots else first)
        if low > high:
            raise ValueError("write the lower end first")
        if low == high:
            return low
        value = cls(max(low, high, key=abs))
        value.ends = low, high
        return value

    def sample(self, rng: Random) -> Any:
        low, high = self.ends
        return self.kind(low + int(rng.random() * (high - low + 1)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Range) and self.ends == other.ends

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.ends)

    def __str__(self) -> str:
        return "..".join(map(str, self.ends))


class DurationRange(Range, Duration):
    kind = Duration


class OffsetRange(Range, Offset):
    kind = Offset


class DriftRange(Range, Drift):
    kind = Drift


@attrs.frozen
class Span:
    """One duration, or a range of them: `20ms..80ms`."""

    low: Duration
    high: Duration

    @classmethod
    def parse(cls, text: str) -> Self:
        low, dots, high = text.partition("..")
        span = cls(Duration.parse(low), Duration.parse(high if dots else low))
        if span.low > span.high:
            raise ValueError("write the shorter time first")
        return span

    def __str__(self) -> str:
        return str(self.low) if self.low == self.high else f"{self.low}..{self.high}"


@attrs.frozen
class Repeated:
    """A long text, given as a short one and a count."""

    repeat: str
    times: int

    def __attrs_post_init__(self) -> None:
        if max(1, len(self.repeat)) * self.times > TEXT_MAX_CHARS:
            raise ValueError(f"a text may have {TEXT_MAX_CHARS:,} characters at most")


Text = str | Repeated


def spelt_out(text: Text) -> str:
    return text if isinstance(text, str) else text.repeat * text.times


def size_of(text: Text) -> int:
    return len(text) if isinstance(text, str) else len(text.repeat) * text.times


def time_text(at_ms: int) -> str:
    """A time or a clock reading, counted from the start of the run: `10.250`, `8d 0:02:10.250`."""
    sign = "-" if at_ms < START_MS else ""
    days, ms = divmod(abs(at_ms - START_MS), DAY)
    if not days and ms < MINUTE:
        return f"{sign}{ms // SECOND}.{ms % SECOND:03}"
    of_day = f"{ms // HOUR}:{ms // MINUTE % 60:02}:{ms // SECOND % 60:02}.{ms % SECOND:03}"
    return f"{sign}{days}d {of_day}" if days else sign + of_day
