"""Mistakes about whose a message is, and in listing it."""

from sim.mutant import mutant

_ADDRESSED = "messages.periods:is_addressed_to"
_OWN = "messages.replica:Replica.own_test"
_REGISTER = "messages.sessions:register"
_DECODE = "messages.message:Message._decode"

MUTANTS = (
    mutant(
        "held-at-without-reach",
        "`held_at` leaves out the one-second reach.",
        ("messages.periods:held_at", "REACH_MS", "0"),
        caught_by="rename.held",
    ),
    mutant(
        "load-ignores-window",
        "`load_message` gives a file that is outside the window.",
        ("messages.engine:Engine.load_message", "if not in_window(", "if False and in_window("),
        caught_by="message.faithful",
    ),
    mutant(
        "oversize-called-malformed",
        "`load_message` gives the wrong reason for a file past 64 KB.",
        (
            "messages.message_folder:MessageFolder.load",
            "return found",
            "return Flaw.MALFORMED if found is Flaw.TOO_LARGE else found",
        ),
        caught_by="message.load",
    ),
    mutant(
        "current-name-only",
        "Mail is matched against the reader's present name alone.",
        (_ADDRESSED, "in held:", "in list(held)[-1:]:"),
        caught_by="rename.reach",
    ),
    mutant(
        "no-reach",
        "A period does not reach a second past its ends.",
        (_ADDRESSED, "REACH_MS", "0"),
        caught_by="rename.reach",
    ),
    mutant(
        "reach-excludes-its-end",
        "A message stamped exactly a second after a rename is left out.",
        ("messages.periods:Period.covers", "<= self.until_ms", "< self.until_ms"),
        caught_by="rename.reach rename.held",
    ),
    mutant(
        "own-with-reach",
        "A reader treats a message as its own if it held the sender's name within a second of"
        " the stamp.",
        (_OWN, "in records", "in records or bears_name_of(message, me, held)"),
        ("messages.periods:bears_name_of", ", 0)", ", REACH_MS)"),
        caught_by="own.exact",
    ),
    mutant(
        "own-by-name-alone",
        "A namesake of another kind or account is taken for the reader.",
        (_OWN, "in records", "in records or message.sender == me.name"),
        caught_by="rename.sent",
    ),
    mutant(
        "namesakes-are-one",
        "Two agents with one name and one account take each other's messages for their own.",
        (_OWN, "in records", "in records or bears_name_of(message, me, held)"),
        caught_by="own.exact",
    ),
    mutant(
        "own-needs-a-period",
        "An agent whose clock steps back takes its own messages for another's.",
        (_OWN, "in records", "in records and bears_name_of(message, me, held)"),
        caught_by="own.exact",
    ),
    mutant(
        "person-named-per-device",
        "A person who renames on one device misses that mail on the other.",
        ("messages.replica:Replica.held", "me.kind == 'person'", "False"),
        caught_by="person.same-mail",
    ),
    mutant(
        "found-opens-now",
        "When a read finds a reader under a new name, that period starts now, not at the"
        " previous read.",
        ("messages.periods:periods_when_found_as", "else previous_read_ms", "else now_ms"),
        caught_by="rename.reach rename.record",
    ),
    mutant(
        "rename-unrecorded",
        "A rename changes the roster but is not recorded.",
        (_REGISTER, "participant.kind == 'agent'", "False"),
        caught_by="rename.record",
    ),
    mutant(
        "unread-name-unrecorded",
        "A person loses a display name that they never read under.",
        (_REGISTER, "reader.record_found(before, now_ms)", "pass"),
        caught_by="rename.reach rename.record",
    ),
    mutant(
        "rename-back-skipped",
        "A returning agent that takes its old name again loses the name between.",
        (
            _REGISTER,
            "reader.record_found(before, now_ms)",
            "participant.kind == 'agent' or reader.record_found(before, now_ms)",
        ),
        (
            "messages.readers:Reader.record_rename",
            "self._save_names(",
            "goes_by(self.recorded(), new) or self._save_names(",
        ),
        caught_by="rename.reach rename.record",
    ),
    mutant(
        "record-before-roster",
        "A rename is recorded before the roster has it, so a crash reopens the old name.",
        (_REGISTER, "reader.record_rename(", "("),
        (
            _REGISTER,
            "reader.begin_record(",
            "is_renamed and participant.kind == 'agent' and reader.record_rename(before.name, "
            "participant.name, before.since_ms, now_ms); reader.begin_record(",
        ),
        caught_by="rename.reach rename.record",
    ),
    mutant(
        "frame-ignored",
        "A presence frame does not rename a local agent.",
        ("messages.engine:Engine.presence_frame", "self.rename(handle, name)", "check_name(name)"),
        caught_by="roster.names send.file rename.record",
    ),
    mutant(
        "restart-resets-session",
        "Resuming after a crash starts the session anew.",
        ("messages.engine:Engine.join", "present.since_ms", "agent.since_ms"),
        caught_by="rename.reach rename.record crash.keeps",
    ),
    mutant(
        "bare-name-record",
        "A name record grows past 64 KB, and is then read as empty.",
        ("messages.readers:Reader._save_names", "NAMES_MAX_BYTES", "99 * NAMES_MAX_BYTES"),
        caught_by="rename.record-size",
    ),
    mutant(
        "read-anyones",
        "`read` opens a message that is neither to nor from the caller.",
        (
            "messages.handle:Handle._open",
            "if not is_addressed_to(",
            "if False and is_addressed_to(",
        ),
        caught_by="rename.read",
    ),
    mutant(
        "to-filter-takes-everyone",
        'The `to` filter also matches messages to "*".',
        ("messages.mailbox:Mailbox.direct", "to is not None", "to is not None and message.names"),
        caught_by="list.filters",
    ),
    mutant(
        "since-inclusive",
        "`since` gives the message at its own stamp again.",
        ("messages.retention:window", "end_ms)) + 1", "end_ms))"),
        caught_by="list.filters",
    ),
    mutant(
        "newest-first",
        "Messages are listed newest first.",
        ("messages.message_folder:MessageFolder.messages", "ids)", "ids[::-1])"),
        caught_by="list.order",
    ),
    mutant(
        "reply-sorted-by-stamp",
        "A reply from a slow clock is listed above its question.",
        (
            "messages.message_folder:Selection._test",
            "has_early_reply = True",
            "has_early_reply = False",
        ),
        caught_by="reply.order",
    ),
    mutant(
        "reply-to-unchecked",
        "A `replyTo` such as `../../x` is passed on to readers.",
        (_DECODE, "not is_id(fields['replyTo'])", "type(fields['replyTo']) is not str"),
        caught_by="message.faithful",
    ),
    mutant(
        "booleans-are-numbers",
        "`true` passes for a stamp.",
        ("messages.codec:stamp", "type(value) is not int", "not isinstance(value, int)"),
        caught_by="message.faithful receipt.view",
    ),
    mutant(
        "conflict-copy-is-a-message",
        "A conflict copy called `<id>-laptop` is a second message.",
        (_DECODE, "is_copy(message_id, sender)", "False"),
        caught_by="message.faithful announce.audience",
    ),
    mutant(
        "long-slug-is-a-copy",
        "Another writer's message with a slug over 24 characters is dropped as a copy.",
        (_DECODE, "if is_copy(", "if len(message_id[14:-7]) > 24 or is_copy("),
        caught_by="rename.reach announce.complete chat.visible",
    ),
    mutant(
        "filter-without-nfc",
        "A list's `from` filter is compared without Unicode NFC.",
        ("messages.mailbox:Mailbox.direct", "normal(sender)", "sender"),
        caught_by="list.filters",
    ),
    mutant(
        "forgotten-name-stays-open",
        "A person goes on getting mail to the name that they had on a forgotten device.",
        (
            "messages.replica:Replica._copy_periods_from_elsewhere",
            "now_ms)\n    if",
            "2**62)\n    if",
        ),
        caught_by="rename.reach rename.record",
    ),
)
