"""Storing, bundling and deleting messages."""

import hashlib
from sqlite3 import Cursor

import orjson

from messages.service import codes, feed, history, members
from messages.service.errors import conflict, forbidden
from messages.service.values import EventType, Message, Send


def send(db: Cursor, request: Send, now_ms: int) -> Message:
    # Look the key up first: a sender who has left since must still learn that it was Sent.
    if (stored := _stored_under_key(db, request)) is not None:
        return stored
    members.require_writer(db, request.account, request.conversation)
    seq = history.length(db, request.conversation)
    code = codes.encode(seq)
    for folded in request.folds:
        _fold(db, request.conversation, folded, code)
    _insert(db, request, seq, now_ms)
    _add_recipients(db, request, seq, now_ms)
    content = request.account, request.body, request.folds
    return Message(request.conversation, code, *content, None, now_ms, None, None)


def delete(db: Cursor, account: str, conversation: str, seq: int, now_ms: int) -> None:
    message = history.message_at(db, conversation, seq)
    if message.sender != account:
        raise forbidden("only its sender can delete a message")
    if message.deleted:
        return
    where = (conversation, seq)
    db.execute("UPDATE messages SET body = NULL WHERE conversation = ? AND seq = ?", where)
    db.execute("UPDATE recipients SET deleted = 1 WHERE conversation = ? AND seq = ?", where)
    for member in members.others(db, conversation, account):
        feed.publish(db, member, EventType.MESSAGE_DELETED, conversation, [seq], now_ms)


def _stored_under_key(db: Cursor, request: Send) -> Message | None:
    query = "SELECT seq, digest FROM messages WHERE sender = ? AND key = ?"
    row = db.execute(query, (request.account, request.key)).fetchone()
    if row is None:
        return None
    seq, digest = row
    if digest != _digest(request):
        raise conflict("the key was used for other content")
    return history.message_at(db, request.conversation, seq)


def _digest(request: Send) -> bytes:
    """A hash of the content, so that a repeat is recognised even after the body is deleted."""
    content = orjson.dumps((request.conversation, request.body, request.folds))
    return hashlib.sha256(content).digest()


def _insert(db: Cursor, request: Send, seq: int, now_ms: int) -> None:
    first_columns = (request.conversation, seq, request.account, request.key, _digest(request))
    db.execute(
        "INSERT INTO messages (conversation, seq, sender, key, digest, sent_at_ms, folds, body)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (*first_columns, now_ms, " ".join(request.folds), request.body),
    )


def _add_recipients(db: Cursor, request: Send, seq: int, now_ms: int) -> None:
    """The recipients are the other members at this moment, and never change."""
    for account in members.others(db, request.conversation, request.account):
        db.execute(
            "INSERT INTO recipients (conversation, seq, account) VALUES (?, ?, ?)",
            (request.conversation, seq, account),
        )
        feed.publish(db, account, EventType.MESSAGE, request.conversation, [seq], now_ms)


def _fold(db: Cursor, conversation: str, code: str, bundle_code: str) -> None:
    where = (conversation, history.position_of(db, conversation, code))
    message = history.message_at(db, *where)
    if message.deleted or message.folded_into is not None:
        raise conflict(f"message {code} is deleted or already in a bundle")
    db.execute(
        "UPDATE messages SET folded_into = ? WHERE conversation = ? AND seq = ?",
        (bundle_code, *where),
    )
    db.execute("UPDATE recipients SET folded = 1 WHERE conversation = ? AND seq = ?", where)
