"""Mistakes in retention."""

from sim.mutant import mutant

_HORIZON = "messages.retention:Guard.horizon_ms"
_AGREED = "messages.retention:Guard._agreed"
_WALK = "messages.replica:Replica.walk"

MUTANTS = (
    mutant(
        "every-newcomer-founds",
        "A new device takes itself for the founder of a world that exists.",
        ("messages.engine:Engine.__init__", " and (not disk.watch('agents')())", ""),
    ),
    mutant(
        "bare-retention",
        "An engine removes by its own clock, so one wrong clock empties the world.",
        (_HORIZON, "self._device.is_alone()", "True"),
        (_AGREED, "not self._peers.others", "True"),
        (_AGREED, "self._device.is_alone()", "True"),
    ),
    mutant(
        "stale-reading-vouches",
        "A reading from before a file was found counts against it.",
        (_AGREED, "self._peers.advanced_in.get(engine, 0) > epoch", "True"),
    ),
    mutant(
        "one-voucher-is-enough",
        "One agreeing engine, not all, removes a file from the future.",
        (_AGREED, "return all(", "return any("),
    ),
    mutant(
        "founder-stays-alone",
        "The founding device still goes by its own clock after others join.",
        ("messages.presence:Peers.refresh", "self._device.set_alone(False)", "pass"),
    ),
    mutant(
        "week-old-is-expired",
        "A message exactly seven days old is hidden.",
        (
            "messages.retention:window",
            "now_ms - RETENTION_MS",
            "now_ms - RETENTION_MS + 1",
        ),
    ),
    mutant(
        "future-is-listed",
        "A file stamped more than a day ahead is listed.",
        ("messages.retention:window", "bisect_left(ids, first_at(end_ms + 1))", ""),
    ),
    mutant(
        "chat-never-swept",
        "`read_chat` hides expired posts but does not remove them.",
        (
            _WALK,
            "self.guard.removable(shelf, now_ms)",
            "self.guard.removable(shelf, now_ms) * (shelf is self.direct)",
        ),
    ),
    mutant(
        "receipts-outlive-messages",
        "A message is removed, and its receipts stay.",
        (_WALK, "self.receipts.sweep(now_ms)", "pass"),
    ),
    mutant(
        "temporary-file-keeps-folder",
        "A sync tool's temporary file keeps a receipts folder for ever.",
        (
            "messages.receipts:_Tree.remove",
            "sorted(self._disk.watch(path)())",
            "sorted(n for n in self._disk.watch(path)() if n.endswith('.json'))",
        ),
    ),
    mutant(
        "slow-clock-sends",
        "A sender a week behind two other engines is not refused.",
        ("messages.retention:Guard.check_send", ">= 2", ">= 9"),
    ),
)
