"""The MCP server's stdin and stdout. Only they can tell whether an answer reached the client.

An answer's messages are marked read, and its notices removed, once the answer has been written.
A client discards the answer to a request that it has cancelled, so a cancellation that arrives
after the answer undoes all that.
"""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

import anyio
import orjson

from messages.real.log import StderrLog

T = TypeVar("T")
Undo = Callable[[], None]
Spend = Callable[[], Undo]

_REMEMBERED_MAX = 256  # requests


class _Unwritten(NamedTuple):
    """An answer that is on its way to stdout."""

    request_id: str
    spend: Spend


class Stdio:
    """Passed to the SDK as both its input file and its output file."""

    def __init__(self) -> None:
        # Not `sys.stdin`: Python cannot exit while a thread is blocked in reading that.
        self._input = os.fdopen(os.dup(0), "rb")
        self._unwritten: _Unwritten | None = None
        self._written = anyio.Event()
        self._cancelled: dict[str, None] = {}  # request ids, oldest first
        self._answered: dict[str, Undo] = {}

    async def wait_for_last_answer(self) -> None:
        """Wait until it is written, so that the next answer does not repeat its notices."""
        while self._unwritten:
            await self._written.wait()

    def spend_when_written(self, request_id: str, spend: Spend) -> None:
        if request_id not in self._cancelled:
            self._unwritten, self._written = _Unwritten(request_id, spend), anyio.Event()

    async def __aiter__(self) -> AsyncIterator[str]:
        while line := await anyio.to_thread.run_sync(self._input.readline, abandon_on_cancel=True):
            if b"cancelled" in line:
                match _parsed(line):
                    case {"method": "notifications/cancelled", "params": {"requestId": id}}:
                        self._cancel(str(id) if isinstance(id, int | str) else "")
            yield line.decode(errors="replace")

    async def write(self, line: str) -> None:
        await anyio.to_thread.run_sync(_write_all, line.encode())
        if self._unwritten and "method" not in (answer := _parsed(line)):
            request_id = str(answer.get("id"))
            if (spend := self._take_unwritten(request_id)) and "result" in answer:
                try:
                    self._answered[request_id] = spend()
                except OSError as error:
                    StderrLog().warning("not_marked_read", reason=str(error))
                _drop_oldest_if_full(self._answered)

    async def flush(self) -> None:
        """`write` is unbuffered."""

    def _cancel(self, request_id: str) -> None:
        self._cancelled[request_id] = None
        _drop_oldest_if_full(self._cancelled)
        self._take_unwritten(request_id)
        if undo := self._answered.pop(request_id, None):
            with suppress(OSError):
                undo()

    def _take_unwritten(self, request_id: str) -> Spend | None:
        if self._unwritten is None or self._unwritten.request_id != request_id:
            return None
        spend, self._unwritten = self._unwritten.spend, None
        self._written.set()
        return spend


def _parsed(line: str | bytes) -> dict[str, object]:
    with suppress(ValueError):
        if isinstance(found := orjson.loads(line), dict):
            return found
    return {}


def _write_all(data: bytes) -> None:
    while data:
        data = data[os.write(1, data) :]


def _drop_oldest_if_full(recent: dict[str, T]) -> None:
    if len(recent) > _REMEMBERED_MAX:
        del recent[next(iter(recent))]
