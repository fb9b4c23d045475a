"""The outbox's rows: storing them, finding them and turning them into values."""

from sqlite3 import Cursor

import attrs
import orjson

from messages.service.errors import StoreError
from messages.service.store import scalar
from messages.service.values import Entry, Failure, Message, Send, State


@attrs.define
class Progress:
    """How far the sending of an entry has got. Its content, which may be large, is left out."""

    id: int
    key: str
    conversation: str
    in_flight: int
    due_ms: int
    attempts: int
    serial: int


_PROGRESS = f"SELECT {', '.join(attrs.fields_dict(Progress))} FROM entries "
_ENTRIES = "SELECT conversation, key, body, folds, failed, attempts, failure FROM entries "
_MESSAGE_FIELDS = tuple(attrs.fields_dict(Message))


def progress(db: Cursor, clauses: str, *parameters: object) -> list[Progress]:
    return [Progress(*row) for row in db.execute(_PROGRESS + clauses, parameters)]


def oldest_first(db: Cursor, account: str) -> tuple[Entry, ...]:
    return tuple([_entry_from(account, *row) for row in db.execute(_ENTRIES + "ORDER BY id")])


def by_key(db: Cursor, account: str, key: str) -> Entry | None:
    row = db.execute(_ENTRIES + "WHERE key = ?", (key,)).fetchone()
    return None if row is None else _entry_from(account, *row)


def bind_to_account(db: Cursor, account: str) -> None:
    """Only its first account may open an outbox, so no message goes out under another name."""
    owner = scalar(db, "SELECT account FROM owner")
    if owner is None:
        db.execute("INSERT INTO owner VALUES (?)", (account,))
    elif owner != account:
        raise StoreError(f"the outbox belongs to {owner!r}, not to {account!r}")


def insert(db: Cursor, request: Send, now_ms: int) -> None:
    db.execute("DELETE FROM answers WHERE key = ?", (request.key,))
    db.execute(
        "INSERT INTO entries (key, conversation, due_ms, folds, body) VALUES (?, ?, ?, ?, ?)",
        (request.key, request.conversation, now_ms, orjson.dumps(request.folds), request.body),
    )
    mark_head(db, request.conversation, True)


def remove(db: Cursor, row: Progress) -> None:
    db.execute("DELETE FROM entries WHERE id = ?", (row.id,))
    mark_head(db, row.conversation, True)


def mark_head(db: Cursor, conversation: str, is_head: bool) -> None:
    """Set or clear the flag on the head: the entry in flight, or else the oldest Waiting one."""
    db.execute(
        "UPDATE entries SET is_head = ? WHERE is_head != ? AND id = (SELECT id FROM entries"
        " WHERE NOT failed AND conversation = ? ORDER BY in_flight DESC, id LIMIT 1)",
        (is_head, is_head, conversation),
    )


def keep_answer(db: Cursor, key: str, message: Message) -> None:
    """Keep the answer for whoever waits for this key, in any process and at any later time."""
    answer = orjson.dumps({name: getattr(message, name) for name in _MESSAGE_FIELDS})
    db.execute("INSERT INTO answers (key, message) VALUES (?, ?)", (key, answer))


def answer(db: Cursor, key: str) -> Message | None:
    stored = scalar(db, "SELECT message FROM answers WHERE key = ?", key)
    return None if stored is None else Message.from_json(orjson.loads(stored))


def _entry_from(
    account: str,
    conversation: str,
    key: str,
    body: str,
    folds: bytes,
    failed: int,
    attempts: int,
    failure: bytes | None,
) -> Entry:
    return Entry(
        Send(account, conversation, key, body, tuple(orjson.loads(folds))),
        State.FAILED if failed else State.WAITING,
        attempts,
        Failure(*orjson.loads(failure)) if failure else None,
    )
