"""Mistakes in notices."""

from sim.mutant import mutant

_TAKE = "messages.notices:Landings.take"
_START = "messages.notices:Landings.__init__"
_ANNOUNCE = "messages.replica:Replica._announce"

MUTANTS = (
    mutant(
        "joiner-gets-earlier-mail",
        "An agent that joins is told of what landed just before it.",
        ("messages.engine:Engine.join", "self._catch_up()", "replica.peers.refresh()"),
        caught_by="announce.audience",
    ),
    mutant(
        "notice-until-read",
        "A notice is handed over again with every tool call.",
        ("messages.replica:Replica.take_notices", "inbox[:] =", "_ ="),
        caught_by="announce.once",
    ),
    mutant(
        "announce-every-landing",
        "A file that lands twice is announced twice.",
        (_TAKE, "self._seen.add(message_id)", "pass"),
        caught_by="announce.once",
    ),
    mutant(
        "forget-on-delete",
        "An announced id is forgotten when its file is removed.",
        (_TAKE, "found =", "message_id in self._folder or self._seen.discard(message_id); found ="),
        caught_by="announce.once",
    ),
    mutant(
        "high-water-stamp",
        "Only a stamp later than the last one announced counts as new.",
        (
            _TAKE,
            "not in self._seen",
            "not in self._seen and message_id >= max(self._seen, default='')[:13]",
        ),
        caught_by="announce.complete",
    ),
    mutant(
        "no-baseline",
        "What a run finds when it starts is announced as new.",
        (_START, "seen.update(", "self.waiting.update("),
        ("messages.replica:Replica.refresh", "if landings.waiting", "if self.inboxes"),
        caught_by="announce.baseline",
    ),
    mutant(
        "baseline-by-file-name",
        "A file that is half-written when the run starts is never announced.",
        (_START, " not in flaws", ""),
        caught_by="announce.complete",
    ),
    mutant(
        "torn-counts-as-seen",
        "A half-written file uses up its one announcement.",
        (
            _TAKE,
            "self.waiting.remove(",
            "found is Flaw.MALFORMED and self._seen.add(message_id); self.waiting.remove(",
        ),
        caught_by="announce.complete",
    ),
    mutant(
        "expired-announced",
        "A restored file is announced although it has expired.",
        (
            _TAKE,
            "not in_window(message_id, now_ms)",
            "stamp_of(message_id) > now_ms + FUTURE_BOUND_MS",
        ),
        caught_by="announce.audience",
    ),
    mutant(
        "hidden-is-dropped",
        "A file that the clock hid on arrival is forgotten when the next one lands.",
        ("messages.replica:Replica.refresh_messages", ".update(changed)", " = set(changed)"),
        caught_by="announce.complete",
    ),
    mutant(
        "no-timer-for-hidden",
        "A hidden file waits for the next refresh, not for the clock.",
        ("messages.notices:Landings.admissions_ms", "at_ms > now_ms", "False"),
        caught_by="announce.prompt",
    ),
    mutant(
        "sender-is-told",
        "An agent is told of its own broadcast.",
        (_ANNOUNCE, "self.own_test(me, held)(message)", "False"),
        caught_by="announce.audience",
    ),
    mutant(
        "notice-ignores-setting",
        "A post that the chat setting hides is announced.",
        (_ANNOUNCE, "self._is_visible(message)", "True"),
        caught_by="announce.audience",
    ),
    mutant(
        "reply-announced-first",
        "A reply from a slow clock is announced before its question, which landed with it.",
        (_TAKE, "len(landed) > 1", "False"),
        caught_by="reply.notice-order",
    ),
    mutant(
        "notes-swapped",
        "A chat post's notice carries the direct-message note.",
        ("messages.notices:Notice.of", "message.to is None", "False"),
        caught_by="announce.note",
    ),
    mutant(
        "raw-first-line",
        "Escape codes and line separators go into a notice as they are.",
        ("messages.notices:Notice.of", "printable(first_line)", "first_line"),
        caught_by="announce.harmless",
    ),
    mutant(
        "unseen-notice-spent",
        "A notice is used up by an answer that never reaches the agent.",
        (
            "messages.handle:Handle.peek_notices",
            "inboxes.get(self.me().key, ())",
            "take_notices(self.me(), self._replica.inboxes.get(self.me().key))",
        ),
        caught_by="handover.unspent",
    ),
)
