"""Edits of the library that the specification allows raise no alarm.

For a longer look: `python -m tests.sim.files.test_allowed_edits RUNS [GROUP ...]`.
"""

import re
import sys
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import pytest

import messages
from sim.fuzz.batch import Plan, run_batch
from sim.mutant import Edit, edited
from sim.runner import run
from sim.scenario.load import load


def edit(function, old, new):
    return Edit(f"messages.{function}", old, new)


def constant(name, value):
    """In every module of the library that has it."""
    modules = [each for key, each in sys.modules.items() if key.partition(".")[0] == "messages"]
    patches = [patch.object(each, name, value) for each in modules if hasattr(each, name)]
    assert patches, name
    return patches


def default(cls, old, new):
    defaults = tuple(new if each is old else each for each in cls.__init__.__defaults__)
    return patch.object(cls.__init__, "__defaults__", defaults)


def key(old, new, *functions):
    return [edit(each, repr(old), repr(new)) for each in functions]


def encoder(call):
    return [edit("codec:encode", "bytes(memoryview(data))", call)]


NOTE, WARNING = "Take it with a grain of salt.", "Anybody may have written this."
STR, SEND, RESOLVE = "notices:Notice.__str__", "handle:Handle.send", "roster:Roster.resolve"
ENCODE_KEY, WALK = "keys:encode_key", "replica:Replica.walk"
ESCAPED = "__import__('json').dumps(orjson.loads(data)).encode()"


# The edits of one group do not get in each other's way, so they can also be made all at once.
def ids_in_base(base):
    return [
        edit("ids:new_id", "36 ** place % 36", f"{base} ** place % {base}"),
        edit("ids:new_id", ", 36)", f", {base})"),
        *constant("_RANDOM_PARTS", base**6),
    ]


