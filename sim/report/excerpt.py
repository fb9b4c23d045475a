"""Choosing what to show of something too long to show."""

from collections.abc import Sequence


def excerpt(count: int, limit: int, foci: Sequence[int] = ()) -> list[int]:
    """About `limit` of `count` places: the first, the last, and what leads up to each focus."""
    if count <= limit:
        return list(range(count))
    end = limit // (6 if foci else 2)
    kept = {*range(end), *range(count - end, count)}
    for focus in foci:
        share = (limit - 2 * end) // len(foci)
        kept.update(range(max(0, focus - share * 3 // 4), min(count, focus + share // 4 + 1)))
    return sorted(kept)
