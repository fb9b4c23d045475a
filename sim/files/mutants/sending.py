"""Mistakes in sending, refusing and the roster."""

from sim.mutant import mutant

_RESOLVE = "messages.roster:Roster.resolve"
_ENCODE = "messages.message:Message.encode"
_STORE = "messages.handle:Handle._store"
_PEER = "messages.presence:Peers._update_peer"

MUTANTS = (
    mutant(
        "send-overwrites",
        "A send whose id is taken writes over that file.",
        ("messages.handle:Handle._write", "replace=False", "replace=True"),
        caught_by="send.file",
    ),
    mutant(
        "answers-file-name",
        "A send answers with the name of its file, not with the id.",
        ("messages.handle:Handle._write", "return message_id", "return message_id + '.json'"),
        caught_by="send.id",
    ),
    mutant(
        "ambiguous-accepted",
        "A name with two holders is sent to as if it had one.",
        (_RESOLVE, "> 1", "> 9"),
        ("messages.roster:Roster.meant_by", "[key] =", "[key, *_] ="),
        caught_by="refusal.grounds",
    ),
    mutant(
        "first-name-only",
        "Only the first name of a list is looked up.",
        (_RESOLVE, "in names:", "in names[:1]:"),
        (_STORE, "to if isinstance", "to[:1] if isinstance"),
        caught_by="refusal.grounds",
    ),
    mutant(
        "repeats-kept",
        "A name given twice is stored twice.",
        (_RESOLVE, "dict.fromkeys(", "list("),
        caught_by="send.file roster.resolve",
    ),
    mutant(
        "names-not-normalised",
        "A recipient's name is compared without Unicode NFC.",
        (_RESOLVE, "map(normal,", "map(str,"),
        caught_by="refusal.grounds",
    ),
    mutant(
        "size-of-body",
        "The size limit is measured on the body, not on the stored bytes.",
        (_ENCODE, "len(data) >", "len(self.body) >"),
        caught_by="send.file refusal.grounds",
    ),
    mutant(
        "limit-exclusive",
        "A message of exactly 64 KB is refused.",
        (_ENCODE, "> MESSAGE", ">= MESSAGE"),
        caught_by="refusal.grounds",
    ),
    mutant(
        "refusal-lists-nobody",
        "An unknown name is refused without saying who is there.",
        (_RESOLVE, "sorted(holders)", "[]"),
        caught_by="refusal.explains",
    ),
    mutant(
        "write-then-check",
        "The file is written before the names are checked.",
        (
            "messages.handle:Handle.send",
            "recipients =",
            "isinstance(to, str) or self._store(replica.direct, [*to], body, reply_to); "
            "recipients =",
        ),
        caught_by="refusal.writes-nothing",
    ),
    mutant(
        "callers-share-a-key",
        "All unnamed callers on a device have one key.",
        ("messages.participant:Participant.unnamed", "-{caller_key}", ""),
        caught_by="roster.me",
    ),
    mutant(
        "two-devices-two-holders",
        "A person on two devices counts as two holders of the name.",
        (
            "messages.roster:Roster._holders",
            "setdefault(each.key, each)",
            "setdefault(each.key + engine * (each.key in self._by_name[each.name]), each)",
        ),
        caught_by="roster.names",
    ),
    mutant(
        "roster-keeps-leavers",
        "Another engine's participants are read once, and never again.",
        (_PEER, "found.residents != before.residents", "False"),
        caught_by="roster.names",
    ),
    mutant(
        "torn-presence-empties-roster",
        "A half-written presence file takes its names off the roster.",
        (_PEER, "[engine] = before", "[engine] = before = None"),
        caught_by="roster.steady",
    ),
    mutant(
        "forget-keeps-file",
        "A forgotten engine keeps its presence file.",
        ("messages.presence:Peers.forget", "self._disk.remove(", "("),
        caught_by="roster.engines",
    ),
    mutant(
        "presence-never-refreshed",
        "The clock reading is written once a day, not once an hour.",
        ("messages.presence:Peers.refresh_due_ms", "REFRESH_MS", "24 * REFRESH_MS"),
        caught_by="roster.fresh retention.swept",
    ),
    mutant(
        "presence-echo",
        "Each change to any presence file makes an engine rewrite its own.",
        (
            "messages.presence:Peers.refresh",
            "self._update_peer(",
            "self._files._decoded[self._stem] = Flaw.MALFORMED; self._update_peer(",
        ),
        caught_by="roster.quiet",
    ),
    mutant(
        "lost-in-silence",
        "A send to a name that was just given up shows as sent for ever.",
        ("messages.delivery:undelivered", "meant is None", "True"),
        caught_by="send.never-lost",
    ),
    mutant(
        "leaver-may-have-it",
        "A message whose recipient left before it landed is not shown as undelivered.",
        ("messages.delivery:may_have", "and residents.find(meant.key)", "and message_id"),
        caught_by="send.never-lost",
    ),
    mutant(
        "left-unread-is-undelivered",
        "Mail that an agent had, and left unread, is shown as undelivered.",
        ("messages.sessions:_with_mail_of", "if m.names", "if False"),
        caught_by="send.undelivered-true",
    ),
    mutant(
        "forgotten-device-may-have-it",
        "Mail to a device that has been forgotten shows as sent for ever.",
        ("messages.delivery:may_have", " and (not is_forgotten(engine, devices))", ""),
        caught_by="send.forgotten-device",
    ),
    mutant(
        "notified-then-undelivered",
        "Mail that an agent was told of shows as undelivered once its device is forgotten.",
        ("messages.delivery:undelivered", " or is_gone", ""),
        caught_by="send.undelivered-true",
    ),
    mutant(
        "absent-is-forgotten",
        "Mail is shown as undelivered while its recipient's presence file is being replaced.",
        ("messages.delivery:is_forgotten", "engine in each.forgotten", "each"),
        caught_by="send.undelivered-true",
    ),
    mutant(
        "read-then-undelivered",
        "A message that was read shows as undelivered when a rename overtakes its receipt.",
        ("messages.replica:Replica.with_periods", "arrived != before", "False"),
        caught_by="send.undelivered-true",
    ),
    mutant(
        "read-elsewhere-then-undelivered",
        "Mail that a person read on one device shows as undelivered after a rename on another.",
        ("messages.replica:Replica.note_read_under_other_name", "not read or", "True or"),
        caught_by="send.undelivered-true",
    ),
    mutant(
        "undelivered-on-one-device",
        "Only the device that a person sent from shows the message as undelivered.",
        ("messages.replica:Replica._publish_if_due", "self.missed.note(now_ms)", "pass"),
        caught_by="send.undelivered-everywhere",
    ),
    mutant(
        "same-stamp-any-order",
        "Messages with the same stamp get ids in no order.",
        ("messages.ids:new_id", "after[:-6] == prefix", "False"),
        caught_by="send.order",
    ),
    mutant(
        "same-stamp-forgotten",
        "After a restart, messages with a raised stamp get ids in no order.",
        (_STORE, "stamp_ms > now_ms or", "False or"),
        caught_by="send.order",
    ),
    mutant(
        "stamp-before-name",
        "A slow clock misses an agent that has just joined.",
        ("messages.roster:Roster.name_start_ms", "return", "return 0 and"),
        ("messages.roster:Roster.name_start_ms", " or 0", ""),
        caught_by="send.stamp",
    ),
    mutant(
        "stamp-days-ahead",
        "A stamp is moved to the start of a recipient's name, however far ahead that is.",
        (_STORE, "FUTURE_BOUND_MS", "99 * FUTURE_BOUND_MS"),
        caught_by="send.file",
    ),
)
