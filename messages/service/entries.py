"""The outbox's rows: storing them, finding them and turning them into values."""

from sqlite3 import Connection, Row

import attrs
import orjson

from messages.service import checks
from messages.service.errors import StoreError
from messages.service.store import scalar
from messages.service.values import Entry, Failure, Message, Send, State


def bind_to_account(db: Connection, account: str) -> None:
    """Only its first account may open an outbox, so no message goes out under another name."""
    owner = scalar(db, "SELECT account FROM owner")
    if owner is None:
        db.execute("INSERT INTO owner VALUES (?)", (account,))
    elif owner != account:
        raise StoreError(f"the outbox belongs to {owner!r}, not to {account!r}")


def insert(db: Connection, request: Send, now_ms: int) -> None:
    db.execute("DELETE FROM answers WHERE key = ?", (request.key,))
    db.execute(
        "INSERT INTO entries (key, conversation, due_ms, folds, body) VALUES (?, ?, ?, ?, ?)",
        (request.key, request.conversation, now_ms, orjson.dumps(request.folds), request.body),
    )
    mark_head(db, request.conversation, True)


def remove(db: Connection, row: Row) -> None:
    db.execute("DELETE FROM entries WHERE id = ?", (row["id"],))
    mark_head(db, row["conversation"], True)


def mark_head(db: Connection, conversation: str, is_head: bool) -> None:
    """Set or clear the flag on the head: the entry in flight, or else the oldest Waiting one."""
    db.execute(
        "UPDATE entries SET is_head = ? WHERE is_head != ? AND id = (SELECT id FROM entries"
        " WHERE NOT failed AND conversation = ? ORDER BY in_flight DESC, id LIMIT 1)",
        (is_head, is_head, conversation),
    )


def by_key(db: Connection, key: str) -> Row | None:
    query = "SELECT * FROM entries WHERE key = ?"
    row: Row | None = db.execute(query, (checks.name(key, "key"),)).fetchone()
    return row


def by_id(db: Connection, entry_id: int) -> Row | None:
    row: Row | None = db.execute("SELECT * FROM entries WHERE id = ?", (entry_id,)).fetchone()
    return row


def keep_answer(db: Connection, key: str, message: Message) -> None:
    """Keep the answer for whoever waits for this key, in any process and at any later time."""
    answer = orjson.dumps(attrs.asdict(message, recurse=False))
    db.execute("INSERT INTO answers (key, message) VALUES (?, ?)", (key, answer))


def answer(db: Connection, key: str) -> Message | None:
    stored = scalar(db, "SELECT message FROM answers WHERE key = ?", checks.name(key, "key"))
    return None if stored is None else Message.from_json(orjson.loads(stored))


def request_from(account: str, row: Row) -> Send:
    folds = tuple(orjson.loads(row["folds"]))
    return Send(account, row["conversation"], row["key"], row["body"], folds)


def entry_from(account: str, row: Row) -> Entry:
    state = State.FAILED if row["failed"] else State.WAITING
    failure = row["failure"] and Failure(*orjson.loads(row["failure"]))
    return Entry(request_from(account, row), state, row["attempts"], failure)
