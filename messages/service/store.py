"""Opening SQLite databases, and running each call as one transaction."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from messages.service import limits
from messages.service.errors import Busy, StoreError
from messages.service.schema import VERSION, Format


def connect(path: str | os.PathLike[str] = ":memory:") -> sqlite3.Connection:
    """A connection for one `Service` or one `Outbox`. The caller closes it."""
    if path == "":  # SQLite would open a temporary file, and drop it with everything stored.
        raise StoreError("the database's path is empty")
    try:
        return sqlite3.connect(path, timeout=limits.LOCK_TIMEOUT_MS / 1000)
    except (sqlite3.Error, TypeError, ValueError) as error:
        raise StoreError(f"cannot open {path!r}: {error}") from None


def prepare(db: sqlite3.Connection, wanted: Format) -> None:
    """Give a blank database the format `wanted`. Leave any but that format untouched."""
    if not isinstance(db, sqlite3.Connection):
        raise StoreError("expected a connection, such as connect(path) returns")
    _configure(db, "PRAGMA synchronous = FULL")
    db.row_factory = sqlite3.Row
    with writing(db):
        if _is_blank(db):
            _create(db, wanted)
        _check_format(db, wanted)
    # The switch does not wait for locks. Either journal is correct, and a later opening retries.
    with suppress(Busy):
        _configure(db, "PRAGMA journal_mode = WAL")


def reading(db: sqlite3.Connection) -> AbstractContextManager[sqlite3.Connection]:
    """One snapshot of the database."""
    return _transaction(db, "BEGIN")


def writing(db: sqlite3.Connection) -> AbstractContextManager[sqlite3.Connection]:
    """All of the block's writes or none. The lock comes first, so what it reads stays true."""
    return _transaction(db, "BEGIN IMMEDIATE")


def scalar(db: sqlite3.Connection, query: str, *parameters: object) -> Any:
    """The first column of the first row, or None without a row."""
    row = db.execute(query, parameters).fetchone()
    return None if row is None else row[0]


@contextmanager
def _transaction(db: sqlite3.Connection, begin: str) -> Iterator[sqlite3.Connection]:
    try:
        db.execute(begin)
        try:
            yield db
            db.execute("COMMIT")
        except BaseException:
            db.rollback()
            raise
    except sqlite3.Error as error:
        raise _translate(error) from error


def _configure(db: sqlite3.Connection, pragma: str) -> None:
    try:
        db.execute(pragma)
    except sqlite3.Error as error:
        raise _translate(error) from error


def _translate(error: sqlite3.Error) -> Exception:
    if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
        return Busy("another connection holds the database's lock")
    return StoreError(f"the database cannot be used: {error}")


def _is_blank(db: sqlite3.Connection) -> bool:
    probes = ("PRAGMA application_id", "PRAGMA user_version", "SELECT 1 FROM sqlite_master")
    return not any(scalar(db, probe) for probe in probes)


def _create(db: sqlite3.Connection, wanted: Format) -> None:
    # `executescript` would commit first, and let a second opener in.
    for statement in wanted.script.split(";"):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {wanted.application_id}")
    db.execute(f"PRAGMA user_version = {VERSION}")


def _check_format(db: sqlite3.Connection, wanted: Format) -> None:
    if scalar(db, "PRAGMA application_id") != wanted.application_id:
        raise StoreError(f"the database is not a driftpost {wanted.name}")
    if (version := scalar(db, "PRAGMA user_version")) != VERSION:
        raise StoreError(
            f"the {wanted.name} has format version {version}; this release reads only {VERSION}"
        )
