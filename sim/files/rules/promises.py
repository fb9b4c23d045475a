"""Driftpost's promises 3 to 8, judged by true time and by who really did what.

The first is in `delivery`, and the second in `retention`.
"""

from collections.abc import Iterator
from itertools import permutations
from math import inf
from typing import Any

from sim.checks import Catalogue, Finding, Verdict
from sim.files import spec
from sim.files.events import WroteLocal
from sim.files.explain import receipt_text, route_text
from sim.files.history.context import CallContext, MailEntry
from sim.files.history.device import DeviceModel, Reader, Stamp
from sim.files.history.expect import EITHER, NO, NOT, YES
from sim.files.history.facts import Facts
from sim.files.history.formats import FIELDS, Mail
from sim.files.history.topics import END, DuringCall
from sim.files.places import stamp_of
from sim.files.port import requests
from sim.files.rules.common import explained, ids_in
from sim.scenario.values import HOUR, time_text
from sim.text import printable

checks = Catalogue()


def _takes_for_own(call: CallContext[Any]) -> Iterator[tuple[MailEntry, bool]]:
    """The messages for which an answer shows whether the caller counts them as its own."""
    request, replica = call.request, call.device.replica
    if type(request) is requests.Notices:
        ids = (each.id for each in call.answer if each.id not in replica.was_missing)
        found = map(replica.find, ids)
        yield from ((call.entry(mail), False) for mail in found if mail)
    elif type(request) is requests.List or request.since_ms is None:
        is_list, shown = type(request) is requests.List, call.shown_ids
        is_sent, is_whole = is_list and request.sent, not (is_list and request.is_filtered())
        for id, entry in call.entries.items():
            due = min(entry.addressed, YES if is_list else NOT[entry.read])
            if id in shown:
                yield entry, is_sent
            elif is_whole and min(entry.present, YES if is_sent else due) > EITHER:
                yield entry, not is_sent


@checks.safe_rule(
    "own.exact",
    "A reader's own messages are exactly those that it sent, whatever its clock or name.",
    on=[requests.List, requests.ReadChat, requests.Notices],
    source=spec.promise(3),
)
def own_exact(facts: Facts, call: CallContext[Any]) -> Verdict:
    judged = False
    for entry, is_own in _takes_for_own(call) if call.answer is not None else ():
        mail, judged = entry.mail, True
        if (
            entry.own != EITHER
            and is_own != (entry.own > EITHER)
            and (entry.own > NO or mail.sender in call.reader.every_name)
        ):
            verdict = "its own, but did not send it" if is_own else "someone else's, but sent it"
            text = f"{call.who} treats {call.name(mail.id)} as {verdict}."
            return call.finding(f"{text}\n{route_text(facts, mail)}", mail.id)
    return judged


def _must_be_listed_everywhere(
    facts: Facts, device: DeviceModel, reader: Reader, mail: Mail
) -> bool:
    """False if it is listed only under a name from another device, which may just have ended."""
    clock_ms, devices = facts.clock_of(device), [each for each, _ in facts.readers_of(reader.who)]
    held = (reader.names.holds(name, mail.stamp_ms, clock_ms) for name in mail.names)
    if not mail.names or max(held) > EITHER:
        return True
    return all(
        each.person == reader.who and mail.stamp_ms < facts.clock_of(each) - 2 * spec.REACH_MS
        for each in devices
    )


@checks.safe_rule(
    "person.same-mail",
    "In the end a person lists the same mail on every device.",
    on=END,
    source=spec.promise(3),
)
def same_mail(facts: Facts, _: None) -> Verdict:
    judged = False
    for device, other in () if facts.forged else permutations(facts.devices.values(), 2):
        if device.person is None or other.person != device.person:
            continue
        here, there, judged = device.readers[device.person], other.readers[device.person], True
        if there.damaged:  # Its record starts again, while other devices may keep the old names.
            continue
        for id in filter(lambda id: facts.is_shown(other, id), sorted(here.listed - there.listed)):
            mail, called = other.replica.mail["messages"][id], facts.labels.called(id)
            is_kept = min(facts.remembers(each, mail) for each in (device, other)) > EITHER
            if is_kept and _must_be_listed_everywhere(facts, device, here, mail):
                where = f"on {printable(device.name)}, but not on {printable(other.name)}"
                text = f"{here.called} lists {called} {where}."
                return Finding(f"{text}\n{route_text(facts, mail)}", other.name, called)
    return judged


@checks.safe_rule(
    "crash.keeps",
    "After a crash, a reader keeps its read marks and still lists the mail to every name that"
    " it held.",
    on=requests.List,
    source=spec.promise(4),
)
def crash_keeps(_: Facts, call: CallContext[requests.List]) -> Verdict:
    crashed_ms = call.device.crashed_ms
    if crashed_ms is None or not call.lists_all_incoming:
        return None
    headers, judged = {each.id: each for each in call.answer}, False
    for id, entry in call.messages.items():
        if entry.incoming > EITHER and entry.own == NO and call.device.arrived_ms[id] <= crashed_ms:
            judged = True
            if id in headers and (headers[id].read or entry.read <= EITHER):
                continue
            since = f"Since the crash at {time_text(crashed_ms)}, {call.who}"
            if id not in headers:
                return explained(call, f"{since} does not list {call.name(id)}.", entry.mail)
            text = f"{since} has no read mark on {call.name(id)}."
            return call.finding(text, id, "read", "unread")
    return judged


