"""From YAML nodes to typed values, following the annotations of the scenario's classes."""

import functools
import re
import types
import typing
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, Literal, TypeVar

import attrs

from sim.scenario.model import (
    COMMON_VERBS,
    BadEntry,
    BadScenario,
    Link,
    Step,
    TypeHint,
    Verb,
    unknown,
)
from sim.scenario.nodes import Node
from sim.scenario.protocol import Protocol
from sim.text import quoted

_BOOLEANS = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}
_STEP_KEYS = ("expect", "expect_order", "refused")
_NULLS = ("", "~", "null", "none")

T = TypeVar("T")


@attrs.frozen
class Field:
    attribute: str
    key: str  # as a scenario spells it
    type: TypeHint
    default: object  # attrs.NOTHING if it is required


def _fields_of(cls: type) -> tuple[Field, ...]:
    ordered = sorted(attrs.fields(cls), key=lambda field: field.kw_only)
    return tuple(
        Field(f.name, f.metadata.get("key", f.name.removesuffix("_")), f.type, f.default)
        for f in ordered
    )


fields_of: Callable[[type], tuple[Field, ...]] = functools.cache(_fields_of)


def field_values(record: object) -> Iterator[tuple[Field, object]]:
    return ((field, getattr(record, field.attribute)) for field in fields_of(type(record)))


def replaced(record: T, values: Mapping[str, object]) -> T:
    """`attrs.evolve`, for a record whose class is known only at run time."""
    return attrs.evolve(record, **values)  # type: ignore[misc]


def is_record(cls: type) -> bool:
    """Whether a scenario writes it as a map of its fields, and not as one piece of text."""
    return attrs.has(cls) and not hasattr(cls, "parse")


def matching_keyword(
    text: str, keywords: Collection[str], what: str, line: int | None = None
) -> str:
    """The keyword that `text` spells, ignoring letter case, hyphens, underscores and spaces."""
    if text in keywords:
        return text
    for keyword in keywords:
        if re.sub("[-_ ]", "", keyword.lower()) == re.sub("[-_ ]", "", text.lower()):
            return keyword
    raise unknown(what, text, keywords, line)


def map_entries(node: Node, keys: Collection[str], what: str) -> dict[str, Node]:
    """A map's entries under their proper keys. A bare key with nothing after it is an empty map."""
    if node.value == "" and node.plain:
        return {}
    if not isinstance(node.value, dict):
        raise BadScenario(f"{what} takes a map, such as {{{next(iter(keys), '')}: ...}}", node.line)
    for text, value in node.value.items():
        if text in _STEP_KEYS:
            raise BadScenario(f"{text} belongs on a line of its own, below the verb", value.line)
    return _by_keyword(node.value, keys, f"{what} field")


def _by_keyword(pairs: Mapping[str, Node], keys: Collection[str], what: str) -> dict[str, Node]:
    found = {}
    for text, value in pairs.items():
        key = matching_keyword(text, keys, what, value.line)
        if key in found:
            raise BadScenario(f"{quoted(key)} is given twice", value.line)
        found[key] = value
    return found