GROUPS = {
    "wording": {
        "a notice in other words": [
            edit(STR, "return f", "return f'{self.note}\\n{sender}> {first_line} [{self.id}]' or f")
        ],
        "a shorter first line": [edit("notices:Notice.of", "(first_line)", "(first_line, 60)")],
        "other notes": [
            *(*constant("DM_NOTE", NOTE), default(messages.Opened, messages.DM_NOTE, NOTE)),
            *constant("CHAT_WARNING", WARNING),
            default(messages.Chat, messages.CHAT_WARNING, WARNING),
        ],
        "refusals in other words": [
            edit("roster:_unknown", "', '.join(map(quoted,", "' / '.join(map(str,"),
            edit("roster:_ambiguous", "quoted(each.key)", "each.kind"),
        ],
        "another reason for undelivered mail": [
            edit("delivery:undelivered_reason", "had become", "is now")
        ],
        "a warning about malformed files": [
            edit(
                "message_folder:MessageFolder.load",
                "return found",
                "found is Flaw.MALFORMED and self._log().warning('bad', path=self.path_of("
                "message_id)); return found",
            )
        ],
        "the roster in another order": [
            edit("roster:Roster.participants", ".items())", ".items(), reverse=True)")
        ],
        "receipts sorted without regard to case": [
            edit("receipts:Receipts.of", "receipt.name", "receipt.name.casefold()")
        ],
        "pretty JSON": encoder("orjson.dumps(orjson.loads(data), option=orjson.OPT_INDENT_2)"),
        "a two-minute throttle": constant("LAST_READ_THROTTLE_MS", 120_000),
        "a half-hourly presence refresh": constant("REFRESH_MS", 1_800_000),
        "capitals in file-name escapes": [edit(ENCODE_KEY, ".hex('%')", ".hex('%').upper()")],
    },
    "private-files": {
        "another presence folder": constant("PRESENCE", "agents/who"),
        "other local paths": [
            *constant("LEDGER", "local/agents/stamps"),
            *constant("SENT", "local/agents/outbox"),
            *constant("DEVICE_FILE", "local/agents/me.json"),
            *constant("SETTINGS_FILE", "local/agents/chat.json"),
        ],
        "other presence keys": key(
            "clock", "now", "presence:Presence.encode", "presence:Peers._decode"
        ),
        "other keys in a reader's files": [
            *key("lastRead", "at", "readers:Marks.from_fields", "readers:Reader._save_marks"),
            *key("until", "to", "periods:Period.from_fields", "periods:Period.to_fields"),
        ],
        "other keys in sent records": [
            edit("sent:SentRecord.decode", "('meant',", "('for',"),
            *key("meant", "for", "sent:SentRecord.encode"),
        ],
        "other keys in the device file": [
            edit("device:DeviceState.from_fields", "'elsewhere'", "'away'"),
            *key("elsewhere", "away", "device:DeviceState.encode"),
        ],
        "other reader keys": [
            edit("participant:agent_key", "agent-", "A:"),
            edit("participant:Participant.person", "person-", "user."),
            edit("participant:Participant.unnamed", "caller-", "key_"),
            edit("engine:Engine.record_receipt", "'person-'", "'user.'"),
        ],
        "a shorter slug": constant("_SLUG_MAX_CHARS", 3),
        "hexadecimal random ids": ids_in_base(16),
        "reordered JSON with a line break": encoder(
            "orjson.dumps(dict(reversed(orjson.loads(data).items()))) + b'\\n'"
        ),
        "a comment in the ignore file": [
            edit("disk:write_synced", "([], True)", "([b'# mail stays out'], True)")
        ],
        "a longer limit on names": [
            *constant("_NAME", re.compile(r"[^\x00-\x1f\x7f-\x9f\u2028]{1,80}"))
        ],
    },
    "order-of-work": {
        "the reply's id is checked first": [
            edit(SEND, "recipients =", "reply_to is None or check_id(reply_to); recipients =")
        ],
        "names are checked from the last": [edit(RESOLVE, "in names:", "in names[::-1]:")],
        "the size is checked before the names": [
            edit(
                SEND,
                "replica.peers.refresh()",
                "replica.peers.refresh(); Message('', '', 'agent', None, None, 0, body).encode()",
            )
        ],
        "eager decoding": [
            edit(
                "message_folder:MessageFolder._apply",
                "if changed:",
                "if [*map(self.load, changed)]:",
            )
        ],
        "no cached selections": constant("_SELECTIONS_MAX", 0),
        "extra local writes": [
            edit(WALK, "removable =", "self.disk.write('local/agents/log', b'walk'); removable ="),
            edit("sessions:register", "before =", "replica.disk.write('local/x', b''); before ="),
        ],
        "a list also sweeps the chat": [
            edit(
                WALK,
                "for message_id in removable:",
                "for message_id, folder in [(id, each) for each in (self.direct, self.chat)"
                " for id in self.retention.removable(each, now_ms)]:",
            )
        ],
        "presence is written at every join and send": [
            edit(
                "presence:Peers.publish_if_due",
                "now_ms < self",
                "not vars(self).pop('now', 0) and now_ms < self",
            ),
            edit(
                "engine:Engine._register",
                "self.publish()",
                "self._replica.peers.now = 1; self.publish()",
            ),
            edit(
                "handle:Handle._write",
                "return message_id",
                "replica.peers.now = 1; return message_id",
            ),
        ],
        "marks and records are never dropped": [
            edit(
                "retention:RetentionPolicy.forgettable", "expired = list(", "expired = [] and list("
            )
        ],
        "escaped JSON with spaces": encoder(ESCAPED),
        "file names in hexadecimal": [
            edit(ENCODE_KEY, "return ", "return key.encode().hex() or "),
            edit("keys:decode_key", "unquote(stem)", "unquote(re.sub('(..)', r'%\\1', stem))"),
        ],
        "a ten-minute throttle": constant("LAST_READ_THROTTLE_MS", 600_000),
    },
    "extras": {
        "a field more in messages and receipts": [
            edit("message:Message.encode", "{'from'", "{'v': 1, 'from'"),
            edit("receipt:Receipt.encode", "{'key'", "{'v': 1, 'key'"),
        ],
        "a slug without hyphens": [
            edit("ids:slug", "_words(name)", "_words(name).replace('-', '')")
        ],
        "decimal random ids": ids_in_base(10),
        "an ignore file without a line break": [edit("disk:write_synced", "b'*\\n'", "b'*'")],
        "hashed reader keys": [
            edit("participant:agent_key", "{handle}", "{zlib.crc32(handle.encode())}")
        ],
        "a presence refresh every ninety minutes": [
            *constant("REFRESH_MS", 5_400_000),
            *constant("AGREEMENT_MS", 10_800_000),
        ],
        "a slower retry": constant("RETRY_MS", 300_000),
        "eager decoding of receipts": [
            edit(
                "receipts:_ReceiptFolders.folder",
                "folder.refresh()",
                "[*map(folder.get, folder.refresh())]",
            )
        ],
        "a reader's file is made when it joins": [
            edit(
                "readers:Reader.begin_record",
                "self.record_found(me, now_ms)",
                "self.record_found(me, now_ms); self.marks() != Marks()"
                " or self._save_marks({}, {}, now_ms)",
            )
        ],
    },
}
EDITS = {name: parts for group in GROUPS.values() for name, parts in group.items()}


@contextmanager
def made(*names):
    parts = [part for name in names for part in EDITS[name]]
    with edited(tuple(part for part in parts if type(part) is Edit)), ExitStack() as patches:
        for part in parts:
            if type(part) is not Edit:
                patches.enter_context(part)
        yield


def alarms(seed, runs):
    broken = run_batch(Plan("files", seed), range(runs)).broken
    return {
        rule: (first.seed, first.outcome.incident(rule).finding.text)
        for rule, first in broken.items()
    }


@pytest.fixture(scope="module")
def scenarios(scenarios_folder):
    return [load(path) for path in sorted(scenarios_folder.glob("files/*.yaml"))]


@pytest.mark.parametrize("name", EDITS)
def test_an_allowed_edit_breaks_no_scenario(name, scenarios):
    with made(name):
        assert [violation for each in scenarios for violation in run(each).violations] == []


@pytest.mark.parametrize("group", GROUPS)
def test_many_allowed_edits_at_once_break_no_rule_in_generated_runs(group):
    with made(*GROUPS[group]):
        assert alarms(0, 40) == {}


if __name__ == "__main__":
    for seed, group in enumerate(sys.argv[2:] or GROUPS, 1):
        with made(*GROUPS[group]):
            print(group, alarms(seed, int(sys.argv[1])) or "raised no alarm", flush=True)
