"""Opening SQLite databases, and running each call as one transaction."""

import os
import sqlite3
from contextlib import suppress
from typing import Any

from messages.service import limits
from messages.service.errors import Busy, StoreError
from messages.service.schema import Format

SQLITE_VERSION_MIN = (3, 24)  # for ON CONFLICT DO UPDATE
_WRITE = "BEGIN IMMEDIATE"


def connect(path: str | os.PathLike[str] = ":memory:") -> sqlite3.Connection:
    """A connection for one `Service` or one `Outbox`. The caller closes it."""
    if path == "":  # SQLite would open a temporary file, and drop it with everything stored.
        raise StoreError("the database's path is empty")
    try:
        return sqlite3.connect(path, timeout=limits.LOCK_TIMEOUT_MS / 1000)
    except (sqlite3.Error, TypeError, ValueError) as error:
        raise StoreError(f"cannot open {path!r}: {error}") from None


def prepare(db: sqlite3.Connection, wanted: Format) -> None:
    """Bring a blank or older database to the latest version. Refuse any other, unchanged."""
    if not isinstance(db, sqlite3.Connection):
        raise StoreError("expected a connection, such as connect(path) returns")
    if sqlite3.sqlite_version_info < SQLITE_VERSION_MIN:
        needed = ".".join(map(str, SQLITE_VERSION_MIN))
        raise StoreError(f"SQLite {needed} or later is needed; this is {sqlite3.sqlite_version}")
    _configure(db, "PRAGMA synchronous = FULL")
    with reading(db) as cursor:
        is_current = _version(cursor, wanted) == len(wanted.migrations)
    if not is_current:
        with writing(db) as cursor:
            _migrate(cursor, wanted)
    # Switching to WAL fails at once if the file is locked. The old journal mode is correct too,
    # and the next opening tries again.
    with suppress(Busy):
        _configure(db, "PRAGMA journal_mode = WAL")


class Query:
    """A `with` block that gives a cursor, and turns SQLite's errors into the library's.

    Every block gets the same cursor, so a query's rows must all be taken before the next statement.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self._cursor = db.cursor()
        self._cursor.row_factory = None

    def __enter__(self) -> sqlite3.Cursor:
        return self._cursor

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if error is not None:
            with suppress(sqlite3.Error):
                self._cursor.execute("")  # A query that was left half read would keep its snapshot.
            if isinstance(error, sqlite3.Error):
                raise _translate(error) from error


class Transaction(Query):
    """Commits at the end of a `with` block, or rolls back on an exception.

    It can be entered any number of times, also inside itself or another.
    """

    def __init__(self, db: sqlite3.Connection, begin: str) -> None:
        super().__init__(db)
        self._db = db
        self._begin = begin
        self._ends: list[str | None] = []  # for each open block, the statement that commits it

    def __enter__(self) -> sqlite3.Cursor:
        end = None
        try:
            if not self._db.in_transaction:
                self._cursor.execute(self._begin)
                end = "COMMIT"
            elif self._begin is _WRITE:
                self._cursor.execute("SAVEPOINT nested")
                end = "RELEASE nested"
        except sqlite3.Error as error:
            raise _translate(error) from error
        self._ends.append(end)
        return self._cursor

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        end = self._ends.pop()
        if error is None:
            try:
                if end:
                    self._cursor.execute(end)
                return
            except sqlite3.Error as failure:
                error = failure
        with suppress(sqlite3.Error):  # After some errors SQLite has rolled back by itself.
            self._roll_back(end)
        super().__exit__(_type, error, _traceback)

    def _roll_back(self, end: str | None) -> None:
        if end == "COMMIT":
            self._db.rollback()
        elif end:
            self._cursor.execute("ROLLBACK TO nested")
            self._cursor.execute(end)


def querying(db: sqlite3.Connection) -> Query:
    """For a single query, which sees one snapshot without a BEGIN."""
    return Query(db)


def reading(db: sqlite3.Connection) -> Transaction:
    """One snapshot of the database."""
    return Transaction(db, "BEGIN")


def writing(db: sqlite3.Connection) -> Transaction:
    """All of the block's writes or none. It takes the lock first, so what it reads stays true."""
    return Transaction(db, _WRITE)


def scalar(db: sqlite3.Cursor, query: str, *parameters: object) -> Any:
    """The first column of the first row, or None without a row."""
    row = db.execute(query, parameters).fetchone()
    return None if row is None else row[0]


def _configure(db: sqlite3.Connection, pragma: str) -> None:
    try:
        db.execute(pragma)
    except sqlite3.Error as error:
        raise _translate(error) from error


def _translate(error: sqlite3.Error) -> Exception:
    if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
        return Busy("another connection holds the database's lock")
    return StoreError(f"the database cannot be used: {error}")


def _version(db: sqlite3.Cursor, wanted: Format) -> int:
    """The database's format version, which is 0 if it is blank."""
    application_id = scalar(db, "PRAGMA application_id")
    version: int = scalar(db, "PRAGMA user_version")
    if not (application_id or version or scalar(db, "SELECT 1 FROM sqlite_master")):
        return 0
    if application_id != wanted.application_id:
        raise StoreError(f"the database is not a driftpost {wanted.name}")
    if not 1 <= version <= (latest := len(wanted.migrations)):
        raise StoreError(
            f"the {wanted.name} has format version {version}; this release reads 1 to {latest}"
        )
    return version


def _migrate(db: sqlite3.Cursor, wanted: Format) -> None:
    for script in wanted.migrations[_version(db, wanted) :]:
        # `executescript` would commit first, and let a second process migrate too.
        for statement in script.split(";"):
            db.execute(statement)
    db.execute(f"PRAGMA application_id = {wanted.application_id}")
    db.execute(f"PRAGMA user_version = {len(wanted.migrations)}")
