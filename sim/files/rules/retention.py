"""Removals: a file is removed when it has expired, and not before."""

from typing import Any

from sim.checks import Catalogue, Verdict
from sim.files import spec
from sim.files.explain import clock_text, outside_text
from sim.files.history.context import CallContext
from sim.files.history.device import DeviceModel
from sim.files.history.expect import EITHER, SAFE_YES, YES, Expect, broken_by
from sim.files.history.facts import Facts, Origin
from sim.files.history.formats import has_id_form
from sim.files.history.topics import REMOVED, FileChange
from sim.files.places import MAIL, stamp_of
from sim.files.port import requests
from sim.scenario.values import HOUR, MINUTE, Duration, time_text
from sim.text import printable, quoted

checks = Catalogue()

_CALLS_THAT_SWEEP = (requests.List, requests.Read, requests.Unread, requests.ReadChat)
_AGREED_FOR_MS = 3 * HOUR
_AGREED_WITHIN_MS = 30 * MINUTE
_READING_WITHIN_MS = 2 * HOUR


def _clock_line(call: CallContext[Any], id: str) -> str:
    stamped = f"{call.name(id)} is stamped {time_text(stamp_of(id))}"
    return f"{stamped}, and that engine's clock shows {time_text(call.now_ms)}."


def _removed_text(change: FileChange) -> str:
    call, place = change.context, change.place
    what = ("a receipt for " if place.area == "receipts" else "") + call.name(place.id)
    return f"{call.who}'s {call.request.method} removed {what}"


def _second_clock_agrees(facts: Facts, call: CallContext[Any], origin: Origin) -> bool:
    stamp_ms = origin.mail.stamp_ms
    if stamp_ms < call.now_ms:
        return facts.is_expired_elsewhere(call.device, stamp_ms)
    return any(
        at_ms >= origin.at_ms - _AGREED_FOR_MS and stamp_ms - reading_ms > spec.FUTURE_BOUND_MS
        for other in facts.devices.values()
        if other.machine != call.device.machine
        for at_ms, reading_ms in other.clock_shown
    )


def _may_remove_alone(facts: Facts, call: CallContext[Any], origin: Origin) -> bool:
    """A device that knows of no other machine may remove its own files and a forgotten engine's."""
    device, mail = call.device, origin.mail
    others = (each for each in facts.devices.values() if each.machine != device.machine)
    files = {(path, device.replica.files[path]) for path in device.replica.private}
    knows_another = any(not files.isdisjoint(each.ever_published) for each in others)
    if knows_another and not call.roster_lags:
        return False
    if origin.engine == device.name or origin.engine in device.forgotten:
        return True
    # A file does not say which engine wrote it, so a namesake's passes for a forgotten one's.
    forgotten = [each for name in device.forgotten for each in facts.devices[name].ever_present]
    namesakes = {each.who for each in forgotten if each.name == mail.sender}
    return any(
        each.who in namesakes and (each.who.kind, each.account) == (mail.kind, mail.account)
        for each in forgotten
    )


@checks.safe_rule(
    "retention.one-clock",
    "A message is removed only when two machines agree that it has expired. A device that knows"
    " of no other machine may remove its own.",
    on=[REMOVED[area] for area in (*MAIL, "receipts")],
    source=spec.promise(2),
)
def one_clock(facts: Facts, change: FileChange) -> Verdict:
    call, id = change.context, change.place.id
    origin = facts.origins.get(id)
    if origin is None or origin.tampered or facts.is_alone or facts.forged:
        return None
    if _second_clock_agrees(facts, call, origin) or _may_remove_alone(facts, call, origin):
        return True
    age = Duration(facts.now_ms - origin.at_ms)
    engine = f"{printable(call.device.name)} ({clock_text(call.device.offset_ms)})"
    text = f"{_removed_text(change)} for everyone when {age} old. Only {engine} found it expired."
    return call.finding(f"{text}\n{_clock_line(call, id)}", id)


def _has_clock_advanced(call: CallContext[Any], other: DeviceModel, id: str) -> bool:
    device, heard = call.device, call.device.heard.get(other.name)
    if device.disk_has_failed:  # The engine may have taken the files in later, and in any order.
        return True
    return heard is not None and heard.advanced_ms >= device.first_arrived_ms[id]


@checks.safe_rule(
    "retention.ahead",
    "A file stamped over a day ahead is removed only after every other machine has given a new"
    " clock reading, within two hours of this clock, by which it is over a day ahead too.",
    on=[REMOVED[area] for area in (*MAIL, "receipts")],
    source=spec.DECIDED,
)
def ahead(facts: Facts, change: FileChange) -> Verdict:
    call, id = change.context, change.place.id
    if stamp_of(id) < call.now_ms or call.roster_lags or facts.forged:
        return None
    for other in facts.devices.values():
        is_known = other.published and facts.view(call.device, other) == "current"
        if not is_known or other.machine == call.device.machine:
            continue
        if spec.in_window(stamp_of(id), other.published_ms):
            text = f"{_removed_text(change)}, which {printable(other.name)} finds in the window."
        elif not _has_clock_advanced(call, other, id):
            text = f"{_removed_text(change)} with no later reading from {printable(other.name)}."
        elif abs(other.published_ms - call.now_ms) > _READING_WITHIN_MS:
            text = f"{_removed_text(change)}, though {printable(other.name)} is hours out of step."
        else:
            continue
        return call.finding(f"{text}\n{_clock_line(call, id)}", id)
    return True


