"""The source of a generator's choices."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import Self, TypeVar

T = TypeVar("T")


class Dice:
    def __init__(self, rng: Random) -> None:
        self._random = rng.random

    @classmethod
    def seeded(cls, seed: int) -> Self:
        return cls(Random(f"generate/{seed}"))

    def below(self, n: int) -> int:
        return int(self._random() * n)

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def pick_recent(self, options: Sequence[T]) -> T:
        """The last option more than half of the time, and otherwise any."""
        return options[-1 - self.below(len(options)) * self.below(2)]

    def one_in(self, n: int) -> bool:
        return self.below(n) == n - 1

    def swarm(
        self, weights: Mapping[T, int], *, keep: Sequence[T], focus: Sequence[T] = ()
    ) -> Callable[[], T]:
        """A picker for one run, with some options switched off and the others weighted anew.

        A bug that needs many of one thing, or none of another, hides from an even mix. The options
        in `keep` are never switched off. Half of the picks come from `focus`, if it is given.
        """
        scales = {each: self.pick((1, 0, 0, 1, 2, 5)) or int(each in keep) for each in weights}
        options = list(weights)
        totals = list(accumulate(weights[each] * scales[each] for each in options))

        def pick() -> T:
            if focus and self.one_in(2):
                return self.pick(focus)
            return options[bisect_right(totals, self.below(totals[-1]))]

        return pick
