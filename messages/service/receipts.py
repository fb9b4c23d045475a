"""Recording receipts, for one message or in bulk, and showing them."""

from sqlite3 import Cursor

import attrs

from messages.service import limits, statuses
from messages.service.errors import invalid
from messages.service.values import Receipt, State


@attrs.frozen
class ReceiptRequest:
    """The receipt that an account asks to record, for one or many messages of a conversation."""

    account: str
    conversation: str
    kind: State
    device: str | None
    at_ms: int


def mark_one(db: Cursor, receipt: ReceiptRequest, seq: int) -> None:
    query = "SELECT sender, body IS NULL FROM messages WHERE conversation = ? AND seq = ?"
    sender, is_deleted = db.execute(query, (receipt.conversation, seq)).fetchone()
    if sender == receipt.account:
        raise invalid("a receipt cannot be for your own message")
    _mark(db, receipt, seq, seq)
    if receipt.kind is State.READ and not is_deleted:
        _move_bookmark(db, receipt, seq)


def mark_up_to(db: Cursor, receipt: ReceiptRequest, up_to: int) -> int:
    """Mark the newest messages that lack the mark, and return their number."""
    seqs = _unmarked(db, receipt, up_to)
    for first, last in _ranges(seqs):
        _mark(db, receipt, first, last)
    if receipt.kind is State.READ and (newest := _newest_readable(db, receipt, up_to)) is not None:
        _move_bookmark(db, receipt, newest)
    return len(seqs)


def visible_to(db: Cursor, account: str, conversation: str, seq: int) -> tuple[Receipt, ...]:
    """The sender sees every recipient's receipt, and anyone else only its own."""
    rows = db.execute(
        "SELECT account, device, r.delivered_at_ms, r.read_at_ms"
        " FROM recipients AS r CROSS JOIN messages USING (conversation, seq)"
        " WHERE conversation = ? AND seq = ? AND ? IN (sender, account) ORDER BY account",
        (conversation, seq, account),
    )
    return tuple([Receipt(*row) for row in rows])


def _mark(db: Cursor, receipt: ReceiptRequest, first: int, last: int) -> None:
    """Mark a range of messages, except those that are marked, deleted or not for the account."""
    # SQLite rewrites every index on a column that is set, so only a read receipt sets `read_at_ms`.
    also_read = ", read_at_ms = :at_ms" if receipt.kind is State.READ else ""
    changed = db.execute(
        "UPDATE recipients SET device = coalesce(device, :device),"
        f" delivered_at_ms = coalesce(delivered_at_ms, :at_ms){also_read}"
        " WHERE conversation = :conversation AND account = :account"
        f" AND seq BETWEEN :first AND :last AND {_is_unmarked_sql(receipt.kind)}",
        {
            "at_ms": receipt.at_ms,
            "device": receipt.device,
            "conversation": receipt.conversation,
            "account": receipt.account,
            "first": first,
            "last": last,
        },
    ).rowcount
    if changed:
        statuses.advance(db, receipt.conversation, first, last, receipt.kind, receipt.at_ms)


def _move_bookmark(db: Cursor, receipt: ReceiptRequest, seq: int) -> None:
    """A bookmark is the account's last read message. It only moves forward."""
    db.execute(
        "INSERT INTO bookmarks VALUES (?, ?, ?) ON CONFLICT (conversation, account)"
        " DO UPDATE SET seq = excluded.seq WHERE excluded.seq > seq",
        (receipt.conversation, receipt.account, seq),
    )


def _newest_readable(db: Cursor, receipt: ReceiptRequest, up_to: int) -> int | None:
    """The newest undeleted message from others, even one sent before the account joined."""
    # One lookup for each sender, so a long run of the account's own messages is never scanned.
    live = "messages INDEXED BY live WHERE conversation = :conversation AND body NOT NULL"
    seq: int | None = db.execute(
        "WITH RECURSIVE senders (name) AS (SELECT '' UNION ALL"
        f" SELECT (SELECT min(sender) FROM {live} AND sender > name)"
        " FROM senders WHERE name NOT NULL)"
        f" SELECT max((SELECT max(seq) FROM {live} AND sender = name AND seq <= :up_to))"
        " FROM senders WHERE name != :account",
        {"conversation": receipt.conversation, "account": receipt.account, "up_to": up_to},
    ).fetchone()[0]
    return seq


def _unmarked(db: Cursor, receipt: ReceiptRequest, up_to: int) -> list[int]:
    # The index holds only unmarked rows, so a call costs what is new. Looking only above the newest
    # mark would be as cheap, but would miss the messages that an earlier, capped call left.
    rows = db.execute(
        f"SELECT seq FROM recipients INDEXED BY unmarked_{receipt.kind}"
        f" WHERE conversation = ? AND account = ? AND seq <= ? AND {_is_unmarked_sql(receipt.kind)}"
        " ORDER BY seq DESC LIMIT ?",
        (receipt.conversation, receipt.account, up_to, limits.BULK_MAX),
    )
    return [seq for (seq,) in rows]


def _ranges(descending: list[int]) -> list[list[int]]:
    """The first and last of each unbroken run of numbers, highest run first."""
    ranges: list[list[int]] = []
    for seq in descending:
        if ranges and ranges[-1][0] == seq + 1:
            ranges[-1][0] = seq
        else:
            ranges.append([seq, seq])
    return ranges


def _is_unmarked_sql(kind: State) -> str:
    """The SQL condition for a row that a receipt of this kind would change."""
    return f"{kind}_at_ms IS NULL AND NOT deleted"
