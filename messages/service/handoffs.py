"""Handing events to the transport, again and again until it accepts them."""

from collections import deque
from sqlite3 import Cursor

from messages.service import feed, limits, statuses
from messages.service.values import Event, EventType, Handoff, State

_EXTRA_TURNS_MAX = 100
_HANDOFFS = f"""
    SELECT account, attempts + 1, {feed.EVENT_COLUMNS} FROM handoffs
    CROSS JOIN events USING (account, id) CROSS JOIN messages USING (conversation, seq)
"""
# One index lookup for each account that has handoffs, however many it has.
_ACCOUNTS_DUE = """
    WITH RECURSIVE owed (name) AS (
        SELECT '' UNION ALL
        SELECT (SELECT min(account) FROM handoffs WHERE account > name)
        FROM owed WHERE name NOT NULL
    )
    SELECT name FROM owed WHERE (SELECT min(due_ms) FROM handoffs WHERE account = name) <= ?
"""


class Rotation:
    """Whose handoff goes next, when more are due than the caller takes at once.

    Each round gives one turn to every account with a handoff due. An accepted handoff earns its
    account another turn, up to a limit for the round. So the backlog of an account that cannot be
    reached delays the others by one try a round. A restart only begins a new round.
    """

    def __init__(self) -> None:
        self._accounts: deque[str] = deque()
        self._extra_turns_left = 0

    def next_due(self, db: Cursor, wanted: int, now_ms: int) -> list[Handoff]:
        """The oldest due handoffs of the next account, up to its equal share of `wanted`."""
        clauses = "WHERE account = ? AND due_ms <= ? ORDER BY due_ms, id LIMIT ?"
        while self._accounts or self._begin_round(db, now_ms):
            share = max(1, wanted // len(self._accounts))
            if due := _select(db, clauses, self._accounts.popleft(), now_ms, share):
                return due
        return []

    def add_turn(self, account: str) -> None:
        if self._extra_turns_left:
            self._extra_turns_left -= 1
            self._accounts.append(account)

    def _begin_round(self, db: Cursor, now_ms: int) -> bool:
        self._accounts.extend(account for (account,) in db.execute(_ACCOUNTS_DUE, (now_ms,)))
        self._extra_turns_left = _EXTRA_TURNS_MAX
        return bool(self._accounts)


def next_due_ms(db: Cursor, now_ms: int) -> int | None:
    due_ms: int | None = db.execute("SELECT min(due_ms) FROM handoffs").fetchone()[0]
    return now_ms if due_ms is not None and due_ms > _latest_due_ms(now_ms) else due_ms


def start(db: Cursor, rotation: Rotation, limit: int, now_ms: int) -> tuple[Handoff, ...]:
    """Take all that are due or, if those are over `limit`, let the accounts take turns."""
    last_ms, is_over_limit = db.execute(
        "SELECT (SELECT max(due_ms) FROM handoffs),"
        " (SELECT 1 FROM handoffs WHERE due_ms <= ? LIMIT 1 OFFSET ?)",
        (now_ms, limit),
    ).fetchone()
    if last_ms is None:
        return ()
    if last_ms > (limit_ms := _latest_due_ms(now_ms)):
        db.execute("UPDATE handoffs SET due_ms = ? WHERE due_ms > ?", (now_ms, limit_ms))
        return start(db, rotation, limit, now_ms)
    if not is_over_limit:
        due = _select(db, "WHERE due_ms <= ? ORDER BY due_ms, account, id", now_ms)
        _count_tries(db, due, now_ms)
        return tuple(due)
    started: list[Handoff] = []
    while (wanted := limit - len(started)) and (due := rotation.next_due(db, wanted, now_ms)):
        _count_tries(db, due, now_ms)
        started += due
    return tuple(started)


def accept(db: Cursor, account: str, event: Event, now_ms: int) -> None:
    """Record an acceptance, even a late one. A repeated one changes nothing."""
    deleted = db.execute("DELETE FROM handoffs WHERE account = ? AND id = ?", (account, event.id))
    if deleted.rowcount and event.type == EventType.MESSAGE:
        conversation, seq = event.conversation, int(event.message_id, 36)
        db.execute(
            "UPDATE recipients SET handed_at_ms = ?"
            " WHERE conversation = ? AND seq = ? AND account = ?",
            (now_ms, conversation, seq, account),
        )
        statuses.advance(db, conversation, seq, seq, State.DELIVERED, now_ms)


def accept_all(db: Cursor, now_ms: int) -> set[str]:
    """Accept every handoff, including those that this causes, and return their accounts."""
    accounts = set()
    while owed := _select(db, "ORDER BY account, id LIMIT 100"):
        for handoff in owed:
            accept(db, handoff.account, handoff.event, now_ms)
            accounts.add(handoff.account)
    return accounts


def decline(db: Cursor, handoff: Handoff, now_ms: int) -> None:
    """Schedule the next try, unless a later try has begun already."""
    db.execute(
        "UPDATE handoffs SET due_ms = ? WHERE account = ? AND id = ? AND attempts = ?",
        (now_ms + _backoff_ms(handoff.number), handoff.account, handoff.event.id, handoff.number),
    )


def _select(db: Cursor, clauses: str, *parameters: object) -> list[Handoff]:
    """The next try of each handoff that the clauses pick."""
    rows = db.execute(_HANDOFFS + clauses, parameters)
    return [Handoff(account, feed.event_from(*event), number) for account, number, *event in rows]


def _count_tries(db: Cursor, handoffs: list[Handoff], now_ms: int) -> None:
    """Schedule the next try before this one leaves, so a crash or a lost answer loses nothing."""
    query = "UPDATE handoffs SET attempts = ?, due_ms = ? WHERE account = ? AND id = ?"
    due_ms = now_ms + limits.HANDOFF_TIMEOUT_MS
    for handoff in handoffs:
        db.execute(query, (handoff.number, due_ms, handoff.account, handoff.event.id))


def _backoff_ms(number: int) -> int:
    doublings = min(number - 1, 16)
    return min(limits.BACKOFF_FIRST_MS << doublings, limits.HANDOFF_BACKOFF_MAX_MS)


def _latest_due_ms(now_ms: int) -> int:
    """A handoff due later than this must have been scheduled before the clock was set back."""
    return now_ms + 2 * limits.HANDOFF_BACKOFF_MAX_MS
