"""A message on its way out: the five states, kills, outages and busy servers."""

import fcntl
import json
import sqlite3
from contextlib import closing

import pytest

from messages.dm.client import Client
from messages.service import Send, limits
from tests.messages.dm.processes import fake_server, kill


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


def test_a_wrong_path_in_the_url_leaves_a_message_waiting(site):
    site.serve()
    answer = site.json("ada", "messages send c:bo hi", DM_URL=f"http://127.0.0.1:{site.port}/api")
    assert (answer["message_state"], answer["attempts"]) == ("waiting", 0)
    assert site.json("ada", "outbox") == {"outbox": []}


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


@pytest.mark.parametrize("options", ["--wait --timeout 0s", "--timeout 0s"])
def test_a_wait_that_times_out_leaves_the_message_waiting(site, options):
    answer = site.json("ada", f"messages send c:bo hi {options}", status=1)
    assert (answer["message_state"], answer["attempts"]) == ("waiting", 0)
