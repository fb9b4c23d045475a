"""Steps and values made simpler by their types, one change at a time, for the shrinker."""

from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from sim.scenario.model import Repeat, Settle, Step, Wait
from sim.scenario.structure import fields_of, is_record
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND, Chance, Duration

Change = tuple[object, ...]
"""Names one change to a value: the way to a part of it, and what that part becomes."""


def simpler_steps(step: Step) -> Iterator[tuple[Change, Sequence[Step]]]:
    verb = step.verb
    if isinstance(verb, Repeat):
        yield ("once", id(verb)), verb.steps
    if isinstance(verb, Wait):
        yield ("settle",), [Step(Settle())]
    if verb.moves_one_transfer:  # Its fields say which one, and that makes a failure readable.
        return
    for change, simpler in simpler_values(verb):
        yield change, [attrs.evolve(step, verb=simpler)]


def simpler_values(value: Any) -> Iterator[tuple[Change, Any]]:
    """Values of the same type that are each one change simpler. No chain of changes is endless."""
    if isinstance(value, dict):
        yield from (((key,), {k: value[k] for k in value if k != key}) for key in reversed(value))
        for key in value:
            yield from (((key, *c), {**value, key: each}) for c, each in simpler_values(value[key]))
    elif isinstance(value, tuple) and len(value) > 1:
        yield from (((repr(each),), value[:at] + value[at + 1 :]) for at, each in enumerate(value))
    elif is_record(type(value)):
        yield from _simpler_records(value)
    else:
        yield from (((each,), each) for each in _simpler_numbers(value))


def _simpler_numbers(value: object) -> Iterator[object]:
    if isinstance(value, Duration):
        yield from (type(value)(n if value > 0 else -n) for n in _rounder(abs(value)))
    elif isinstance(value, Chance) and value < 1:
        yield Chance(1)  # A fault that always fires does not depend on random draws.
    elif type(value) is int:
        yield from (n for n in dict.fromkeys([1, value // 2, value - value // 8]) if 0 < n < value)


def _simpler_records(record: Any) -> Iterator[tuple[Change, Any]]:
    given = [
        field
        for field in fields_of(record.__class__)
        # A label makes a failure readable.
        if getattr(record, field.attribute) != field.default and field.key != "as"
    ]
    defaults = {f.attribute: f.default for f in given if f.default is not attrs.NOTHING}
    changes: list[tuple[Change, dict[str, Any]]] = [((), defaults)] * (len(defaults) > 1)
    for name in (field.attribute for field in given):
        changes += [((name,), {name: defaults[name]})] if name in defaults else []
        changes += [((name, *c), {name: each}) for c, each in simpler_values(getattr(record, name))]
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
