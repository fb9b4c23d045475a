"""Mistakes in read marks, the chat and counts."""

from sim.mutant import mutant

_NOTE_READ = "messages.readers:Reader.note_read"
_SHOWS = "messages.roster:Roster.without_other_agents"

MUTANTS = (
    mutant(
        "throttled-marks",
        "A moved mark waits for the once-a-minute write, and a crash loses it.",
        (
            "messages.readers:Reader.mark",
            "self._save_marks(",
            "(lambda read, chat, _: setattr(self._marks, '_value', Marks(read, chat, "
            "marks.last_read_ms)))(",
        ),
        caught_by="crash.keeps marks.read",
    ),
    mutant(
        "no-throttle",
        "Every read rewrites the reader's file.",
        (_NOTE_READ, "LAST_READ_THROTTLE_MS", "0"),
        caught_by="marks.throttle",
    ),
    mutant(
        "sent-shows-unread",
        "A reader's own messages show as unread.",
        ("messages.handle:Handle.page", "sent or m.id", "m.id"),
        caught_by="marks.read",
    ),
    mutant(
        "unseen-read-marked",
        "A message is marked read by an answer that never reaches the reader.",
        (
            "messages.handle:Handle.peek",
            "return self._open(message_id, self._walk(self._replica.direct))",
            "opened = self._open(message_id, self._walk(self._replica.direct)); "
            "self.spend([opened.message]); return opened",
        ),
        caught_by="handover.unspent",
    ),
    mutant(
        "chat-cursor",
        "Chat marks are a cursor, so a late post is skipped.",
        (
            "messages.mailbox:Mailbox.unread_posts",
            "self.now_ms,",
            "self.now_ms, int(max(self.marks.chat, default='0')[:13]) - 1,",
        ),
        caught_by="chat.visible",
    ),
    mutant(
        "hidden-posts-marked",
        "Posts that the setting hides are marked read.",
        (
            "messages.mailbox:Mailbox._visible",
            "return [",
            "replica.reader(self.me.key).mark((), {*ids} - {p.id for p in posts}, self.now_ms, "
            "read=True); return [",
        ),
        caught_by="chat.visible unread.count",
    ),
    mutant(
        "setting-hides-people",
        "The chat setting hides other accounts' people too.",
        (_SHOWS, "kind == 'person' or ", ""),
        caught_by="chat.visible",
    ),
    mutant(
        "post-outranks-roster",
        "A post's own account is believed over the roster's.",
        (_SHOWS, "not senders or", "True or"),
        caught_by="chat.visible",
    ),
    mutant(
        "count-skips-chat",
        "The unread count leaves out the chat.",
        ("messages.handle:Handle.unread_count", "if chat", "if False"),
        caught_by="unread.count",
    ),
    mutant(
        "chat-without-warning",
        "The chat is read without its warning.",
        ("messages.handle:Handle.peek_chat", "after))))", "after))), '')"),
        caught_by="message.caution",
    ),
    mutant(
        "marks-pruned-by-one-clock",
        "A fast clock prunes read marks with no second clock.",
        (
            "messages.readers:Reader._still_needed",
            "self._retention.forgettable(ids, now_ms)",
            "each for each in ids if int(each[:13]) < now_ms - 604800000",
        ),
        caught_by="marks.read chat.visible unread.count",
    ),
)
