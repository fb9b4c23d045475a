"""Receipts: every stamp is true, each that is due is written, and the sender sees them."""

from collections import Counter
from typing import Any

from sim.checks import Catalogue, Finding, Verdict
from sim.files import spec
from sim.files.explain import addressing_text, outside_text, receipt_text
from sim.files.history.context import CallContext
from sim.files.history.device import Reader, Stamp
from sim.files.history.expect import EITHER, NO, SAFE_NO, SAFE_YES, YES, broken_by
from sim.files.history.facts import Facts
from sim.files.history.formats import FIELDS
from sim.files.history.topics import WRITTEN, FileChange
from sim.files.names import nfc
from sim.files.places import is_id, stamp_of
from sim.files.port import answers, requests
from sim.scenario.values import DAY, time_text
from sim.text import quoted

checks = Catalogue()

_YEAR_MS = 365 * DAY
_NAME_CHANGES = (requests.Start, requests.Join, requests.Rename, requests.Frame)


def _names_allowed(call: CallContext[Any], reader: Reader, id: str) -> set[str]:
    """A new receipt bears the present name, unless its writing may have been put off."""
    device = call.device
    is_new = not any(Stamp(id, reader.who, field) in device.stamped for field in FIELDS)
    may_be_late = device.crashed_ms is not None or device.disk_has_failed
    if is_new and not may_be_late and type(call.request) not in _NAME_CHANGES:
        return {reader.names.name}
    return reader.every_name | reader.receipt_names


def _false_stamp(
    call: CallContext[Any], reader: Reader, id: str, field: str, stamp_ms: int, true_ms: list[int]
) -> Finding:
    who, mail = reader.called, call.device.replica.find(id)
    about = f"A receipt for {call.name(id)} gives {who} a `{field}`"
    if true_ms:
        is_near = abs(stamp_ms - call.now_ms) < _YEAR_MS  # If not, the unit may be wrong.
        seen = time_text(stamp_ms) if is_near else f"{stamp_ms:,}, as milliseconds since 1970"
        return call.finding(f"{about} with the wrong time.", id, time_text(true_ms[-1]), seen)
    if mail is None:
        return call.finding(f"{about}, but there is no such message.", id)
    if mail.is_post:
        reason = "a chat post has no receipts"
    elif outside := outside_text(mail.stamp_ms, call.now_ms):
        reason = f"it is {outside} by that clock"
    elif call.entry(mail, reader).own == YES:
        reason = f"{who} sent it"
    elif field == "readAt":
        reason = f"{who} has not read it"
    else:
        reason = f"{who} is due no notice of it"
    why = f"{call.name(id)} is not a message on that replica: {mail.flaw}."
    if mail.valid > NO:
        why = addressing_text(call.facts, call.device, reader, who, mail)
    return call.finding(f"{about}, but {reason}.\n{why}", id)


@checks.rule(
    "receipt.true",
    "Every stamp on a receipt records something that happened to a direct message: an agent got"
    " its notice, or a recipient read it.",
    on=WRITTEN["receipts"],
    source=spec.ON_RECEIPTS,
)
def true(facts: Facts, change: FileChange) -> Verdict:
    call, device, id = change.context, change.context.device, change.place.id
    receipt, about = facts.decoder.receipt(change.data or b""), f"A receipt for {call.name(id)}"
    if receipt is None or receipt.valid < YES:
        seen = quoted((change.data or b"").decode(errors="replace"))
        return call.finding(f"{about} was written in the wrong form.", id, seen=seen)
    if facts.decoder.receipt_names.get(receipt.key, change.place.name) != change.place.name:
        return call.finding(f"The key {quoted(receipt.key)} was written under two file names.", id)
    readers = {each.key: each for each in device.readers.values()}
    if receipt.key not in readers and None not in readers:
        return call.finding(f"{about} has the key {quoted(receipt.key)}, which is nobody's.", id)
    if receipt.key not in readers or call.is_unsure(id):
        return None
    reader = readers[receipt.key]
    for field in FIELDS:
        stamp_ms = receipt.stamp(field)
        true_ms = sorted(device.stamp_times.get(Stamp(id, reader.who, field), ()))
        if stamp_ms is not None and stamp_ms not in true_ms:
            return _false_stamp(call, reader, id, field, stamp_ms, true_ms)
    if receipt.name not in _names_allowed(call, reader, id):
        text = f"{about} bears a name that {reader.called} did not go by."
        return call.finding(text, id, quoted(reader.names.name), quoted(receipt.name))
    return True


