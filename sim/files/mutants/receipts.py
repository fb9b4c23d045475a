"""Mistakes in receipts."""

from sim.mutant import mutant

_RECORD = "messages.receipts:Receipts.record"
_NOTIFIED = "messages.replica:Replica._record_notified"
_BY_HOST = "messages.engine:Engine.record_receipt"
_SPEND = "messages.handle:Handle.spend"

MUTANTS = (
    mutant(
        "persons-are-notified",
        "A person's notice is put on a receipt.",
        (_NOTIFIED, "me.kind == 'agent'", "True"),
        caught_by="receipt.true",
    ),
    mutant(
        "no-notified-stamp",
        "A notice is posted without `notifiedAt`.",
        (_NOTIFIED, "me.kind == 'agent'", "False"),
        caught_by="receipt.notified",
    ),
    mutant(
        "chat-gets-receipts",
        "The notice of a chat post writes a receipt.",
        (_NOTIFIED, "not notice.chat", "True"),
        caught_by="receipt.true",
    ),
    mutant(
        "host-stamps-posts",
        "`record_receipt` writes a receipt for a chat post.",
        (_BY_HOST, "message_id in self._replica.chat", "False"),
        caught_by="receipt.true",
    ),
    mutant(
        "host-notifies-persons",
        "`record_receipt` writes `notifiedAt` for a person.",
        (_BY_HOST, "key.startswith('person-')", "False"),
        caught_by="receipt.true",
    ),
    mutant(
        "no-read-stamp",
        "Only agents' reads reach a receipt.",
        (_SPEND, "replica.receipts.record(", "me.kind == 'agent' and replica.receipts.record("),
        caught_by="receipt.first-read",
    ),
    mutant(
        "read-at-is-last-read",
        "Every read moves `readAt`.",
        ("messages.receipt:_earlier", "min(", "max("),
        (_RECORD, "noted.stamp(field) is None", "True"),
        (_RECORD, "held_ms is None", "True"),
        caught_by="receipt.never-back",
    ),
    mutant(
        "stamp-replaces-receipt",
        "Writing one stamp drops the one that another device wrote.",
        ("messages.receipts:Receipts._restore", "shared.merged(noted)", "noted"),
        caught_by="receipt.never-back",
    ),
    mutant(
        "bare-receipts",
        "A stamp that loses to another device's write stays lost.",
        ("messages.receipts:Receipts.refresh", "self._unchecked.update(", "list("),
        caught_by="receipt.reaches-sender",
    ),
    mutant(
        "stamp-restored-late",
        "A stamp that another write has lost is put back only at the next read.",
        ("messages.receipts:Receipts._repair_message", "unreadable and skip_unr", "skip_unr"),
        caught_by="receipt.restored",
    ),
    mutant(
        "gone-receipt-waits-for-a-read",
        "The hourly refresh does not put back a receipt whose file has gone.",
        (
            "messages.replica:Replica.refresh",
            "skip_unreadable and (not published)",
            "skip_unreadable",
        ),
        caught_by="receipt.rewritten",
    ),
    mutant(
        "bare-write-order",
        "The read mark is written before the receipt.",
        (
            _SPEND,
            "replica.receipts.record(",
            "reader.mark([each.id], [], now_ms, read=True); replica.receipts.record(",
        ),
        caught_by="receipt.reaches-sender",
    ),
    mutant(
        "sweep-orphan-receipts",
        "Receipts whose message is not here yet are swept away.",
        (
            "messages.receipts:Receipts.remove_expired",
            "self._retention.removable(",
            "[id for id in self.index.stems if not self._retention._has_file(id)] + "
            "self._retention.removable(",
        ),
        caught_by="retention.guard",
    ),
    mutant(
        "mend-on-sight",
        "Two devices each rewrite a half-written receipt at once, for ever.",
        ("messages.receipts:Receipts._repair_message", "and skip_unreadable", "and False"),
        caught_by="run.ends",
    ),
    mutant(
        "conflict-waits-for-ever",
        "A receipt that is left only as conflict copies is never put back by the later device.",
        ("messages.replica:Replica.refresh", "skip_conflicts=not published", "skip_conflicts=True"),
        caught_by="receipt.rewritten",
    ),
    mutant(
        "receipt-key-unchecked",
        "A copy of a receipt under another name counts as a receipt.",
        ("messages.receipt:Receipt.decode", "receipt.key != decode_key(stem)", "False"),
        caught_by="receipt.view",
    ),
    mutant(
        "future-receipt-shown",
        "A receipt stamped more than a day ahead is shown.",
        ("messages.receipts:_valid", "found.is_ahead_of(now_ms)", "False"),
        caught_by="receipt.view",
    ),
    mutant(
        "no-receipt-cap",
        "All of a message's receipts are read, however many.",
        ("messages.receipts:Receipts.of", "[:RECEIPTS_MAX]", ""),
        caught_by="receipt.view",
    ),
    mutant(
        "receipts-cached-for-good",
        "A rewritten receipt keeps its old content in the cache.",
        (
            "messages.folder:Folder._apply",
            "self._decoded.pop(",
            "'receipts/' in self.path and stem in self or self._decoded.pop(",
        ),
        caught_by="receipt.view",
    ),
    mutant(
        "keys-keep-their-case",
        "Keys go into file names with their capitals, and can collide.",
        (
            "messages.keys:encode_key",
            "lambda found:",
            "lambda found: found[0] if found[0].isupper() else",
        ),
        caught_by="receipt.file-name",
    ),
)
