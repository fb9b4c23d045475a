"""The generator's moves. Each adds a few steps to a scenario, or none if it does not apply."""

from collections import defaultdict
from collections.abc import Callable

from sim.files.generate.builder import Move

WEIGHTS: dict[Move, int] = {}
BY_TOPIC: defaultdict[str, list[Move]] = defaultdict(list)


def move(weight: int, *topics: str) -> Callable[[Move], Move]:
    """A send has the weight 120. `sim fuzz --focus` favours the moves of a topic."""

    def add(function: Move) -> Move:
        WEIGHTS[function] = weight
        for topic in topics:
            BY_TOPIC[topic].append(function)
        return function

    return add
