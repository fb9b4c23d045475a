"""Requests to a server. With no redirects and no proxies, the token goes nowhere else."""

from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import orjson

from messages.dm.routes import ROUTE_HEADER, Json
from messages.service import Busy, Message, Offline, Refused, Send, limits

TIMEOUT_S = 8  # below the outbox's deadline for an attempt
# In an answer that is not a route's, these statuses mean that the server was not reached.
_NOT_REACHED = {*range(400), 401, 403, 404, 405, 501, 502}


class NoAnswer(Busy):
    """The request left, and the connection broke or timed out."""


class Client:
    """A call raises `Refused`, `Offline` if the server is away, or `Busy` if a repeat may work."""

    def __init__(self, url: str, token: str) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("it must begin with http:// or https://")
        self._connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._host, self._prefix = parts.hostname, quote(parts.path.rstrip("/"), safe="/%")
        self._port = parts.port or self._connect.default_port
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def call(self, method: str, *path: str, body: Json | None = None, **query: object) -> Json:
        try:
            target = "".join(f"/{quote(each, safe='')}" for each in path)
            given = urlencode({name: value for name, value in query.items() if value is not None})
            data = None if body is None else orjson.dumps(body)
        except (UnicodeError, orjson.JSONEncodeError):
            raise Refused(422, "validation_error", "an argument is not valid UTF-8") from None
        status, is_ours, text = self.exchange(method, f"{target}?{given}", data)
        if is_ours:
            answer: Json = orjson.loads(text)
            if status == 200:
                return answer
            code, detail = answer["error"]["code"], answer["error"]["message"]
        else:
            code, detail = "bad_answer", f"HTTP {status} from DM_URL, but not from a dm server"
            if status in _NOT_REACHED:
                raise Offline(detail)
        if detail == "no such conversation" and ":" not in "".join(path):
            detail += "; a direct one is written c:NAME"
        if 400 <= status < 500 and status not in (408, 429):
            raise Refused(status, code, detail)
        raise Busy(detail)

    def paged(self, path: str, **query: Any) -> Iterator[Json]:
        """The items of every page of `feed` or of `conversations`."""
        field, key = ("events", "id") if path == "feed" else (path, "conversation")
        while True:
            yield from (page := self.call("GET", path, limit=limits.PAGE_MAX, **query)[field])
            if len(page) < limits.PAGE_MAX:
                return
            query["after"] = page[-1][key]

    def send(self, request: Send) -> Message:
        """The transport for an `Outbox`."""
        body = {"key": request.key, "body": request.body, "folds": request.folds}
        answer = self.call("POST", "conversations", request.conversation, "messages", body=body)
        return Message.from_json(answer)

    def exchange(self, method: str, target: str, data: bytes | None) -> tuple[int, bool, bytes]:
        """The status, whether one of dm's routes answered, and the body."""
        # A new connection for each call: a failure to connect then proves that nothing was sent.
        try:
            connection = self._connect(self._host, self._port, timeout=TIMEOUT_S)
            connection.connect()
        except (OSError, HTTPException, UnicodeError) as error:
            raise Offline(f"cannot reach {self._host}:{self._port}: {error}") from None
        try:
            with closing(connection):
                connection.request(method, self._prefix + target, data, self._headers)
                response = connection.getresponse()
                return response.status, ROUTE_HEADER in response.headers, response.read()
        except (OSError, HTTPException) as error:
            raise NoAnswer(f"no answer from {self._host}:{self._port}: {error}") from None
