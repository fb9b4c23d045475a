"""Mistakes in storing, in the ticks, in the feed and in handoffs."""

from sim.mutant import mutant

_STATUS = "messages.service.ticks:_status_by_recipients"
_ADVANCE = "messages.service.ticks:advance"
_DELETE = "messages.service.sending:delete"

MUTANTS = (
    mutant(
        "key-forgotten",
        "The service does not find a key again, and stores each repeat.",
        (
            "messages.service.sending:_insert",
            "request.key,",
            "f'{request.key}/{request.conversation}/{seq}',",
        ),
    ),
    mutant(
        "tombstone-keeps-body",
        "A deleted message keeps its text.",
        (_DELETE, "body = NULL", "body = body"),
    ),
    mutant(
        "page-takes-its-cursor",
        "A page of history includes the message that it should end before.",
        ("messages.service.history:page", "seq < ?", "seq <= ?"),
    ),
    mutant(
        "first-reader-is-enough",
        "One recipient's receipt makes a group's message Read.",
        (_STATUS, "read == everyone", "read"),
    ),
    mutant(
        "leaver-stops-counting",
        "Someone who leaves is no longer a recipient of anything.",
        (
            "messages.service.members:remove",
            "require_account(db, account)",
            "db.execute('DELETE FROM recipients WHERE account = ?', (account,))",
        ),
    ),
    mutant(
        "handoffs-and-receipts-mix",
        "Some handoffs and the others' receipts make a message Delivered.",
        (_STATUS, "handed == everyone or", "handed + acknowledged >= everyone or"),
        rare=True,
    ),
    mutant(
        "delivered-restamped",
        "Reading a message moves the time of its delivery.",
        ("messages.service.ticks:_stamp", "coalesce(delivered_at_ms, ?)", "?"),
    ),
    mutant(
        "event-for-every-receipt",
        "The sender gets an event for each receipt, changed state or not.",
        (
            _ADVANCE,
            "status is not State.of_stamps(delivered_at_ms, read_at_ms)",
            "status is not State.SENT",
        ),
    ),
    mutant(
        "deletion-untold",
        "Nobody hears of a deletion.",
        (_DELETE, "members.others(db, conversation, account)", "()"),
    ),
    mutant(
        "feed-skips-one",
        "A page of the feed begins one event late.",
        (
            "messages.service.service:Service.feed",
            "feed.read(db, account, after,",
            "feed.read(db, account, after + bool(after),",
        ),
    ),
    mutant(
        "declined-handoff-dropped",
        "A handoff that the transport declines is not tried again.",
        (
            "messages.service.handoffs:decline",
            "UPDATE handoffs SET due_ms = ? WHERE",
            "DELETE FROM handoffs WHERE ? AND",
        ),
    ),
    mutant(
        "handoff-without-body",
        "Events, and so their handoffs, lack the message's text.",
        (
            "messages.service.feed:_event",
            "row['type'] == EventType.MESSAGE",
            "row['type'] == EventType.MESSAGE_STATUS",
        ),
    ),
)
