"""Mistakes in receipts and summaries."""

from sim.mutant import mutant

_MARK = "messages.service.receipts:_mark"
_UNMARKED = "messages.service.receipts:_unmarked"
_UNREAD = "messages.service.summaries:unread_count"

MUTANTS = (
    mutant(
        "last-receipt-wins",
        "A delivered receipt that comes late undoes a read one.",
        (_MARK, "{_lacks(receipt.kind)}", "NOT deleted"),
        rare=True,
    ),
    mutant(
        "read-without-delivered",
        "A read receipt does not record delivery.",
        (
            _MARK,
            "(receipt.at_ms, read_at_ms,",
            "(None if read_at_ms else receipt.at_ms, read_at_ms,",
        ),
    ),
    mutant(
        "floor-skips-leftovers",
        "A bulk receipt raises its floor to `up_to`, past what the cap left over.",
        (
            "messages.service.receipts:mark_up_to",
            "seqs = _unmarked(db, receipt, up_to)",
            "floors = vars(db).setdefault(attrs.astuple(receipt)[:3], [-1]);"
            " seqs = [seq for seq in _unmarked(db, receipt, up_to) if seq > max(floors)];"
            " floors.append(up_to)",
        ),
        rare=True,
    ),
    mutant(
        "bulk-oldest-first",
        "A bulk receipt marks the oldest messages first.",
        (_UNMARKED, "seq DESC", "seq"),
    ),
    mutant(
        "up-to-excludes",
        "A bulk receipt stops short of the message that it names.",
        (_UNMARKED, "seq <= ?", "seq < ?"),
    ),
    mutant(
        "folded-stays-unread",
        "A message that is folded into a bundle still counts as unread.",
        ("messages.service.sending:_fold", "SET folded = 1", "SET folded = 0"),
    ),
    mutant(
        "unread-uncapped",
        "The unread count does not stop at 1,000.",
        (_UNREAD, "limits.UNREAD_MAX", "-1"),
        rare=True,
    ),
    mutant(
        "last-read-is-oldest",
        "The last read message is the oldest one read.",
        ("messages.service.receipts:_move_bookmark", "excluded.seq > seq", "excluded.seq < seq"),
    ),
    mutant(
        "status-of-first-message",
        "A summary shows the ticks of the account's first message.",
        ("messages.service.summaries:_last_status", "seq DESC", "seq"),
    ),
)
