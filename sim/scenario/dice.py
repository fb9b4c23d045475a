"""The source of a generator's choices, so that a PRNG and Hypothesis can drive the same one."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import Self, TypeVar

T = TypeVar("T")


class Dice:
    """Every choice comes from `below(n)`. Generators put the plainest option first."""

    def __init__(self, below: Callable[[int], int]) -> None:
        self.below = below

    @classmethod
    def seeded(cls, seed: int) -> Self:
        random = Random(f"generate/{seed}").random
        return cls(lambda n: int(random() * n))

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def one_in(self, n: int) -> bool:
        return self.below(n) == n - 1

    def swarm(self, weights: Mapping[T, int], *, keep: Sequence[T]) -> Callable[[], T]:
        """A picker for one run, with some options switched off and the others weighted anew.

        A bug that needs many of one thing, or none of another, hides from an even mix.
        """
        scales = {each: self.pick((1, 0, 0, 1, 2, 5)) or int(each in keep) for each in weights}
        options = list(weights)
        totals = list(accumulate(weights[each] * scales[each] for each in options))
        return lambda: options[bisect_right(totals, self.below(totals[-1]))]