def _has_forged_copy(facts: Facts, device: DeviceModel, id: str, reader: Reader) -> bool:
    """Whether a copy of a receipt has an earlier stamp than any device wrote.

    An engine takes that for another device's, and leaves the receipt to it for up to an hour.
    """
    copies = map(facts.decoder.receipt, device.replica.receipts.get(id, {}).values())
    return any(
        (stamp_ms := copy.stamp(field)) is not None
        and all(
            stamp_ms < each.promised.get(Stamp(id, reader.who, field), inf)
            for each in facts.devices.values()
        )
        for copy in copies
        if copy and copy.key == reader.key
        for field in FIELDS
    )


@checks.safe_rule(
    "receipt.reaches-sender",
    "In the end, every replica has each receipt stamp for a message that has not expired. Of"
    " two stamps, the earlier is kept.",
    on=END,
    source=spec.promise(5),
)
def reaches_sender(facts: Facts, _: None) -> Verdict:
    judged = False
    for device in facts.devices.values():
        for (id, who, field), latest_ms in device.promised.items():
            stamp_ms, reader = stamp_of(id), device.readers[who]
            has_expired = device.clock_high_ms - stamp_ms > spec.RETENTION_MS or id in facts.removed
            was_in_window = spec.in_window(stamp_ms, facts.clock_of(device) - HOUR)
            if has_expired or not (reader.key and was_in_window):
                continue
            judged = True
            for other in facts.devices.values():
                receipt = other.replica.receipt(id, reader.key)
                if receipt is None and _has_forged_copy(facts, other, id, reader):
                    continue
                found_ms = receipt.stamp(field) if receipt else None
                if found_ms is None or found_ms > latest_ms:
                    called, due = facts.labels.called(id), f"{time_text(latest_ms)} or earlier"
                    text = f"{reader.called}'s `{field}` for {called} is missing or too late."
                    return Finding(text, other.name, called, due, receipt_text(receipt))
    return judged


def _spent_unseen(call: CallContext[Any]) -> set[str]:
    request, who, run = call.request, call.call.who, call.run
    if type(request) is requests.Notices:
        owed = {id for id, expect in run.owed[who].items() if expect > EITHER}
        return {id for id in owed if (who, id) in run.unseen} - ids_in(call.answer)
    is_list = type(request) is requests.List
    entries = call.entries.items()
    unread = {id for id, entry in entries if id in call.reader.unseen and entry.unread > EITHER}
    if is_list:
        return unread & {each.id for each in call.answer if each.read}
    return unread - call.shown_ids if request.since_ms is None else set()


@checks.safe_rule(
    "handover.unspent",
    "If an answer never reaches its caller, nothing is marked read and no notice is used up.",
    on=[requests.Notices, requests.ReadChat, requests.List],
    source=spec.promise(6),
)
def unspent(_: Facts, call: CallContext[Any]) -> Verdict:
    if not (call.answered and (call.reader.unseen or call.run.unseen)):
        return None
    for id in sorted(_spent_unseen(call)):
        text = f"{call.name(id)} counts as seen, but the answer never reached {call.who}."
        return call.finding(text, id)
    return True


@checks.safe_rule(
    "reply.order",
    "A reply is never listed above the message that it answers.",
    on=requests.List,
    source=spec.promise(7),
)
def reply_order(facts: Facts, call: CallContext[requests.List]) -> Verdict:
    places, judged = {each.id: at for at, each in enumerate(call.answer or ())}, False
    for each in call.answer or ():
        origin = facts.origins.get(each.id)  # Files written by hand can answer each other.
        if each.reply_to in places and origin and not origin.tampered:
            if places[each.reply_to] > places[each.id]:
                reply, question = call.name(each.id), call.name(each.reply_to)
                text = f"{reply} is listed above {question}, which it answers."
                return call.finding(text, each.id)
            judged = True
    return judged


def _landed_together(facts: Facts, call: CallContext[Any], one: Mail, other: Mail) -> bool:
    """Whether both came whole from other devices between two requests, and neither was hidden."""
    device, after = call.device, call.run.landed_after
    origins = [facts.origins.get(each.id) for each in (one, other)]
    if not all(each and not each.tampered and each.engine != device.name for each in origins):
        return False
    landed_ms = min(device.first_arrived_ms[each.id] for each in (one, other))
    is_undisturbed = device.disturbed_ms < landed_ms and not device.cannot_read
    is_shown = all(
        spec.in_window(each.stamp_ms, landed_ms + device.offset_ms) for each in (one, other)
    )
    return is_undisturbed and is_shown and after.get(one.id) == after.get(other.id) is not None


@checks.safe_rule(
    "reply.notice-order",
    "If a reply lands together with the message that it answers, its notice comes second.",
    on=requests.Notices,
    source=spec.promise(7),
)
def reply_notice_order(facts: Facts, call: CallContext[requests.Notices]) -> Verdict:
    places, judged = {each.id: at for at, each in enumerate(call.answer or ())}, False
    messages = call.device.replica.mail["messages"]
    for reply in filter(None, map(messages.get, places)):
        question = messages.get(reply.reply_to or "")
        if question and question.id in places and _landed_together(facts, call, question, reply):
            if places[question.id] > places[reply.id]:
                told = f"{call.who} was told of {call.name(reply.id)}"
                text = f"{told} before {call.name(question.id)}, which it answers."
                return call.finding(text, reply.id)
            judged = True
    return judged


@checks.safe_rule(
    "rename.record-size",
    "An engine never writes a name record over 64 KB, since it would be read as empty.",
    on=WroteLocal,
    source=spec.promise(8),
)
def record_size(_: Facts, subject: DuringCall[WroteLocal]) -> Verdict:
    call, write = subject
    if not write.path.startswith(spec.NAMES):
        return None
    if write.size_bytes <= spec.NAME_RECORD_MAX_BYTES:
        return True
    return call.finding(f"{call.who}'s name record was written with {write.size_bytes:,} bytes.")
