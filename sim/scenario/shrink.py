"""Shrinking a scenario while it still breaks the same rule, or meets the same hazard.

Nothing here knows a protocol. Steps are dropped, and values are made simpler by their types; the
protocol says which steps that leaves invalid, and those are dropped as well.

Each candidate costs a run, and a run costs in proportion to its steps and its engines. So the
largest cuts come first, and a candidate that was rejected is never run again.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import attrs

from sim.scenario.load import validate
from sim.scenario.model import BadScenario, Scenario, Settle, Step, Wait, expanded
from sim.scenario.protocol import protocol_named
from sim.scenario.simpler import LABEL_KEY, Change, simpler_steps, simpler_values
from sim.scenario.structure import field_values, replaced
from sim.scenario.values import Duration

CANDIDATES_MAX = 3000

_SHORT_STEPS = 8  # A scenario of this length is not worth the costliest cuts.
_PAIRS_STEPS_MAX = 24
_NAME_KEYS = ("agent", "caller", "name")  # the fields that introduce a name
_PLAIN_NAME = re.compile("[A-Za-z0-9]{1,12}")

T = TypeVar("T")


def shrink(
    scenario: Scenario,
    still_fails: Callable[[Scenario], bool],
    in_last_step: bool = False,
    about: str | None = None,
) -> Scenario:
    """A short scenario that still fails.

    If it fails `in_last_step`, no run is spent on a cut that makes the last step impossible.
    `about` is the label of the message concerned, whose steps are likely to be the ones needed.
    """
    shrinker = _Shrinker(scenario, still_fails, in_last_step)
    if not (shrinker.keep_only_steps_about(about) or shrinker.drop_other_traffic(about)):
        shrinker.drop_first_halves()
    shrinker.simplify_settings(coarsely=True)
    shrinker.drop_each_verb()
    shrinker.drop_blocks(8)
    shrinker.drop_blocks(3)
    shrinker.drop_steps(1)
    while True:
        before = shrinker.best
        shrinker.simplify_settings()
        shrinker.simplify_steps()
        length = len(shrinker.best.steps)
        if shrinker.best is not before or length > _SHORT_STEPS // 2:
            shrinker.drop_steps(1)
        is_shorter = len(shrinker.best.steps) < length
        if not (is_shorter or shrinker.drop_pair() or shrinker.drop_step_under_other_settings()):
            break
    shrinker.use_plain_names()
    shrinker.use_seed_zero()
    return shrinker.best


class _Shrinker:
    """Each method tries some cuts, and keeps those after which the scenario still fails."""

    def __init__(
        self, scenario: Scenario, still_fails: Callable[[Scenario], bool], in_last_step: bool
    ) -> None:
        self.best = scenario
        self._still_fails = still_fails
        self._in_last_step = in_last_step
        self._candidates_left = CANDIDATES_MAX
        self._rejected: set[str] = set()

    def keep_only_steps_about(self, label: str | None) -> bool:
        """Keep the message's steps and the last, those that introduce their names, and waits."""
        steps = self.best.steps
        names = [_names_in(step) for step in steps]
        first_use = {name: at for at in reversed(range(len(steps))) for name in names[at]}
        needed = {at for at in range(len(steps)) if label in names[at] or at == len(steps) - 1}
        for at in reversed(range(len(steps))):
            if at in needed:
                needed |= {first_use[name] for name in names[at]}
        start = min(needed, default=0)
        return self._keep(
            step
            for at, step in enumerate(steps)
            if at in needed or (at > start and isinstance(step.verb, Wait | Settle))
        )

    def drop_other_traffic(self, label: str | None) -> bool:
        """Drop the other messages and the queries together; failing that, either kind alone."""
        before, last = self.best.steps[:-1], self.best.steps[-1:]
        needed = {label, *(name for step in last for name in _names_in(step))}

        def is_other_message(step: Step) -> bool:
            return _label_of(step) not in {None, *needed}

        def is_query(step: Step) -> bool:
            is_unrelated = _label_of(step) is None and label not in _names_in(step)
            return step.verb.expects is not None and is_unrelated

        return any(
            self._keep([*(step for step in before if not any(test(step) for test in tests)), *last])
            for tests in ((is_other_message, is_query), (is_other_message,), (is_query,))
        )

    def drop_first_halves(self) -> None:
        while self._keep(self.best.steps[len(self.best.steps) // 2 :]):
            pass

    def drop_each_verb(self) -> None:
        """Drop all steps of one verb at a time. The last step is likely to matter, so it stays."""
        for verb, _ in Counter(type(step.verb) for step in self.best.steps[:-1]).most_common():
            before = self.best.steps[:-1]
            others = [step for step in before if type(step.verb) is not verb]
            if len(before) - len(others) > 1:
                self._splice(0, len(before), others)

    def drop_blocks(self, size: int) -> None:
        if len(self.best.steps) > 3 * size:
            self.drop_steps(size)

    def drop_steps(self, size: int) -> None:
        """Drop `size` steps at a time, from the end to the start."""
        end = len(self.best.steps) - (1 if self._in_last_step and size > 1 else 0)
        while end > 0:
            start = max(0, end - size)
            self._splice(start, end, ())
            end = min(start, len(self.best.steps))

    def drop_pair(self) -> bool:
        """Two steps of one verb may undo each other, as renames do, or add up, as waits do."""
        steps = self.best.steps
        for last in range(len(steps) if len(steps) <= _PAIRS_STEPS_MAX else 0):
            for first in range(last):
                one, other, between = steps[first].verb, steps[last].verb, steps[first + 1 : last]
                if type(one) is type(other) and self._splice(first, last + 1, between):
                    return True
                if isinstance(one, Wait) and isinstance(other, Wait):
                    merged = Step(Wait(Duration(one.time + other.time)))
                    if self._splice(first, last + 1, (*between, merged)):
                        return True
        return False

    def drop_step_under_other_settings(self) -> bool:
        """A step may exist only to undo a setting, such as a skew, or to use up random draws."""
        best = self.best
        if len(best.steps) <= _SHORT_STEPS:
            return False
        variants = [attrs.evolve(best, seed=seed) for seed in range(4) if not best.link.is_default]
        variants += [
            attrs.evolve(best, setup=setup)
            for change, setup in simpler_values(best.setup)
            if len(change) == 3  # one field of one engine, back at its default
        ]
        return any(
            self._try(attrs.evolve(variant, steps=best.steps[:at] + best.steps[at + 1 :]))
            for variant in reversed(variants)
            for at in range(len(best.steps))
        )

    def use_plain_names(self) -> None:
        """Replace unusual names with plain ones, unless the failure needs them."""
        unusual: dict[str, str] = {}  # each with the field in which it first appears
        for step in self.best.steps:
            for field, value in field_values(step.verb):
                is_name = field.key in _NAME_KEYS
                if is_name and isinstance(value, str) and not _PLAIN_NAME.fullmatch(value):
                    unusual.setdefault(value, field.key)
        for number, (name, key) in enumerate(unusual.items(), 1):
            steps = [_renamed(step, name, f"{key}{number}") for step in self.best.steps]
            self._splice(0, len(steps), steps)

    def use_seed_zero(self) -> None:
        if self.best.seed:
            self._try(attrs.evolve(self.best, seed=0))

    def simplify_settings(self, coarsely: bool = False) -> None:
        """Simplify the link and the setup. `coarsely` only drops faults and whole engines."""
        for name in ("link", "setup"):
            tried: set[Change] = set()
            while any(
                self._try(attrs.evolve(self.best, **{name: simpler}))
                for change, simpler in _untried(simpler_values(getattr(self.best, name)), tried)
                if not coarsely or len(change) <= 2
            ):
                pass

    def simplify_steps(self) -> None:
        at, tried = 0, set[Change]()
        while at < len(self.best.steps):
            options = _untried(simpler_steps(self.best.steps[at]), tried)
            if not any(self._splice(at, at + 1, simpler) for _, simpler in options):
                at, tried = at + 1, set()

    def _keep(self, steps: Iterable[Step]) -> bool:
        """Try these steps alone, if they are fewer."""
        kept = tuple(steps)
        return len(kept) < len(self.best.steps) and self._try(attrs.evolve(self.best, steps=kept))

    def _splice(self, start: int, end: int, new: Sequence[Step]) -> bool:
        steps = self.best.steps
        return self._try(attrs.evolve(self.best, steps=(*steps[:start], *new, *steps[end:])))

    def _try(self, candidate: Scenario) -> bool:
        if self._candidates_left <= 0:
            return False
        self._candidates_left -= 1
        valid = without_impossible_steps(candidate)
        if valid is None or (key := repr(valid)) in self._rejected:
            return False
        if self._in_last_step and valid.steps[-1:] != candidate.steps[-1:]:
            return False
        if not self._still_fails(valid):
            self._rejected.add(key)
            return False
        self.best = valid
        return True


def without_impossible_steps(scenario: Scenario) -> Scenario | None:
    """None if dropping those steps does not make the scenario valid."""
    scope = protocol_named(scenario.protocol).scope(scenario.setup)
    kept = []
    for step in scenario.steps:
        try:
            for each in expanded([step]):
                scope.apply(each)
        except BadScenario:
            continue
        kept.append(step)
    valid = attrs.evolve(scenario, steps=tuple(kept))
    try:
        validate(valid)  # A repeat that was dropped halfway has already changed the scope.
    except BadScenario:
        return None
    return valid


def _untried(options: Iterable[tuple[Change, T]], tried: set[Change]) -> Iterator[tuple[Change, T]]:
    for change, value in options:
        if change not in tried:
            tried.add(change)
            yield change, value


def _names_in(step: Step) -> set[str]:
    """Every text in its fields: labels, handles, engines and so on."""
    values = (value for _, value in field_values(step.verb))
    flat = (each for value in values for each in (value if type(value) is tuple else [value]))
    return {each for each in flat if type(each) is str}


def _label_of(step: Step) -> object:
    """The label that the step gives to a new message, or None."""
    return next((value for field, value in field_values(step.verb) if field.key == LABEL_KEY), None)


def _renamed(step: Step, old: str, new: str) -> Step:
    def swapped(value: object) -> object:
        if type(value) is tuple:
            return tuple(map(swapped, value))
        return new if value == old else value

    values = {field.attribute: swapped(value) for field, value in field_values(step.verb)}
    return attrs.evolve(step, verb=replaced(step.verb, values))
