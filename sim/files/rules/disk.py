"""The disk: what syncs, what enters history, and how much is read."""

from typing import Any

from sim.checks import Catalogue, Finding, Verdict
from sim.files import spec
from sim.files.events import Committed, Loaded, Warned
from sim.files.history.context import CallContext
from sim.files.history.expect import EITHER, YES
from sim.files.history.facts import Facts
from sim.files.history.formats import has_id_form
from sim.files.history.topics import END, WRITTEN, DuringCall, FileChange
from sim.files.places import MAIL, Area, path_of, place_of
from sim.files.port import requests
from sim.text import printable, quoted

checks = Catalogue()

_READS = (requests.List, requests.Read, requests.ReadChat, requests.Notices, requests.Tick)


def _is_outside_own_periods(call: CallContext[Any], id: str) -> bool:
    mail = call.device.replica.mail["messages"].get(id)
    if not (mail and mail.names):
        return False
    holds = call.reader.names.holds
    return all(holds(name, mail.stamp_ms, call.now_ms) <= EITHER for name in mail.names)


@checks.rule(
    "local.private",
    "Read marks stay on the device. Only messages, receipts and the implementation's roster"
    " files are synced.",
    on=WRITTEN["private"],
    source=spec.ON_RECEIPTS,
)
def private(facts: Facts, change: FileChange) -> Verdict:
    call, path = change.context, change.path
    if not facts.own_roster or not path.startswith("agents/"):
        return call.finding(f"{quoted(path)} is synced, but the specification has no such file.")
    is_read = type(call.request) in (requests.Read, requests.ReadChat)
    for id in sorted(call.shown_ids) if is_read else getattr(call.request, "ids", ()):
        if (origin := facts.origins.get(id)) and origin.who == call.call.who:
            continue  # A sender has no mark on its own mail, but may say that it was not delivered.
        if _is_outside_own_periods(call, id):
            continue  # Its sender may be told that it arrived, which no name period here shows.
        before = call.device.replica.files.get(path, b"") + call.device.published.get(path, b"")
        if id.encode() in (change.data or b"") and id.encode() not in before:
            text = f"{call.who}'s mark on {call.name(id)} went into {quoted(path)}, which syncs."
            return call.finding(text, id)
    return True


def _has_ignore_file_landed(call: CallContext[Any]) -> bool:
    return any(place.area == "ignore" for place in call.landed)


@checks.rule(
    "history.ignore-file",
    "After a send or a post, `.zmignore` holds `*`.",
    on=[requests.Send, requests.Post],
    source=spec.ON_FILES,
)
def ignore_file(facts: Facts, call: CallContext[Any]) -> Verdict:
    if not call.answered or _has_ignore_file_landed(call):
        return None
    if call.device.replica.has_ignore_pattern():
        return True
    text = f"After {call.who}'s {call.request.method}, `.zmignore` does not hold `*`."
    return call.finding(text, rules="safe" if facts.ignore_damaged else "spec")


@checks.safe_rule(
    "history.ignore-first",
    "`.zmignore` is in place before any other synced file is written, and loses none of its lines.",
    on=[WRITTEN[area] for area in (*MAIL, "receipts", "private", "ignore")],
    source=spec.DECIDED,
)
def ignore_first(facts: Facts, change: FileChange) -> Verdict:
    call, replica = change.context, change.context.device.replica
    before = replica.files.get(spec.IGNORE_FILE)
    if _has_ignore_file_landed(call):
        return None
    if change.place.area != "ignore":
        # The file is part of the world's history, so only a send or a post may have to mend it.
        is_enough = facts.ignore_damaged and change.place.area not in MAIL and before is not None
        is_ready = is_enough or replica.has_ignore_pattern()
        return is_ready or call.finding(f"{quoted(change.path)} was written before `.zmignore`.")
    for line in sorted(set((before or b"").split()) - set((change.data or b"").split())):
        return call.finding(f"`.zmignore` lost the line {quoted(line.decode(errors='replace'))}.")
    was_enough = before is not None and before.splitlines()[-1:] == [b"*"]
    return not was_enough or call.finding("`.zmignore` was rewritten, though it had `*`.")


