import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from messages.service import (
    Busy,
    Outbox,
    Refused,
    Send,
    Service,
    State,
    StoreError,
    Summary,
    connect,
    limits,
    pump_handoffs,
    pump_outbox,
)
from tests.messages.service.world import Clock, World


def service_on(db):
    return Service(db, clock=Clock())


def outbox_on(db, account="ada"):
    return Outbox(db, account, clock=Clock(), random=Random(0))


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def format_1(name):
    return Path(__file__).with_name(f"{name}-1.sql").read_text()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "stored.db"


def test_a_format_1_service_opens_and_carries_on(path, open_db):
    run_sql(path, format_1("service"))
    service = service_on(open_db(path))
    assert [(m.body, m.status, m.folded_into) for m in service.history("bo", "team")] == [
        ("read", "read", None),
        (None, "sent", None),
        ("folded", "sent", "003"),
        ("bundle", "sent", None),
    ]
    assert service.summaries("kim", viewing="bo") == (Summary("team", 1, "000", None),)
    assert service.send(Send("ada", "team", "k3", "bundle", ("002",))).id == "003"
    assert service.send(Send("ada", "team", "k4", "new")).id == "004"
    pump_handoffs(service, lambda handoff: True)
    assert service.message("ada", "team", "003").status is State.DELIVERED


def test_a_format_1_outbox_opens_and_carries_on(path, open_db, service):
    run_sql(path, format_1("outbox"))
    outbox = outbox_on(open_db(path))
    failed, waiting = outbox.entries()
    assert (failed.state, failed.failure.code) == (State.FAILED, "not_found")
    assert waiting.request == Send("ada", "team", "k6", "waiting")
    assert outbox.answer("k3").folds == ("002",)
    assert pump_outbox(outbox, service.send) == 1


@pytest.mark.parametrize(("name", "opener"), [("service", service_on), ("outbox", outbox_on)])
def test_a_migrated_database_keeps_its_rows_and_has_the_tables_of_a_new_one(open_db, name, opener):
    def schema(db):
        rows = db.execute("SELECT sql FROM sqlite_master WHERE sql NOTNULL")
        return {"".join(sql.split()) for (sql,) in rows}

    opener(new := open_db())
    (old := open_db()).executescript(format_1(name))
    tables = [name for (name,) in old.execute("SELECT name FROM sqlite_master WHERE type='table'")]
    before = {table: old.execute(f"SELECT * FROM {table}").fetchall() for table in tables}
    opener(old)
    assert schema(new) == schema(old)
    for table, rows in before.items():
        after = old.execute(f"SELECT * FROM {table}")
        assert [now[: len(then)] for then, now in zip(rows, after, strict=True)] == rows


def test_an_old_sqlite_is_named_as_the_cause(open_db, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    with pytest.raises(StoreError, match=r"SQLite 3\.24 or later"):
        service_on(open_db())


def test_calls_in_one_transaction_commit_together_and_a_refused_one_leaves_nothing(world, service):
    with pytest.raises(KeyError), service.transaction():
        world.send()
        raise KeyError
    with service.transaction():
        code = world.send()
        with pytest.raises(Refused):
            world.send(folds=(code, "zzz"))
    assert [(m.id, m.folded_into) for m in service.history("bo", "pair")] == [("000", None)]


@pytest.mark.parametrize(
    ("opener", "script", "complaint"),
    [
        (service_on, "CREATE TABLE recipes (name)", "not a driftpost service"),
        (service_on, format_1("outbox"), "not a driftpost service"),
        (outbox_on, format_1("service"), "not a driftpost outbox"),
        (service_on, format_1("service") + "PRAGMA user_version = 3", "version 3"),
        (outbox_on, format_1("outbox") + "PRAGMA user_version = 3", "version 3"),
    ],
    ids=["foreign", "outbox as service", "service as outbox", "newer service", "newer outbox"],
)
def test_another_format_is_refused_and_left_alone(path, open_db, opener, script, complaint):
    run_sql(path, script)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=complaint):
        opener(open_db(path))
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused_and_left_alone(path, open_db):
    path.write_text("a shopping list\n" * 50)
    with pytest.raises(StoreError, match="not a database"):
        service_on(open_db(path))
    assert path.read_text() == "a shopping list\n" * 50


def test_a_path_that_can_keep_nothing_is_refused(tmp_path):
    for path in ("", tmp_path, tmp_path / "missing" / "stored.db"):
        with pytest.raises(StoreError):
            connect(path)


def test_an_outbox_opens_only_for_its_own_account(open_db):
    outbox_on(db := open_db())
    with pytest.raises(StoreError, match="belongs to 'ada'"):
        outbox_on(db, "bo")


def test_a_full_disk_stores_no_part_of_a_message(world, service):
    world.db.execute("PRAGMA max_page_count = 1")  # SQLite takes this for "no more than now".
    with pytest.raises(StoreError, match="full"):
        service.send(Send("ada", "pair", "k", "x" * 60_000))
    assert (service.history("bo", "pair"), service.feed("bo")) == ((), ())


def test_a_held_lock_makes_writers_busy_and_lets_readers_through(path, open_db, monkeypatch):
    monkeypatch.setattr(limits, "LOCK_TIMEOUT_MS", 0)
    world, other = World(open_db(path)), open_db(path)
    code = world.send()
    other.execute("BEGIN IMMEDIATE")
    with pytest.raises(Busy):
        world.mark("read", code)
    assert world.unread() == 1
    other.rollback()
    assert world.mark("read", code).status is State.READ


def test_racing_connections_store_each_key_and_each_transition_once(path, open_db):
    world = World(open_db(path))

    def send_and_read(device):
        with closing(connect(path)) as db:
            service = service_on(db)
            sent = (service.send(Send("ada", "pair", f"k{n}", "hello")) for n in range(10))
            return [service.receipt("bo", "pair", m.id, "read", device=device).id for m in sent]

    with ThreadPoolExecutor() as pool:
        phone, laptop = pool.map(send_and_read, ["phone", "laptop"])
    assert phone == laptop
    assert world.ticks_heard() == [(f"00{n}", "read") for n in range(10)]


def test_two_connections_to_an_outbox_do_not_both_take_an_attempt(path, open_db):
    one, other = outbox_on(open_db(path)), outbox_on(open_db(path))
    one.queue("pair", "hello")
    assert [len(outbox.start_attempts()) for outbox in (other, one)] == [1, 0]


def test_a_connection_keeps_its_own_row_factory(open_db):
    db = open_db()
    db.row_factory = lambda _, row: {"row": row}
    assert World(db).send() == "000"
    assert db.execute("SELECT 1").fetchone() == {"row": (1,)}


def test_a_fetch_that_fails_half_way_leaves_no_old_snapshot_behind(open_db, path):
    reader, writer = World(open_db(path)), World(open_db(path))
    for _ in range(3):
        writer.send()
    run_sql(path, "UPDATE events SET type = 'damaged' WHERE id = 1")
    with pytest.raises(KeyError):
        reader.service.feed("bo")
    writer.send()
    assert reader.service.summary("bo", "pair").unread_count == 4
