"""What the user typed or piped in, as values."""

import re
import sys
from argparse import ArgumentTypeError
from collections.abc import Container

from messages.cli.terminal import BadInput, read_stdin
from messages.errors import Refused
from messages.message import MESSAGE_MAX_BYTES
from messages.participant import normal
from messages.real import times
from messages.real.engine import wall_clock_ms
from messages.text import quoted


def moment_ms(text: str) -> int:
    try:
        return times.moment_ms(text, wall_clock_ms())
    except ValueError as error:  # argparse would replace its message with a vaguer one.
        raise ArgumentTypeError(str(error)) from None


def count(text: str) -> int:
    if not re.fullmatch("[1-9][0-9]{0,17}", text):
        raise ArgumentTypeError(f"{quoted(text)} is not a count: use a whole number from 1")
    return int(text)


def recipients(text: str, names: Container[str]) -> str | list[str]:
    """Split at commas, unless the whole text is one participant's name."""
    if "," not in text or normal(text) in names:
        return text
    return [name.strip() for name in text.split(",") if name.strip()]


def body(text: str | None) -> str:
    if text is not None and text != "-":
        return text
    if sys.stdin is None or (text is None and sys.stdin.isatty()):
        raise BadInput("Give a BODY, or pipe one in.")
    if (piped := read_stdin(MESSAGE_MAX_BYTES)) is None:
        raise Refused("too-large", f"The body is over the limit of {MESSAGE_MAX_BYTES:,} bytes.")
    return piped