@checks.safe_rule(
    "receipt.file-name",
    "A receipt's file name is legal on every file system, and none of them can confuse it with"
    " another reader's.",
    on=WRITTEN["receipts"],
    source=spec.DECIDED,
)
def file_name(facts: Facts, change: FileChange) -> Verdict:
    call, (_area, id, name) = change.context, change.place
    for other in facts.decoder.receipt_names.values():
        if other != name and nfc(other).casefold() == nfc(name).casefold():
            text = f"Some file systems take {quoted(name)} and {quoted(other)} for one file."
            return call.finding(text, id)
    is_legal = not set(name) & set('/\\:*?"<>|')
    return is_legal or call.finding(f"{quoted(name)} is not a legal file name on Windows.", id)


@checks.rule(
    "receipt.never-back",
    "Rewriting a receipt never removes a stamp or makes it later.",
    on=WRITTEN["receipts"],
    source=spec.ON_RECEIPTS,
)
def never_back(facts: Facts, change: FileChange) -> Verdict:
    call, id = change.context, change.place.id
    old = facts.decoder.receipt(call.device.replica.files.get(change.path, b""))
    new = facts.decoder.receipt(change.data or b"")
    if not (old and new and old.key == new.key):
        return None
    if old.is_ahead_of(call.now_ms) or call.is_unsure(id):
        return None
    for field in FIELDS:
        old_ms, new_ms = old.stamp(field), new.stamp(field)
        is_kept = old_ms is None or (new_ms is not None and new_ms <= old_ms)
        if not is_kept and (rules := broken_by(old.valid, False)):
            text = f"A receipt for {call.name(id)} lost a stamp, or got a later one."
            return call.finding(text, id, receipt_text(old), receipt_text(new), rules=rules)
    return True


@checks.rule(
    "receipt.notified",
    "When an agent is handed the notice of a direct message, `notifiedAt` has been written.",
    on=requests.Notices,
    source=spec.ON_RECEIPTS,
)
def notified(_: Facts, call: CallContext[requests.Notices]) -> Verdict:
    device, judged = call.device, False
    for notice in () if device.disk_has_failed or call.request.unseen else call.answer or ():
        stamp = Stamp(notice.id, call.call.who, "notifiedAt")
        if stamp in device.stamp_times and stamp not in device.stamped:
            text = f"{call.who}'s notice of {call.name(notice.id)} left no stamp."
            return call.finding(text, notice.id)
        judged |= stamp in device.stamped
    return judged


@checks.rule(
    "receipt.first-read",
    "A recipient's first read writes `readAt`.",
    on=requests.Read,
    source=spec.ON_RECEIPTS,
)
def first_read(_: Facts, call: CallContext[requests.Read]) -> Verdict:
    device, id = call.device, call.request.id
    if not call.answered or call.request.unseen or device.fault or call.is_unsure(id):
        return None
    if Stamp(id, call.call.who, "readAt") in device.promised or call.message(id).own > NO:
        return None
    receipt = device.replica.receipt(id, call.reader.key or "")
    if receipt and receipt.read_at_ms is not None:
        return True
    text = f"{call.who} read {call.name(id)}, and its receipt does not show that."
    return call.finding(text, id, "a receipt with `readAt`", receipt_text(receipt))


def _is_still_kept(facts: Facts, call: CallContext[Any], id: str) -> bool:
    """Whether the device must still know the stamps that it wrote for a message."""
    has_expired = call.device.clock_high_ms - stamp_of(id) > spec.RETENTION_MS
    return spec.in_window(stamp_of(id), call.now_ms) and not (has_expired or id in facts.removed)


@checks.safe_rule(
    "receipt.restored",
    "If a receipt that lands lacks a stamp that this device wrote, the stamp is put back at once.",
    on=requests.ReceiptsOf,
    source=spec.promise(5),
)
def restored(facts: Facts, call: CallContext[requests.ReceiptsOf]) -> Verdict:
    device, id, judged = call.device, call.request.id, False
    if not call.answered or device.fault or call.landed or not _is_still_kept(facts, call, id):
        return None
    for stamp, latest_ms in device.promised.items():
        reader = device.readers[stamp.who]
        receipt = stamp.id == id and device.replica.receipt(id, reader.key or "", call.now_ms)
        if receipt:
            found_ms, judged = receipt.stamp(stamp.field), True
            if found_ms is None or found_ms > latest_ms:
                text = f"{reader.called}'s `{stamp.field}` for {call.name(id)} was not put back."
                due = f"{time_text(latest_ms)} or earlier"
                return call.finding(text, id, due, receipt_text(receipt))
    return judged


