"""Mistakes on the sender's side."""

from sim.mutant import mutant

_ERROR = "messages.service.attempts:_record_error"

MUTANTS = (
    mutant(
        "retry-under-fresh-key",
        "A retry makes a new key, so a stored message is stored again.",
        ("messages.service.attempts:restart", "SET failed = 0,", "SET key = key || 1, failed = 0,"),
        rare=True,
    ),
    mutant(
        "newest-goes-first",
        "The outbox tries a conversation's newest message first.",
        ("messages.service.entries:mark_head", "in_flight DESC, id", "in_flight DESC, id DESC"),
    ),
    mutant(
        "restart-drops-in-flight",
        "A new run takes an attempt that was in flight for sent.",
        (
            "messages.service.entries:claim",
            "owner = scalar(",
            "db.execute('DELETE FROM entries WHERE in_flight'); owner = scalar(",
        ),
        rare=True,
    ),
    mutant(
        "offline-uses-attempts", "Being offline counts as an attempt.", (_ERROR, "used - 1", "used")
    ),
    mutant(
        "offline-keeps-flight",
        "An attempt in flight when the network goes is left to time out.",
        (
            "messages.service.attempts:cancel_in_flight",
            "WHERE in_flight",
            "WHERE in_flight LIMIT 0",
        ),
    ),
    mutant(
        "six-attempts",
        "A message gets a sixth attempt.",
        (_ERROR, "used >= limits.ATTEMPTS_MAX", "used > limits.ATTEMPTS_MAX"),
    ),
    mutant(
        "stale-outcome-counts",
        "A repeated busy answer is taken for another failed attempt.",
        (
            "messages.service.attempts:finish",
            "row['in_flight'] and row['serial'] == attempt.serial",
            "True",
        ),
        rare=True,
    ),
    mutant(
        "flat-back-off",
        "The pause between attempts does not grow.",
        ("messages.service.attempts:_backoff_ms", " << used - 1", ""),
    ),
    mutant(
        "reconnect-keeps-waiting",
        "Coming back online does not end the pause.",
        ("messages.service.outbox:Outbox.reconnect", "min(due_ms, ?)", "max(due_ms, ?)"),
    ),
    mutant(
        "discard-while-waiting",
        "A message can be retried or discarded before it has failed.",
        ("messages.service.outbox:_require_failed", "not row['failed']", "False"),
    ),
    mutant(
        "no-timer-in-flight",
        "No timer is set for an attempt, so a lost request waits for ever.",
        (
            "messages.service.attempts:next_due_ms",
            "min(due_ms) FROM entries WHERE is_head",
            "min(due_ms) FROM entries WHERE is_head AND NOT in_flight",
        ),
    ),
)
