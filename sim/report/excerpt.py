"""Choosing what to show of something too long to show."""

from collections.abc import Sequence


def excerpt(count: int, limit: int, important: Sequence[int] = ()) -> list[int]:
    """About `limit` of `count` places: both ends, and what leads up to each important one."""
    if count <= limit:
        return list(range(count))
    end = limit // (6 if important else 2)
    kept = {*range(end), *range(count - end, count)}
    for place in important:
        share = (limit - 2 * end) // len(important)
        kept.update(range(max(0, place - share * 3 // 4), min(count, place + share // 4 + 1)))
    return sorted(kept)
