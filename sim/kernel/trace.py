"""The record of a run: everything that rules, stories and reports know of it."""

import hashlib
from collections.abc import Iterable

import attrs

START_MS = 1_767_225_600_000  # 2026-01-01T00:00:00Z


@attrs.define
class Event:
    """Events hold plain values and no sets, so that their text is the same in every process."""

    at_ms: int  # true time


def digest(trace: Iterable[Event]) -> str:
    hasher = hashlib.blake2b(digest_size=8)
    for event in trace:
        hasher.update(ascii(event).encode())
    return hasher.hexdigest()
