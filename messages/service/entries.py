"""The outbox's rows: storing them, finding them and turning them into values."""

from itertools import starmap
from sqlite3 import Cursor

import attrs
import orjson

from messages.service import checks
from messages.service.errors import StoreError
from messages.service.store import scalar
from messages.service.values import Entry, Failure, Message, Send, State


@attrs.define
class EntryRow:
    id: int
    key: str
    conversation: str
    body: str
    folds: bytes  # JSON
    failed: int
    failure: bytes | None  # JSON
    in_flight: int
    due_ms: int
    attempts: int
    serial: int

    def request(self, account: str) -> Send:
        return Send(account, self.conversation, self.key, self.body, (*orjson.loads(self.folds),))

    def entry(self, account: str) -> Entry:
        state = State.FAILED if self.failed else State.WAITING
        failure = Failure(*orjson.loads(self.failure)) if self.failure else None
        return Entry(self.request(account), state, self.attempts, failure)


_SELECT = f"SELECT {', '.join(attrs.fields_dict(EntryRow))} FROM entries "


def select(db: Cursor, clauses: str, *parameters: object) -> list[EntryRow]:
    return list(starmap(EntryRow, db.execute(_SELECT + clauses, parameters)))


def by_key(db: Cursor, key: str) -> EntryRow | None:
    rows = select(db, "WHERE key = ?", checks.name(key, "key"))
    return rows[0] if rows else None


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


def remove(db: Cursor, row: EntryRow) -> None:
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
    answer = orjson.dumps(attrs.asdict(message, recurse=False))
    db.execute("INSERT INTO answers (key, message) VALUES (?, ?)", (key, answer))


def answer(db: Cursor, key: str) -> Message | None:
    stored = scalar(db, "SELECT message FROM answers WHERE key = ?", checks.name(key, "key"))
    return None if stored is None else Message.from_json(orjson.loads(stored))