class ValueBuilder:
    """In its methods, `kind` is a type annotation, and `what` names the value in an error."""

    def __init__(self, protocol: Protocol) -> None:
        self._protocol = protocol
        self._verbs: dict[str, type[Verb]] = {v.word: v for v in (*COMMON_VERBS, *protocol.verbs)}
        self._step_keys = dict.fromkeys([*self._verbs, *_STEP_KEYS])

    def value(self, node: Node, kind: TypeHint, what: str) -> Any:
        if kind is str:
            return self._text(node, what)
        if kind is Step:
            return self._step(node)
        if kind is Link:
            return self._link(node, what)
        origin: object = typing.get_origin(kind)
        arguments = typing.get_args(kind)
        if origin in (types.UnionType, typing.Union):
            return self.value(node, _union_member_for(node, arguments), what)
        if origin is Literal:
            text = self._text(node, what)
            return matching_keyword(text, arguments, f"value for {what}:", node.line)
        if origin in (tuple, list):
            if not isinstance(node.value, list):
                raise BadScenario(f"{what} takes a list, such as [a, b] or []", node.line)
            what = f"each item of {what}" if _is_tuple(arguments[0]) else what
            return tuple([self.value(each, arguments[0], what) for each in node.value])
        if origin is dict:
            if not isinstance(node.value, dict):
                raise BadScenario(f"{what} takes a map, such as {{name: ...}}", node.line)
            return {k: self.value(v, arguments[1], quoted(k)) for k, v in node.value.items()}
        if typing.is_typeddict(kind):
            return self._expected_map(node, typing.get_type_hints(kind), what)
        if is_record(kind):
            given = map_entries(node, [field.key for field in fields_of(kind)], what)
            return self.build(kind, given, what, node.line)
        return self._scalar(self._text(node, what), kind, what, node.line)

    def build(
        self, cls: type[T], given: Mapping[str, Node], what: str, line: int, **values: object
    ) -> T:
        """An instance of `cls`, from the `given` nodes and any `values` that are known already."""
        for field in fields_of(cls):
            if field.key in given:
                node = given[field.key]
                name = what if field.attribute == getattr(cls, "shorthand", None) else field.key
                blank = node.value == field.default == ""
                values[field.attribute] = "" if blank else self.value(node, field.type, name)
            elif field.default is attrs.NOTHING and field.attribute not in values:
                raise BadScenario(f"{what} needs {quoted(field.key)}", line)
        try:
            return cls(**values)
        except BadEntry as error:
            nodes = given[error.field].value
            line = nodes[error.key].line if isinstance(nodes, dict) else line
            raise BadScenario(str(error), line) from None
        except ValueError as error:
            raise BadScenario(f"{what}: {error}", line) from None

    def _link(self, node: Node, what: str) -> Link:
        cls = self._protocol.link
        keys = [*(field.key for field in fields_of(cls)), *self._protocol.ignored_link_keys]
        return self.build(cls, map_entries(node, keys, what), what, node.line)

    def _text(self, node: Node, what: str) -> str:
        if not isinstance(node.value, str):
            raise BadScenario(f"{what} takes one value. If this is text, quote it.", node.line)
        if node.plain and not node.value:
            raise BadScenario(f"{what} has no value", node.line)
        return node.value

    def _scalar(self, text: str, kind: TypeHint, what: str, line: int) -> object:
        if kind is bool:
            if text.lower() not in _BOOLEANS:
                raise BadScenario(f"{what} cannot be {quoted(text)}: write true or false", line)
            return _BOOLEANS[text.lower()]
        try:
            return _whole_number(text) if kind is int else kind.parse(text)
        except ValueError as error:
            raise BadScenario(f"{what} cannot be {quoted(text)}: {error}", line) from None

    def _expected_map(
        self, node: Node, kinds: Mapping[str, TypeHint], what: str
    ) -> dict[str, object]:
        """An expected map: any of its keys, and null where the type allows None."""
        found = {}
        for key, entry in map_entries(node, kinds, what).items():
            is_none = type(None) in typing.get_args(kinds[key]) and _is_null(entry)
            found[key] = None if is_none else self.value(entry, kinds[key], key)
        return found

    def _step(self, node: Node) -> Step:
        if isinstance(node.value, list):
            raise BadScenario("a step is a verb, such as settle or wait: 2s", node.line)
        no_arguments = Node("", node.line, plain=True)
        pairs = node.value if isinstance(node.value, dict) else {node.value: no_arguments}
        given = _by_keyword(pairs, self._step_keys, "verb")
        expect, order, refused = (given.pop(key, None) for key in _STEP_KEYS)
        if expect and order:
            raise BadScenario("give expect or expect_order, not both", order.line)
        expect = expect or order
        if len(given) != 1:
            hint = "Begin each with its own dash." if given else "Remove the dash before it."
            raise BadScenario(f"a step has one verb, and this has {len(given)}. {hint}", node.line)
        [(word, arguments)] = given.items()
        cls = self._verbs[word]
        if expect and (cls.expects is None or refused):
            raise BadScenario(f"this {word} gives no answer to expect", expect.line)
        if order and not _is_tuple(cls.expects):
            raise BadScenario(f"{word} gives no list, so its answer has no order", order.line)
        if refused and not cls.is_call:
            raise BadScenario(f"{word} is not a call, so it cannot be refused", refused.line)
        if cls.shorthand and not isinstance(arguments.value, dict):
            verb = self.build(cls, {cls.shorthand: arguments}, word, node.line)
        else:
            verb = self.value(arguments, cls, word)
        return Step(
            verb,
            self.value(expect, cls.expects, "expect") if expect else None,
            self._refusal(refused) if refused else None,
            node.line,
            in_order=order is not None,
        )

    def _refusal(self, node: Node) -> str:
        code = self._text(node, "refused")
        return matching_keyword(code, self._protocol.refusals, "refusal", node.line)


def _union_member_for(node: Node, options: Iterable[TypeHint]) -> TypeHint:
    """The member of a union that has the node's shape, or else the first."""
    options = [option for option in options if option is not type(None)]
    for option in options:
        is_map = isinstance(option, type) and is_record(option)
        if isinstance(node.value, list if _is_tuple(option) else dict if is_map else str):
            return option
    return options[0]


def _is_tuple(kind: object) -> bool:
    return typing.get_origin(kind) is tuple


def _is_null(node: Node) -> bool:
    return node.plain and str(node.value).lower() in _NULLS


def _whole_number(text: str) -> int:
    if not re.fullmatch(r"\+?(?:[0-9]{1,19}|[0-9]{1,3}(?:[_,][0-9]{3}){1,5})", text):
        raise ValueError("write a whole number, 0 or more")
    return int(text.replace(",", ""))