@checks.safe_rule(
    "receipt.rewritten",
    "If the file of a receipt that this device wrote has gone, the next list, start or presence"
    " refresh writes it again. Where conflict copies are left, the refresh does.",
    on=[requests.List, requests.Start, requests.Tick],
    source=spec.promise(5),
)
def rewritten(facts: Facts, call: CallContext[Any]) -> Verdict:
    device, kind, judged = call.device, type(call.request), False
    is_due = call.has_published if kind is requests.Tick else not call.call.one_shot
    if not (is_due and call.answered) or device.fault or call.landed:
        return None
    for id, who, _field in device.promised:
        reader = device.readers[who]
        file_name = facts.decoder.receipt_names.get(reader.key or "")
        if file_name and _is_still_kept(facts, call, id):
            names, judged = device.replica.receipts.get(id, ()), True
            has_copy = any(name.startswith(file_name.removesuffix(".json")) for name in names)
            if not (file_name in names if kind is requests.Tick else has_copy):
                text = (
                    f"{reader.called}'s receipt for {call.name(id)} is gone, and was not put back."
                )
                return call.finding(text, id)
    return judged


def _wrong_view(
    call: CallContext[Any], id: str, shown: tuple[answers.Receipt, ...]
) -> Finding | None:
    replica, about = call.device.replica, f"a receipt for {call.name(id)}"
    if len(shown) > spec.RECEIPTS_MAX:
        text = f"{call.who} was shown too many receipts for {call.name(id)}."
        return call.finding(text, id, f"{spec.RECEIPTS_MAX} at most", str(len(shown)))
    files = sorted(replica.receipts.get(id, ()))
    first = set(files[: spec.RECEIPTS_MAX])  # The specification does not say which ones are read.
    due = YES if len(files) <= spec.RECEIPTS_MAX else SAFE_YES
    due = due if spec.in_window(stamp_of(id), call.now_ms) else SAFE_NO
    stored = [
        (min(valid, due if name in first else EITHER), receipt)
        for name, (receipt, valid) in replica.receipts_of(id, call.now_ms).items()
    ]
    unmatched = Counter((nfc(r.name), r.notified_at_ms, r.read_at_ms) for r in shown)
    for expect, receipt in sorted(stored, key=lambda each: -each[0]):
        values = (receipt.name, receipt.notified_at_ms, receipt.read_at_ms)
        unmatched[values] -= (is_shown := unmatched[values] > 0)
        if rules := broken_by(expect, is_shown):
            text = f"{call.who} was {'shown' if is_shown else 'not shown'} {about}"
            return call.finding(f"{text}: {receipt_text(receipt)}.", id, rules=rules)
    for values in +unmatched:
        text = f"{call.who} was shown {about} that no valid file holds"
        return call.finding(f"{text}: {receipt_text(answers.Receipt(*values))}.", id)
    names = [each.name for each in shown]
    if names not in (sorted(names), sorted(names, key=str.casefold)):
        return call.finding(f"The receipts for {call.name(id)} are out of order.", id, rules="safe")
    return None


@checks.rule(
    "receipt.view",
    "A sender is shown a message's valid receipts, 256 at most, and no others.",
    on=[requests.List, requests.Read, requests.ReceiptsOf],
    source=spec.ON_RECEIPTS,
)
def view(_: Facts, call: CallContext[Any]) -> Verdict:
    request = call.request
    if not call.answered:
        return None
    if type(request) is requests.ReceiptsOf:
        views = [(request.id, call.answer, YES)]
    elif type(request) is requests.Read:
        views = [(request.id, call.answer.message.receipts, call.message(request.id).own)]
    else:
        views = [(each.id, each.receipts, YES if request.sent else NO) for each in call.answer]
    for id, shown, own in views:
        if (shown is None and own < YES) or call.is_unsure(id) or not is_id(id):
            continue
        if shown and own == NO:
            text = f"{call.who} was shown the receipts of {call.name(id)}, which it did not send."
            return call.finding(text, id, rules="safe")
        if (shown or own == YES) and (finding := _wrong_view(call, id, shown or ())):
            return finding
    return any(shown for _id, shown, _own in views)
