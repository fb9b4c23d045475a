import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from messages.service import Busy, Outbox, Service, StoreError, connect
from tests.messages.service.world import Clock, World


def assert_refused_untouched(path: Path, reason: str) -> None:
    before = path.read_bytes()
    with closing(connect(path)) as db, pytest.raises(StoreError, match=reason):
        Service(db, clock=Clock())
    assert path.read_bytes() == before


def test_a_newer_format_is_refused(tmp_path: Path) -> None:
    with closing(connect(tmp_path / "db")) as db:
        Service(db, clock=Clock())
        db.execute("PRAGMA user_version = 2")
    assert_refused_untouched(tmp_path / "db", "format version 2")


def test_another_programs_database_is_refused(tmp_path: Path) -> None:
    with closing(sqlite3.connect(tmp_path / "db")) as db:
        db.execute("CREATE TABLE recipes (name)")
    assert_refused_untouched(tmp_path / "db", "not a driftpost service")


def test_a_file_that_is_no_database_is_refused(tmp_path: Path) -> None:
    (tmp_path / "db").write_text("shopping list\n" * 20)
    assert_refused_untouched(tmp_path / "db", "not a database")


def test_an_outbox_serves_one_account_and_is_no_service(tmp_path: Path) -> None:
    with closing(connect(tmp_path / "db")) as db:
        Outbox(db, "ada", clock=Clock(), random=Random(0))
        with pytest.raises(StoreError, match="belongs to 'ada'"):
            Outbox(db, "bo", clock=Clock(), random=Random(0))
    assert_refused_untouched(tmp_path / "db", "not a driftpost service")


def test_a_path_in_a_missing_folder_is_named(tmp_path: Path) -> None:
    with pytest.raises(StoreError, match=r"cannot open .*missing"):
        connect(tmp_path / "missing" / "db")


def test_an_empty_path_is_refused() -> None:
    with pytest.raises(StoreError, match="empty"):
        connect("")


def test_a_file_is_synced_at_each_commit(tmp_path: Path) -> None:
    with closing(connect(tmp_path / "db")) as db:
        Service(db, clock=Clock())
        settings = [
            db.execute(f"PRAGMA {p}").fetchone()[0] for p in ("journal_mode", "synchronous")
        ]
    assert settings == ["wal", 2]


def test_a_held_lock_makes_writes_busy_but_not_reads(tmp_path: Path) -> None:
    path = tmp_path / "db"
    with closing(sqlite3.connect(path, timeout=0)) as db, closing(connect(path)) as other:
        world = World(db, Clock())
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(Busy):
            world.send()
        assert world.unread() == 0
        other.rollback()
        assert world.send() == "000"


def test_a_write_that_fails_halfway_leaves_nothing(world: World) -> None:
    world.db.execute(
        "CREATE TRIGGER broken AFTER INSERT ON handoffs BEGIN SELECT raise(FAIL, 'disk'); END"
    )
    before = world.dump()
    with pytest.raises(StoreError, match="disk"):
        world.send()
    assert world.dump() == before
