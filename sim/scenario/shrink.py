"""Cutting a scenario down while it still shows the same thing.

Nothing here knows a protocol. Steps are dropped, and values are made simpler by their types; the
protocol says which steps can no longer come where they do, and those are dropped as well.

Each try costs a run, and a run costs in proportion to its steps and its engines. So the large cuts
come first, and a cut that has failed is tried again only once the scenario has lost a step.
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

_Change = tuple[object, ...]
"""Names one change to a value: the way to a part of it, and what that part becomes."""


def shrink(
    scenario: Scenario, shows: Shows, in_last_step: bool = False, about: str | None = None
) -> Scenario:
    """A short scenario that still shows the thing.

    If that happens `in_last_step`, no run is spent on a cut that makes the last step impossible.
    `about` is the label of the message concerned, whose steps are likely to be the ones needed.
    """
    search = _Search(scenario, shows, in_last_step)
    if not search.keep_related(about):
        search.drop_first_halves()
    search.simplify_head(coarsely=True)
    search.drop_kinds()
    for size in (8, 3):
        if len(search.best.steps) > 3 * size:
            search.drop_steps(size)
    search.drop_steps(1)
    while True:
        before = search.best
        search.simplify_head()
        search.simplify_steps()
        length = len(search.best.steps)
        if search.best is not before or length > _SHORT_STEPS // 2:
            search.drop_steps(1)
        if len(search.best.steps) == length and not (search.drop_pair() or search.reseed()):
            break
    search.use_seed_zero()
    return search.best


class _Search:
    def __init__(self, scenario: Scenario, shows: Shows, in_last_step: bool) -> None:
        self.best = scenario
        self._shows = shows
        self._in_last_step = in_last_step
        self._tries_left = TRIES_MAX
        self._failed: set[str] = set()

    def keep_related(self, about: str | None) -> bool:
        """Guess at once: the last step and the message's; or else all that share a name with those.

        Each guess keeps the steps that bring its names in, and those in which time passes.
        """
        steps = self.best.steps
        names = [_names_in(step.verb) for step in steps]
        chosen = {at for at in range(len(steps)) if about in names[at] or at == len(steps) - 1}
        for _ in range(2):
            for at in reversed(range(len(steps))):
                if at in chosen:
                    chosen |= {next(n for n, on in enumerate(names) if x in on) for x in names[at]}
            kept = [
                step
                for at, step in enumerate(steps)
                if at in chosen or (isinstance(step.verb, Wait | Settle) and at > min(chosen))
            ]
            if len(kept) < len(steps) and self._splice(0, len(steps), kept):
                return True
            used = {name for at in chosen for name in names[at]}
            chosen |= {at for at in range(len(steps)) if names[at] & used}
        return False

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
        end = len(self.best.steps) - (self._in_last_step and size > 1)
        while end > 0:
            start = max(0, end - size)
            self._splice(start, end, ())
            end = min(start, len(self.best.steps))

    def drop_pair(self) -> bool:
        """Two steps of one verb may undo each other, as renames do, or add up, as waits do."""
        steps = self.best.steps
        for last in range(len(steps) if len(steps) <= 24 else 0):
            for first in range(last):
                one, other = steps[first].verb, steps[last].verb
                between, rests = steps[first + 1 : last], [steps[:0]] * (type(one) is type(other))
                if isinstance(one, Wait) and isinstance(other, Wait):
                    rests.append((Step(Wait(Duration(one.time + other.time))),))
                if any(self._splice(first, last + 1, between + rest) for rest in rests):
                    return True
        return False

    def reseed(self) -> bool:
        """A step may matter only for the draws that it uses up. Another seed can do without it."""
        best = self.best
        return len(best.steps) > _SHORT_STEPS and any(
            self._try(attrs.evolve(best, seed=seed, steps=best.steps[:at] + best.steps[at + 1 :]))
            for at in range(len(best.steps))
            for seed in range(4)
        )

    def use_seed_zero(self) -> None:
        if self.best.seed:
            self._try(attrs.evolve(self.best, seed=0))

    def simplify_head(self, coarsely: bool = False) -> None:
        """Coarsely, it drops the link's faults and whole engines, and leaves their details."""
        for name in ("link", "setup"):
            tried: set[_Change] = set()
            while any(
                self._try(attrs.evolve(self.best, **{name: simpler}))
                for change, simpler in _untried(_simpler(getattr(self.best, name)), tried)
                if not coarsely or len(change) <= 2
            ):
                pass

    def simplify_steps(self) -> None:
        at, tried = 0, set[_Change]()
        while at < len(self.best.steps):
            options = _untried(_simpler_steps(self.best.steps[at]), tried)
            if not any(self._splice(at, at + 1, simpler) for _, simpler in options):
                at, tried = at + 1, set()

    def _splice(self, start: int, end: int, new: Sequence[Step]) -> bool:
        steps = self.best.steps
        return self._try(attrs.evolve(self.best, steps=(*steps[:start], *new, *steps[end:])))

    def _try(self, candidate: Scenario) -> bool:
        if self._tries_left <= 0:
            return False
        self._tries_left -= 1
        valid = without_impossible_steps(candidate)
        if valid is None or (key := repr(valid)) in self._failed:
            return False
        if self._in_last_step and valid.steps[-1:] != candidate.steps[-1:]:
            return False
        if not self._shows(valid):
            self._failed.add(key)
            return False
        self.best = valid
        return True


