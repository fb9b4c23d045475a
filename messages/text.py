"""Other people's text, made fit to show."""

import unicodedata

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
