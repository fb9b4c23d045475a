"""Changes to a sorted list of distinct strings, at a cost that suits their number."""

from bisect import bisect_left, insort
from collections.abc import Collection

_REBUILD_FROM = 32  # changes at once, from which a new list beats one change at a time


def insert_all(ids: list[str], new: Collection[str]) -> None:
    if len(new) >= _REBUILD_FROM:
        ids += new
        ids.sort()
    else:
        for each in new:
            insort(ids, each)


def discard_all(ids: list[str], gone: set[str]) -> bool:
    """Returns whether any of them was there."""
    count = len(ids)
    if len(gone) >= _REBUILD_FROM:
        ids[:] = [each for each in ids if each not in gone]
    else:
        for each in gone:
            index = bisect_left(ids, each)
            if index < len(ids) and ids[index] == each:
                del ids[index]
    return len(ids) != count
