"""Mistakes in storing, in states, in the feed and in handoffs."""

from sim.mutant import mutant

_ADVANCE = "messages.service.statuses:advance"
_DELETE = "messages.service.sending:delete"

MUTANTS = (
    mutant(
        "key-forgotten",
        "The service forgets keys, and so stores each repeat of a send.",
        (
            "messages.service.sending:_insert",
            "request.key,",
            "f'{request.key}/{request.conversation}/{seq}',",
        ),
        caught_by="store.once",
    ),
    mutant(
        "tombstone-keeps-body",
        "A deleted message keeps its text.",
        (_DELETE, "body = NULL", "body = body"),
        caught_by="store.faithful",
    ),
    mutant(
        "page-takes-its-cursor",
        "A page of history includes the message that it should end before.",
        ("messages.service.history:page", "seq < ?", "seq <= ?"),
        caught_by="store.history",
    ),
    mutant(
        "first-reader-is-enough",
        "One recipient's receipt makes a group's message Read.",
        (_ADVANCE, "count(r.read_at_ms) = count(*)", "count(r.read_at_ms)"),
        caught_by="state.read",
    ),
    mutant(
        "leaver-stops-counting",
        "Someone who leaves is no longer a recipient of anything.",
        (
            "messages.service.members:remove",
            "require_account(db, account)",
            "db.execute('DELETE FROM recipients WHERE account = ?', (account,))",
        ),
        caught_by="receipt.recorded state.read state.delivered summary.unread",
    ),
    mutant(
        "handoffs-and-receipts-mix",
        "Handoffs for some recipients and receipts from the rest make a message Delivered.",
        (
            _ADVANCE,
            "count(r.handed_at_ms), ",
            "count(coalesce(r.handed_at_ms, r.delivered_at_ms)), ",
        ),
        caught_by="state.delivered",
    ),
    mutant(
        "delivered-restamped",
        "Reading a message moves the time of its delivery.",
        ("messages.service.statuses:_set_status", "coalesce(delivered_at_ms, ?)", "?"),
        caught_by="state.stamps",
    ),
    mutant(
        "event-for-every-receipt",
        "The sender gets an event for each receipt, even if the state is unchanged.",
        (_ADVANCE, "m.delivered_at_ms IS NULL AND ", ""),
        (_ADVANCE, " AND {column} IS NULL", ""),
        caught_by="feed.status",
    ),
    mutant(
        "deletion-untold",
        "No member gets an event for a deletion.",
        (_DELETE, "members.others(db, conversation, account)", "()"),
        caught_by="feed.messages",
    ),
    mutant(
        "feed-skips-one",
        "A page of the feed begins one event late.",
        (
            "messages.service.service:Service.feed",
            "feed.read(db, account, after,",
            "feed.read(db, account, after + bool(after),",
        ),
        caught_by="feed.cursor",
    ),
    mutant(
        "declined-handoff-dropped",
        "A handoff that the transport declines is not tried again.",
        (
            "messages.service.handoffs:decline",
            "UPDATE handoffs SET due_ms = ? WHERE",
            "DELETE FROM handoffs WHERE ? AND",
        ),
        caught_by="handoff.completes",
    ),
    mutant(
        "handoff-without-body",
        "Events, and so their handoffs, lack the message's text.",
        (
            "messages.service.feed:event_from",
            "type == 'message'",
            "type == 'message_status'",
        ),
        caught_by="handoff.owed feed.messages",
    ),
)
