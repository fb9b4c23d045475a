"""What recipients say: single receipts, and bulk receipts made of single ones."""

from sqlite3 import Connection

import attrs

from messages.service import history, limits, ticks
from messages.service.errors import invalid
from messages.service.values import Receipt, State


@attrs.frozen
class Word:
    """What one account says, from one device at one time, about messages of one conversation."""

    account: str
    conversation: str
    kind: State
    device: str | None
    at_ms: int


def mark_one(db: Connection, word: Word, seq: int) -> None:
    message = history.at(db, word.conversation, seq)
    if message.sender == word.account:
        raise invalid("a receipt cannot be for your own message")
    _mark(db, word, seq)
    if word.kind is State.READ and message.body is not None:
        _move_bookmark(db, word, seq)


def mark_up_to(db: Connection, word: Word, up_to: int) -> int:
    """Mark the newest messages that lack the mark, and say how many they were."""
    seqs = _unmarked(db, word, up_to)
    for seq in seqs:
        _mark(db, word, seq)
    if word.kind is State.READ and (newest := _newest_readable(db, word, up_to)) is not None:
        _move_bookmark(db, word, newest)
    return len(seqs)


def seen_by(db: Connection, account: str, conversation: str, seq: int) -> tuple[Receipt, ...]:
    """The sender sees every recipient's receipt, and anyone else only its own."""
    is_sender = history.at(db, conversation, seq).sender == account
    rows = db.execute(
        "SELECT account, device, delivered_at_ms, read_at_ms FROM recipients"
        " WHERE conversation = ? AND seq = ? AND (? OR account = ?) ORDER BY account",
        (conversation, seq, is_sender, account),
    )
    return tuple(Receipt(*row) for row in rows)


def _mark(db: Connection, word: Word, seq: int) -> None:
    """Record one receipt. A repeat, a tombstone and a late joiner's history match no row."""
    read_at_ms = word.at_ms if word.kind is State.READ else None
    changed = db.execute(
        "UPDATE recipients SET delivered_at_ms = coalesce(delivered_at_ms, ?), read_at_ms = ?,"
        " device = coalesce(device, ?)"
        f" WHERE conversation = ? AND seq = ? AND account = ? AND {_lacks(word.kind)}",
        (word.at_ms, read_at_ms, word.device, word.conversation, seq, word.account),
    ).rowcount
    if changed:
        ticks.advance(db, word.conversation, seq, word.at_ms)


def _move_bookmark(db: Connection, word: Word, seq: int) -> None:
    db.execute(
        "INSERT INTO bookmarks VALUES (?, ?, ?) ON CONFLICT (conversation, account)"
        " DO UPDATE SET seq = excluded.seq WHERE excluded.seq > seq",
        (word.conversation, word.account, seq),
    )


def _newest_readable(db: Connection, word: Word, up_to: int) -> int | None:
    """The newest message from others that is no tombstone, whoever its recipients are."""
    # Asking sender by sender never steps over a long run of the account's own messages.
    live = "messages INDEXED BY live WHERE conversation = :conversation AND body NOT NULL"
    seq: int | None = db.execute(
        "WITH RECURSIVE senders (name) AS (SELECT '' UNION ALL"
        f" SELECT (SELECT min(sender) FROM {live} AND sender > name)"
        " FROM senders WHERE name NOT NULL)"
        f" SELECT max((SELECT max(seq) FROM {live} AND sender = name AND seq <= :up_to))"
        " FROM senders WHERE name != :account",
        {"conversation": word.conversation, "account": word.account, "up_to": up_to},
    ).fetchone()[0]
    return seq


def _unmarked(db: Connection, word: Word, up_to: int) -> list[int]:
    # The index holds unmarked rows only, so its oldest row is the floor. A floor at the newest
    # mark instead would strand whatever an earlier call's cap left over.
    rows = db.execute(
        f"SELECT seq FROM recipients INDEXED BY unmarked_{word.kind}"
        f" WHERE conversation = ? AND account = ? AND seq <= ? AND {_lacks(word.kind)}"
        " ORDER BY seq DESC LIMIT ?",
        (word.conversation, word.account, up_to, limits.BULK_MAX),
    )
    return [seq for (seq,) in rows]


def _lacks(kind: State) -> str:
    """The SQL condition for a row that a receipt of this kind would change."""
    return f"{kind}_at_ms IS NULL AND NOT deleted"
