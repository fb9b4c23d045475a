"""A message's status, worked out from its recipients. No other module changes a status.

1. Read: every recipient has sent a read receipt.
2. Delivered: the transport took every recipient's handoff, or every recipient has acknowledged.
   Some of one and the rest of the other is not enough.
3. Recipients' stamps are written once and never cleared, so a status can only advance.
4. The sender gets one event for each change, even a change from Sent straight to Read.
"""

from sqlite3 import Connection

from messages.service import feed
from messages.service.values import EventType, State


def advance(db: Connection, conversation: str, seq: int, now_ms: int) -> None:
    sender, delivered_at_ms, read_at_ms = db.execute(
        "SELECT sender, delivered_at_ms, read_at_ms FROM messages"
        " WHERE conversation = ? AND seq = ?",
        (conversation, seq),
    ).fetchone()
    status = _status_by_recipients(db, conversation, seq)
    if status is not State.of_stamps(delivered_at_ms, read_at_ms):
        _stamp(db, conversation, seq, status, now_ms)
        feed.publish(db, sender, EventType.MESSAGE_STATUS, conversation, seq, now_ms, status)


def _status_by_recipients(db: Connection, conversation: str, seq: int) -> State:
    everyone, handed, acknowledged, read = db.execute(
        "SELECT count(*), count(handed_at_ms), count(delivered_at_ms), count(read_at_ms)"
        " FROM recipients WHERE conversation = ? AND seq = ?",
        (conversation, seq),
    ).fetchone()
    if read == everyone:
        return State.READ
    if handed == everyone or acknowledged == everyone:
        return State.DELIVERED
    return State.SENT


def _stamp(db: Connection, conversation: str, seq: int, status: State, now_ms: int) -> None:
    db.execute(
        "UPDATE messages SET delivered_at_ms = coalesce(delivered_at_ms, ?), read_at_ms = ?"
        " WHERE conversation = ? AND seq = ?",
        (now_ms, now_ms if status is State.READ else None, conversation, seq),
    )
