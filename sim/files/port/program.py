"""An implementation in any language: a program that speaks JSON lines on its standard streams."""

import functools
import multiprocessing.util
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import orjson

from sim.files.port.child import Child, Misbehaved, log_lines
from sim.files.port.host import DiskError, FileTooLarge, Host, Process, Refusal
from sim.files.port.requests import Request, camel_case
from sim.files.port.time_limit import START_TIME_S, TimedOut, TimeLimit
from sim.files.port.wire import WrongForm, reader_for, to_json
from sim.kernel.files import Crash, FileTree
from sim.target import BadTarget, ImplementationFailed
from sim.text import printable

OPERATIONS_MAX = 100_000  # in one request
_LOG_FIRST_LINES, _LOG_LAST_LINES = 4, 6  # Some languages give the error first, and some last.

_HELLO = {"call": "hello", "version": 1}
_call_name = functools.cache(camel_case)


class Pool:
    """The processes of one command. Each serves one engine run at a time, and many in turn."""

    def __init__(self, command: str, shows_log: bool) -> None:
        self.command = command
        self.limit = TimeLimit()
        self._shows_log = shows_log
        self._children: list[Child] = []
        self._idle: list[Child] = []
        self._owner: int | None = None
        self._supports: tuple[str, ...] = ()

    def supports(self) -> tuple[str, ...]:
        child = self._take()
        self._idle.append(child)
        return self._supports

    @contextmanager
    def launch(self, host: Host) -> Iterator[Process]:
        child = self._take()
        try:
            yield _Conversation(self, child, host).request
        finally:
            if child.alive:
                self._idle.append(child)

    def _take(self) -> Child:
        if self._owner != os.getpid():  # A forked worker leaves its parent's processes alone.
            self._owner, self._children, self._idle = os.getpid(), [], []
            multiprocessing.util.Finalize(None, self.close, exitpriority=0)  # also in workers
        if self._idle:
            return self._idle.pop()
        child = Child(self.command, shows_log=self._shows_log)
        self._children = [*(each for each in self._children if each.alive), child]
        try:
            result = _result(_exchange(child, _HELLO, time.monotonic() + START_TIME_S)) or {}
            listed = (result.get("supports") or ()) if isinstance(result, dict) else result
            self._supports = reader_for(tuple[str, ...])(listed, "ok.supports")
        except (Misbehaved, TimedOut, WrongForm, Refusal) as error:
            raise BadTarget(self.failure(child, error, _HELLO, START_TIME_S)) from None
        return child

    def failure(self, child: Child, error: BaseException, request: object, limit_s: float) -> str:
        """End a process that has failed, and say what it did."""
        child.end()
        lines = [f"{self.command} {error}.", f"request: {orjson.dumps(request).decode()}"]
        if type(error) is TimedOut:
            lines[0] = f"{self.command} did not answer within {limit_s:g} s."
            if child.unread:
                what = "not yet read" if b"\n" in child.unread else "with no newline after it"
                lines.append(f"stdout, {what}: {_shown(bytes(child.unread))}")
            elif request is _HELLO:
                lines[0] += " Does it flush its output after each line?"
        elif type(error) is WrongForm:
            lines[0] = f"{self.command} gave an answer in which {error}."
            lines.append(f"answer: {_shown(child.last_line)}")
        elif type(error) is Refusal:
            lines[0] = f"{self.command} refused to say what it supports."
        log = log_lines(child.log) or ["(nothing)"]
        if len(log) > _LOG_FIRST_LINES + _LOG_LAST_LINES + 1:
            log[_LOG_FIRST_LINES:-_LOG_LAST_LINES] = ["..."]
        lines += [f"stderr: {line}" for line in log]
        return "\n".join(printable(line, 400) for line in lines)

    def close(self) -> None:
        for child in self._children:
            child.end()
        self._children, self._idle = [], []


pool_for = functools.cache(Pool)


def _exchange(child: Child, message: object, deadline: float) -> dict[str, Any]:
    line = child.exchange(orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE), deadline)
    try:
        answer = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise Misbehaved(f"printed a line that {_flaw(line, error)}") from None
    if type(answer) is not dict:
        raise Misbehaved(f"printed a line that is not a JSON object: {_shown(line)}")
    return answer


