"""Mistakes in receipts."""

from sim.mutant import mutant

_RECORD = "messages.receipts:Receipts.record"
_ANNOUNCE = "messages.replica:Replica._announce"
_READ = "messages.handle:Handle.read"
_STAMP_READ = "replica.receipts.record(message_id, me.key, me.name, 'readAt', now_ms, now_ms)"
_MARK = "replica.reader(me.key).mark(message_id, now_ms, read=True)"

MUTANTS = (
    mutant(
        "persons-are-notified",
        "A person's notice is put on a receipt.",
        (_ANNOUNCE, "if direct and me.kind == 'agent':", "if direct:"),
    ),
    mutant(
        "no-notified-stamp",
        "A notice is posted without `notifiedAt`.",
        (_ANNOUNCE, "if direct and me.kind == 'agent':", "if False:"),
    ),
    mutant(
        "chat-gets-receipts",
        "The notice of a chat post writes a receipt.",
        (_ANNOUNCE, "if direct and me.kind == 'agent':", "if me.kind == 'agent':"),
    ),
    mutant(
        "no-read-stamp",
        "Only agents' reads reach a receipt.",
        (_READ, _STAMP_READ, f"me.kind == 'agent' and {_STAMP_READ}"),
    ),
    mutant(
        "read-at-is-last-read",
        "Every read moves `readAt`.",
        ("messages.receipt:_earlier", "min(one_ms, other_ms)", "max(one_ms, other_ms)"),
        (_RECORD, "noted.stamp(field) is None", "True"),
        (_RECORD, "at_ms if held_ms is None else held_ms", "at_ms"),
    ),
    mutant(
        "stamp-replaces-receipt",
        "Writing one stamp drops the one that another device wrote.",
        ("messages.receipts:Receipts._put_back", "shared.merged(noted)", "noted"),
    ),
    mutant(
        "bare-receipts",
        "A stamp that loses to another device's write stays lost.",
        (
            "messages.receipts:Receipts.refresh",
            "self._unchecked.update(",
            "list(",
        ),
    ),
    mutant(
        "bare-write-order",
        "The read mark is written before the receipt.",
        (_READ, _MARK, "pass"),
        (_READ, _STAMP_READ, f"{_MARK}; {_STAMP_READ}"),
    ),
    mutant(
        "sweep-orphan-receipts",
        "Receipts whose message is not here yet are swept away.",
        (
            "messages.replica:Replica.walk",
            "self.receipts.sweep(now_ms)",
            "self.receipts.sweep(now_ms); tree = self.receipts._synced; "
            "[tree.remove(each) for each in tree.index.stems if each not in shelf]",
        ),
    ),
    mutant(
        "mend-on-sight",
        "Two devices each rewrite a half-written receipt at once, for ever.",
        ("messages.receipts:Receipts._mend", "patient and ", "False and "),
    ),
    mutant(
        "receipt-key-unchecked",
        "A copy of a receipt under another name counts as a receipt.",
        ("messages.receipt:Receipt.decode", "receipt.key != decode_key(stem)", "False"),
    ),
    mutant(
        "future-receipt-shown",
        "A receipt stamped more than a day ahead is shown.",
        ("messages.receipts:_valid", "found.is_ahead_of(now_ms)", "False"),
    ),
    mutant(
        "no-receipt-cap",
        "All of a message's receipts are read, however many.",
        ("messages.receipts:Receipts.of", "[:RECEIPTS_MAX]", ""),
    ),
    mutant(
        "receipts-cached-for-good",
        "A rewritten receipt keeps its old content in the cache.",
        (
            "messages.folder:Folder.refresh",
            "self._decoded.pop(stem, None)",
            "'receipts/' in self.path and stem in self or self._decoded.pop(stem, None)",
        ),
    ),
    mutant(
        "keys-keep-their-case",
        "Keys go into file names with their capitals, and can collide.",
        (
            "messages.keys:encode_key",
            "found[0].encode().hex('%')",
            "found[0].encode().hex('%') if not found[0].isupper() else found[0]",
        ),
        ("messages.keys:encode_key", "'%' + ", "'%' * (not found[0].isupper()) + "),
    ),
)
