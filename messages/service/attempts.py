"""The life of an attempt to send.

1. An attempt is counted and given a deadline before it leaves, so a crash is a time-out.
2. The service's Message ends the entry whichever attempt it answers: the message is stored.
3. Any other outcome counts only for the attempt in flight, and only once.
4. Offline gives the attempt back, a refusal fails the entry, and the rest back off.
"""

from random import Random
from sqlite3 import Connection, Row

import attrs
import orjson

from messages.service import entries, limits
from messages.service.errors import Busy, Offline, Refused
from messages.service.values import Attempt, Failure, Message, Outcome


def due_ms(row: Row, now_ms: int) -> int:
    """When to start the entry's next attempt, or to give up on the one in flight."""
    stored_ms: int = row["due_ms"]
    clock_was_set_back = stored_ms > now_ms + 2 * limits.ATTEMPT_TIMEOUT_MS
    return now_ms if clock_was_set_back else stored_ms


def expire(db: Connection, now_ms: int, random: Random) -> None:
    for row in entries.heads(db):
        if row["in_flight"] and (deadline_ms := due_ms(row, now_ms)) <= now_ms:
            _miss(db, row, TimeoutError("no answer in time"), deadline_ms, random)


def give_back(db: Connection, now_ms: int, random: Random) -> None:
    for row in entries.heads(db):
        if row["in_flight"]:
            _miss(db, row, Offline("the network went away"), now_ms, random)


def start(db: Connection, account: str, row: Row, now_ms: int) -> Attempt:
    number, serial = row["attempts"] + 1, row["serial"] + 1
    deadline_ms = now_ms + limits.ATTEMPT_TIMEOUT_MS
    db.execute(
        "UPDATE entries SET in_flight = 1, attempts = ?, serial = ?, due_ms = ? WHERE id = ?",
        (number, serial, deadline_ms, row["id"]),
    )
    return Attempt(entries.request(account, row), number, deadline_ms, row["id"], serial)


def finish(db: Connection, attempt: Attempt, outcome: Outcome, now_ms: int, random: Random) -> None:
    if (row := entries.by_id(db, attempt.entry_id)) is None:
        return
    if isinstance(outcome, Message):
        entries.remove(db, row)
        entries.keep_answer(db, row["key"], outcome)
    elif row["in_flight"] and row["serial"] == attempt.serial:
        _miss(db, row, outcome, now_ms, random)


def restart(db: Connection, row: Row, now_ms: int) -> None:
    db.execute(
        "UPDATE entries SET failed = 0, attempts = 0, failure = NULL, due_ms = ? WHERE id = ?",
        (now_ms, row["id"]),
    )


def _miss(db: Connection, row: Row, error: Exception, now_ms: int, random: Random) -> None:
    used = row["attempts"]
    if isinstance(error, Offline):
        used, wait_ms = used - 1, limits.OFFLINE_PROBE_MS
    else:
        wait_ms = _backoff_ms(used, random)
    failed = isinstance(error, Refused) or used >= limits.ATTEMPTS_MAX
    db.execute(
        "UPDATE entries SET in_flight = 0, attempts = ?, failed = ?, due_ms = ?, failure = ?"
        " WHERE id = ?",
        (used, failed, now_ms + wait_ms, orjson.dumps(attrs.astuple(_failure(error))), row["id"]),
    )


def _backoff_ms(used: int, random: Random) -> int:
    base_ms = limits.BACKOFF_FIRST_MS << (used - 1)
    return base_ms + round(base_ms * limits.JITTER_MAX * random.random())


def _failure(error: Exception) -> Failure:
    if isinstance(error, Refused):
        return Failure(error.status, _text(error.code), _text(error.detail))
    known = {Offline: "offline", Busy: "busy", TimeoutError: "timeout"}
    code = next((code for kind, code in known.items() if isinstance(error, kind)), "error")
    return Failure(None, code, _text(error))


def _text(value: object) -> str:
    # A transport's error may quote bytes that are not UTF-8.
    return str(value).encode(errors="backslashreplace").decode()
