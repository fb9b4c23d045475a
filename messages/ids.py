"""Message ids: `<13-digit utc-ms>-<sender's slug>-<six base-36 characters>`.

The stamp leads and has a fixed width, so ids sort by time.
"""

import re
import unicodedata
from collections.abc import Iterable
from random import Random

from messages.errors import Refused
from messages.text import quoted

_ID = re.compile(r"[0-9]{13}-[a-z0-9-]{1,64}-[0-9a-z]{6}")
_BASE_36 = "0123456789abcdefghijklmnopqrstuvwxyz"
_RANDOM_PARTS = 36**6
_STEP_MAX = 36**2
_SLUG_MAX_CHARS = 24
_RANDOM_PART = re.compile(r"-([0-9a-z]{6})(?=-)")


def is_id(text: object) -> bool:
    """Whether `text` has the form of a message id."""
    return isinstance(text, str) and _ID.fullmatch(text) is not None


def check_id(text: str) -> str:
    if not is_id(text):
        raise Refused("bad-id", f"{quoted(str(text))} is not a message id.")
    return text


def complete_id(typed: str, *groups: Iterable[str]) -> str:
    """The one id that holds what was typed, from the first group in which any does."""
    part = typed.strip().lower().removesuffix(".json")
    if is_id(file_name := part.rpartition("/")[2]):
        part = file_name
    if not re.fullmatch("[a-z0-9-]+", part):
        raise Refused("bad-id", f"{quoted(typed)} is neither a message id nor a part of one.")
    for ids in groups:
        found = [each for each in ids if part in each]
        if len(found) == 1 or part in found:
            return min(found, key=len)
        if found:
            raise Refused(
                "ambiguous-id",
                f"{len(found):,} ids hold {quoted(part)}, such as {found[-2]} and {found[-1]}.",
            )
    if not is_id(part):
        raise Refused("no-such-message", f"No id here holds {quoted(part)}.")
    return part  # Its file may not have arrived yet.


def ids_in(file_names: Iterable[str]) -> list[str]:
    return sorted({found[0] for found in map(_ID.search, file_names) if found})


def id_prefix(stamp_ms: int, sender: str) -> str:
    return f"{first_at(stamp_ms)}-{slug(sender)}-"


def new_id(prefix: str, rng: Random, after: str = "") -> str:
    """If `after` has the same prefix, the new id sorts a random short step after it."""
    number = rng.randrange(_RANDOM_PARTS // 2)  # The upper half is room for those steps.
    if after[:-6] == prefix:
        number = (int(after[-6:], 36) + 1 + number % _STEP_MAX) % _RANDOM_PARTS
    return prefix + "".join([_BASE_36[number // 36**place % 36] for place in range(5, -1, -1)])


def stamp_of(message_id: str) -> int:
    return int(message_id[:13])


def first_at(stamp_ms: int) -> str:
    """Text that sorts after every id stamped earlier, and before every other."""
    return str(stamp_ms).zfill(13)


def _words(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", letters)) or "anon"


def slug(name: str) -> str:
    return _words(name)[:_SLUG_MAX_CHARS].rstrip("-")


def is_copy(message_id: str, sender: str) -> bool:
    """Whether this is an id of `sender` with more after it.

    OneDrive calls a conflict copy `<id>-laptop`, which has the form of an id as well. But another
    writer's slug may be of any length, so six letters of the sender's name do not end an id.
    """
    if message_id.count("-") < 3:
        return False
    rest, words = message_id[14:], _words(sender)
    return any(
        words.startswith(rest[: found.start()]) and found[1] not in words
        for found in _RANDOM_PART.finditer(rest)
    )
