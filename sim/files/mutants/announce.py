"""Mistakes in notices."""

from sim.mutant import mutant

_TAKE = "messages.notices:Landings.take"
_START = "messages.notices:Landings.__init__"
_ANNOUNCE = "messages.replica:Replica._announce"

MUTANTS = (
    mutant(
        "joiner-gets-earlier-mail",
        "An agent that joins is told of what landed just before it.",
        ("messages.engine:Engine.join", "self._catch_up()", "pass"),
    ),
    mutant(
        "notice-until-read",
        "A notice is handed over again with every tool call.",
        ("messages.handle:Handle.notices", "inbox.clear()", "pass"),
    ),
    mutant(
        "announce-every-landing",
        "A file that lands twice is announced twice.",
        (_TAKE, "self._seen.add(message_id)", "pass"),
    ),
    mutant(
        "forget-on-delete",
        "An announced id is forgotten when its file is removed.",
        (
            _TAKE,
            "found = self._shelf.load(message_id)",
            "found = self._shelf.load(message_id)\n"
            "        if message_id not in self._shelf: self._seen.discard(message_id)",
        ),
    ),
    mutant(
        "high-water-stamp",
        "Only a stamp later than the last one announced counts as new.",
        (
            _TAKE,
            "message_id not in self._seen",
            "message_id[:13] >= max(self._seen, default='')[:13] and message_id not in self._seen",
        ),
    ),
    mutant(
        "no-baseline",
        "What a run finds when it starts is announced as new.",
        (_START, "seen.update(", "self.waiting.update("),
    ),
    mutant(
        "baseline-by-file-name",
        "A file that is half-written when the run starts is never announced.",
        (_START, "isinstance(shelf.load(each), Message)", "shelf.load(each)"),
    ),
    mutant(
        "torn-counts-as-seen",
        "A half-written file uses up its one announcement.",
        (
            _TAKE,
            "if isinstance(found, Message):",
            "if found is Flaw.MALFORMED: self._seen.add(message_id)\n"
            "            if isinstance(found, Message):",
        ),
    ),
    mutant(
        "expired-announced",
        "A restored file is announced although it has expired.",
        (
            _TAKE,
            "not in_window(message_id, now_ms)",
            "stamp_of(message_id) > now_ms + FUTURE_BOUND_MS",
        ),
    ),
    mutant(
        "hidden-is-dropped",
        "A file that the clock hid on arrival is never announced.",
        (_TAKE, "self.waiting.update(changed)", "self.waiting = set(changed)"),
    ),
    mutant(
        "no-timer-for-hidden",
        "A hidden file waits for the next refresh, not for the clock.",
        ("messages.notices:Landings.admissions_ms", "if at_ms > now_ms", "if False"),
    ),
    mutant(
        "sender-is-told",
        "An agent is told of its own broadcast.",
        (_ANNOUNCE, "is_own(message, me, held)", "False"),
    ),
    mutant(
        "notice-ignores-setting",
        "A post that the chat setting hides is announced.",
        (_ANNOUNCE, "self.roster.shows(message, self.person.account)", "True"),
    ),
    mutant(
        "notes-swapped",
        "A chat post's notice carries the direct-message note.",
        ("messages.notices:Notice.of", "message.to is None", "False"),
    ),
    mutant(
        "raw-first-line",
        "Escape codes and line separators go into a notice as they are.",
        ("messages.notices:Notice.of", "printable(first_line)", "first_line"),
    ),
)
