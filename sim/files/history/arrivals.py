"""Which notices an engine must, and may, give to each listener in one run.

A request tells the engine that a file has landed, and the engine has until the end of its next
`tick` or `notices` to process it. A listener that is a recipient at every request in that time must
be told. One that is a recipient at only some of those requests may be told.
"""

from typing import Any

from sim.files import spec
from sim.files.events import Who
from sim.files.history.context import CallContext
from sim.files.history.device import Stamp
from sim.files.history.expect import EITHER, NO, NOT, SAFE_NO, SAFE_YES, YES, Expect, either
from sim.files.history.formats import Mail
from sim.files.places import stamp_of

_BASELINE = {YES: NO, SAFE_YES: SAFE_NO, EITHER: EITHER}


def take_baseline(context: CallContext[Any]) -> None:
    for folder in context.device.replica.mail.values():
        for mail in folder.values():
            if context.is_unsure(mail.id):
                context.run.baseline[mail.id] = EITHER
            elif mail.valid in _BASELINE:
                is_ahead = mail.stamp_ms - context.now_ms > spec.FUTURE_BOUND_MS
                if_ahead = SAFE_NO if is_ahead else NO
                context.run.baseline[mail.id] = max(_BASELINE[mail.valid], if_ahead)


def begin_request(context: CallContext[Any]) -> list[Mail]:
    """At the start of a request. Gives the hidden files that have just come inside the window."""
    run, device, entered = context.run, context.device, []
    for place, was_hidden in list(run.waiting.items()):
        id, mail = place.id, device.replica.mail[place.area].get(place.id)
        is_unsure, is_hidden = (
            context.is_unsure(id),
            not spec.in_window(stamp_of(id), context.now_ms),
        )
        is_new = id in run.arriving or device.arrived_ms[id] == context.call.at_ms
        if was_hidden and is_hidden and not (is_new or is_unsure):
            continue
        if (mail is None or mail.valid == NO) and not is_unsure:
            if id not in run.arriving:
                del run.waiting[place]
                continue
            owed: dict[Who, Expect] = {}
        elif mail is None or (is_unsure and (context.landed or mail.valid == NO)):
            owed = dict.fromkeys(run.listeners, EITHER)
        else:
            owed = _owed(context, mail, was_hidden)
            if was_hidden and not is_hidden and id not in run.arriving:
                entered.append(mail)
        for who in owed if place.area == "messages" else ():
            if owed[who] > NO and who.kind == "agent":
                device.stamp_times[Stamp(id, who, "notifiedAt")].add(context.now_ms)
        if (earlier := run.arriving.get(id, owed)) != owed:
            owed = {who: either(earlier.get(who, NO), owed.get(who, NO)) for who in earlier | owed}
        run.arriving[id] = owed
    return entered


def _owed(context: CallContext[Any], mail: Mail, was_hidden: bool) -> dict[Who, Expect]:
    run = context.run
    # `announce.once` sees to it that no listener is told twice. Whether a second landing may be
    # announced to somebody else is open.
    is_new = min(run.baseline.get(mail.id, YES), max(NOT[run.landed.get(mail.id, NO)], SAFE_NO))
    if spec.in_window(mail.stamp_ms, context.now_ms):
        timely = SAFE_YES if was_hidden else YES
    else:
        timely = SAFE_NO if mail.stamp_ms < context.now_ms else NO
    owed = {}
    for who in run.listeners:
        entry = context.entry(mail, context.device.readers[who])
        was_there = SAFE_NO if (who, mail.id) in run.too_late else YES
        owed[who] = min(is_new, mail.valid, timely, was_there, entry.addressed, NOT[entry.own])
    return owed


def add_listener(context: CallContext[Any]) -> None:
    """The caller gets no notice of what landed before it listened, even if not yet processed."""
    run, who = context.run, context.call.who
    for id in () if who in run.listeners else run.arriving:
        mail = context.device.replica.find(id)
        if mail and context.present(mail) == YES:
            run.too_late.add((who, id))
    run.listeners.add(who)


def end_tick(context: CallContext[Any]) -> None:
    """At the end of a `tick` or `notices` on a disk that can be read."""
    run, device = context.run, context.device
    for place in list(run.waiting):
        if place.id not in run.arriving or context.is_unsure(place.id):
            continue
        audience = run.arriving.pop(place.id)
        mail = device.replica.mail[place.area].get(place.id)
        landed = mail.valid if mail else NO
        if mail and landed > NO and not spec.in_window(mail.stamp_ms, context.now_ms):
            run.waiting[place], landed = True, SAFE_NO
        else:
            del run.waiting[place]
        if EITHER in audience.values():
            landed = EITHER
        run.landed[place.id] = max(run.landed.get(place.id, NO), landed)
        for who, expect in audience.items():
            if expect > run.owed[who].get(place.id, NO):
                run.owed[who][place.id] = expect if who in run.listeners else SAFE_NO
                if expect > EITHER and who.kind == "agent" and place.area == "messages":
                    promise(context, Stamp(place.id, who, "notifiedAt"))


def promise(context: CallContext[Any], stamp: Stamp) -> None:
    """Note that the stamp must now be written, and the latest time that it may show."""
    device = context.device
    if stamp not in device.promised:
        key = device.readers[stamp.who].key or ""
        receipt = device.replica.receipt(stamp.id, key)
        held_ms = receipt.stamp(stamp.field) if receipt else None
        device.promised[stamp] = max(held_ms or 0, *device.stamp_times[stamp], context.now_ms)
