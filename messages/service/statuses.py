"""A message's status, worked out from its recipients. No other module changes a status.

1. Read: every recipient has sent a read receipt.
2. Delivered: the transport has accepted every recipient's handoff, or every recipient has sent a
   receipt. Handoffs for some and receipts from the rest are not enough.
3. Recipients' times are written once and never cleared, so a status can only advance.
4. The sender gets one event for each change, even a change from Sent straight to Read.
"""

from itertools import groupby
from operator import itemgetter
from sqlite3 import Cursor

from messages.service import feed
from messages.service.values import EventType, State


def advance(
    db: Cursor, conversation: str, first: int, last: int, at_most: State, now_ms: int
) -> None:
    """Update the statuses of a range of messages, newest first, after a handoff or a receipt.

    `at_most` is the highest status that the handoff or receipt can cause. Messages that have
    already reached it are skipped.
    """
    column = "read_at_ms" if at_most is State.READ else "delivered_at_ms"
    rows = db.execute(
        "SELECT sender, (SELECT CASE WHEN count(r.read_at_ms) = count(*) THEN 'read'"
        " WHEN m.delivered_at_ms IS NULL"
        " AND count(*) IN (count(r.handed_at_ms), count(r.delivered_at_ms)) THEN 'delivered' END"
        " FROM recipients AS r WHERE r.conversation = m.conversation AND r.seq = m.seq"
        ") AS new_status, seq"
        f" FROM messages AS m WHERE conversation = ? AND seq BETWEEN ? AND ? AND {column} IS NULL"
        " ORDER BY seq DESC",
        (conversation, first, last),
    ).fetchall()
    for (sender, new_status), alike in groupby(rows, key=itemgetter(0, 1)):
        if new_status is not None:
            status, seqs = State(new_status), [seq for _, _, seq in alike]
            _set_status(db, conversation, seqs, status, now_ms)
            feed.publish(db, sender, EventType.MESSAGE_STATUS, conversation, seqs, now_ms, status)


def _set_status(db: Cursor, conversation: str, seqs: list[int], status: State, now_ms: int) -> None:
    read_at_ms = now_ms if status is State.READ else None
    db.executemany(
        "UPDATE messages SET delivered_at_ms = coalesce(delivered_at_ms, ?), read_at_ms = ?"
        " WHERE conversation = ? AND seq = ?",
        [(now_ms, read_at_ms, conversation, seq) for seq in seqs],
    )
