"""Driftpost's first promise: no send is lost in silence."""

from typing import Any

from sim.checks import Catalogue, Finding, Verdict
from sim.files import spec
from sim.files.events import Who
from sim.files.explain import addressing_text
from sim.files.history.context import CallContext
from sim.files.history.device import DeviceModel, Reader, Stamp
from sim.files.history.expect import EITHER
from sim.files.history.facts import Facts
from sim.files.history.formats import FIELDS, Mail
from sim.files.history.topics import END
from sim.files.port import requests
from sim.scenario.values import time_text
from sim.text import printable, quoted

checks = Catalogue()


def has_arrived(facts: Facts, who: Who, id: str) -> bool:
    return any(
        id in (reader.listed if who in device.present else reader.had)
        or Stamp(id, who, "readAt") in device.stamped
        for device, reader in facts.readers_of(who)
    )


@checks.safe_rule(
    "send.never-lost",
    "In the end, either the intended recipient lists a message or its sender sees it as"
    " undelivered.",
    on=END,
    source=spec.promise(1),
)
def never_lost(facts: Facts, _: None) -> Verdict:
    judged = False
    for id, origin in () if facts.forged else facts.origins.items():
        home = facts.devices[origin.engine]
        if origin.tampered or origin.who not in home.present:
            continue
        for name, who in origin.meant.items():
            readers = facts.readers_of(who)
            devices = (home, *(device for device, _reader in readers))
            if who == origin.who or not all(facts.is_shown(each, id) for each in devices):
                continue
            judged = True
            undelivered = home.readers[origin.who].undelivered.get(id, ())
            if not (has_arrived(facts, who, id) or name in undelivered):
                device, reader = max(readers, key=lambda each: who in each[0].present)
                called = facts.labels.called(id)
                lines = [
                    f"{reader.called} never gets {called}, and the sender is not told.",
                    addressing_text(facts, device, reader, reader.called, origin.mail),
                    *([] if who in device.present else [f"{reader.called} has left."]),
                ]
                return Finding("\n".join(lines), home.name, called)
    return judged


def _is_known_to_have(
    call: CallContext[Any], device: DeviceModel, reader: Reader, mail: Mail
) -> bool:
    """Whether the message is the reader's, and the sender has the files that could tell it so."""
    facts, receipt = call.facts, call.device.replica.receipt(mail.id, reader.key or "", call.now_ms)
    if receipt and receipt.read_at_ms is not None and not call.device.fault:
        return True
    if facts.view(call.device, device) != "current" or device.disk_has_failed or reader.damaged:
        return False
    if reader.who not in device.present:  # A receipt is the proof, and may be on its way.
        stamps = (Stamp(mail.id, reader.who, field) for field in FIELDS)
        has_receipt = any(each in device.stamp_times for each in stamps)
        if mail.id not in reader.listed or (has_receipt and not receipt):
            return False
    clock_ms = facts.clock_of(device)
    return (
        spec.in_window(mail.stamp_ms, clock_ms)
        and facts.addressed(device, reader, mail, clock_ms) > EITHER
    )


@checks.safe_rule(
    "send.undelivered-true",
    "A message that did arrive is never shown as undelivered, and one that is shown so has a"
    " reason.",
    on=requests.List,
    source=spec.promise(1),
)
def undelivered_true(facts: Facts, call: CallContext[requests.List]) -> Verdict:
    shown = [(header, each) for header in call.answer or () for each in header.undelivered]
    for header, each in shown:
        origin = facts.origins.get(header.id)
        about = f"{call.name(header.id)} is shown as undelivered"
        if not (each.reason and call.request.sent and each.name in (header.to or ())):
            return call.finding(f"{about} to {quoted(each.name)} with no cause.", header.id)
        is_unsure = facts.forged or call.landed
        if is_unsure or not origin or origin.tampered or each.name not in origin.meant:
            continue
        for device, reader in facts.readers_of(origin.meant[each.name]):
            if _is_known_to_have(call, device, reader, origin.mail):
                text = f"{about} ({printable(each.reason)}), but {reader.called} has it."
                why = addressing_text(facts, device, reader, reader.called, origin.mail)
                return call.finding(f"{text}\n{why}", header.id)
    return bool(shown)


@checks.safe_rule(
    "send.stamp",
    "A message is stamped with the sender's clock. If a recipient took its name later than"
    " that, by up to a day, the stamp is that later time.",
    on=requests.Send,
    source=spec.promise(1),
)
def stamp(facts: Facts, call: CallContext[requests.Send]) -> Verdict:
    origin = facts.origins.get(call.answer) if call.answered else None
    if origin is None or facts.forged:
        return None
    mail, latest_ms, holders = origin.mail, float(call.now_ms), call.holders(origin.mail.names)
    for holder in (each for each in holders.may if each.who.kind == "agent"):
        for device, reader in facts.readers_of(holder.who):
            latest_ms = max(latest_ms, device.clock_high_ms)
            if (
                holder in holders.must
                and holder.who in device.present
                and not (device.disk_has_failed or reader.damaged)
            ):
                earliest_ms, last_ms = reader.names.starts_ms(call.now_ms)
                if mail.stamp_ms < earliest_ms and last_ms <= call.now_ms + spec.FUTURE_BOUND_MS:
                    took = f"{reader.called} took {quoted(holder.name)}"
                    text = f"{call.name(mail.id)} is stamped before {took}."
                    due = f"{time_text(int(earliest_ms))} or later"
                    return call.finding(text, mail.id, due, time_text(mail.stamp_ms))
    if mail.stamp_ms <= latest_ms:
        return True
    text = f"{call.name(mail.id)} is stamped later than any recipient's name began."
    return call.finding(text, mail.id, time_text(call.now_ms), time_text(mail.stamp_ms))
