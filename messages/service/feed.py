"""Each account's ordered feed of events."""

from collections.abc import Iterable
from sqlite3 import Cursor

from messages.service import codes
from messages.service.store import scalar
from messages.service.values import Event, EventType, State

EVENT_COLUMNS = "id, type, at_ms, conversation, seq, status, sender, body"  # for `event_from`
_PAGE = f"""
    SELECT {EVENT_COLUMNS} FROM events CROSS JOIN messages USING (conversation, seq)
    WHERE account = ? AND id > ? ORDER BY id LIMIT ?
"""
_TYPES: dict[str, EventType] = {each.value: each for each in EventType}
_STATES: dict[str | None, State | None] = {None: None} | {each.value: each for each in State}


def publish(
    db: Cursor,
    account: str,
    type: EventType,
    conversation: str,
    seqs: Iterable[int],
    now_ms: int,
    status: State | None = None,
) -> None:
    """Append an event about each message to the account's feed, and schedule their handoffs."""
    # Ids count per account, so that gaps do not reveal other people's traffic.
    last_id = scalar(db, "SELECT coalesce(max(id), 0) FROM events WHERE account = ?", account)
    type_text, status_text = str(type), status and str(status)  # An enum is slow to bind.
    for event_id, seq in enumerate(seqs, last_id + 1):
        db.execute(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)",
            (account, event_id, type_text, now_ms, conversation, seq, status_text),
        )
    db.execute(
        "INSERT INTO handoffs (account, id, due_ms)"
        " SELECT account, id, at_ms FROM events WHERE account = ? AND id > ?",
        (account, last_id),
    )


def read(db: Cursor, account: str, after: int, limit: int) -> tuple[Event, ...]:
    return tuple([event_from(*row) for row in db.execute(_PAGE, (account, after, limit))])


def event_from(
    event_id: int,
    type: str,
    at_ms: int,
    conversation: str,
    seq: int,
    status: str | None,
    sender: str,
    body: str | None,
) -> Event:
    body = body if type == "message" else None
    code = codes.encode(seq)
    return Event(event_id, _TYPES[type], at_ms, conversation, code, sender, _STATES[status], body)
