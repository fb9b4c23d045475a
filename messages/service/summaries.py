"""Summaries. They come from the same receipts as the statuses, so the two always agree."""

from sqlite3 import Cursor

from messages.service import codes, limits
from messages.service.store import scalar
from messages.service.values import State, Summary


def summary(db: Cursor, account: str, conversation: str) -> Summary:
    return Summary(
        conversation,
        unread_count(db, account, conversation),
        last_read(db, account, conversation),
        _last_status(db, account, conversation),
    )


def unread_count(db: Cursor, account: str, conversation: str) -> int:
    query = (
        "SELECT count(*) FROM (SELECT 1 FROM recipients INDEXED BY unread"
        " WHERE conversation = ? AND account = ?"
        " AND read_at_ms IS NULL AND NOT deleted AND NOT folded LIMIT ?)"
    )
    return int(scalar(db, query, conversation, account, limits.UNREAD_MAX))


def last_read(db: Cursor, account: str, conversation: str) -> str | None:
    query = "SELECT seq FROM bookmarks WHERE conversation = ? AND account = ?"
    seq = scalar(db, query, conversation, account)
    return None if seq is None else codes.encode(seq)


def _last_status(db: Cursor, account: str, conversation: str) -> State | None:
    times_ms = db.execute(
        "SELECT delivered_at_ms, read_at_ms FROM messages INDEXED BY by_sender"
        " WHERE conversation = ? AND sender = ? ORDER BY seq DESC LIMIT 1",
        (conversation, account),
    ).fetchone()
    return None if times_ms is None else State.of_times(*times_ms)
