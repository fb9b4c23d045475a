"""JSON files as typed values. Whatever does not fit raises `ValueError`."""

from codecs import BOM_UTF8
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

import orjson

from messages.disk import Disk, TooLarge

T = TypeVar("T")
Fields = Mapping[str, Any]


def encode(fields: Fields) -> bytes:
    """The fields as stored, less those that are None."""
    data = orjson.dumps({name: value for name, value in fields.items() if value is not None})
    return bytes(memoryview(data))  # orjson's own result holds on to a far larger buffer.


def decode(data: bytes) -> Fields:
    return checked(orjson.loads(data.removeprefix(BOM_UTF8)), dict)


def checked(value: object, kind: type[T]) -> T:
    if type(value) is not kind:
        raise ValueError(f"expected {kind.__name__}")
    return value


def strings(value: object) -> tuple[str, ...]:
    return tuple([checked(each, str) for each in checked(value, list)])


def optional_stamp(fields: Fields, name: str) -> int | None:
    return stamp(fields[name]) if name in fields else None


def stamp(value: object) -> int:
    # The parser has refused NaN and the infinities. A boolean is an int only to `isinstance`.
    if type(value) is not int and type(value) is not float:
        raise ValueError("expected a number")
    if abs(value) >= 2**63:
        raise ValueError("expected a time")
    return int(value)


class LocalFile(Generic[T]):
    """A file of device state. One that is missing, too large or damaged reads as `default`.

    Other processes write it too, so it is read every time, and decoded when its bytes differ.
    """

    def __init__(
        self,
        disk: Disk,
        path: str,
        from_fields: Callable[[Fields], T],
        default: T,
        limit: int | None = None,
    ) -> None:
        self._disk = disk
        self._path = path
        self._from_fields = from_fields
        self._default = default
        self._limit = limit
        self._data: bytes | None = None
        self._value = default

    def load(self) -> T:
        try:
            data = self._disk.read(self._path, self._limit)
            if data != self._data:
                self._value = self._from_fields(decode(data))
            self._data = data  # A disk may give this very object again, which compares at once.
        except (FileNotFoundError, TooLarge, ValueError):
            return self._default
        return self._value

    def save(self, value: T, data: bytes) -> None:
        self._disk.write(self._path, data)
        self._data, self._value = data, value
