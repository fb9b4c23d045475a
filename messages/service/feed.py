"""Each account's ordered feed of events."""

from sqlite3 import Connection, Row

from messages.service import codes
from messages.service.store import scalar
from messages.service.values import Event, EventType, State


def publish(
    db: Connection,
    account: str,
    type: EventType,
    conversation: str,
    seq: int,
    now_ms: int,
    status: State | None = None,
) -> None:
    """Append an event to the account's feed, and schedule its handoff."""
    # Ids count per account, so that gaps do not reveal other people's traffic.
    event_id = scalar(db, "SELECT coalesce(max(id), 0) + 1 FROM events WHERE account = ?", account)
    db.execute(
        "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)",
        (account, event_id, type, now_ms, conversation, seq, status),
    )
    db.execute(
        "INSERT INTO handoffs (account, id, due_ms) VALUES (?, ?, ?)", (account, event_id, now_ms)
    )


def read(db: Connection, account: str, after: int, limit: int) -> tuple[Event, ...]:
    rows = db.execute(
        "SELECT id, type, at_ms, conversation, seq, status, sender, body"
        " FROM events CROSS JOIN messages USING (conversation, seq)"
        " WHERE account = ? AND id > ? ORDER BY id LIMIT ?",
        (account, after, limit),
    )
    return tuple(map(_event, rows))


def _event(row: Row) -> Event:
    return Event(
        id=row["id"],
        type=EventType(row["type"]),
        at_ms=row["at_ms"],
        conversation=row["conversation"],
        message_id=codes.encode(row["seq"]),
        sender=row["sender"],
        status=row["status"] and State(row["status"]),
        body=row["body"] if row["type"] == EventType.MESSAGE else None,
    )
