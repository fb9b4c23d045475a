"""Fitting text into a width, whatever font the reader has.

Widths are estimated from Helvetica's. Each line of a diagram carries its estimate as `textLength`,
so a browser squeezes or stretches any other font into the same room.
"""

import functools
import re
import unicodedata

SIZE = 12

_BOLD, _REGULAR = 1.12, 1.04  # a little wider than Helvetica, to leave room for wider fonts
_UP_TO_SEPARATOR = re.compile(r".+[-@_./]")
_SHARES = {  # of the type size
    **dict.fromkeys("ijl'|", 0.22),
    **dict.fromkeys(" ftI.,:;!/[]\\·", 0.28),
    **dict.fromkeys('r(){}-`*"', 0.34),
    **dict.fromkeys("cksvxyzJ", 0.5),
    **dict.fromkeys("ABEFKPSTVXYZ&", 0.66),
    **dict.fromkeys("CDGHNOQRUw", 0.74),
    **dict.fromkeys("mM%", 0.84),
    **dict.fromkeys("W@…", 1.0),
}


@functools.lru_cache(maxsize=8192)
def width(text: str, bold: bool = True) -> float:
    """Room is always reserved for bold type."""
    return SIZE * (_BOLD if bold else _REGULAR) * sum(_SHARES.get(c) or _share(c) for c in text)


def _share(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):  # accents and joiners
        return 0
    return 1.0 if unicodedata.east_asian_width(character) in "WF" else 0.56


def truncated(text: str, room: float) -> str:
    """The text, or as much of it as fits and an ellipsis."""
    return text if width(text) <= room else _prefix_that_fits(text, room - width("…")) + "…"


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
            part = _prefix_that_fits(word, left) or word[0]
            part = separated[0] if (separated := _UP_TO_SEPARATOR.match(part)) else part
            lines[-1:], word = [part, ""], word[len(part) :]
        lines[-1] += word
        left -= width(word)
    return lines


def _prefix_that_fits(text: str, room: float) -> str:
    for count, character in enumerate(text):
        room -= width(character)
        if room < 0:
            return text[:count]
    return text
