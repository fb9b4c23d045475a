"""Handing events to the transport, again and again until it accepts them."""

from sqlite3 import Connection

from messages.service import feed, limits, ticks
from messages.service.store import scalar
from messages.service.values import EventType, Handoff


def next_due_ms(db: Connection, now_ms: int) -> int | None:
    due_ms: int | None = scalar(db, "SELECT min(due_ms) FROM handoffs")
    return now_ms if due_ms is not None and due_ms > _horizon_ms(now_ms) else due_ms


def start(db: Connection, limit: int, now_ms: int) -> tuple[Handoff, ...]:
    db.execute("UPDATE handoffs SET due_ms = ? WHERE due_ms > ?", (now_ms, _horizon_ms(now_ms)))
    rows = db.execute(
        "SELECT account, id, attempts + 1 FROM handoffs WHERE due_ms <= ?"
        " ORDER BY due_ms, account, id LIMIT ?",
        (now_ms, limit),
    ).fetchall()
    return tuple(_lease(db, account, event_id, n, now_ms) for account, event_id, n in rows)


def accept(db: Connection, handoff: Handoff, now_ms: int) -> None:
    """Any try's acceptance counts, however late. Only the first changes anything."""
    where = (handoff.account, handoff.event.id)
    if not db.execute("DELETE FROM handoffs WHERE account = ? AND id = ?", where).rowcount:
        return
    query = "SELECT type, conversation, seq FROM events WHERE account = ? AND id = ?"
    event_type, conversation, seq = db.execute(query, where).fetchone()
    if event_type == EventType.MESSAGE:
        _record(db, handoff.account, conversation, seq, now_ms)


def decline(db: Connection, handoff: Handoff, now_ms: int) -> None:
    """Put the next try off, unless a later try has begun already."""
    db.execute(
        "UPDATE handoffs SET due_ms = ? WHERE account = ? AND id = ? AND attempts = ?",
        (now_ms + _backoff_ms(handoff.number), handoff.account, handoff.event.id, handoff.number),
    )


def _lease(db: Connection, account: str, event_id: int, number: int, now_ms: int) -> Handoff:
    """Schedule the next try before this one leaves, so that a crash or silence loses nothing."""
    db.execute(
        "UPDATE handoffs SET attempts = ?, due_ms = ? WHERE account = ? AND id = ?",
        (number, now_ms + limits.HANDOFF_TIMEOUT_MS, account, event_id),
    )
    (event,) = feed.read(db, account, after=event_id - 1, limit=1)
    return Handoff(account, event, number)


def _record(db: Connection, account: str, conversation: str, seq: int, now_ms: int) -> None:
    db.execute(
        "UPDATE recipients SET handed_at_ms = ? WHERE conversation = ? AND seq = ? AND account = ?",
        (now_ms, conversation, seq, account),
    )
    ticks.advance(db, conversation, seq, now_ms)


def _backoff_ms(number: int) -> int:
    doublings = min(number - 1, 16)
    return min(limits.BACKOFF_FIRST_MS << doublings, limits.HANDOFF_BACKOFF_MAX_MS)


def _horizon_ms(now_ms: int) -> int:
    """Nothing is scheduled this far off, unless the clock has since been set back."""
    return now_ms + 2 * limits.HANDOFF_BACKOFF_MAX_MS
