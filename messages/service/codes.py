"""Message codes: a message's position in its conversation, in base 36."""

import functools
import re

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
# Any code of up to twelve digits fits one of SQLite's integers.
_CODE = re.compile(r"[0-9a-z]{3}|[1-9a-z][0-9a-z]{3,11}")


@functools.lru_cache(maxsize=1024)
def encode(seq: int) -> str:
    code = ""
    while seq:
        seq, digit = divmod(seq, 36)
        code = _DIGITS[digit] + code
    return code.rjust(3, "0")


def decode(code: str) -> int | None:
    """The position that `code` stands for, or None if `encode` never gives that text."""
    return int(code, 36) if _CODE.fullmatch(code) else None
