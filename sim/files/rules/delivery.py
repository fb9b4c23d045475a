"""Driftpost's first promise: no send is lost in silence."""

from collections.abc import Iterator
from typing import Any

from sim.checks import Catalogue, Finding, Verdict
from sim.files import spec
from sim.files.events import Who
from sim.files.explain import addressing_text, route_text
from sim.files.history.context import CallContext
from sim.files.history.device import DeviceModel, Holder, Reader, Stamp
from sim.files.history.expect import EITHER, YES
from sim.files.history.facts import Facts, Origin
from sim.files.history.topics import END
from sim.files.port import answers, requests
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


def _is_forgotten(call: CallContext[Any], who: Who) -> bool:
    """Whether the caller's device has forgotten every device that the participant was on."""
    return all(each.name in call.device.still_forgotten for each, _ in call.facts.readers_of(who))


def _is_known_to_have(
    call: CallContext[Any], device: DeviceModel, reader: Reader, origin: Origin
) -> bool:
    """Whether the message is the reader's, and the sender has the files that could tell it so."""
    facts, mail = call.facts, origin.mail
    receipt = call.device.replica.receipt(mail.id, reader.key or "", call.now_ms)
    is_final = receipt and (receipt.read_at_ms is not None or _is_forgotten(call, reader.who))
    if is_final and not call.device.fault:
        return True
    is_current = facts.view(call.device, device) == "current"
    if device.disk_has_failed or reader.damaged:
        return False
    if is_current and reader.marks.get(mail.id) == YES and facts.remembers(device, mail) > EITHER:
        return True
    if not (is_current or _has_stayed(facts, device, reader, origin)):
        return False
    if reader.who not in device.present and mail.id not in reader.listed:
        return False
    clock_ms = facts.clock_of(device)
    return (
        spec.in_window(mail.stamp_ms, clock_ms)
        and facts.addressed(device, reader, mail, clock_ms) > EITHER
    )


def _has_stayed(facts: Facts, device: DeviceModel, reader: Reader, origin: Origin) -> bool:
    """Whether no roster that the sender has had since can show the reader giving up the name."""
    is_forgotten = any(device.name in each.forgotten for each in facts.devices.values())
    if is_forgotten or reader.who not in device.present:
        return False
    if len(reader.true_periods) == 1 and len(facts.readers_of(reader.who)) == 1:
        return True
    latest, mail = reader.true_periods[-1], origin.mail
    return (
        device.name in origin.in_view
        and latest.since_ms < origin.at_ms
        and latest.name in mail.names
        and reader.names.holds(latest.name, mail.stamp_ms, facts.clock_of(device)) > EITHER
    )


@checks.safe_rule(
    "send.undelivered-true",
    "A message that did arrive is never shown as undelivered, and one that is shown so has a"
    " reason, which gives the recipient's new name.",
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
            if _is_known_to_have(call, device, reader, origin):
                text = f"{about} ({printable(each.reason)}), but {reader.called} has it."
                why = addressing_text(facts, device, reader, reader.called, origin.mail)
                return call.finding(f"{text}\n{why}", header.id)
        holder = _only_holder(call, origin.meant[each.name])
        if (
            holder
            and holder.name.isascii()
            and holder.name.isalnum()
            and holder.name not in each.reason
        ):
            text = f"{about}, but its reason does not give the name {quoted(holder.name)}."
            return call.finding(text, header.id, seen=printable(each.reason))
    return bool(shown)


def _only_holder(call: CallContext[Any], who: Who) -> Holder | None:
    """The participant under its present name, if the caller's roster can show it under no other."""
    holders = call.holders()
    found = {each for each in holders.may if each.who == who}
    return found.pop() if len(found) == 1 and found <= set(holders.must) else None


def _unconfirmed(
    call: CallContext[requests.List], *, notice_confirms: bool
) -> Iterator[answers.Message]:
    """Past the limit on receipts, one that is not looked at may be the recipient's."""
    for header in call.shown:
        files = call.device.replica.receipts.get(header.id, ())
        confirms = (
            notice_confirms or each.read_at_ms is not None for each in header.receipts or ()
        )
        if not any(confirms) and len(files) <= spec.RECEIPTS_MAX:
            yield header


@checks.safe_rule(
    "send.forgotten-device",
    "Once a device is forgotten, mail to it that has no receipt is shown as undelivered.",
    on=requests.List,
    source=spec.promise(1),
)
def forgotten_device(facts: Facts, call: CallContext[requests.List]) -> Verdict:
    device, judged = call.device, False
    if not (call.request.sent and device.still_forgotten) or facts.forged or call.landed:
        return None
    for header in _unconfirmed(call, notice_confirms=True):
        origin = facts.origins.get(header.id)
        if not origin or origin.tampered or origin.engine != device.name:
            continue
        for name, who in origin.meant.items():
            if _is_forgotten(call, who):
                if name not in (each.name for each in header.undelivered):
                    text = f"{call.name(header.id)} went to {quoted(name)} on a forgotten device"
                    return call.finding(f"{text}, and is not shown as undelivered.", header.id)
                judged = True
    return judged


@checks.safe_rule(
    "send.undelivered-everywhere",
    "Once the device that a person sent from shows a message as undelivered, so do their other"
    " devices.",
    on=requests.List,
    source=spec.promise(1),
)
def undelivered_everywhere(facts: Facts, call: CallContext[requests.List]) -> Verdict:
    """It is judged while both have every private file, and none has changed since."""
    judged = False
    is_judged = call.request.sent and not (facts.forged or call.landed)
    is_any_forgotten = any(each.forgotten for each in facts.devices.values())
    for header in _unconfirmed(call, notice_confirms=is_any_forgotten) if is_judged else ():
        origin = facts.origins.get(header.id)
        if not origin or origin.tampered or origin.engine == call.device.name:
            continue
        at_home = facts.devices[origin.engine].readers[origin.who]
        due = at_home.undelivered.get(header.id) if origin.who == call.device.person else None
        is_current = at_home.undelivered_as_of.get(header.id) == facts.private_writes
        if due and is_current and facts.has_every_private_file(call.device):
            if not due <= {each.name for each in header.undelivered}:
                text = f"{call.name(header.id)} is not shown as undelivered on this device."
                return call.finding(f"{text}\n{route_text(facts, origin.mail)}", header.id)
            judged = True
    return judged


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
