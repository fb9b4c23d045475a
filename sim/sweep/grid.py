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
from sim.scenario.model import BadScenario, Scenario, Step, TypeHint, unknown
from sim.scenario.nodes import Node, parse
from sim.scenario.protocol import protocol_named
from sim.scenario.structure import ValueBuilder, field_values, is_record, matching_keyword
from sim.text import printable, quoted

POINTS_MAX = 10_000

_EVERY = "*"
_TOKEN = re.compile(r"""(?<![^\s,:\[{])(?:"(?:\\.|[^"\\])*"|'[^']*')|.""", re.DOTALL)
_SCENARIO_KEYS = ("link", "steps")  # with the protocol's own

FieldPath = tuple[str | int, ...]
"""The path from a scenario to one of its values: attributes, keys and indexes."""


@attrs.frozen
class Axis:
    path: str
    values: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Axis":
        path, _, listed = text.partition("=")
        values = tuple(dict.fromkeys(each.strip() for each in _split_values(listed)))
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
    targets: dict[str, list[tuple[FieldPath, TypeHint]]] = {}
    for axis in axes:
        with _errors_about(axis.path):
            found = list(_targets_in_scenario(scenario, axis.path))
            for other, taken in targets.items():
                if any(a[: len(b)] == b[: len(a)] for a, _ in found for b, _ in taken):
                    raise BadScenario(f"--vary {printable(other)} sets that already")
            targets[axis.path] = found
    points = []
    for texts in itertools.product(*(axis.values for axis in axes)):
        values, changed = dict(zip(targets, texts, strict=True)), scenario
        for path, text in values.items():
            field_name = printable(path.rpartition(".")[2])
            with _errors_about(f"{path}={text}"):
                for field_path, kind in targets[path]:
                    value = builder.value(_parse_value(text), kind, field_name)
                    changed = _set_at(changed, field_path, value)
        with _errors_about(" --vary ".join(f"{path}={text}" for path, text in values.items())):
            validate(changed)
        points.append(GridPoint(values, changed))
    return points


@contextmanager
def _errors_about(option: str) -> Iterator[None]:
    try:
        yield
    except (BadScenario, ValueError) as error:
        line = f"line {error.line}: " if isinstance(error, BadScenario) and error.line else ""
        raise BadScenario(f"--vary {printable(option)}: {line}{error.args[0]}") from None


def _split_values(text: str) -> list[str]:
    """At each comma that is outside brackets and quotes."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def _parse_value(text: str) -> Node:
    if text[0] not in "[{\"'":
        return Node(text, 0, plain=True)
    try:
        items = parse(b"- " + text.encode(errors="replace")).value  # Alone, `[]` is an empty file.
    except BadScenario as error:
        raise BadScenario(error.cause) from None
    assert isinstance(items, list)
    return _without_lines(items[0])


def _without_lines(node: Node) -> Node:
    """A line number in an error would be mistaken for a line of the scenario file."""
    value = node.value
    if isinstance(value, dict):
        value = {key: _without_lines(each) for key, each in value.items()}
    elif isinstance(value, list):
        value = [_without_lines(each) for each in value]
    return Node(value, 0, node.plain)


def _targets_in_scenario(scenario: Scenario, path: str) -> Iterator[tuple[FieldPath, TypeHint]]:
    words = re.sub(r"\[(\w+)\]", r".\1", path).split(".")
    if words[0].lower() == "seed":
        raise BadScenario("each point runs under many seeds. Did you mean --seeds or --seed?")
    own_keys = [field.key for field, _ in field_values(scenario.setup)]
    if matching_keyword(words[0], [*own_keys, *_SCENARIO_KEYS], "field to vary") in own_keys:
        return _targets(scenario.setup, None, words, ("setup",))
    return _targets(scenario, None, words, ())


def _targets(
    value: Any, kind: TypeHint, words: list[str], at: FieldPath
) -> Iterator[tuple[FieldPath, TypeHint]]:
    """Each value that the rest of a `--vary` path names, with its type."""
    if isinstance(value, Step):
        yield from _targets_in_step(value, words, at)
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
            yield from _targets(value[key], typing.get_args(kind)[1], rest, (*at, key))
    elif kind == tuple[Step, ...]:
        index = _step_index(value, words)
        yield from _targets(value[index], Step, words[1:], (*at, index))
    elif is_record(type(value)):
        fields = {field.key: (field, part) for field, part in field_values(value)}
        field, part = fields[matching_keyword(words[0], fields, "field")]
        yield from _targets(part, field.type, words[1:], (*at, field.attribute))
    else:
        raise BadScenario(f"the path should end before {quoted(words[0])}")


def _targets_in_step(
    step: Step, words: list[str], at: FieldPath
) -> Iterator[tuple[FieldPath, TypeHint]]:
    """The verb may be left out of the path, and so may the field that `verb: VALUE` sets."""
    verb = step.verb
    keys = {field.attribute: field.key for field, _ in field_values(verb)}
    words = words[1:] if words and words[0].lower() == verb.word else words
    words = words or ([keys[verb.shorthand]] if verb.shorthand else [])
    if not words:
        known = f"Add one of: {', '.join(keys.values())}." if keys else "It has none."
        raise BadScenario(f"the path needs a field of this {verb.word}. {known}")
    return _targets(verb, None, words, (*at, "verb"))


def _step_index(steps: Sequence[Step], words: list[str]) -> int:
    """Steps count from 1, as written: a repeat is one step."""
    number = int(words[0]) if re.fullmatch("[0-9]{1,9}", words[0]) else 0
    wanted = next((word.lower() for word in words if not word.isdigit()), "")
    numbers = [str(n) for n, step in enumerate(steps, 1) if step.verb.word == wanted]
    hint = f" A {wanted} is step {', '.join(numbers[:20])}." if numbers else ""
    if not 1 <= number <= len(steps):
        raise BadScenario(f"name a step by its number, from 1 to {len(steps)}.{hint}")
    verb = steps[number - 1].verb
    own_words = [verb.word, *(field.key for field, _ in field_values(verb))]
    if numbers and wanted not in own_words:
        raise BadScenario(f"step {number}, counted from 1, is a {verb.word}.{hint}")
    return number - 1


def _set_at(value: Any, field_path: FieldPath, new: object) -> Any:
    if not field_path:
        return new
    key, rest = field_path[0], field_path[1:]
    if isinstance(key, int):
        return (*value[:key], _set_at(value[key], rest, new), *value[key + 1 :])
    if isinstance(value, dict):
        return {**value, key: _set_at(value[key], rest, new)}
    return attrs.evolve(value, **{key: _set_at(getattr(value, key), rest, new)})
