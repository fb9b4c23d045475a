"""Fitting text into a width, with no font at hand.

The widths are upper bounds for Helvetica and its kin, bold included, as shares of the type size.
"""

import functools
import re

SIZE = 12

_UP_TO_JOINT = re.compile(r".+[-@_./]")
_WIDTHS = {
    **dict.fromkeys("ijl.,'| /", 0.29),
    **dict.fromkeys("ftI:;!()[]-`\\", 0.35),
    **dict.fromkeys('r{}*"', 0.46),
    **dict.fromkeys("ABCDEFGHJKLNOPQRSTUVXYZw&", 0.79),
    **dict.fromkeys("mMW@%…", 1.0),
}


@functools.lru_cache(maxsize=8192)
def width(text: str) -> float:
    return SIZE * sum(_WIDTHS.get(c, 0.61 if c.isascii() else 1.3) for c in text)


def fitted(text: str, room: float) -> str:
    """The text, or as much of it as fits and an ellipsis."""
    return text if width(text) <= room else _start(text, room - width("…")) + "…"


def wrapped(text: str, room: float, indent: float = 0) -> list[str]:
    """Lines that fit. The first begins `indent` in, and may be empty."""
    lines, left = [""], room - indent
    for word in text.split():
        if lines[-1] and width(f" {word}") <= left:
            word = f" {word}"
        elif lines[-1] or (left < room and width(word) > left):
            lines.append("")
            left = room
        while width(word) > left and len(word) > 1:
            part = _start(word, left) or word[0]
            part = joint[0] if (joint := _UP_TO_JOINT.match(part)) else part
            lines[-1:], word = [part, ""], word[len(part) :]
        lines[-1] += word
        left -= width(word)
    return lines


def _start(text: str, room: float) -> str:
    for count, character in enumerate(text):
        room -= width(character)
        if room < 0:
            return text[:count]
    return text
