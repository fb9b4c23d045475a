"""A send over HTTP beside a bare Starlette route, and the outbox and handoffs under a backlog.

Both servers run on uvicorn in a process of their own, and flush each commit to the same disk.
The eight clients are raw sockets in one loop, so that their own cost hides little.
"""

import json
import selectors
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from random import Random
from statistics import median

import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from messages.dm.server import listen
from messages.service import Outbox, Send, Service, connect, pump_handoffs, pump_outbox
from tests.bench.timing import Row, race, seconds

DM = str(Path(sys.executable).with_name("dm"))
CLIENTS = 8
SENDS = 1_000
BACKLOG = 5_000


def rows():
    with tempfile.TemporaryDirectory() as folder:
        yield _http_row(Path(folder))
    one, many = (_pump_seconds(conversations) for conversations in (1, 500))
    work = "`pump_outbox`, 5,000 messages in 500 conversations"
    yield Row(work, f"{many:.2f} s", f"in one: {one:.2f} s", many / one)
    work = "Handoffs tried before an online account's, behind 5,000 for an offline one"
    yield Row(work, f"{_handoffs_before_the_online_one():,}")


def _http_row(folder):
    with closing(connect(folder / "dm.db")) as db:
        service = Service(db, clock=lambda: 0)
        tokens = [service.sign_up(f"a{n}") for n in range(CLIENTS)]
    ours = [DM, "serve", "--db", folder / "dm.db", "--port", "0", "--json"]
    bare = [sys.executable, "-m", "tests.bench.dm", folder / "bare.db"]
    keys = count()
    with _started(ours) as our_port, _started(bare) as bare_port:
        jobs = [partial(_send_many, port, tokens, keys) for port in (our_port, bare_port)]
        ours_us, bare_us = (each / SENDS * 1e6 for each in race(jobs, tries=9, pick=median))
    beside = f"a bare route that commits one row: {bare_us:,.0f} µs"
    return Row("A send over HTTP, eight clients", f"{ours_us:,.0f} µs", beside, ours_us / bare_us)


@contextmanager
def _started(command):
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield int(json.loads(server.stdout.readline())["url"].rpartition(":")[2])
        finally:
            server.kill()


def _send_many(port, tokens, keys):
    """Each client sends to the next one, and sends again as soon as it has its answer."""

    def send(connection, n):
        body = json.dumps({"key": f"{Random(next(keys)).getrandbits(128):x}", "body": "hello" * 20})
        connection.sendall(
            f"POST /conversations/c:a{(n + 1) % CLIENTS}/messages HTTP/1.1\r\nHost: bench\r\n"
            f"Authorization: Bearer {tokens[n]}\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )

    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        answers, sent, answered = [b""] * CLIENTS, CLIENTS, 0
        for n in range(CLIENTS):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            selector.register(connection, selectors.EVENT_READ, n)
            send(connection, n)
        while answered < SENDS:
            for (connection, _, _, n), _ in selector.select():
                data = connection.recv(65536)
                assert data
                answers[n] += data
                if answers[n].endswith(b"}"):
                    assert answers[n].startswith(b"HTTP/1.1 200"), answers[n]
                    answers[n], answered = b"", answered + 1
                    if sent < SENDS:
                        send(connection, n)
                        sent += 1


def _serve_bare(path):
    async def store(request):
        body = await request.json()
        with db:
            row = db.execute("INSERT INTO messages VALUES (?, ?)", (body["key"], body["body"]))
        return JSONResponse({"id": row.lastrowid})

    db = sqlite3.connect(path)
    db.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE messages (key, body)"
    )
    app = Starlette(routes=[Route("/conversations/{name}/messages", store, methods=["POST"])])
    listener = listen("127.0.0.1", 0)
    print(json.dumps({"url": f"http://127.0.0.1:{listener.getsockname()[1]}"}), flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


@contextmanager
def _service_with(conversations):
    """In memory. Conversation `n` is between Ada and the account `n`."""
    with closing(connect()) as db:
        service = Service(db, clock=count().__next__)
        service.add_account("ada")
        for name in map(str, range(conversations)):
            service.add_account(name)
            service.create_conversation(name, ["ada", name])
        yield service


def _pump_seconds(conversations):
    with _service_with(conversations) as service, closing(connect()) as db:
        outbox = Outbox(db, "ada", clock=lambda: 0, random=Random(0))
        for n in range(BACKLOG):
            outbox.queue(str(n % conversations), "hello")
        return seconds(lambda: pump_outbox(outbox, service.send))


def _handoffs_before_the_online_one():
    def transport(handoff):
        tried.append(handoff.account)
        return handoff.account != "0"

    tried = []
    with _service_with(2) as service:
        for n in range(BACKLOG + 1):
            service.send(Send("ada", "0" if n < BACKLOG else "1", str(n), "hello"))
        pump_handoffs(service, transport)
    return tried.index("1")


if __name__ == "__main__":
    _serve_bare(sys.argv[1])
