"""Cutting a scenario down while it still shows the same thing.

Nothing here knows a protocol. Steps are dropped, and values are made plainer by their types; the
protocol's cast says which steps no longer make sense, and those are dropped as well.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import attrs

from sim.scenario.load import validate
from sim.scenario.model import BadScenario, Repeat, Scenario, Settle, Step, Wait, expanded
from sim.scenario.protocol import protocol_named
from sim.scenario.structure import fields_of
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND, Chance, Duration

TRIES_MAX = 3000
_SHORT_STEPS = 8

Shows = Callable[[Scenario], object]
"""Whether a scenario still shows the thing."""


def shrink(scenario: Scenario, shows: Shows) -> Scenario:
    """A scenario that still shows the thing, and from which no single cut can be made."""
    search = _Search(scenario, shows)
    search.drop_first_halves()
    search.drop_kinds()
    search.simplify_head()
    for size in (8, 3):
        if len(search.best.steps) > 3 * size:
            search.drop_steps(size)
    while True:
        before = search.best
        search.drop_steps(1)
        search.simplify_head()
        search.simplify_steps()
        if search.best is before:
            search.drop_pairs()
        if search.best is before:
            search.reseed()
        if search.best is before:
            return before


class _Search:
    def __init__(self, scenario: Scenario, shows: Shows) -> None:
        self.best = scenario
        self._shows = shows
        self._tries_left = TRIES_MAX
        self._failed: set[str] = set()

    def drop_first_halves(self) -> None:
        while (half := len(self.best.steps) // 2) and self._splice(0, half, ()):
            pass

    def drop_kinds(self) -> None:
        """Most verbs have no part in a failure. The last step is likely to, whatever its verb."""
        for kind, count in Counter(type(step.verb) for step in self.best.steps[:-1]).most_common():
            before = self.best.steps[:-1]
            others = [step for step in before if type(step.verb) is not kind]
            if count > 1 and len(others) < len(before):
                self._splice(0, len(before), others)

    def drop_steps(self, size: int) -> None:
        end = len(self.best.steps)
        while end > 0:
            start = max(0, end - size)
            self._splice(start, end, ())
            end = min(start, len(self.best.steps))

    def drop_pairs(self) -> None:
        """Some steps only go together, as a crash and its start do, or two waits that add up."""
        steps = self.best.steps
        for last in range(len(steps) if len(steps) <= 24 else 0):
            for first in range(last):
                one, other = steps[first].verb, steps[last].verb
                between, rests = steps[first + 1 : last], [steps[:0]]
                if isinstance(one, Wait) and isinstance(other, Wait):
                    rests.append((Step(Wait(Duration(one.time + other.time))),))
                if any(self._splice(first, last + 1, between + rest) for rest in rests):
                    return

    def reseed(self) -> None:
        """A step may matter only for the draws that it uses up. Another seed can do without it."""
        best = self.best
        if best.seed and self._try(attrs.evolve(best, seed=0)):
            return
        for index in range(len(best.steps) if len(best.steps) > _SHORT_STEPS else 0):
            steps = best.steps[:index] + best.steps[index + 1 :]
            if any(self._try(attrs.evolve(best, seed=seed, steps=steps)) for seed in range(1, 5)):
                return

    def simplify_head(self) -> None:
        for name in ("link", "setup"):
            while any(
                self._try(attrs.evolve(self.best, **{name: plainer}))
                for plainer in _plainer(getattr(self.best, name))
            ):
                pass

    def simplify_steps(self) -> None:
        index = 0
        while index < len(self.best.steps):
            options = _plainer_steps(self.best.steps[index])
            if not any(self._splice(index, index + 1, option) for option in options):
                index += 1

    def _splice(self, start: int, end: int, new: Sequence[Step]) -> bool:
        steps = self.best.steps
        return self._try(attrs.evolve(self.best, steps=(*steps[:start], *new, *steps[end:])))

    def _try(self, candidate: Scenario) -> bool:
        if self._tries_left <= 0:
            return False
        self._tries_left -= 1
        mended = without_senseless_steps(candidate)
        if mended is None or (key := repr(mended)) in self._failed:
            return False
        if not self._shows(mended):
            self._failed.add(key)
            return False
        self.best = mended
        return True


def without_senseless_steps(scenario: Scenario) -> Scenario | None:
    cast = protocol_named(scenario.protocol).cast(scenario.setup)
    kept = []
    for step in scenario.steps:
        try:
            for each in expanded([step]):
                cast.admit(each)
        except BadScenario:
            continue
        kept.append(step)
    mended = attrs.evolve(scenario, steps=tuple(kept))
    try:
        validate(mended)  # A repeat that was dropped halfway has left its mark on the cast.
    except BadScenario:
        return None
    return mended


def _plainer_steps(step: Step) -> Iterator[Sequence[Step]]:
    verb = step.verb
    if isinstance(verb, Repeat):
        yield verb.steps
    if isinstance(verb, Wait):
        yield [Step(Settle())]
    for plainer in _plainer(verb):
        yield [attrs.evolve(step, verb=plainer)]


def _plainer(value: Any) -> Iterator[Any]:
    """Values of the same type that are each one move simpler. No chain of moves is endless."""
    if isinstance(value, Duration):
        yield from (type(value)(n if value > 0 else -n) for n in _rounder(abs(value)))
    elif isinstance(value, Chance) and value < 1:
        yield Chance(1)  # A fault that always fires does not hang on the draws of other steps.
    elif type(value) is int:
        yield from (n for n in dict.fromkeys([1, value // 2, value - value // 8]) if 0 < n < value)
    elif isinstance(value, tuple) and len(value) > 1:
        yield from (value[:at] + value[at + 1 :] for at in range(len(value)))
    elif isinstance(value, dict):
        yield from ({k: v for k, v in value.items() if k != key} for key in reversed(value))
        for key in value:
            yield from ({**value, key: plainer} for plainer in _plainer(value[key]))
    elif attrs.has(type(value)) and not hasattr(value, "parse"):
        yield from _plainer_record(value)


def _plainer_record(record: Any) -> Iterator[Any]:
    for field in fields_of(record.__class__):
        value = getattr(record, field.attribute)
        if value == field.default or field.key == "as":  # A label makes a failure readable.
            continue
        defaults = [] if field.default is attrs.NOTHING else [field.default]
        for plainer in [*defaults, *_plainer(value)]:
            try:
                changed = attrs.evolve(record, **{field.attribute: plainer})
            except ValueError:
                continue
            yield changed


def _rounder(ms: int) -> Iterator[int]:
    """Durations that are quicker to read: in fewer units, or else shorter."""
    units = (DAY, HOUR, MINUTE, SECOND)
    nearby = [(ms // unit + more) * unit for unit in units for more in (0, 1)]

    def cost(n: int) -> tuple[int, int]:
        return sum(map(str.isalpha, str(Duration(n)).replace("ms", "x"))), n

    options = {SECOND, 2 * SECOND, MINUTE, HOUR, 2 * HOUR, DAY, 2 * DAY, 8 * DAY, *nearby}
    yield from sorted((n for n in options if n > 0 and cost(n) < cost(ms)), key=cost)
