"""Choosing what to show of something too long to show."""

from collections.abc import Sequence


def excerpt(count: int, limit: int, important: Sequence[int] = ()) -> list[int]:
    """About `limit` indexes below `count`: both ends, and those around each important one."""
    if count <= limit:
        return list(range(count))
    end = limit // (6 if important else 2)
    kept = {*range(end), *range(count - end, count)}
    for index in important:
        share = (limit - 2 * end) // len(important)
        kept.update(range(max(0, index - share * 3 // 4), min(count, index + share // 4 + 1)))
    return sorted(kept)
