"""Other people's text, made fit to show."""

import unicodedata
from collections.abc import Iterable

_JOINERS = "\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"  # Emoji and Persian need them.


def printable(text: str, limit: int = 200) -> str:
    """At most `limit` characters on one line, with whatever could steer a terminal spelt out."""
    shown = text[: limit + 1]
    if not shown.isprintable():
        shown = "".join(c if _is_harmless(c) else ascii(c)[1:-1] for c in shown)
    return shown if len(shown) <= limit else shown[: limit - 1] + "…"


def _is_harmless(character: str) -> bool:
    return (
        character.isprintable() or character in _JOINERS or unicodedata.category(character) == "Zs"
    )


def quoted(text: str) -> str:
    """Printable, and between quotes that the text cannot close."""
    return '"' + printable(text[:201].replace("\\", "\\\\").replace('"', '\\"')) + '"'


def loosely(name: str) -> str:
    """The name without regard to case or spacing."""
    return "".join(name.casefold().split())


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A question that offers the nearest known name, after a space; or nothing if none is near."""
    from difflib import get_close_matches  # Only refusals need it.

    by_form = {loosely(each[:200]): each for each in sorted(known, reverse=True)}
    near = get_close_matches(loosely(typed[:200]), by_form, n=1, cutoff=0.65)
    return f" Did you mean {quoted(by_form[near[0]])}?" if near else ""