def _flaw(line: bytes, error: orjson.JSONDecodeError) -> str:
    """The fault may be far into a long line, so the part around it is shown."""
    try:
        text = line.decode()
    except UnicodeDecodeError as bad:
        return f"is not UTF-8, at the end of: {line[max(0, bad.start - 60) : bad.end]!r}"
    if not text.startswith("{"):
        return f"is not a JSON object: {_shown(line)}"
    start = max(0, error.pos - 60)
    return f"is not a JSON object ({error.msg}): {'…' * (start > 0)}{printable(text[start:], 100)}"


def _shown(line: bytes) -> str:
    return printable(line[:800].decode(errors="replace"), 200)


def _result(answer: dict[str, Any]) -> Any:
    if "refused" in answer:
        text = reader_for(str)
        raise Refusal(text(answer["refused"], "refused"), text(answer.get("reason"), "reason"))
    if "ok" not in answer:
        raise Misbehaved(
            f'printed an object with no "ok", "refused" or "op": {_shown(orjson.dumps(answer))}'
        )
    return answer["ok"]


class _Conversation:
    """One engine run on one process."""

    def __init__(self, pool: Pool, child: Child, host: Host) -> None:
        self._pool = pool
        self._child = child
        self._host = host
        self._roster: object = None  # as last sent
        self._after_crash: FileTree | None = None

    def request(self, request: Request) -> Any:
        host = self._host
        message = {"call": _call_name(request.method), "now": host.now_ms, **to_json(request)}
        if host.changed:
            message["changed"] = host.changed
        if host.roster is not self._roster:
            self._roster = host.roster
            message["roster"] = [to_json(entry) for entry in host.roster]
        limit, self._child.log = self._pool.limit, b""
        began, limit_s = time.monotonic(), limit.seconds
        try:
            answer = self._answer_to(message, began + limit_s)
            limit.note_answer(began)
            if self._after_crash is None:
                return reader_for(request.answer)(_result(answer), "ok")
        except (Misbehaved, TimedOut, WrongForm) as error:
            if type(error) is TimedOut:
                limit.note_hang()
            message.pop("roster", None)
            failure = self._pool.failure(self._child, error, message, limit_s)
            raise ImplementationFailed(failure) from None
        except Refusal:
            raise
        except BaseException:
            self._child.end()  # It is in the middle of a request, and of no use to another run.
            raise
        raise Crash

    def _answer_to(self, message: dict[str, Any], deadline: float) -> dict[str, Any]:
        for _ in range(OPERATIONS_MAX):
            answer = _exchange(self._child, message, deadline)
            if "op" not in answer:
                return answer
            try:
                message = self._serve(answer)
            except FileTooLarge:
                message = {"error": "tooLarge"}
            except FileExistsError:
                message = {"error": "exists"}
            except DiskError as error:
                message = {"error": error.fault}
            except ValueError as error:
                raise Misbehaved(f"gave a bad path: {error}") from None
        raise Misbehaved(f"made over {OPERATIONS_MAX:,} file operations in one request")

    def _serve(self, asked: dict[str, Any]) -> dict[str, Any]:
        op, path = asked["op"], reader_for(str)(asked.get("path"), "path")
        host, scratch = self._host, self._after_crash
        if op == "read":
            limit = reader_for(int | None)(asked.get("limit"), "limit")
            data = scratch.files.get(path) if scratch else host.read(path, limit)
            return {"error": "missing"} if data is None else {"text": data.decode(errors="replace")}
        if op == "list":
            return {"names": list(scratch.names(path.rstrip("/")) if scratch else host.list(path))}
        if op == "write":
            text = reader_for(str)(asked.get("text"), "text")
            self._change(path, text.encode(), asked.get("exclusive") is True)
        elif op == "remove":
            self._change(path, None, False)
        elif op == "warn":
            if not scratch:
                host.warn(path)
        else:
            raise WrongForm(
                f"op is {printable(repr(op), 40)}, and should be read, write, remove, list or warn"
            )
        return {}

    def _change(self, path: str, data: bytes | None, exclusive: bool) -> None:
        """After a crash the program finishes its request on a copy of the disk, which is dropped.

        So it needs no code for crashes, and its process can be used again.
        """
        if self._after_crash is None:
            try:
                if data is None:
                    return self._host.remove(path)
                return self._host.write(path, data, exclusive=exclusive)
            except Crash as crash:
                self._after_crash = FileTree()
                for each, content in crash.args[0].items():
                    self._after_crash.store(each, content)
        return self._after_crash.store(path, data)
