"""An in-memory SQLite store that outlives a crash, and can tell whether a call changed it."""

import functools
import sqlite3
from contextlib import closing
from typing import Self

from messages.service.schema import Format
from messages.service.store import prepare
from sim.service.requests import IMPORTED_BODY, Import


class Database(sqlite3.Connection):
    def __init__(self, image: bytes) -> None:
        super().__init__(":memory:")
        self.deserialize(image)
        self._changes_seen = 0

    def rollback(self) -> None:
        if self.in_transaction:
            self._changes_seen = self.total_changes
        super().rollback()

    def has_changed(self) -> bool:
        """Whether a row was written, and not rolled back, since this was last asked."""
        before, self._changes_seen = self._changes_seen, self.total_changes
        return before != self._changes_seen

    def reopened(self) -> Self:
        """A new connection to what this one had committed."""
        self.rollback()
        with closing(self):
            return type(self)(self.serialize())


@functools.cache
def blank(wanted: Format) -> bytes:
    """The image of a new store. Copying it is several times quicker than making the tables."""
    with closing(sqlite3.connect(":memory:")) as db:
        prepare(db, wanted)
        return db.serialize()


def import_backlog(db: Database, request: Import, now_ms: int) -> None:
    """Append delivered messages that have no feed events.

    This is the one place that knows the service's tables. Sending and handing off enough messages
    to reach a cap takes about a hundred times as long as a whole ordinary run.
    """
    values = {
        "conversation": request.conversation,
        "sender": request.account,
        "key": request.key,
        "count": request.count,
        "body": IMPORTED_BODY,
        "now": now_ms,
    }
    first = "SELECT coalesce(max(seq) + 1, 0) FROM messages WHERE conversation = :conversation"
    values["first"] = db.execute(first, values).fetchone()[0]
    seqs = (
        "WITH RECURSIVE seqs (seq) AS (SELECT :first"
        " UNION ALL SELECT seq + 1 FROM seqs LIMIT :count)"
    )
    db.execute(
        "INSERT INTO messages (conversation, seq, sender, key, sent_at_ms, delivered_at_ms, folds,"
        f" body) {seqs} SELECT :conversation, seq, :sender, :key || '/' || seq, :now, :now, '',"
        " :body FROM seqs",
        values,
    )
    db.execute(
        f"INSERT INTO recipients (conversation, seq, account, handed_at_ms) {seqs}"
        " SELECT :conversation, seq, account, :now FROM seqs CROSS JOIN members"
        " WHERE conversation = :conversation AND account != :sender",
        values,
    )
    db.commit()
