"""The two sides of the port: the `Host` that the simulator serves, and an `Implementation`."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, Protocol

import attrs

from sim.files.port.requests import Request

DiskFault = Literal["readOnly", "unreadable", "gone"]


class Refusal(Exception):
    """An implementation raises this to refuse a call."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(code, reason)
        self.code = code
        self.reason = reason


class FileTooLarge(OSError):
    """The file is past the limit that the read was given, and was not loaded."""


class DiskError(OSError):
    """The world's disk failed. Only an implementation that supports `diskFaults` meets this."""

    def __init__(self, fault: DiskFault) -> None:
        super().__init__(fault)
        self.fault = fault


@attrs.frozen
class RosterEntry:
    engine: str
    name: str
    kind: Literal["agent", "person"]
    account: str
    agent: str | None = None  # its handle
    since_ms: int | None = None  # the start of an agent's session, by its engine's clock


class Host(Protocol):
    """One process's view of its device. Paths are relative to the world's `/source`."""

    now_ms: int  # the engine's clock, which stands still during a request
    changed: Sequence[str]  # the paths that others wrote or removed since the previous request

    @property
    def roster(self) -> tuple[RosterEntry, ...]:
        """Everyone on the world, with this request's join, rename or leave already made."""

    def read(self, path: str, limit: int | None = None) -> bytes | None:
        """A file's bytes, or None if there is no such file. May raise `FileTooLarge`."""

    def write(self, path: str, data: bytes, *, exclusive: bool = False) -> None:
        """Store a file atomically. With `exclusive`, a taken path raises `FileExistsError`."""

    def remove(self, path: str) -> None:
        """Remove a file, if it is there."""

    def list(self, folder: str) -> Collection[str]:
        """The names of a folder's files and subfolders."""

    def warn(self, path: str) -> None:
        """Log a warning about a file."""


Process = Callable[[Request], Any]
"""A running implementation. It gives each request's answer, or raises `Refusal`."""


@attrs.frozen
class Implementation:
    supports: frozenset[str]
    launch: Callable[[Host], AbstractContextManager[Process]]
