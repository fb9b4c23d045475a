"""Mistakes in sending, refusing and the roster."""

from sim.mutant import mutant

_RESOLVE = "messages.roster:Roster.resolve"
_ENCODE = "messages.message:Message.encode"
_DUE = "messages.presence:Peers.refresh_due_ms"

MUTANTS = (
    mutant(
        "send-overwrites",
        "A send whose id is taken writes over that file.",
        ("messages.handle:Handle._store", "replace=False", "replace=True"),
    ),
    mutant(
        "ambiguous-accepted",
        "A name with two holders is sent to as if it had one.",
        (_RESOLVE, "len(holders[name]) > 1", "len(holders[name]) > 9"),
    ),
    mutant(
        "first-name-only",
        "Only the first name of a list is looked up.",
        (_RESOLVE, "for name in names:", "for name in names[:1]:"),
    ),
    mutant(
        "repeats-kept",
        "A name given twice is stored twice.",
        (_RESOLVE, "tuple(dict.fromkeys(", "tuple(list("),
    ),
    mutant(
        "names-not-normalised",
        "A recipient's name is compared without Unicode NFC.",
        (_RESOLVE, "map(normal, ", "map(str, "),
    ),
    mutant(
        "size-of-body",
        "The size limit is measured on the body, not on the stored bytes.",
        (_ENCODE, "if len(data) >", "if len(self.body) >"),
    ),
    mutant(
        "limit-exclusive",
        "A message of exactly 64 KB is refused.",
        (_ENCODE, "len(data) > MESSAGE", "len(data) >= MESSAGE"),
    ),
    mutant(
        "refusal-lists-nobody",
        "An unknown name is refused without saying who is there.",
        (_RESOLVE, "sorted(holders)", "[]"),
    ),
    mutant(
        "write-then-check",
        "The file is written before the names are checked.",
        (
            "messages.handle:Handle.send",
            "recipients = replica.roster.resolve(to)",
            "if not isinstance(to, str): self._store(replica.direct, to, body, reply_to)\n"
            "    recipients = replica.roster.resolve(to)",
        ),
    ),
    mutant(
        "two-devices-two-holders",
        "A person on two devices counts as two holders of the name.",
        (
            "messages.roster:Roster._holders",
            "setdefault(each.key, each)",
            "setdefault(id(each), each)",
        ),
    ),
    mutant(
        "roster-keeps-leavers",
        "Another engine's participants are read once, and never again.",
        (
            "messages.presence:Peers._take",
            "not before or found.participants != before.participants",
            "not before",
        ),
    ),
    mutant(
        "torn-presence-empties-roster",
        "A half-written presence file takes its names off the roster.",
        (
            "messages.presence:Peers._take",
            "self.others[engine] = before",
            "self.others[engine] = None; self.revision += 1",
        ),
    ),
    mutant(
        "presence-never-refreshed",
        "The clock reading is written once a day, not once an hour.",
        (_DUE, "own.clock_ms + REFRESH_MS", "own.clock_ms + 24 * REFRESH_MS"),
    ),
    mutant(
        "presence-echo",
        "Each change to any presence file makes an engine rewrite its own.",
        (
            "messages.presence:Peers.refresh",
            "self._take(stem)",
            "self._take(stem); self._files._decoded[self._stem] = Flaw.MALFORMED",
        ),
    ),
    mutant(
        "junk-raises",
        "A file that does not decode raises, where it should be skipped.",
        ("messages.folder:Folder.get", "except ValueError:", "except UnicodeError:"),
    ),
)
