"""Steps and values made simpler by their types, one change at a time, for the shrinker."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from sim.scenario.model import Repeat, Settle, Step, Wait, written_length
from sim.scenario.structure import field_values, is_record, replaced
from sim.scenario.values import DAY, HOUR, MINUTE, SECOND, Chance, Duration

LABEL_KEY = "as"

Change = tuple[object, ...]
"""Identifies one change to a value: the path to a part of it, and then that part's new value.

A path with no new value means that the part is dropped, or goes back to its default.
"""


def simpler_steps(step: Step) -> Iterator[tuple[Change, Sequence[Step]]]:
    verb = step.verb
    if isinstance(verb, Repeat):
        yield ("once", written_length(verb.steps)), verb.steps
    if isinstance(verb, Wait):
        yield ("settle",), [Step(Settle())]
    if verb.moves_one_transfer:  # Its fields say which one, and that makes a failure readable.
        return
    for change, simpler in simpler_values(verb):
        yield change, [attrs.evolve(step, verb=simpler)]


def simpler_values(value: Any) -> Iterator[tuple[Change, Any]]:
    """Values of the same type that are each one change simpler. No chain of changes is endless."""
    if isinstance(value, dict):
        for key in reversed(value):
            yield (key,), {other: value[other] for other in value if other != key}
        for key in value:
            for change, simpler in simpler_values(value[key]):
                yield (key, *change), {**value, key: simpler}
    elif isinstance(value, tuple) and len(value) > 1:
        for at, item in enumerate(value):
            yield (repr(item),), value[:at] + value[at + 1 :]
    elif is_record(type(value)):
        yield from _simpler_records(value)
    else:
        for number in _simpler_numbers(value):
            yield (number,), number


def _simpler_numbers(value: object) -> Iterator[object]:
    if isinstance(value, Duration):
        yield from (type(value)(n if value > 0 else -n) for n in _rounder_durations(abs(value)))
    elif isinstance(value, Chance) and value < 1:
        yield Chance(1)  # A fault that always fires does not depend on random draws.
    elif type(value) is int:
        yield from (n for n in dict.fromkeys([1, value // 2, value - value // 8]) if 0 < n < value)


def _simpler_records(record: object) -> Iterator[tuple[Change, object]]:
    for change, values in _simpler_fields(record):
        try:
            simpler = replaced(record, values)
        except ValueError:
            continue
        yield change, simpler


def _simpler_fields(record: object) -> Iterator[tuple[Change, dict[str, object]]]:
    """First all fields at their defaults; then each alone at its default, or simpler."""
    given = {
        field: value
        for field, value in field_values(record)
        if value != field.default and field.key != LABEL_KEY  # A label makes a failure readable.
    }
    defaults = {f.attribute: f.default for f in given if f.default is not attrs.NOTHING}
    if len(defaults) > 1:
        yield (), defaults
    for field, value in given.items():
        name = field.attribute
        if name in defaults:
            yield (name,), {name: defaults[name]}
        for change, simpler in simpler_values(value):
            yield (name, *change), {name: simpler}


def _rounder_durations(ms: int) -> Iterator[int]:
    """Durations that are quicker to read: in fewer units, or else shorter."""
    units = (DAY, HOUR, MINUTE, SECOND)
    nearby = [(ms // unit + more) * unit for unit in units for more in (0, 1)]

    def cost(n: int) -> tuple[int, int]:
        return len(re.findall("[a-z]+", str(Duration(n)))), n

    options = {SECOND, 2 * SECOND, MINUTE, HOUR, 2 * HOUR, DAY, 2 * DAY, 8 * DAY, *nearby}
    yield from sorted((n for n in options if n > 0 and cost(n) < cost(ms)), key=cost)
