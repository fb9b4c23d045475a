"""What a scenario may use as a name, a handle or an account."""

import functools
import unicodedata

NAME_MAX_CHARS = 64
_KEY_MAX_BYTES = 72


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


@functools.lru_cache(maxsize=1024)
def is_name(name: str) -> bool:
    plain = all(unicodedata.category(c) not in ("Cc", "Cs", "Zl", "Zp") for c in name)
    return plain and len(name) <= NAME_MAX_CHARS and name != "*" and bool(name.strip())


def is_plain_name(name: str) -> bool:
    """Whether it means the same to an implementation that neither checks nor normalises names."""
    return is_name(name) and nfc(name) == name


def is_key(key: str) -> bool:
    return key.isprintable() and 0 < len(key.encode()) <= _KEY_MAX_BYTES
