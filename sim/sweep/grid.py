"""From `--vary PATH=V1,V2` to a scenario for each point of the grid.

A path goes down the scenario's typed fields, so it reaches those that the file leaves at their
defaults, and a value is read and checked exactly as it would be in the file.
"""

import itertools
import math
import re
import typing
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import attrs

from sim.scenario.load import validate
from sim.scenario.model import BadScenario, Scenario, Step, unknown
from sim.scenario.nodes import Node, parse
from sim.scenario.protocol import protocol_named
from sim.scenario.structure import ValueBuilder, fields_of, is_record, word_among
from sim.text import printable, quoted

POINTS_MAX = 10_000

_EVERY = "*"
_TOKEN = re.compile(r"""(?<![^\s,:\[{])(?:"(?:\\.|[^"\\])*"|'[^']*')|.""", re.DOTALL)
_SCENARIO_KEYS = ("link", "steps")  # with the protocol's own

Place = tuple[str | int, ...]
"""Attributes, keys of maps and indexes, from the scenario down."""


@attrs.frozen
class Axis:
    path: str
    values: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Axis":
        path, _, listed = text.partition("=")
        values = tuple(dict.fromkeys(each.strip() for each in _split(listed)))
        if not (path.strip() and all(values)):
            hint = "write PATH=V1,V2 with no empty value, such as link.delay=1s,10s"
            raise BadScenario(f"--vary {printable(text)}: {hint}")
        return cls(path.strip(), values)


@attrs.frozen
class GridPoint:
    values: Mapping[str, str]  # by path, as they were typed
    scenario: Scenario


def grid(scenario: Scenario, axes: Sequence[Axis]) -> list[GridPoint]:
    """Every combination, with the last axis changing fastest. Raises `BadScenario`."""
    if math.prod(len(axis.values) for axis in axes) > POINTS_MAX:
        raise BadScenario(f"--vary: a grid may have {POINTS_MAX:,} points at most")
    builder = ValueBuilder(protocol_named(scenario.protocol))
    places: dict[str, list[tuple[Place, Any]]] = {}
    for axis in axes:
        with _about(axis.path):
            found = list(_places_in_scenario(scenario, axis.path))
            for other, taken in places.items():
                if any(a[: len(b)] == b[: len(a)] for a, _ in found for b, _ in taken):
                    raise BadScenario(f"--vary {printable(other)} sets that already")
            places[axis.path] = found
    points = []
    for texts in itertools.product(*(axis.values for axis in axes)):
        values, changed = dict(zip(places, texts, strict=True)), scenario
        for path, text in values.items():
            with _about(f"{path}={text}"):
                for place, kind in places[path]:
                    value = builder.value(_node(text), kind, printable(path.rpartition(".")[2]))
                    changed = _replaced(changed, place, value)
        with _about(" --vary ".join(f"{path}={text}" for path, text in values.items())):
            validate(changed)
        points.append(GridPoint(values, changed))
    return points


@contextmanager
def _about(option: str) -> Iterator[None]:
    try:
        yield
    except (BadScenario, ValueError) as error:
        line = f"line {error.line}: " if isinstance(error, BadScenario) and error.line else ""
        raise BadScenario(f"--vary {printable(option)}: {line}{error.args[0]}") from None


