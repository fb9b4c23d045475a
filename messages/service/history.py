"""Looking messages up. Nothing here writes, since fetching a message does not mark it read."""

from itertools import starmap
from sqlite3 import Cursor

from messages.service import checks, codes
from messages.service.errors import not_found
from messages.service.store import scalar
from messages.service.values import Message

_MESSAGES = """
    SELECT conversation, seq, sender, body, folds, folded_into,
        sent_at_ms, delivered_at_ms, read_at_ms
    FROM messages
"""


def position_of(db: Cursor, conversation: str, code: str) -> int:
    seq = codes.decode(checks.name(code, "a message's code"))
    if seq is None or seq >= length(db, conversation):
        raise not_found("message")
    return seq


def length(db: Cursor, conversation: str) -> int:
    # Tombstones keep their rows, so positions have no gaps and are never given out twice.
    newest = scalar(db, "SELECT max(seq) FROM messages WHERE conversation = ?", conversation)
    return 0 if newest is None else int(newest) + 1


def message_at(db: Cursor, conversation: str, seq: int) -> Message:
    query = _MESSAGES + " WHERE conversation = ? AND seq = ?"
    return _message_from(*db.execute(query, (conversation, seq)).fetchone())


def page(db: Cursor, conversation: str, end: int, size: int) -> tuple[Message, ...]:
    """Up to `size` messages from just before the position `end`, oldest first."""
    query = _MESSAGES + " WHERE conversation = ? AND seq >= ? AND seq < ? ORDER BY seq"
    return tuple(starmap(_message_from, db.execute(query, (conversation, end - size, end))))


def _message_from(
    conversation: str,
    seq: int,
    sender: str,
    body: str | None,
    folds: str,
    folded_into: str | None,
    sent_ms: int,
    delivered_ms: int | None,
    read_ms: int | None,
) -> Message:
    code, folded = codes.encode(seq), tuple(folds.split())
    return Message(
        conversation, code, sender, body, folded, folded_into, sent_ms, delivered_ms, read_ms
    )
