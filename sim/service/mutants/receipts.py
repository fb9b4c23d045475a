"""Mistakes in receipts and summaries."""

from sim.mutant import mutant

_MARK = "messages.service.receipts:_mark"
_ADVANCE = "messages.service.statuses:advance"
_UNMARKED = "messages.service.receipts:_unmarked"
_UNREAD = "messages.service.summaries:unread_count"

MUTANTS = (
    mutant(
        "last-receipt-wins",
        "A delivered receipt that comes late undoes a read one.",
        (_MARK, "{_is_unmarked_sql(receipt.kind)}", "NOT deleted"),
        (_MARK, "else ''", "else ', read_at_ms = NULL'"),
        (_ADVANCE, " AND {column} IS NULL", ""),
        (_ADVANCE, "m.delivered_at_ms IS NULL", "(m.delivered_at_ms IS NULL OR m.read_at_ms)"),
        caught_by="receipt.repeat state.advances",
    ),
    mutant(
        "read-without-delivered",
        "A read receipt does not record delivery.",
        (
            _MARK,
            "', read_at_ms = :at_ms'",
            "', read_at_ms = :at_ms, delivered_at_ms = delivered_at_ms'",
        ),
        caught_by="receipt.recorded",
    ),
    mutant(
        "floor-skips-leftovers",
        "A bulk receipt looks only above the previous one, and so misses what the cap left over.",
        (
            "messages.service.receipts:mark_up_to",
            "seqs = _unmarked(db, receipt, up_to)",
            "where = (receipt.conversation, f'{receipt.kind} floor of {receipt.account}');"
            " floor = db.execute('SELECT coalesce(max(seq), -1) FROM bookmarks"
            " WHERE conversation = ? AND account = ?', where).fetchone()[0];"
            " seqs = [seq for seq in _unmarked(db, receipt, up_to) if seq > floor];"
            " seqs and db.execute('REPLACE INTO bookmarks VALUES (?, ?, ?)', (*where, up_to))",
        ),
        caught_by="bulk.singles",
    ),
    mutant(
        "bulk-oldest-first",
        "A bulk receipt marks the oldest messages first.",
        (_UNMARKED, "seq DESC", "seq"),
        caught_by="feed.status receipt.recorded handoff.owed",
    ),
    mutant(
        "up-to-excludes",
        "A bulk receipt leaves out the message that it names.",
        (_UNMARKED, "seq <= ?", "seq < ?"),
        caught_by="bulk.singles",
    ),
    mutant(
        "folded-stays-unread",
        "A message that is folded into a bundle still counts as unread.",
        ("messages.service.sending:_fold", "SET folded = 1", "SET folded = 0"),
        caught_by="summary.unread",
    ),
    mutant(
        "unread-uncapped",
        "The unread count does not stop at 1,000.",
        (_UNREAD, "limits.UNREAD_MAX", "-1"),
        caught_by="summary.unread",
    ),
    mutant(
        "last-read-is-oldest",
        "The last read message is the oldest one read.",
        ("messages.service.receipts:_move_bookmark", "excluded.seq > seq", "excluded.seq < seq"),
        caught_by="summary.last-read",
    ),
    mutant(
        "status-of-first-message",
        "A summary shows the state of the account's first message.",
        ("messages.service.summaries:_last_status", "seq DESC", "seq"),
        caught_by="summary.last-status",
    ),
)
