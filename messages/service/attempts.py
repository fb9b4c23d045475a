"""Attempts to send an outbox entry.

1. An attempt is counted and given a deadline before it leaves, so after a crash it times out.
2. A Message from the service removes the entry, even if it answers an earlier attempt.
3. An error counts only if it answers the attempt in flight, and only once.
4. Offline does not use up the attempt, a refusal makes the entry Failed, and any other error
   schedules a retry.
"""

from random import Random
from sqlite3 import Cursor

import orjson

from messages.service import entries, limits
from messages.service.entries import Progress
from messages.service.errors import Busy, Offline, Refused
from messages.service.values import Attempt, Message, Outcome, Send


def next_due_ms(db: Cursor, now_ms: int) -> int | None:
    """When to start the next attempt, or to time out one that is in flight."""
    first_ms, last_ms = db.execute(
        "SELECT (SELECT min(due_ms) FROM entries WHERE is_head),"
        " (SELECT max(due_ms) FROM entries WHERE is_head)"
    ).fetchone()
    if first_ms is None:
        return None
    return int(min(first_ms, now_ms) if last_ms > _latest_due_ms(now_ms) else first_ms)


def start_due(
    db: Cursor, account: str, limit: int, now_ms: int, random: Random
) -> tuple[Attempt, ...]:
    last_ms, any_in_flight = db.execute(
        "SELECT (SELECT max(due_ms) FROM entries WHERE is_head),"
        " EXISTS (SELECT 1 FROM entries INDEXED BY in_flight WHERE in_flight)"
    ).fetchone()
    if last_ms is None:
        return ()
    if last_ms > (limit_ms := _latest_due_ms(now_ms)):
        query = "UPDATE entries SET due_ms = ? WHERE is_head AND due_ms > ?"
        db.execute(query, (now_ms, limit_ms))
    if any_in_flight:
        overdue = "INDEXED BY in_flight WHERE in_flight AND due_ms <= ?"
        for row in entries.progress(db, overdue, now_ms):
            _record_error(db, row, TimeoutError("no answer in time"), row.due_ms, random)
    due = db.execute(
        "SELECT id, attempts + 1, serial + 1, conversation, key, body, folds FROM entries"
        " WHERE is_head AND due_ms <= ? ORDER BY due_ms, id LIMIT ?",
        (now_ms, limit),
    ).fetchall()
    started, deadline_ms = [], now_ms + limits.ATTEMPT_TIMEOUT_MS
    for entry_id, number, serial, conversation, key, body, folds in due:
        db.execute(
            "UPDATE entries SET in_flight = 1, attempts = ?, serial = ?, due_ms = ? WHERE id = ?",
            (number, serial, deadline_ms, entry_id),
        )
        request = Send(account, conversation, key, body, tuple(orjson.loads(folds)))
        started.append(Attempt(request, number, deadline_ms, entry_id, serial))
    return tuple(started)


def cancel_in_flight(db: Cursor, now_ms: int, random: Random) -> None:
    for row in entries.progress(db, "INDEXED BY in_flight WHERE in_flight"):
        _record_error(db, row, Offline("the network went away"), now_ms, random)


def finish(db: Cursor, attempt: Attempt, outcome: Outcome, now_ms: int, random: Random) -> None:
    if not (rows := entries.progress(db, "WHERE id = ?", attempt.entry_id)):
        return
    [row] = rows
    if isinstance(outcome, Message):
        entries.remove(db, row)
        entries.keep_answer(db, row.key, outcome)
    elif row.in_flight and row.serial == attempt.serial:
        _record_error(db, row, outcome, now_ms, random)


def retry(db: Cursor, row: Progress, now_ms: int) -> None:
    # The retried entry may be older than the head, and then takes its place.
    entries.mark_head(db, row.conversation, False)
    db.execute(
        "UPDATE entries SET failed = 0, attempts = 0, failure = NULL, due_ms = ? WHERE id = ?",
        (now_ms, row.id),
    )
    entries.mark_head(db, row.conversation, True)


def _record_error(db: Cursor, row: Progress, error: Exception, now_ms: int, random: Random) -> None:
    used = row.attempts
    if isinstance(error, Offline):
        used, wait_ms = used - 1, limits.OFFLINE_PROBE_MS
    else:
        wait_ms = _backoff_ms(used, random)
    failed = isinstance(error, Refused) or used >= limits.ATTEMPTS_MAX
    db.execute(
        "UPDATE entries SET in_flight = 0, attempts = ?, failed = ?, due_ms = ?, failure = ?,"
        " is_head = 0 WHERE id = ?",
        (used, failed, now_ms + wait_ms, _failure_json(error), row.id),
    )
    entries.mark_head(db, row.conversation, True)


def _latest_due_ms(now_ms: int) -> int:
    """An entry due later than this must have been scheduled before the clock was set back."""
    return now_ms + 2 * limits.ATTEMPT_TIMEOUT_MS


def _backoff_ms(used: int, random: Random) -> int:
    base_ms = limits.BACKOFF_FIRST_MS << (used - 1)
    return base_ms + round(base_ms * limits.JITTER_MAX * random.random())


def _failure_json(error: Exception) -> bytes:
    """The fields of a `Failure`, as a JSON list."""
    if isinstance(error, Refused):
        return orjson.dumps((error.status, _valid_text(error.code), _valid_text(error.detail)))
    known = {Offline: "offline", Busy: "busy", TimeoutError: "timeout"}
    code = next((code for kind, code in known.items() if isinstance(error, kind)), "error")
    return orjson.dumps((None, code, _valid_text(error)))


def _valid_text(value: object) -> str:
    # A transport's error may quote bytes that are not UTF-8.
    return str(value).encode(errors="backslashreplace").decode()
