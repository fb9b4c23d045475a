"""Times and durations as people type them. Anything else raises `ValueError`."""

import re
from datetime import date, datetime, time, timedelta

from messages.text import quoted

_UNITS_MS = {
    "ms|msecs?|milliseconds?": 1,
    "s|secs?|seconds?": 1000,
    "m|mins?|minutes?": 60_000,
    "h|hrs?|hours?": 3_600_000,
    "d|days?": 86_400_000,
    "w|weeks?": 604_800_000,
}
_NUMBER = r"[0-9]{1,19}(?:\.[0-9]{1,9})?|\.[0-9]{1,9}"
_PART = re.compile(rf"({_NUMBER}) ?([a-z]+),? ?")
_DAYS_AGO = {"today": 0, "yesterday": 1}

# A Unix time between 1973 and the year 5138 has a different number of digits in each unit.
_UNIT_MS_FROM = {1e17: 1e-6, 1e14: 1e-3, 1e11: 1, 1e8: 1000}  # by the least number: ns, µs, ms, s


def duration_ms(text: str) -> int:
    """Such as `90s`, `1h30m` or `2 days`. A bare number is seconds."""
    typed = text.strip().lower()
    found_ms = round(float(typed) * 1000) if re.fullmatch(_NUMBER, typed) else _span_ms(typed)
    if found_ms is None:
        raise ValueError(f"{quoted(text)} is not a duration: use one such as 30s, 5m or 1h30m")
    return found_ms


def moment_ms(text: str, now_ms: int) -> int:
    """A Unix time in any usual unit, an ISO date or time, `today`, `yesterday`, or an age."""
    typed = text.strip().lower().removeprefix("@")
    if re.fullmatch(_NUMBER, typed):
        number = float(typed)
        if number <= 1:
            return 0
        for least, unit_ms in _UNIT_MS_FROM.items():
            if number >= least:
                return round(number * unit_ms)
    if (age_ms := _span_ms(typed.removesuffix("ago").strip())) is not None:
        return now_ms - age_ms
    try:
        if typed in _DAYS_AGO:
            day = date.fromtimestamp(now_ms / 1000) - timedelta(_DAYS_AGO[typed])
            return round(datetime.combine(day, time()).timestamp() * 1000)
        return round(datetime.fromisoformat(typed.upper()).timestamp() * 1000)
    except (ValueError, OverflowError, OSError):
        raise ValueError(
            f"{quoted(text)} is not a time: use an age such as 2h, an ISO date, a Unix time,"
            " or 0 for all"
        ) from None


def _span_ms(typed: str) -> int | None:
    if not 0 < len(typed) < 100 or _PART.sub("", typed):
        return None
    total_ms = 0.0
    for number, unit in _PART.findall(typed):
        unit_ms = next((ms for names, ms in _UNITS_MS.items() if re.fullmatch(names, unit)), None)
        if unit_ms is None:
            return None
        total_ms += float(number) * unit_ms
    return round(total_ms)
