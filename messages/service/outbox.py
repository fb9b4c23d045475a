"""The sender's calls. Each is one transaction."""

from collections.abc import Sequence
from random import Random
from sqlite3 import Connection, Cursor

from messages.service import attempts, checks, entries
from messages.service.entries import Progress
from messages.service.errors import conflict, invalid, not_found
from messages.service.schema import OUTBOX
from messages.service.store import prepare, querying, writing
from messages.service.values import Attempt, Clock, Entry, Message, Outcome, Send, State


class Outbox:
    """Holds the Waiting and Failed messages of one account on one device.

    All state is in `db`, so a new `Outbox` on the same database is a restart. `random` makes
    the keys, so no two runs or devices of an account may seed it alike.
    """

    def __init__(self, db: Connection, account: str, *, clock: Clock, random: Random) -> None:
        self.account = checks.name(account, "account")
        self.clock = clock
        self._random = random
        prepare(db, OUTBOX)
        self._querying, self._writing = querying(db), writing(db)
        with self._writing as cursor:
            entries.bind_to_account(cursor, account)

    def queue(
        self, conversation: str, body: str, *, key: str | None = None, folds: Sequence[str] = ()
    ) -> Entry:
        """Store a message as Waiting. Queueing it again under the same key adds nothing."""
        key = self._fresh_key() if key is None else key
        request = checks.send(Send(self.account, conversation, key, body, checks.folds(folds)))
        with self._writing as db:
            if (queued := entries.by_key(db, self.account, key)) is None:
                entries.insert(db, request, self.clock())
                return Entry(request, State.WAITING, attempts=0, failure=None)
            if queued.request != request:
                raise conflict("the key is queued with other content")
            return queued

    def retry(self, key: str) -> None:
        """Make a Failed message Waiting again, with all its attempts and under the same key."""
        with self._writing as db:
            attempts.retry(db, _require_failed(db, key), self.clock())

    def discard(self, key: str) -> None:
        """Drop a Failed message. If only the answers were lost, the service still has it."""
        with self._writing as db:
            entries.remove(db, _require_failed(db, key))

    def entry(self, key: str) -> Entry | None:
        """The message under `key` while it is Waiting or Failed."""
        with self._querying as db:
            return entries.by_key(db, self.account, checks.name(key, "key"))

    def entries(self) -> tuple[Entry, ...]:
        """Every Waiting and Failed message, oldest first."""
        with self._querying as db:
            return entries.oldest_first(db, self.account)

    def answer(self, key: str) -> Message | None:
        """What the service answered when it took the message under `key`."""
        with self._querying as db:
            return entries.answer(db, checks.name(key, "key"))

    def next_attempt_ms(self) -> int | None:
        """When to call `start_attempts` next, maybe in the past. None: nothing is Waiting."""
        with self._querying as db:
            return attempts.next_due_ms(db, self.clock())

    def start_attempts(self, *, limit: int = 100) -> tuple[Attempt, ...]:
        """Time out overdue attempts, then take what is due: one per conversation at most."""
        checks.page_size(limit)
        with self._writing as db:
            return attempts.start_due(db, self.account, limit, self.clock(), self._random)

    def finish_attempt(self, attempt: Attempt, outcome: Outcome) -> None:
        """Record the service's Message, or what went wrong. Late and repeated outcomes are safe."""
        if not isinstance(attempt, Attempt) or not isinstance(outcome, (Message, Exception)):
            raise invalid("expected an Attempt from start_attempts, and a Message or an exception")
        with self._writing as db:
            attempts.finish(db, attempt, outcome, self.clock(), self._random)

    def disconnect(self) -> None:
        """The network is gone: cancel the attempts in flight, without counting them."""
        with self._writing as db:
            attempts.cancel_in_flight(db, self.clock(), self._random)

    def reconnect(self) -> None:
        """The network is back: end every pause between attempts."""
        with self._writing as db:
            db.execute(
                "UPDATE entries SET due_ms = min(due_ms, ?) WHERE NOT failed AND NOT in_flight",
                (self.clock(),),
            )

    def _fresh_key(self) -> str:
        return f"{self._random.getrandbits(128):032x}"


def _require_failed(db: Cursor, key: str) -> Progress:
    if failed := entries.progress(db, "WHERE key = ? AND failed", checks.name(key, "key")):
        return failed[0]
    if entries.progress(db, "WHERE key = ?", key):
        raise conflict("the message is Waiting, not Failed")
    raise not_found("message in the outbox")
