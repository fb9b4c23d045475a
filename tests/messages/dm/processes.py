"""The `dm` command against a real server on loopback."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from messages.dm.cli import main

DM = str(Path(sys.executable).with_name("dm"))
ROOT = Path(__file__).parents[3]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Site:
    """`run` calls the command in this process, and `spawn` in one of its own."""

    def __init__(self, folder, stack, capsys, monkeypatch):
        self.folder, self.db, self.port = folder, folder / "dm.db", free_port()
        self._stack, self._capsys, self._monkeypatch = stack, capsys, monkeypatch
        self.tokens = {None: ""}

    def add(self, *accounts):
        for account in accounts:
            answer = self.json(None, "accounts add", account, "--db", self.db)
            self.tokens[account] = answer["token"]

    def env(self, account, port=None):
        url, state = f"http://127.0.0.1:{port or self.port}", str(self.folder / "state")
        return {"DM_URL": url, "DM_TOKEN": self.tokens[account], "DM_STATE": state}

    def run(self, account, command, *words, status=0, **env):
        for name, value in (self.env(account) | env).items():
            self._monkeypatch.setenv(name, value)
        exit_status = main([*command.split(), *map(str, words)])
        printed = self._capsys.readouterr()
        assert exit_status == status, printed
        return printed

    def json(self, *args, **rest):
        return json.loads(self.run(*args, "--json", **rest).out)

    def spawn(self, account, command, *words, port=None):
        arguments, env = [DM, *command.split(), *map(str, words)], self.env(account, port)
        process = subprocess.Popen(
            arguments, env=os.environ | env, stdout=subprocess.PIPE, text=True
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def serve(self):
        server = self.spawn(None, "serve --json --db", self.db, "--port", self.port)
        assert json.loads(server.stdout.readline()) == {"url": f"http://127.0.0.1:{self.port}"}
        return server

    def bodies(self):
        return [each["body"] for each in self.json("bo", "messages list c:ada")["messages"]]


@contextmanager
def fake_server(on_post):
    """A server that answers a POST with the status from `on_post(path, body)`, a GET with junk."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if status := on_post(self.path, body):
                self.send_error(status)

        def do_GET(self):
            self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n{"events": 1}')

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
            thread.join()


def kill(process):
    process.kill()
    process.wait()
