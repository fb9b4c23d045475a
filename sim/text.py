"""Text for people to read. Users' own text is made safe to print.

The library has its own functions for this. The simulator does not borrow them, since they are
part of what it tests.
"""

import unicodedata

_QUOTE_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"'})


def printable(text: str, limit: int = 200) -> str:
    """One line of at most `limit` characters, with control characters written as escapes."""
    line = text[: limit + 1]
    line = line if line.isprintable() else "".join(map(_escaped, line))
    return f"{line[: limit - 1]}…" if len(line) > limit else line


def _escaped(character: str) -> str:
    category = unicodedata.category(character)
    is_safe = category[0] not in "CZ" or category == "Zs" or character in "\u200c\u200d"
    return character if is_safe else character.encode("unicode_escape").decode()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def quoted(text: str) -> str:
    """Printable, and between quotes that the text cannot close."""
    return f'"{printable(text[:201].translate(_QUOTE_ESCAPES))}"'
