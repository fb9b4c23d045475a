"""The server's database file: old formats, stops, backups and files that cannot be used."""

import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.messages.dm.processes import ROOT


def test_a_format_1_database_is_served_whole(empty_site):
    site = empty_site
    with closing(sqlite3.connect(site.db)) as db:
        db.executescript((ROOT / "tests/messages/service/service-1.sql").read_text())
    site.add("bo", "kim")
    site.serve()
    page = site.json("kim", "messages list team --for bo")["messages"]
    assert [each["body"] for each in page] == ["read", None, "folded", "bundle"]
    assert site.run("bo", "conversations").out == "team  1 unread\n"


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


def test_a_read_only_database_is_refused_before_the_server_starts(site, monkeypatch):
    read_only = sqlite3.connect(f"file:{site.db}?mode=ro", uri=True)
    monkeypatch.setattr("messages.dm.cli.connect", lambda _: read_only)
    monkeypatch.setattr("messages.dm.server.Server", None)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert f"{site.db}: " in site.run(None, "serve --port 0 --db", site.db, status=2).err


def test_the_database_is_always_a_file(site, monkeypatch):
    monkeypatch.chdir(site.folder)
    site.run(None, "accounts add ada --db :memory:")
    assert site.json(None, "accounts revoke ada --db :memory:") == {"revoked": 1}
