"""A message's status, worked out from its recipients. No other module changes a status.

1. Read: every recipient has sent a read receipt.
2. Delivered: the transport has accepted every recipient's handoff, or every recipient has sent a
   receipt. Handoffs for some and receipts from the rest are not enough.
3. Recipients' times are written once and never cleared, so a status can only advance.
4. The sender gets one event for each change, even a change from Sent straight to Read.
"""

from sqlite3 import Connection

from messages.service import feed
from messages.service.values import EventType, State


def advance(
    db: Connection, conversation: str, first: int, last: int, at_most: State, now_ms: int
) -> None:
    """Update the statuses of a range of messages, newest first, after a handoff or a receipt.

    `at_most` is the highest status that it can cause. Messages already there are skipped.
    """
    column = "read_at_ms" if at_most is State.READ else "delivered_at_ms"
    rows = db.execute(
        "SELECT seq, sender, delivered_at_ms, (SELECT CASE"
        " WHEN count(r.read_at_ms) = count(*) THEN 'read'"
        " WHEN count(*) IN (count(r.handed_at_ms), count(r.delivered_at_ms)) THEN 'delivered' END"
        " FROM recipients AS r WHERE r.conversation = m.conversation AND r.seq = m.seq)"
        f" FROM messages AS m WHERE conversation = ? AND seq BETWEEN ? AND ? AND {column} IS NULL"
        " ORDER BY seq DESC",
        (conversation, first, last),
    ).fetchall()
    for seq, sender, delivered_at_ms, reached in rows:
        if reached == "read" or (reached == "delivered" and delivered_at_ms is None):
            status = State.READ if reached == "read" else State.DELIVERED
            _set_status(db, conversation, seq, status, now_ms)
            feed.publish(db, sender, EventType.MESSAGE_STATUS, conversation, seq, now_ms, status)


def _set_status(db: Connection, conversation: str, seq: int, status: State, now_ms: int) -> None:
    db.execute(
        "UPDATE messages SET delivered_at_ms = coalesce(delivered_at_ms, ?), read_at_ms = ?"
        " WHERE conversation = ? AND seq = ?",
        (now_ms, now_ms if status is State.READ else None, conversation, seq),
    )