@checks.safe_rule(
    "history.reads-change-nothing",
    "Reading never changes an existing `.zmignore`, which is part of the world's history.",
    on=WRITTEN["ignore"],
    source=spec.DECIDED,
)
def reads_change_nothing(_: Facts, change: FileChange) -> Verdict:
    call, device = change.context, change.context.device
    if spec.IGNORE_FILE not in device.replica.files or call.landed:
        return None
    is_published = (
        bool(device.published) and device.published.items() <= device.replica.files.items()
    )
    if type(call.request) not in _READS or device.disk_has_failed or not is_published:
        return True
    return call.finding(f"A {call.request.method} on {printable(device.name)} changed `.zmignore`.")


@checks.safe_rule(
    "history.clean",
    "When a replica is committed, `.zmignore` keeps the engine's other files out of the world's"
    " history.",
    on=Committed,
    source=spec.DECIDED,
)
def clean(facts: Facts, committed: Committed) -> Verdict:
    device = facts.devices[committed.engine]
    if facts.ignore_damaged or not device.clock_shown:
        return None
    text = "The engine's files entered the world's history: `.zmignore` does not hold `*`."
    return device.replica.has_ignore_pattern() or Finding(text, committed.engine)


@checks.rule(
    "converge.replicas",
    "Once the link has healed, all replicas come to hold the same synced files.",
    on=END,
    source=spec.ON_FILES,
)
def replicas(facts: Facts, _: None) -> Verdict:
    first, *rest = facts.devices.values()
    for other in rest:
        if other.replica.files != first.replica.files:
            path, _data = min(other.replica.files.items() ^ first.replica.files.items())
            text = f"{printable(other.name)} and {printable(first.name)} differ on {quoted(path)}."
            return Finding(text, other.name)
    return bool(rest)


def _file_text(call: CallContext[Any], path: str) -> str:
    area, id, _name = place_of(path)
    if not id:
        return quoted(path)
    return f"{'A receipt for' if area == 'receipts' else 'The file of'} {call.name(id)}"


@checks.rule(
    "cache.once",
    "An engine reads a message or receipt file only once in a run, unless the file changes.",
    on=Loaded,
    source=spec.ON_CACHING,
)
def once(_: Facts, subject: DuringCall[Loaded]) -> Verdict:
    call, loaded = subject
    again = loaded.path in call.run.loaded and not call.call.one_shot
    return not again or call.finding(f"{_file_text(call, loaded.path)} was read again, unchanged.")


@checks.rule(
    "cache.bounded",
    "A file over its size limit is never loaded.",
    on=Loaded,
    source=spec.ON_NOTICES,
)
def bounded(_: Facts, subject: DuringCall[Loaded]) -> Verdict:
    call, loaded = subject
    is_receipt = loaded.path.startswith(spec.RECEIPTS)
    if loaded.size_bytes <= (spec.RECEIPT_MAX_BYTES if is_receipt else spec.MESSAGE_MAX_BYTES):
        return True
    file = _file_text(call, loaded.path)
    return call.finding(f"{file} was loaded whole: {loaded.size_bytes:,} bytes.")


def _is_oversize(call: CallContext[Any], path: str) -> bool:
    return len(call.device.replica.files.get(path, b"")) > spec.MESSAGE_MAX_BYTES


def _was_warning_due(call: CallContext[Any], path: str) -> Verdict:
    if not _is_oversize(call, path):
        return None
    id = place_of(path).id
    text = f"A second warning was given about {call.name(id)}."
    return not call.run.warned.get(path) or call.finding(text, id)


@checks.rule(
    "oversize.warning",
    "A message file over 64 KB is skipped, with one warning in each run of the engine.",
    on=[Warned, requests.List, requests.ReadChat],
    source=spec.ON_NOTICES,
)
def warning(_: Facts, subject: DuringCall[Warned] | CallContext[Any]) -> Verdict:
    call, warned = subject if isinstance(subject, DuringCall) else (subject, None)
    if call.call.one_shot or call.landed:
        return None
    if warned and place_of(warned.path).area not in MAIL:
        return None
    if warned:
        return _was_warning_due(call, warned.path)
    if not call.answered or call.device.fault or call.request.since_ms is not None:
        return None
    area: Area = "messages" if type(call.request) is requests.List else "chat"
    for id, mail in call.device.replica.mail[area].items():
        is_met = mail.flaw and spec.in_window(mail.stamp_ms, call.now_ms) and has_id_form(id) == YES
        if is_met and _is_oversize(call, path := path_of(area, id)) and path not in call.run.warned:
            return call.finding(f"{call.name(id)} is over 64 KB, but no warning came.", id)
    return None
