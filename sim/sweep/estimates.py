"""Shares with their confidence intervals, and percentiles.

The messages of one run share its clocks and its crashes, so they are not independent samples. The
runs are. A share's interval is therefore Wilson's, for an effective number of samples:

1. It is the number of independent messages that would vary as much as the runs did, as in Korn
   and Graubard's method. Student's t makes it smaller where few runs were affected, or few were
   not, since only those runs show how the messages of a run are correlated.
2. It is never more than the number of messages.
3. It is never less than if all the messages of each run had the same outcome. That is also
   assumed where the runs did not vary, or only one did.
"""

import math
from collections import Counter
from itertools import accumulate

from sim.result import Share, Times

_Z = 1.959964  # for 95%


def share_of(runs: Counter[tuple[int, int]]) -> Share:
    """`runs` counts the runs by (messages affected, messages sent). Some message was sent."""
    affected = sum(hit * count for (hit, _), count in runs.items())
    messages = sum(sent * count for (_, sent), count in runs.items())
    share = affected / messages
    samples = messages**2 / sum(sent**2 * count for (_, sent), count in runs.items())
    scatter = sum((hit * messages - affected * sent) ** 2 * n for (hit, sent), n in runs.items())
    runs_hit = sum(count for (hit, _), count in runs.items() if hit)
    runs_missed = sum(count for (hit, sent), count in runs.items() if hit < sent)
    if scatter and (freedom := min(runs_hit, runs_missed) - 1):
        variance = scatter / messages**4 * runs.total() / (runs.total() - 1)
        observed = share * (1 - share) / variance * (_Z / _student_t(freedom)) ** 2
        samples = min(messages, max(samples, observed))
    low, high = _wilson(share, samples)
    return Share(affected, share, low if affected else 0.0, high if affected < messages else 1.0)


def _student_t(freedom: int) -> float:
    """The 97.5% point, by the first terms of its series: within 1% from 5 degrees of freedom."""
    first, second = (_Z**3 + _Z) / 4, (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96
    return _Z + first / freedom + second / freedom**2


def _wilson(share: float, samples: float) -> tuple[float, float]:
    pull = _Z**2 / samples
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)


def times_of(times_ms: Counter[int]) -> Times | None:
    """Percentiles by nearest rank, so each is a time that some message took."""
    count, ordered = times_ms.total(), sorted(times_ms)

    def percentile(percent: int) -> int:
        ranks = zip(ordered, accumulate(times_ms[each] for each in ordered), strict=True)
        return next(each for each, rank in ranks if 100 * rank >= percent * count)

    return Times(count, percentile(50), percentile(99)) if count else None
