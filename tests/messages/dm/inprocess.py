"""The HTTP layer without a socket: a `Client` whose requests go straight into the application."""

import asyncio

from messages.dm.client import Client
from messages.dm.routes import ROUTE_HEADER


async def request(app, method, target, headers, chunks=(b"",)):
    """The status, the headers and the body of the application's answer."""
    path, _, query = target.partition("?")
    scope = {
        "type": "http",
        "method": method,
        "path": path,
        "raw_path": path.encode(),
        "query_string": query.encode(),
        "headers": [(name.lower().encode(), value.encode()) for name, value in headers.items()],
    }
    unread, sent = list(chunks), []

    async def receive():
        if (chunk := unread.pop(0)) is None:
            await asyncio.Event().wait()
        return {"type": "http.request", "body": chunk, "more_body": bool(unread)}

    async def send(message):
        sent.append(message)

    await app(scope, receive, send)
    return sent[0]["status"], dict(sent[0]["headers"]), sent[1]["body"]


class InProcessClient(Client):
    def __init__(self, app, token, loop):
        super().__init__("http://in-process", token)
        self.token, self._app, self._loop = token, app, loop

    def exchange(self, method, target, data):
        answer = request(self._app, method, target, self._headers, [data or b""])
        status, headers, body = self._loop.run_until_complete(answer)
        return status, ROUTE_HEADER.encode() in headers, body
