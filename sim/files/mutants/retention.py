"""Mistakes in retention."""

from sim.mutant import mutant

_REMOVABLE = "messages.retention:RetentionPolicy.removable"
_AGREE = "messages.retention:RetentionPolicy._clocks_agree"
_WALK = "messages.replica:Replica.walk"

MUTANTS = (
    mutant(
        "bare-retention",
        "An engine removes by its own clock, so one wrong clock empties the world.",
        ("messages.retention:RetentionPolicy.__init__", "= alone", "= True"),
        caught_by="retention.one-clock",
    ),
    mutant(
        "every-newcomer-founds",
        "A new device in its first sync takes itself to be alone, and removes others' mail.",
        (_REMOVABLE, "self._is_ours", "None"),
        caught_by="retention.one-clock",
    ),
    mutant(
        "founder-stays-alone",
        "The founding device still goes by its own clock after others join.",
        (
            "messages.retention:RetentionPolicy.note_ahead",
            "edge =",
            "vars(self).setdefault('founded', not self._peers.others); edge =",
        ),
        (_REMOVABLE, "if not self._peers", "if self.founded or not self._peers"),
        caught_by="retention.one-clock",
    ),
    mutant(
        "one-machine-two-clocks",
        "Two engines on one machine count as two clocks.",
        ("messages.presence:Peers.__init__", "check_key(machine)", "engine"),
        caught_by="retention.one-clock",
    ),
    mutant(
        "lone-device-keeps-all",
        "A device that knows of no other machine never removes anything.",
        (_REMOVABLE, "self._is_ours", "lambda _: False"),
        caught_by="retention.swept",
    ),
    mutant(
        "forgotten-files-stay",
        "What a forgotten engine left behind is never removed.",
        ("messages.sessions:forget", "adopted=adopted, ", ""),
        caught_by="retention.swept",
    ),
    mutant(
        "stale-reading-vouches",
        "A clock reading from before a file arrived is used as a reason to remove it.",
        (_AGREE, "> epoch", ">= 0"),
        caught_by="retention.one-clock retention.ahead",
    ),
    mutant(
        "one-voucher-is-enough",
        "One agreeing engine, not all, removes a file from the future.",
        (_AGREE, "all(", "any("),
        caught_by="retention.ahead",
    ),
    mutant(
        "week-old-is-expired",
        "A message exactly seven days old is hidden.",
        ("messages.retention:window", "- RETENTION_MS", "- RETENTION_MS + 1"),
        caught_by="rename.reach rename.sent chat.visible",
    ),
    mutant(
        "future-is-listed",
        "A file stamped more than a day ahead is listed.",
        ("messages.retention:window", "first_at(end_ms + 1)", "'z'"),
        caught_by="message.faithful",
    ),
    mutant(
        "chat-never-swept",
        "`read_chat` hides expired posts but does not remove them.",
        (_WALK, "removable(folder, now_ms)", "removable(folder, now_ms) * (folder is self.direct)"),
        caught_by="retention.swept",
    ),
    mutant(
        "receipts-outlive-messages",
        "A message is removed, and its receipts stay.",
        (_WALK, "self.receipts.remove_expired(now_ms)", "pass"),
        caught_by="retention.swept",
    ),
    mutant(
        "temporary-file-keeps-folder",
        "A sync tool's temporary file keeps a receipts folder for ever.",
        ("messages.receipts:_ReceiptFolders.remove", "sorted(", "sorted(name for name in "),
        (
            "messages.receipts:_ReceiptFolders.remove",
            "(path)()",
            "(path)() if name.endswith('.json')",
        ),
        caught_by="retention.swept",
    ),
    mutant(
        "slow-clock-sends",
        "A sender a week behind two other machines is not refused.",
        ("messages.retention:RetentionPolicy.check_send", ">= 2", ">= 9"),
        caught_by="refusal.grounds",
    ),
    mutant(
        "distant-reading-vouches",
        "A clock that is days from this one is used as a reason to remove a file from the future.",
        (_AGREE, "AGREEMENT_MS", "99 * RETENTION_MS"),
        caught_by="retention.ahead",
    ),
    mutant(
        "wrong-reading-stays",
        "After a fast clock is set right, its presence file keeps the wrong reading.",
        ("messages.presence:Peers.refresh_due_ms", " or own.clock_ms > now_ms", ""),
        caught_by="roster.fresh",
    ),
)
