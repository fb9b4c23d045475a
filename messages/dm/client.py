"""Requests to a server. With no redirects and no proxies, the token goes nowhere else."""

from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import quote, urlencode, urlsplit

import orjson

from messages.dm.wire import Json
from messages.service import Busy, Message, Offline, Refused, Send

TIMEOUT_S = 8  # below the outbox's deadline for an attempt


class Client:
    """A call raises `Refused`, `Offline` if the server is away, or `Busy` if a repeat may work."""

    def __init__(self, url: str, token: str) -> None:
        """Raises `ValueError` for a URL that is not http or https."""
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
        status, text = self.exchange(method, f"{target}?{given}" if given else target, data)
        try:
            answer: Json = orjson.loads(text)
            if status == 200 and isinstance(answer, dict):
                return answer
            code, detail = answer["error"]["code"], answer["error"]["message"]
        except (ValueError, LookupError, TypeError):
            code, detail = "bad_answer", f"HTTP {status}, and not from a dm server"
        if status == 502:
            raise Offline("the proxy cannot reach the server")
        if 400 <= status < 500 and status not in (408, 429):
            raise Refused(status, code, detail)
        raise Busy(detail)

    def send(self, request: Send) -> Message:
        """The transport for an `Outbox`."""
        body = {"key": request.key, "body": request.body, "folds": request.folds}
        answer = self.call("POST", "conversations", request.conversation, "messages", body=body)
        try:
            return Message.from_json(answer)
        except (LookupError, TypeError):
            raise Busy("the answer is not from a dm server") from None

    def exchange(self, method: str, target: str, data: bytes | None) -> tuple[int, bytes]:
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
                return response.status, response.read()
        except (OSError, HTTPException) as error:
            raise Busy(f"no answer from {self._host}:{self._port}: {error}") from None
