"""What the user typed or piped in, as values."""

import re
import sys
from argparse import ArgumentTypeError
from collections.abc import Container
from datetime import datetime

from messages.errors import Refused
from messages.message import MESSAGE_MAX_BYTES
from messages.participant import normal
from messages.real.engine import wall_clock_ms
from messages.text import quoted

_UNIT_MS = {"s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}


class BadInput(Exception):
    """The command line cannot be acted on."""


def moment_ms(text: str) -> int:
    if re.fullmatch("[0-9]{1,18}", text) and len(text) != 8:  # Eight digits are an ISO date.
        return int(text)
    if ago := re.fullmatch("([0-9]{1,9})([smhd])", text):
        return wall_clock_ms() - int(ago[1]) * _UNIT_MS[ago[2]]
    try:
        return round(datetime.fromisoformat(text).timestamp() * 1000)
    except (ValueError, OverflowError, OSError):
        raise ArgumentTypeError(
            f"{quoted(text)} is no time: use Unix milliseconds, an ISO date, or an age such as 2h"
        ) from None


def count(text: str) -> int:
    if not re.fullmatch("[1-9][0-9]{0,17}", text):
        raise ArgumentTypeError(f"{quoted(text)} is no count: use a whole number from 1")
    return int(text)


def recipients(text: str, held: Container[str]) -> str | list[str]:
    """Commas part names, unless somebody goes by the whole text."""
    if "," not in text or normal(text) in held:
        return text
    return [name.strip() for name in text.split(",")]


def body(text: str | None) -> str:
    if text is not None and text != "-":
        return text
    if sys.stdin is None or (text is None and sys.stdin.isatty()):
        raise BadInput("Give a BODY, or pipe one in.")
    data = sys.stdin.buffer.read(MESSAGE_MAX_BYTES + 1)
    if len(data) > MESSAGE_MAX_BYTES:
        raise Refused("too-large", f"The body is over the limit of {MESSAGE_MAX_BYTES:,} bytes.")
    return data.decode("utf-8-sig", errors="surrogateescape")
