"""A `Service` behind HTTP, on Starlette and uvicorn.

Requests run on the event loop's thread. Writes that arrive together share one transaction, and so
one flush to disk, and are answered after its commit. The transport is the feed itself, so the same
transaction completes the handoffs that they cause.
"""

import asyncio
import logging
import re
import socket
from collections import defaultdict
from contextlib import suppress
from functools import partial
from urllib.parse import unquote

import orjson
import uvicorn
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from messages.dm.routes import ROUTE_HEADER, ROUTES, Call, Handler, Json, error_to_json
from messages.service import Busy, Refused, Service, StoreError, checks
from messages.service.errors import invalid, not_found, read_only_view, too_large

REQUEST_MAX_BYTES = 512 * 1024  # JSON can take six bytes for each byte of a message's body.
REQUEST_TIMEOUT_S = 10
WAIT_MAX_MS = 60_000
CONNECTIONS_MAX = 1_000
_ROUTES = {re.compile(re.sub("{(.*?)}", r"(?P<\1>[^/]*)", path)): ROUTES[path] for path in ROUTES}
_EXTRA_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class App:
    """The ASGI application."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._wakeups = defaultdict[str, asyncio.Event](asyncio.Event)  # for long polls, by account
        self._writes: list[partial[Json]] = []  # for the next commit
        self._closing = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Route on the path as it was sent, so that a name may contain an escaped slash.
        path = scope["raw_path"].decode("latin-1")
        match = next((found for pattern in _ROUTES if (found := pattern.fullmatch(path))), None)
        handlers, names = (_ROUTES[match.re], match.groupdict()) if match else ({}, {})
        try:
            body = await self._answer(Request(scope, receive), handlers, names)
        except Refused as error:
            body = error_to_json(error)
        except Busy:
            body = error_to_json(Refused(503, "busy", "the service is busy"))
        except StoreError as error:
            logging.getLogger("uvicorn.error").error("%s", error)
            body = error_to_json(Refused(500, "store_error", "the server cannot use its database"))
        status = body["error"]["status"] if "error" in body else 200
        extra = {"Allow": ", ".join(handlers)} if status == 405 else _EXTRA_HEADERS.get(status, {})
        headers = {"Cache-Control": "no-store"} | ({ROUTE_HEADER: "1"} if match else {}) | extra
        response = Response(orjson.dumps(body), status, headers, "application/json")
        await response(scope, receive, send)

    def complete_handoffs(self) -> None:
        """Complete the handoffs, and wake the long polls of the accounts that they were for."""
        for account in self._service.complete_handoffs():
            self._wakeups.pop(account, asyncio.Event()).set()

    def end_long_polls(self) -> None:
        self._closing = True
        for event in self._wakeups.values():
            event.set()

    async def _answer(self, request: Request, handlers: dict[str, Handler], names: Json) -> Json:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        account = self._service.authenticate(token)
        if not handlers:
            raise not_found("route")
        if (handler := handlers.get(request.method)) is None:
            raise Refused(405, "method_not_allowed", f"this route takes {' or '.join(handlers)}")
        query = request.query_params
        if "viewing" in query and (request.method != "GET" or handler is Call.feed):
            raise read_only_view()
        path = {name: unquote(value) for name, value in names.items()}
        body = await _read_json(request) if request.method == "POST" else {}
        call = Call(self._service, account, query, body, query.get("viewing"), **path)
        if handler is Call.feed:
            return await self._long_poll(call, token)
        if request.method == "GET":
            with self._service.transaction(write=False):
                return handler(call)
        if (index := len(self._writes)) == 0:
            self._commit = asyncio.create_task(self._commit_writes())
        self._writes.append(partial(handler, call))
        return (await asyncio.shield(self._commit))[index]

    async def _commit_writes(self) -> list[Json]:
        writes, self._writes, answers = self._writes, [], []
        with self._service.transaction():
            for write in writes:
                try:
                    with self._service.transaction():  # A refusal takes back only its own write.
                        answers.append(write())
                except Refused as error:
                    answers.append(error_to_json(error))
            self.complete_handoffs()  # The long polls run only after the commit.
        return answers

    async def _long_poll(self, call: Call, token: str) -> Json:
        wait_ms = checks.integer(call.number("wait_ms", 0), "wait_ms", 0, WAIT_MAX_MS)
        with suppress(TimeoutError):
            async with asyncio.timeout(wait_ms / 1000):
                while not ((page := call.feed())["events"] or self._closing):
                    await self._wakeups[call.account].wait()
                    self._service.authenticate(token)  # It may have been revoked meanwhile.
        return page


async def _read_json(request: Request) -> Json:
    data, declared = bytearray(), int(request.headers.get("content-length", 0))
    try:
        async with asyncio.timeout(REQUEST_TIMEOUT_S):
            chunks = request.stream()
            while max(declared, len(data)) <= REQUEST_MAX_BYTES and (chunk := await anext(chunks)):
                data += chunk
        if max(declared, len(data)) > REQUEST_MAX_BYTES:
            raise too_large(f"a request may be {REQUEST_MAX_BYTES} bytes at most")
        body = orjson.loads(data.removeprefix(b"\xef\xbb\xbf"))
    except (TimeoutError, ClientDisconnect):
        raise Refused(408, "timeout", f"the request took over {REQUEST_TIMEOUT_S} s") from None
    except orjson.JSONDecodeError as error:
        raise invalid(f"the request is not JSON: {error}") from None
    if not isinstance(body, dict):
        raise invalid("the request must be a JSON object")
    return {name: value for name, value in body.items() if value is not None}


class Server(uvicorn.Server):
    def __init__(self, service: Service) -> None:
        self._service, self._app = service, App(service)
        config = uvicorn.Config(self._app, lifespan="off", ws="none", log_level="warning")
        config.limit_concurrency = CONNECTIONS_MAX
        super().__init__(config)

    async def on_tick(self, counter: int) -> bool:
        if counter % 10 == 0:  # Once a second, look for handoffs that another program has left.
            with suppress(Busy, StoreError):
                if self._service.next_handoff_ms() is not None:
                    self._app.complete_handoffs()
        if should_exit := await super().on_tick(counter):
            self._app.end_long_polls()
        return should_exit


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    return listener
