"""Cutting a scenario down while it still breaks the same rule, or meets the same hazard.

Nothing here knows a protocol. Steps are dropped, and values are made simpler by their types; the
protocol says which steps that leaves invalid, and those are dropped as well.

Each try costs a run, and a run costs in proportion to its steps and its engines. So the large cuts
come first, and a cut that has failed is tried again only once the scenario has lost a step.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import attrs

from sim.scenario.load import validate
from sim.scenario.model import BadScenario, Scenario, Settle, Step, Wait, expanded
from sim.scenario.protocol import protocol_named
from sim.scenario.simpler import Change, simpler_steps, simpler_values
from sim.scenario.structure import fields_of
from sim.scenario.values import Duration

TRIES_MAX = 3000
_SHORT_STEPS = 8
_NAMING = ("agent", "caller", "name")  # the fields that bring a name in
_PLAIN = re.compile("[A-Za-z0-9]{1,12}")

StillFails = Callable[[Scenario], object]
"""Whether a scenario still breaks the rule, or meets the hazard."""


def shrink(
    scenario: Scenario,
    still_fails: StillFails,
    in_last_step: bool = False,
    about: str | None = None,
) -> Scenario:
    """A short scenario that still fails.

    If that happens `in_last_step`, no run is spent on a cut that makes the last step impossible.
    `about` is the label of the message concerned, whose steps are likely to be the ones needed.
    """
    search = _Search(scenario, still_fails, in_last_step)
    if not search.keep_related(about):
        search.drop_first_halves()
    search.drop_kinds()
    search.drop_blocks(8)
    search.simplify_settings(coarsely=True)
    search.drop_blocks(3)
    search.drop_steps(1)
    while True:
        before = search.best
        search.simplify_settings()
        search.simplify_steps()
        length = len(search.best.steps)
        if search.best is not before or length > _SHORT_STEPS // 2:
            search.drop_steps(1)
        is_shorter = len(search.best.steps) < length
        if not (is_shorter or search.drop_pair() or search.drop_step_under_other_settings()):
            break
    search.use_plain_names()
    search.use_seed_zero()
    return search.best


class _Search:
    def __init__(self, scenario: Scenario, still_fails: StillFails, in_last_step: bool) -> None:
        self.best = scenario
        self._still_fails = still_fails
        self._in_last_step = in_last_step
        self._tries_left = TRIES_MAX
        self._failed: set[str] = set()

    def keep_related(self, about: str | None) -> bool:
        """Try only the last step and those about the message; then add all that share a name.

        Each try also keeps the steps that introduce its names, and those in which time passes.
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
        """Drop all steps of one verb at a time. The last step is likely to matter, so it stays."""
        for kind, count in Counter(type(step.verb) for step in self.best.steps[:-1]).most_common():
            before = self.best.steps[:-1]
            others = [step for step in before if type(step.verb) is not kind]
            if count > 1 and len(others) < len(before):
                self._splice(0, len(before), others)

    def drop_blocks(self, size: int) -> None:
        if len(self.best.steps) > 3 * size:
            self.drop_steps(size)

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
        odd: dict[str, str] = {}  # each with the field in which it first appears
        for step in self.best.steps:
            verb: Any = step.verb
            for field in fields_of(verb.__class__):
                value = getattr(verb, field.attribute)
                if type(value) is str and field.key in _NAMING and not _PLAIN.fullmatch(value):
                    odd.setdefault(value, field.key)
        for number, (name, key) in enumerate(odd.items(), 1):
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
        if not self._still_fails(valid):
            self._failed.add(key)
            return False
        self.best = valid
        return True


def without_impossible_steps(scenario: Scenario) -> Scenario | None:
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


def _untried(
    options: Iterator[tuple[Change, Any]], tried: set[Change]
) -> Iterator[tuple[Change, Any]]:
    for change, value in options:
        if change not in tried:
            tried.add(change)
            yield change, value


def _names_in(verb: Any) -> set[str]:
    values = (getattr(verb, field.attribute) for field in fields_of(verb.__class__))
    flat = (each for value in values for each in (value if type(value) is tuple else [value]))
    return {each for each in flat if type(each) is str}


def _renamed(step: Step, old: str, new: str) -> Step:
    def swapped(value: object) -> object:
        if type(value) is tuple:
            return tuple(map(swapped, value))
        return new if value == old else value

    verb: Any = step.verb
    values = {f.attribute: swapped(getattr(verb, f.attribute)) for f in fields_of(verb.__class__)}
    return attrs.evolve(step, verb=attrs.evolve(verb, **values))
