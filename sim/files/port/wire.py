"""Requests and answers as JSON values, and the check that an answer has the right form."""

import functools
import types
import typing
from collections.abc import Callable
from typing import Any, Literal

import attrs

from sim.files.port.requests import camel_case
from sim.text import printable


class WrongForm(Exception):
    """Says which part of an answer is wrong, and how."""


@functools.cache
def _keys(cls: type) -> tuple[tuple[str, str], ...]:
    """Each attribute with its JSON key."""
    names = [field.name for field in attrs.fields(cls)]
    return tuple((n, "from" if n == "sender" else camel_case(n.removesuffix("_ms"))) for n in names)


def to_json(record: Any) -> dict[str, Any]:
    """A record's fields, less those that are None."""
    pairs = [(key, getattr(record, name)) for name, key in _keys(record.__class__)]
    return {key: value for key, value in pairs if value is not None}


Reader = Callable[[Any, str], Any]
"""Takes a value and where it is in the answer. Gives the typed value, or raises `WrongForm`."""


@functools.cache
def reader_for(kind: Any) -> Reader:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is None:
        return lambda value, where: None
    if origin in (types.UnionType, typing.Union):
        return _union_reader(arguments)
    if origin is tuple:
        return _list_reader(reader_for(arguments[0]))
    if origin is Literal:
        wanted = " or ".join(f'"{each}"' for each in arguments)
        return lambda value, where: value if value in arguments else _wrong(value, where, wanted)
    if kind is int:
        return _read_number
    if kind in (str, bool):
        wanted = "a string" if kind is str else "true or false"
        return lambda value, where: (
            value if isinstance(value, kind) else _wrong(value, where, wanted)
        )
    return _record_reader(kind)


def _read_number(value: Any, where: str) -> int:
    is_number = type(value) in (int, float) and abs(value) < 2**64
    return int(value) if is_number else _wrong(value, where, "a number")


def _union_reader(options: tuple[Any, ...]) -> Reader:
    optional = type(None) in options
    readers = [reader_for(each) for each in options if each is not type(None)]

    def read(value: Any, where: str) -> Any:
        if value is None and optional:
            return None
        return readers[0 if isinstance(value, str) else -1](value, where)  # a string, or a list

    return read


def _list_reader(read_item: Reader) -> Reader:
    def read(value: Any, where: str) -> Any:
        # Some languages cannot tell an empty list from an empty object.
        if not isinstance(value, list | tuple) and value != {}:
            _wrong(value, where, "a list")
        return tuple([read_item(each, f"{where}[{at}]") for at, each in enumerate(value)])

    return read


def _record_reader(cls: type) -> Reader:
    fields = [
        (name, key, reader_for(field.type), field.default is attrs.NOTHING)
        for (name, key), field in zip(_keys(cls), attrs.fields(cls), strict=True)
    ]

    def read(value: Any, where: str) -> Any:
        given = to_json(value) if isinstance(value, cls) else {} if value in (None, []) else value
        if not isinstance(given, dict):
            _wrong(value, where, "an object")
        return cls(
            **{
                name: read_field(given.get(key), f"{where}.{key}")
                for name, key, read_field, required in fields
                if required or given.get(key) is not None
            }
        )

    return read


def _wrong(value: Any, where: str, wanted: str) -> typing.NoReturn:
    found = "missing" if value is None else printable(repr(value), 80)
    raise WrongForm(f"{where} is {found}, and should be {wanted}")
