"""Mistakes on the sender's side."""

from sim.mutant import mutant

_ERROR = "messages.service.attempts:_record_error"

MUTANTS = (
    mutant(
        "retry-under-fresh-key",
        "A retry makes a new key, so a stored message is stored again.",
        ("messages.service.attempts:retry", "SET failed = 0,", "SET key = key || 1, failed = 0,"),
        caught_by="outbox.same-key outbox.kept",
    ),
    mutant(
        "newest-goes-first",
        "The outbox tries a conversation's newest message first.",
        ("messages.service.entries:mark_head", "in_flight DESC, id", "in_flight DESC, id DESC"),
        caught_by="outbox.order",
    ),
    mutant(
        "restart-drops-in-flight",
        "After a restart, a message whose attempt was in flight is dropped as if it had been sent.",
        (
            "messages.service.entries:bind_to_account",
            "owner = scalar(",
            "db.execute('DELETE FROM entries WHERE in_flight'); owner = scalar(",
        ),
        caught_by="outbox.kept",
    ),
    mutant(
        "offline-uses-attempts",
        "Being offline counts as an attempt.",
        (_ERROR, "used - 1", "used"),
        caught_by="outbox.attempts",
    ),
    mutant(
        "offline-keeps-flight",
        "An attempt in flight when the network goes is left to time out.",
        (
            "messages.service.attempts:cancel_in_flight",
            "WHERE in_flight",
            "WHERE in_flight LIMIT 0",
        ),
        caught_by="outbox.attempts",
    ),
    mutant(
        "six-attempts",
        "A message gets a sixth attempt.",
        (_ERROR, "used >= limits.ATTEMPTS_MAX", "used > limits.ATTEMPTS_MAX"),
        caught_by="outbox.attempts",
    ),
    mutant(
        "stale-outcome-counts",
        "A repeated busy answer counts as another failed attempt.",
        (
            "messages.service.attempts:finish",
            "row.in_flight and row.serial == attempt.serial",
            "True",
        ),
        caught_by="outbox.attempts outbox.back-off",
    ),
    mutant(
        "flat-back-off",
        "The pause between attempts does not grow.",
        ("messages.service.attempts:_backoff_ms", " << used - 1", ""),
        caught_by="outbox.back-off",
    ),
    mutant(
        "reconnect-keeps-waiting",
        "Coming back online does not end the pause.",
        ("messages.service.outbox:Outbox.reconnect", "min(due_ms, ?)", "max(due_ms, ?)"),
        caught_by="outbox.back-off",
    ),
    mutant(
        "discard-while-waiting",
        "A message can be retried or discarded before it has failed.",
        ("messages.service.outbox:_require_failed", " AND failed", ""),
        caught_by="outbox.refusals",
    ),
    mutant(
        "no-timer-in-flight",
        "No timer is set for an attempt, so a lost request waits for ever.",
        (
            "messages.service.attempts:next_due_ms",
            "min(due_ms) FROM entries WHERE is_head",
            "min(due_ms) FROM entries WHERE is_head AND NOT in_flight",
        ),
        caught_by="outbox.back-off outbox.drains",
    ),
)
