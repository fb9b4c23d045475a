"""The `dm` command against a real server on loopback."""

import fcntl
import json
import os
import re
import resource
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from messages.dm.cli import main
from messages.dm.client import Client
from messages.service import Send, Service, connect, limits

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


@pytest.fixture
def empty_site(tmp_path, capsys, monkeypatch):
    with ExitStack() as stack:
        stack.callback(os.umask, os.umask(0o022))
        yield Site(tmp_path, stack, capsys, monkeypatch)


@pytest.fixture
def site(empty_site):
    empty_site.add("ada", "bo")
    return empty_site


@contextmanager
def fake_server(on_post):
    """A server that answers a POST with the status from `on_post(path, body)`, a GET with `{}`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if status := on_post(self.path, body):
                self.send_error(status)

        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n{}")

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


def test_a_message_passes_through_all_five_states_with_real_processes(empty_site):
    def dm(account, command, *words, status=0):
        process = site.spawn(account, command, *words, "--json")
        answer = json.loads(process.stdout.read())
        assert process.wait() == status
        return answer

    site = empty_site
    site.add("ada")
    waiting = dm("ada", "messages send c:bo hello")
    assert waiting["message_state"] == "waiting"
    site.serve()
    [failed] = dm("ada", "outbox")["outbox"]  # Bo has no account yet.
    assert (failed["message_state"], failed["key"]) == ("failed", waiting["key"])
    site.add("bo")
    sent = dm("ada", "outbox retry --wait", failed["key"])
    assert (sent["message_state"], sent["id"]) == ("sent", "000")
    assert dm("ada", "conversations")["conversations"][0]["last_message_status"] == "delivered"
    answer = {"updated": 1, "unread_count": 0, "last_read_message_id": "000"}
    assert dm("bo", "receipts read c:ada --up-to 000") == answer
    assert site.run("ada", "inbox").out.splitlines() == [
        "message_status c:bo 000  ✓✓ Delivered",
        "message_status c:bo 000  ✓✓ Read",
    ]
    assert site.json("ada", "inbox") == {"events": []}


@pytest.mark.parametrize("stored", [True, False], ids=["after the commit", "before it"])
@pytest.mark.parametrize("victim", ["server", "client"])
def test_a_sigkill_in_mid_send_loses_nothing_and_stores_nothing_twice(site, victim, stored):
    def relay(_, body):
        if stored:
            real = Client(site.env("ada")["DM_URL"], site.tokens["ada"])
            real.send(Send("ada", "c:bo", body["key"], body["body"]))
        processes[victim].kill()

    processes = {"server": site.serve()}
    with fake_server(relay) as port:
        processes["client"] = site.spawn("ada", "messages send c:bo first", port=port)
        assert processes["client"].wait() == (-9 if victim == "client" else 0)
    if victim == "server":
        processes["server"].wait()
        site.serve()
    site.run("ada", "messages send c:bo second --wait")
    assert (site.bodies(), site.json("ada", "outbox")) == (["first", "second"], {"outbox": []})


def test_a_stream_of_sends_survives_sigkills_of_both_sides(site):
    bodies = [str(n) for n in range(60)]
    for body in bodies:
        assert "◷ Waiting" in site.run("ada", "messages send c:bo", body).out
    server, watcher = site.serve(), site.spawn("bo", "inbox --watch")
    client = site.spawn("ada", "outbox")
    assert watcher.stdout.readline() == "message c:ada 000  ada: 0\n"
    kill(server)
    kill(client)
    site.serve()
    assert site.json("ada", "outbox") == {"outbox": []}
    assert site.bodies() == bodies
    assert [watcher.stdout.readline().split()[-1] for _ in bodies[1:]] == bodies[1:]


def test_a_running_watch_sends_what_is_waiting_and_marks_what_arrives(site):
    site.run("ada", "messages send c:bo hello")
    ada, bo = (site.spawn(each, "inbox --watch --mark-delivered --json") for each in ("ada", "bo"))
    server = site.serve()
    assert json.loads(ada.stdout.readline())["status"] == "delivered"
    assert json.loads(bo.stdout.readline())["body"] == "hello"
    site.run("ada", "messages send c:bo again")
    assert json.loads(bo.stdout.readline())["body"] == "again"
    site.run("bo", "inbox --mark-delivered")
    site.run("bo", "receipts delivered c:ada --only 001")
    server.terminate()
    server.wait(timeout=5)
    with closing(sqlite3.connect(site.db)) as db:
        [(device,)] = db.execute("SELECT DISTINCT device FROM recipients")
    assert device.startswith("dm-")


def test_everyday_commands(site):
    site.serve()
    assert site.json("ada", "messages send c:bo one")["message_state"] == "waiting"
    assert site.run("ada", "messages send c:bo", "two\x1b[2J\nx").out.splitlines()[1:] == [
        r"c:bo 001  ✓ Sent  ada: two\x1b[2J\nx"
    ]
    assert site.run("ada", "messages delete c:bo 000").out.endswith("ada: (deleted)\n")
    assert site.run("bo", "conversations").out == "c:ada  1 unread\n"
    assert site.run("bo", "receipts read c:ada").out == "Marked 1 read; 0 unread\n"
    assert site.run("ada", "conversations").out == "c:bo  0 unread  ✓✓ Read\n"

    site.tokens["bot"] = site.run(None, "accounts add bot --custodian ada --db", site.db).out
    assert site.run("bo", "groups create team bot").out == "g:team@bo\n"
    site.run("bo", "messages send g:team@bo hi")
    assert "bo: hi" in site.run("ada", "messages list g:team@bo --for bot").out
    refusal = site.json("ada", "receipts read g:team@bo --up-to 000 --for bot", status=1)
    assert refusal["error"]["code"] == "read_only_view"
    site.run("bot", "groups add g:team@bo ada")
    site.run("bo", "groups remove g:team@bo bot")
    assert site.run("ada", "groups members g:team@bo").out == "ada\nbo\n"

    failed = site.json("ada", "messages send c:nobody hi", status=1)
    assert (failed["message_state"], failed["error"]["code"]) == ("failed", "not_found")
    assert "! Failed" in site.run("ada", "outbox").out
    site.run("ada", "outbox discard", failed["key"])
    site.run("ada", "outbox retry", failed["key"], status=1)


def test_a_long_backlog_shows_as_999_plus_and_is_read_in_one_command(site):
    with closing(connect(site.db)) as db:
        service = Service(db, clock=lambda: 1)
        with service.transaction():
            conversation = service.resolve("ada", "c:bo", create=True)
            for n in range(limits.BULK_MAX + 1):
                service.send(Send("ada", conversation, str(n), "hi"))
    site.serve()
    assert site.run("bo", "conversations").out == "c:ada  999+ unread\n"
    assert len(site.json("bo", "inbox")["events"]) == 5_001
    assert site.run("bo", "receipts read c:ada").out == "Marked 5001 read; 0 unread\n"


def test_a_format_1_database_is_served_whole(empty_site):
    site = empty_site
    with closing(sqlite3.connect(site.db)) as db:
        db.executescript((ROOT / "tests/messages/service/service-1.sql").read_text())
    site.add("bo", "kim")
    site.serve()
    page = site.json("kim", "messages list team --for bo")["messages"]
    assert [each["body"] for each in page] == ["read", None, "folded", "bundle"]
    assert site.run("bo", "conversations").out == "team  1 unread\n"


def test_a_new_token_finds_the_outbox_that_a_revoked_one_left(site):
    site.run("ada", "messages send c:bo hello")
    assert site.json(None, "accounts revoke ada --db", site.db) == {"revoked": 1}
    revoked = site.tokens["ada"]
    site.tokens["ada"] = site.json(None, "accounts token ada --db", site.db)["token"]
    site.serve()
    assert site.json("ada", "inbox", DM_TOKEN=revoked, status=1)["error"]["status"] == 401
    for words in ("c:bo again --wait", "c:ada note"):
        answer = site.json("ada", f"messages send {words}", DM_TOKEN=revoked, status=1)
        assert (answer["message_state"], answer["error"]["status"]) == ("waiting", 401)
    assert site.json("bo", "outbox") == site.json("ada", "outbox") == {"outbox": []}
    assert site.bodies() == ["hello", "again"]


def test_five_busy_answers_make_a_message_failed(site, monkeypatch):
    monkeypatch.setattr(limits, "BACKOFF_FIRST_MS", 0)
    keys = []
    with fake_server(lambda _, body: keys.append(body["key"]) or 503) as port:
        env = site.env("ada", port)
        printed = site.run("ada", "messages send c:bo hi --wait --json", status=1, **env)
    answer = json.loads(printed.out)
    assert (answer["message_state"], keys) == ("failed", [answer["key"]] * 5)
    assert "Failed" in printed.err


@pytest.mark.parametrize("status", [200, 308, 404, 502])
def test_an_answer_from_something_other_than_the_server_uses_no_attempt(site, status):
    with fake_server(lambda *_: status) as port:
        env = site.env("ada", port)
        answer = site.json("ada", "messages send c:bo hi", **env)
        assert site.json("ada", "inbox", status=1, **env)["error"]["code"] == "offline"
    assert (answer["message_state"], answer["attempts"]) == ("waiting", 0)


def test_commands_in_quick_succession_keep_the_pauses_for_a_busy_server(site, monkeypatch):
    monkeypatch.setattr(limits, "BACKOFF_FIRST_MS", 15_000)
    site.serve()
    with closing(sqlite3.connect(site.db)) as db:
        db.execute("BEGIN IMMEDIATE")
        for body in "abcdef":
            site.run("ada", "messages send c:bo", body)
        assert [each["attempts"] for each in site.json("ada", "outbox")["outbox"]] == [1] + [0] * 5


def test_a_command_stops_sending_at_the_first_attempt_without_an_answer(site):
    for other in "abc":
        site.run("ada", f"messages send c:{other} hi")
    with closing(sqlite3.connect(next(site.folder.rglob("outbox.db")))) as db, db:
        db.execute("UPDATE entries SET due_ms = 0")
    with fake_server(lambda *_: None) as port:
        entries = site.json("ada", "outbox", **site.env("ada", port))["outbox"]
    assert [each["attempts"] for each in entries] == [1, 0, 0]


def test_a_suspended_command_does_not_hang_the_others(site, monkeypatch):
    monkeypatch.setattr("messages.dm.commands.TIMEOUT_S", 0.05)
    site.run("ada", "messages send c:bo one")
    with next(site.folder.rglob("sending.lock")).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another dm command" in site.run("ada", "messages send c:bo two").err
        assert len(site.json("ada", "outbox")["outbox"]) == 2


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stopped_server_leaves_everything_in_the_database_file(site, stop):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # Not inherited as ignored.
    server = site.serve()
    signal.signal(signal.SIGINT, previous)
    site.run("ada", "messages send c:bo hi")
    server.send_signal(stop)
    assert server.wait() == (0 if stop == signal.SIGTERM else 130)
    with closing(sqlite3.connect(shutil.copy(site.db, site.folder / "copy.db"))) as db:
        assert db.execute("SELECT body FROM messages").fetchall() == [("hi",)]


@pytest.mark.parametrize("new", [["x"], ["x", "y", "z"]])
def test_the_inbox_misses_nothing_after_the_server_is_restored_from_a_backup(site, new):
    def inbox_after(*bodies):
        for body in bodies:
            site.run("ada", "messages send c:bo", body)
        return [each["body"] for each in site.json("bo", "inbox")["events"]]

    site.serve()
    with closing(sqlite3.connect(site.db)) as db, closing(sqlite3.connect(":memory:")) as backup:
        assert inbox_after("kept") == ["kept"]
        db.backup(backup)
        assert inbox_after("lost", "lost too") == ["lost", "lost too"]
        backup.backup(db)
    assert (inbox_after(*new), inbox_after()) == (new, [])


def test_odd_cases_of_everyday_commands(site):
    longest = "x" * limits.NAME_MAX_CHARS
    site.add(longest)
    site.serve()
    site.run("ada", f"messages send c:{longest} -- -_-")
    site.run(longest, "messages send c:ada hi")
    assert site.run("ada", "inbox --mark-delivered").out.endswith(": hi\n")
    assert "c:NAME" in site.run("ada", "messages send bo hi", status=1).out
    assert "g:TITLE@OWNER" in site.run("ada", "groups create", longest, "bo", status=1).err
    site.run("ada", "groups create empty bo")
    assert site.run("bo", "receipts read g:empty@ada").out == "Marked 0 read; 0 unread\n"


def test_a_full_disk_gets_one_line_that_names_the_folder(site):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    command, env = [DM, "messages", "send", "c:bo", "hi"], os.environ | site.env("ada")
    done = subprocess.run(command, env=env, preexec_fn=fill_disk, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert env["DM_STATE"] in done.stderr


def test_a_read_only_database_is_refused_before_the_server_starts(site, monkeypatch):
    read_only = sqlite3.connect(f"file:{site.db}?mode=ro", uri=True)
    monkeypatch.setattr("messages.dm.admin.connect", lambda _: read_only)
    monkeypatch.setattr("messages.dm.server.Server", None)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert f"{site.db}: " in site.run(None, "serve --port 0 --db", site.db, status=2).err


def test_the_database_is_always_a_file(site, monkeypatch):
    monkeypatch.chdir(site.folder)
    site.run(None, "accounts add ada --db :memory:")
    assert site.json(None, "accounts revoke ada --db :memory:") == {"revoked": 1}


@pytest.mark.parametrize("options", ["--wait --timeout 0s", "--timeout 0s"])
def test_a_wait_that_times_out_leaves_the_message_waiting(site, options):
    answer = site.json("ada", f"messages send c:bo hi {options}", status=1)
    assert (answer["message_state"], answer["attempts"]) == ("waiting", 0)


@pytest.mark.parametrize(
    ("command", "env", "status", "code"),
    [
        ("", {}, 2, "bad_input"),
        ("messages send c:bo", {}, 2, "bad_input"),
        ("inbox", {"DM_TOKEN": ""}, 2, "bad_input"),
        ("inbox", {"DM_URL": "localhost:1"}, 2, "bad_input"),
        ("inbox", {"DM_URL": "http://127.0.0.1:port"}, 2, "bad_input"),
        ("inbox", {"DM_STATE": __file__}, 2, "file_error"),
        ("inbox", {"DM_TOKEN": "wrong"}, 1, "unauthorized"),
        ("inbox", {}, 1, "offline"),
        ("messages send c:bo \udcff", {}, 1, "validation_error"),
        ("messages list c:\udcff", {}, 1, "validation_error"),
        ("accounts add ada --db {db}", {}, 1, "conflict"),
        ("accounts revoke ada --db {db}.typo", {}, 2, "bad_input"),
        ("accounts add ada --db {db}/below", {}, 2, "file_error"),
        ("serve --db {db} --port 65536", {}, 2, "bad_input"),
    ],
    ids=ascii,
)
def test_a_mistake_gets_one_line_and_its_exit_status(site, command, env, status, code):
    printed = site.run("ada", command.format(db=site.db), "--json", status=status, **env)
    assert json.loads(printed.out)["error"]["code"] == code
    assert len(printed.err.splitlines()) == 1


def test_files_are_private(site):
    site.run("ada", "messages send c:bo hi")
    assert {path.stat().st_mode & 0o077 for path in site.folder.rglob("*")} == {0}


def test_without_the_server_extra_it_is_a_client_and_says_what_serve_needs(site):
    def dm(*words):
        hide = "import sys; sys.modules['starlette'] = sys.modules['uvicorn'] = None"
        script = f"{hide}; from messages.dm.cli import main; sys.exit(main())"
        command, env = [sys.executable, "-c", script, *words], os.environ | site.env("ada")
        return subprocess.run(command, env=env, capture_output=True, text=True)

    assert dm("messages", "send", "c:bo", "hi").returncode == 0
    refused = dm("serve", "--db", site.db)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert "driftpost[server]" in refused.stderr


def test_the_manuals_five_commands_run(tmp_path):
    commands = re.search(r"```sh\n(.*?)```", (ROOT / "docs/dm.md").read_text(), re.S)[1]
    assert len(commands.splitlines()) == 5
    port = free_port()
    script = commands.replace("dm serve", f"dm serve --port {port}").replace(" &\n", " & S=$!\n")
    env = {"PATH": f"{Path(DM).parent}:{os.environ['PATH']}", "DM_STATE": str(tmp_path)}
    done = subprocess.run(
        ["sh", "-ec", f"trap 'kill $S' EXIT\n{script}"],
        cwd=tmp_path,
        env=os.environ | env | {"DM_URL": f"http://127.0.0.1:{port}"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "message c:ada 000  ada: Is the north gate shut?" in done.stdout
