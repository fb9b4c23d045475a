"""Mistakes in read marks, the chat and counts."""

from sim.mutant import mutant

_NOTE_READ = "messages.readers:Reader.note_read"
_SHOWS = "messages.roster:Roster.shows"

MUTANTS = (
    mutant(
        "throttled-marks",
        "A moved mark waits for the once-a-minute write, and a crash loses it.",
        (
            "messages.readers:Reader.mark",
            "self._save_marks(marks.read ^ {message_id}, marks.chat, now_ms)",
            "self._marks._value = attrs.evolve(marks, read=marks.read ^ {message_id})",
        ),
    ),
    mutant(
        "no-throttle",
        "Every read rewrites the reader's file.",
        (_NOTE_READ, ">= LAST_READ_THROTTLE_MS", ">= 0"),
    ),
    mutant(
        "throttle-stuck-after-jump",
        "After the clock goes back, the last read is not saved.",
        (_NOTE_READ, "abs(now_ms - saved_ms)", "now_ms - saved_ms"),
    ),
    mutant(
        "sent-shows-unread",
        "A reader's own messages show as unread.",
        ("messages.handle:Handle.list", "sent or m.id in marked", "m.id in marked"),
    ),
    mutant(
        "chat-cursor",
        "Chat marks are a cursor, so a late post is skipped.",
        (
            "messages.handle:Handle._unread_posts",
            "p.id not in marked",
            "p.id[:13] >= max(marked, default='')[:13] and p.id not in marked",
        ),
    ),
    mutant(
        "hidden-posts-marked",
        "Posts that the setting hides are marked read.",
        (
            "messages.handle:Handle.read_chat",
            "for post in posts]",
            "for post in replica.chat.live(now_ms, since_ms) if post in posts"
            " or not self._visible([post])]",
        ),
    ),
    mutant(
        "setting-hides-people",
        "The chat setting hides other accounts' people too.",
        (_SHOWS, "kind == 'person' or ", ""),
    ),
    mutant(
        "post-outranks-roster",
        "A post's own account is believed over the roster's.",
        (_SHOWS, "not senders or (post.kind, post.account) in senders", "True"),
    ),
    mutant(
        "count-skips-chat",
        "The unread count leaves out the chat.",
        ("messages.handle:Handle.unread_count", " + len(self._unread_posts(me, held, now_ms))", ""),
    ),
    mutant(
        "marks-pruned-by-one-clock",
        "A fast clock prunes read marks with no second clock.",
        (
            "messages.readers:Reader._save_marks",
            "self._guard.horizon_ms(now_ms)",
            "now_ms - 604800000",
        ),
    ),
)