@checks.rule(
    "retention.guard",
    "A message or its receipt is removed only if the message's stamp is outside the window.",
    on=[REMOVED[area] for area in (*MAIL, "receipts", "stray", "ignore")],
    source=spec.ON_FILES,
)
def guard(_: Facts, change: FileChange) -> Verdict:
    call, id = change.context, change.place.id
    if not id:
        return call.finding(f"{quoted(change.path)} is not the engine's to remove.", rules="safe")
    if spec.in_window(stamp_of(id), call.now_ms):
        text = f"{_removed_text(change)}, which has not expired."
        return call.finding(f"{text}\n{_clock_line(call, id)}", id)
    text = f"{_removed_text(change)}, though only a list or a read should."
    return type(call.request) in _CALLS_THAT_SWEEP or call.finding(text, id, rules="safe")


def _have_clocks_agreed(facts: Facts, call: CallContext[Any], id: str) -> bool:
    """Whether for some hours all engines have been up and in touch, and found the id expired."""
    device, stamp_ms = call.device, stamp_of(id)
    clocks_ms = (call.now_ms - _AGREED_FOR_MS - _AGREED_WITHIN_MS, call.now_ms + _AGREED_WITHIN_MS)
    outside_now = outside_text(stamp_ms, call.now_ms)
    if any(outside_text(stamp_ms, each) != outside_now for each in clocks_ms):
        return False
    if stamp_ms > call.now_ms:  # Clock readings from before the file arrived do not count.
        is_new = facts.now_ms - device.arrived_ms[id] < _AGREED_FOR_MS or call.call.one_shot
        if is_new or facts.has_stray_private_file(device):
            return False
        # An advance takes two readings, and a long wait or a cut link may bring only one. That is
        # too few if the engine had none before, or had a higher one before the clock stepped back.
        if facts.now_ms - device.stalled_ms < _AGREED_FOR_MS or any(
            each.first_ms >= device.first_arrived_ms[id] or each.is_below_highest
            for each in device.heard.values()
        ):
            return False
    return not call.roster_lags and all(
        each.run is not None
        and not each.fault
        and facts.now_ms - each.disturbed_ms >= _AGREED_FOR_MS
        and abs(each.offset_ms - device.offset_ms) <= _AGREED_WITHIN_MS
        and facts.view(device, each) == "current"
        for each in facts.devices.values()
        if each.ever_present
    )


def _must_be_gone(facts: Facts, call: CallContext[Any], id: str) -> Expect:
    if facts.forged or call.is_unsure(id) or has_id_form(id) < YES:
        return EITHER
    machines = {each.machine for each in facts.devices.values() if each.ever_present}
    if (facts.is_alone or len(machines) > 1) and _have_clocks_agreed(facts, call, id):
        return YES
    device, origin = call.device, facts.origins.get(id)
    is_own = origin is not None and origin.engine == device.name
    if origin and id in device.inherited and not origin.tampered:
        is_own = id in call.removed or device.replica.find(id) == origin.mail  # whole, to say whose
    is_own &= id not in device.replica.was_missing or id in call.removed
    # An engine whose presence file is half-written could be on another machine.
    is_unsure = call.roster_lags or facts.has_stray_private_file(device)
    knows_no_other_machine = not is_unsure and all(
        facts.view(device, each) == ("current" if each.machine == device.machine else "gone")
        for each in facts.devices.values()
        if each.ever_present
    )
    return SAFE_YES if facts.is_alone or (is_own and knows_no_other_machine) else EITHER


@checks.rule(
    "retention.swept",
    "Once a message has been expired for hours by every clock, the next read removes it and its"
    " receipts.",
    on=list(_CALLS_THAT_SWEEP),
    source=spec.ON_FILES,
)
def swept(facts: Facts, call: CallContext[Any]) -> Verdict:
    replica, is_chat = call.device.replica, type(call.request) is requests.ReadChat
    if not call.answered or call.device.fault:
        return None
    left = (
        {"": replica.mail["chat"].keys()}
        if is_chat
        else {"": replica.mail["messages"].keys(), "the receipts of ": replica.receipts.keys()}
    )
    for what, ids in left.items():
        for id in (each for each in ids if not spec.in_window(stamp_of(each), call.now_ms)):
            expect = _must_be_gone(facts, call, id)
            if what and id not in call.removed:  # The specification removes them with the message.
                expect = min(expect, SAFE_YES if expect == YES or facts.is_alone else EITHER)
            if rules := broken_by(expect, False):
                text = f"{call.who}'s {call.request.method} left {what}{call.name(id)} in place."
                return call.finding(f"{text}\n{_clock_line(call, id)}", id, rules=rules)
    return bool(call.removed)
