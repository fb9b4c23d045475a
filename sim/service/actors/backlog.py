"""Backlogs, written straight into the service's tables, which no other part of `sim` knows.

Sending and handing off enough messages to reach a cap would take a hundred times as long as an
ordinary run.
"""

import functools

import attrs

from messages.service import schema
from sim.service.actors.database import Database
from sim.service.requests import IMPORTED_BODY, ImportBacklog

# Some generated runs begin with a backlog near a cap. To save time, most of its messages are copied
# from a cached database of one of these sizes.
_COPIED_SIZES = (4990, 990)


@attrs.frozen
class _Template:
    """What all the messages of a backlog have in common."""

    conversation: str
    sender: str
    recipients: tuple[str, ...]
    sent_ms: int


def import_backlog(db: Database, request: ImportBacklog, now_ms: int) -> None:
    """Append Delivered messages that have no feed events."""
    query = "SELECT account FROM members WHERE conversation = ? AND account != ?"
    others = tuple(each for (each,) in db.execute(query, (request.conversation, request.account)))
    template = _Template(request.conversation, request.account, others, now_ms)
    copied = next((size for size in _COPIED_SIZES if size <= request.count), 0)
    if copied and not db.execute("SELECT 1 FROM messages LIMIT 1").fetchone():
        # The copy replaces the whole database, so the accounts and members are put back after it.
        kept = [(table, row) for table in db.tables for row in db.execute(f"SELECT * FROM {table}")]
        _cached_backlog(template, copied).backup(db)
        for table, row in kept:
            db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    else:
        copied = 0
    _append(db, template, request.count - copied)


@functools.lru_cache(maxsize=16)
def _cached_backlog(template: _Template, count: int) -> Database:
    db = Database(schema.SERVICE)
    _append(db, template, count)
    return db


def _append(db: Database, template: _Template, count: int) -> None:
    conversation, sender, now_ms = template.conversation, template.sender, template.sent_ms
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
            [(first, count, conversation, account, now_ms) for account in template.recipients],
        )