def without_impossible_steps(scenario: Scenario) -> Scenario | None:
    cast = protocol_named(scenario.protocol).cast(scenario.setup)
    kept = []
    for step in scenario.steps:
        try:
            for each in expanded([step]):
                cast.admit(each)
        except BadScenario:
            continue
        kept.append(step)
    valid = attrs.evolve(scenario, steps=tuple(kept))
    try:
        validate(valid)  # A repeat that was dropped halfway has left its mark on the cast.
    except BadScenario:
        return None
    return valid


def _untried(
    options: Iterator[tuple[_Change, Any]], tried: set[_Change]
) -> Iterator[tuple[_Change, Any]]:
    for change, value in options:
        if change not in tried:
            tried.add(change)
            yield change, value


def _names_in(verb: Any) -> set[str]:
    values = (getattr(verb, field.attribute) for field in fields_of(verb.__class__))
    flat = (each for value in values for each in (value if type(value) is tuple else [value]))
    return {each for each in flat if type(each) is str}


def _simpler_steps(step: Step) -> Iterator[tuple[_Change, Sequence[Step]]]:
    verb = step.verb
    if isinstance(verb, Repeat):
        yield ("once", id(verb)), verb.steps
    if isinstance(verb, Wait):
        yield ("settle",), [Step(Settle())]
    for change, simpler in _simpler(verb):
        yield change, [attrs.evolve(step, verb=simpler)]


def _simpler(value: Any) -> Iterator[tuple[_Change, Any]]:
    """Values of the same type that are each one change simpler. No chain of changes is endless."""
    if isinstance(value, dict):
        yield from (((key,), {k: value[k] for k in value if k != key}) for key in reversed(value))
        for key in value:
            yield from (((key, *c), {**value, key: each}) for c, each in _simpler(value[key]))
    elif isinstance(value, tuple) and len(value) > 1:
        yield from (((repr(each),), value[:at] + value[at + 1 :]) for at, each in enumerate(value))
    elif attrs.has(type(value)) and not hasattr(value, "parse"):
        yield from _simpler_records(value)
    else:
        yield from (((each,), each) for each in _simpler_numbers(value))


def _simpler_numbers(value: object) -> Iterator[object]:
    if isinstance(value, Duration):
        yield from (type(value)(n if value > 0 else -n) for n in _rounder(abs(value)))
    elif isinstance(value, Chance) and value < 1:
        yield Chance(1)  # A fault that always fires does not hang on the draws of other steps.
    elif type(value) is int:
        yield from (n for n in dict.fromkeys([1, value // 2, value - value // 8]) if 0 < n < value)


def _simpler_records(record: Any) -> Iterator[tuple[_Change, Any]]:
    given = [
        field
        for field in fields_of(record.__class__)
        # A label makes a failure readable.
        if getattr(record, field.attribute) != field.default and field.key != "as"
    ]
    defaults = {f.attribute: f.default for f in given if f.default is not attrs.NOTHING}
    changes: list[tuple[_Change, dict[str, Any]]] = [((), defaults)] * (len(defaults) > 1)
    for name in (field.attribute for field in given):
        changes += [((name,), {name: defaults[name]})] if name in defaults else []
        changes += [((name, *c), {name: each}) for c, each in _simpler(getattr(record, name))]
    for change, values in changes:
        try:
            simpler = attrs.evolve(record, **values)
        except ValueError:
            continue
        yield change, simpler


def _rounder(ms: int) -> Iterator[int]:
    """Durations that are quicker to read: in fewer units, or else shorter."""
    units = (DAY, HOUR, MINUTE, SECOND)
    nearby = [(ms // unit + more) * unit for unit in units for more in (0, 1)]

    def cost(n: int) -> tuple[int, int]:
        return sum(map(str.isalpha, str(Duration(n)).replace("ms", "x"))), n

    options = {SECOND, 2 * SECOND, MINUTE, HOUR, 2 * HOUR, DAY, 2 * DAY, 8 * DAY, *nearby}
    yield from sorted((n for n in options if n > 0 and cost(n) < cost(ms)), key=cost)
