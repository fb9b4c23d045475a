"""Stable keys as file names.

Only `a-z`, `0-9` and `-` stand for themselves; any other UTF-8 byte becomes `%xx`. The result is
lower-case ASCII, so no file system that folds case or normalises Unicode can merge two keys.
"""

import functools
import re
from urllib.parse import unquote

from messages.errors import Refused
from messages.text import quoted

KEY_MAX_BYTES = 72  # Three times this, and a sync tool's suffix, fit a 255-byte file name.

_UNSAFE = re.compile(r"[^a-z0-9-]|^(?=(?:con|prn|aux|nul|com[0-9]|lpt[0-9])\Z).")


def encode_key(key: str) -> str:
    return _UNSAFE.sub(lambda found: "%" + found[0].encode().hex("%"), key)


@functools.lru_cache(1024)
def decode_key(stem: str) -> str:
    return unquote(stem)


def is_encoded_key(stem: str) -> bool:
    return stem != "" and stem.isascii() and encode_key(decode_key(stem)) == stem


def is_key(key: str) -> bool:
    return key != "" and key.isprintable() and len(key.encode()) <= KEY_MAX_BYTES


def check_key(key: str) -> str:
    if not is_key(key):
        raise Refused(
            "bad-key",
            f"{quoted(key)} is not a valid key: use 1 to {KEY_MAX_BYTES} bytes of printable text.",
        )
    return key
