"""Backlogs, written straight into the service's tables. No other part of `sim` knows those.

Sending and handing off enough messages to reach a cap would take a hundred times as long as an
ordinary run.
"""

import functools

from messages.service import schema
from sim.service.actors.database import Database
from sim.service.requests import IMPORTED_BODY, ImportBacklog

# Generated runs begin with a backlog near a cap. Most of such a one is copied, page by page, from
# a database that has it already.
_COPIED_SIZES = (4990, 990)


def import_backlog(db: Database, request: ImportBacklog, now_ms: int) -> None:
    """Append Delivered messages that have no feed events."""
    query = "SELECT account FROM members WHERE conversation = ? AND account != ?"
    others = tuple(each for (each,) in db.execute(query, (request.conversation, request.account)))
    shape = request.conversation, request.account, others, now_ms
    copied = next((size for size in _COPIED_SIZES if size <= request.count), 0)
    if copied and not db.execute("SELECT 1 FROM messages LIMIT 1").fetchone():
        kept = [(table, row) for table in db.tables for row in db.execute(f"SELECT * FROM {table}")]
        _prebuilt(*shape, copied).backup(db)
        for table, row in kept:
            db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    else:
        copied = 0
    _append(db, *shape, request.count - copied)


@functools.lru_cache(maxsize=16)
def _prebuilt(
    conversation: str, sender: str, others: tuple[str, ...], now_ms: int, count: int
) -> Database:
    db = Database(schema.SERVICE)
    _append(db, conversation, sender, others, now_ms, count)
    return db


def _append(
    db: Database, conversation: str, sender: str, others: tuple[str, ...], now_ms: int, count: int
) -> None:
    query = "SELECT coalesce(max(seq) + 1, 0) FROM messages WHERE conversation = ?"
    (first,) = db.execute(query, (conversation,)).fetchone()
    seqs = "WITH RECURSIVE seqs (seq) AS (SELECT ? UNION ALL SELECT seq + 1 FROM seqs LIMIT ?)"
    with db:
        db.execute(
            "INSERT INTO messages (conversation, seq, sender, sent_at_ms, delivered_at_ms, folds,"
            f" body) {seqs} SELECT ?, seq, ?, ?, ?, '', ? FROM seqs",
            (first, count, conversation, sender, now_ms, now_ms, IMPORTED_BODY),
        )
        db.executemany(
            "INSERT INTO recipients (conversation, seq, account, handed_at_ms)"
            f" {seqs} SELECT ?, seq, ?, ? FROM seqs",
            [(first, count, conversation, account, now_ms) for account in others],
        )
