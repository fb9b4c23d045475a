"""Mistakes about whose a message is."""

from sim.mutant import mutant

_COVERS = "messages.periods:Period.covers"
_ADDRESSED = "messages.periods:is_addressed_to"
_OWN = "messages.periods:is_own"
_FOUND = "messages.periods:found_as"
_LIST = "messages.handle:Handle.list"
_DECODE = "messages.message:Message._decode"

MUTANTS = (
    mutant(
        "held-at-without-reach",
        "`held_at` leaves out the one-second reach.",
        ("messages.periods:held_at", "REACH_MS", "0"),
    ),
    mutant(
        "load-ignores-window",
        "`load_message` gives a file that is outside the window.",
        (
            "messages.engine:Engine.load_message",
            "not in_window(message_id, self._replica.clock())",
            "False",
        ),
    ),
    mutant(
        "current-name-only",
        "Mail is matched against the reader's present name alone.",
        (_ADDRESSED, "for period in held:", "for period in list(held)[-1:]:"),
    ),
    mutant(
        "no-reach", "A period does not reach a second past its ends.", (_ADDRESSED, "REACH_MS", "0")
    ),
    mutant(
        "reach-excludes-its-end",
        "A message stamped exactly a second after a rename is left out.",
        (
            _COVERS,
            "stamp_ms <= self.until_ms + reach_ms",
            "stamp_ms < self.until_ms + (reach_ms or 1)",
        ),
    ),
    mutant(
        "own-with-reach",
        "The one-second reach is applied to a reader's own messages too.",
        (_OWN, "stamp_of(message.id), 0", "stamp_of(message.id), REACH_MS"),
    ),
    mutant(
        "own-by-name-alone",
        "A namesake of another kind or account is taken for the reader.",
        (_OWN, "message.kind != me.kind or message.account != me.account", "False"),
    ),
    mutant(
        "found-opens-now",
        "A name that a reader is found under opens now, not at its previous read.",
        (_FOUND, "else previous_read_ms", "else now_ms"),
    ),
    mutant(
        "rename-unrecorded",
        "A rename changes the roster but is not recorded.",
        ("messages.engine:Engine.rename", "self._record_rename_of(agent, name)", "pass"),
    ),
    mutant(
        "frame-ignored",
        "A presence frame does not rename a local agent.",
        ("messages.engine:Engine.presence_frame", "self.rename(handle, name)", "check_name(name)"),
    ),
    mutant(
        "restart-resets-session",
        "Resuming after a crash starts the session anew.",
        ("messages.engine:Engine.join", "since_ms=seated.since_ms", "since_ms=agent.since_ms"),
    ),
    mutant(
        "bare-name-record",
        "A name record grows past 64 KB, and is then read as none.",
        ("messages.readers:Reader._save_names", "> NAMES_MAX_BYTES", "> 99 * NAMES_MAX_BYTES"),
    ),
    mutant(
        "read-anyones",
        "`read` opens a message that is neither to nor from the caller.",
        (
            "messages.handle:Handle._find",
            "not own and (not is_addressed_to(message, held))",
            "False",
        ),
    ),
    mutant(
        "to-filter-takes-everyone",
        'The `to` filter also matches messages to "*".',
        (
            _LIST,
            "m.to != EVERYONE and (normal(to) in m.to)",
            "(m.to == EVERYONE or normal(to) in m.to)",
        ),
    ),
    mutant(
        "since-inclusive",
        "`since` gives the message at its own stamp again.",
        ("messages.retention:window", "end_ms)) + 1", "end_ms))"),
    ),
    mutant(
        "reply-to-unchecked",
        "A `replyTo` such as `../../x` is passed on to readers.",
        (_DECODE, "not is_id(fields['replyTo'])", "False"),
    ),
    mutant(
        "booleans-are-numbers",
        "`true` passes for a stamp.",
        ("messages.codec:stamp", "type(value) is not int", "not isinstance(value, int)"),
    ),
    mutant(
        "conflict-copy-is-a-message",
        "A conflict copy called `<id>-laptop` is a second message.",
        (_DECODE, "is_copy(message_id, sender)", "False"),
    ),
)
