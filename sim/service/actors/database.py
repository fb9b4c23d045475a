"""In-memory SQLite databases that outlive a crash, and can tell whether a call changed them."""

import sqlite3
from collections import defaultdict

from messages.service.schema import Format
from messages.service.store import prepare


class Database(sqlite3.Connection):
    """Runs reuse these, since making tables and compiling SQL takes longer than most runs."""

    def __init__(self, format: Format) -> None:
        super().__init__(":memory:", check_same_thread=False, cached_statements=256)
        self.execute("PRAGMA page_size = 1024")  # Each write copies whole pages, and rows are few.
        self.execute("PRAGMA secure_delete = OFF")  # Some builds of SQLite wipe each freed page.
        prepare(self, format)
        self._format = format
        query = "SELECT name FROM sqlite_master WHERE type = 'table'"
        self.tables: list[str] = [name for (name,) in self.execute(query)]
        self._changes_seen = 0

    @classmethod
    def acquire(cls, format: Format) -> "Database":
        """An empty database, for one run."""
        try:
            return _spare[format.name].pop()
        except IndexError:
            return cls(format)

    def release(self) -> None:
        """Empty it, and keep it for a later run."""
        self.rollback()
        with self:
            for table in self.tables:
                self.execute(f"DELETE FROM {table}")
        _spare[self._format.name].append(self)

    def rollback(self) -> None:
        if self.in_transaction:
            self._changes_seen = self.total_changes
        super().rollback()

    def has_changed(self) -> bool:
        """Whether a row was written, and not rolled back, since this was last asked."""
        before, self._changes_seen = self._changes_seen, self.total_changes
        return before != self._changes_seen


_spare: defaultdict[str, list[Database]] = defaultdict(list)  # by format
