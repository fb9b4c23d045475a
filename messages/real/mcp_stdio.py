"""The MCP server's stdin and stdout, which alone can tell whether an answer reached the client.

What an answer uses up is spent once the answer is written. A client discards the answer to a
request that it has cancelled, so a cancellation that crosses the answer gives it all back.
"""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

import anyio
import orjson

from messages.real.log import StderrLog

Undo = Callable[[], None]
Spend = Callable[[], Undo]

_REMEMBERED_MAX = 256  # requests


class Stdio:
    """Stands for both of the SDK's text files."""

    def __init__(self) -> None:
        # Not `sys.stdin`: Python cannot exit while a thread is blocked in reading that.
        self._input = os.fdopen(os.dup(0), "rb")
        self._unwritten: tuple[str, Spend] | None = None  # with the request's id
        self._settled = anyio.Event()
        self._cancelled: dict[str, None] = {}
        self._answered: dict[str, Undo] = {}

    async def wait_until_settled(self) -> None:
        """Wait for the last answer, so that the next one does not hand the same things over."""
        while self._unwritten:
            await self._settled.wait()

    def spend_when_written(self, request_id: str, spend: Spend) -> None:
        if request_id not in self._cancelled:
            self._unwritten, self._settled = (request_id, spend), anyio.Event()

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
                _trim(self._answered)

    async def flush(self) -> None:
        """`write` keeps nothing back."""

    def _cancel(self, request_id: str) -> None:
        self._cancelled[request_id] = None
        _trim(self._cancelled)
        self._take_unwritten(request_id)
        if undo := self._answered.pop(request_id, None):
            with suppress(OSError):
                undo()

    def _take_unwritten(self, request_id: str) -> Spend | None:
        if self._unwritten is None or self._unwritten[0] != request_id:
            return None
        (_, spend), self._unwritten = self._unwritten, None
        self._settled.set()
        return spend


def _parsed(line: str | bytes) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(found := orjson.loads(line), dict):
            return found
    return {}


def _write_all(data: bytes) -> None:
    while data:
        data = data[os.write(1, data) :]


def _trim(recent: dict[str, Any]) -> None:
    if len(recent) > _REMEMBERED_MAX:
        del recent[next(iter(recent))]