def _split(text: str) -> list[str]:
    """At each comma that is outside brackets and quotes."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def _node(text: str) -> Node:
    if text[0] not in "[{\"'":
        return Node(text, 0, plain=True)
    try:
        return _without_lines(parse(b"- " + text.encode(errors="replace")).value[0])  # type: ignore[index]
    except BadScenario as error:
        raise BadScenario(error.cause) from None


def _without_lines(node: Any) -> Node:
    """A line in a complaint would be taken for one of the file."""
    value = node.value
    if isinstance(value, dict):
        value = {key: _without_lines(each) for key, each in value.items()}
    elif isinstance(value, list):
        value = [_without_lines(each) for each in value]
    return Node(value, 0, node.plain)


def _places_in_scenario(scenario: Scenario, path: str) -> Iterator[tuple[Place, Any]]:
    words = re.sub(r"\[(\w+)\]", r".\1", path).split(".")
    if words[0].lower() == "seed":
        raise BadScenario("each point runs under many seeds. Did you mean --seeds or --seed?")
    own_keys = [field.key for field in fields_of(scenario.setup.__class__)]
    if word_among(words[0], [*own_keys, *_SCENARIO_KEYS], "field to vary", 0) in own_keys:
        return _places(scenario.setup, None, words, ("setup",))
    return _places(scenario, None, words, ())


def _places(value: Any, kind: Any, words: list[str], at: Place) -> Iterator[tuple[Place, Any]]:
    """Each place that the rest of a path names, with its type."""
    if isinstance(value, Step):
        yield from _places_in_step(value, words, at)
    elif not words:
        yield at, kind
    elif isinstance(value, dict):
        # A name may itself hold dots.
        names = {key: key.split(".") for key in value}
        matching = [key for key, parts in names.items() if words[: len(parts)] == parts]
        if not matching and words[0] != _EVERY:
            raise unknown("name", words[0], value)
        for key in [max(matching, key=len)] if matching else value:
            rest = words[len(names[key]) if matching else 1 :]
            yield from _places(value[key], typing.get_args(kind)[1], rest, (*at, key))
    elif kind == tuple[Step, ...]:
        index = _step_index(value, words)
        yield from _places(value[index], Step, words[1:], (*at, index))
    elif is_record(type(value)):
        fields = {field.key: field for field in fields_of(value.__class__)}
        field = fields[word_among(words[0], fields, "field", 0)]
        part = getattr(value, field.attribute)
        yield from _places(part, field.type, words[1:], (*at, field.attribute))
    else:
        raise BadScenario(f"the path should end before {quoted(words[0])}")


def _places_in_step(step: Step, words: list[str], at: Place) -> Iterator[tuple[Place, Any]]:
    """The verb may be left out of the path, and so may the field that `verb: VALUE` sets."""
    verb: Any = step.verb
    keys = {field.attribute: field.key for field in fields_of(verb.__class__)}
    words = words[1:] if words and words[0].lower() == verb.word else words
    if not (words or verb.shorthand):
        known = f"Add one of: {', '.join(keys.values())}." if keys else "It has none."
        raise BadScenario(f"the path needs a field of this {verb.word}. {known}")
    return _places(verb, None, words or [keys[verb.shorthand]], (*at, "verb"))


def _step_index(steps: Sequence[Step], words: list[str]) -> int:
    """Steps count from 1, as written: a repeat is one step."""
    number = int(words[0]) if re.fullmatch("[0-9]{1,9}", words[0]) else 0
    wanted = next((word.lower() for word in words if not word.isdigit()), "")
    alike = [str(n) for n, step in enumerate(steps, 1) if step.verb.word == wanted]
    hint = f" A {wanted} is step {', '.join(alike[:20])}." if alike else ""
    if not 1 <= number <= len(steps):
        raise BadScenario(f"name a step by its number, from 1 to {len(steps)}.{hint}")
    verb: Any = steps[number - 1].verb
    own_words = [verb.word, *(field.key for field in fields_of(verb.__class__))]
    if alike and wanted not in own_words:
        raise BadScenario(f"step {number}, counted from 1, is a {verb.word}.{hint}")
    return number - 1


def _replaced(value: Any, place: Place, new: object) -> Any:
    if not place:
        return new
    key, rest = place[0], place[1:]
    if isinstance(key, int):
        return (*value[:key], _replaced(value[key], rest, new), *value[key + 1 :])
    if isinstance(value, dict):
        return {**value, key: _replaced(value[key], rest, new)}
    return attrs.evolve(value, **{key: _replaced(getattr(value, key), rest, new)})
