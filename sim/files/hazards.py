"""Surprising results that the specification itself requires. They are judged by true time.

A check lists every message that meets its hazard, and its finding describes the first.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, Literal

import attrs

from sim.checks import Catalogue, Finding, Verdict
from sim.files import spec
from sim.files.events import Stopped
from sim.files.explain import clock_text, outside_text, route_text
from sim.files.history.context import CallContext
from sim.files.history.device import Stamp
from sim.files.history.expect import EITHER, NO, NOT, YES
from sim.files.history.facts import Facts, Origin
from sim.files.port import requests
from sim.files.rules.common import explained
from sim.scenario.values import time_text
from sim.text import printable

checks = Catalogue()

Cause = Literal["skew", "stale", "returned", "inherited"]


def _affecting(ids: list[str], tell: Callable[[str], Finding]) -> Verdict:
    return attrs.evolve(tell(ids[0]), affected=tuple(ids)) if ids else None


def _cause(call: CallContext[requests.List], origin: Origin, is_listed: bool) -> Cause | None:
    """Why a reader gets mail that was meant for another, or misses mail that was meant for it."""
    reader, device = call.reader, call.device
    names = [name for name, who in origin.meant.items() if who != origin.who]
    periods = [each for each in reader.true_periods if each.name in names]
    if not periods or is_listed == (reader.who in origin.meant.values()):
        return None
    outside_ms = min(max(p.since_ms - origin.at_ms, origin.at_ms - p.until_ms) for p in periods)
    if any(each.name in origin.given_up for each in periods) and (outside_ms <= 0 or not is_listed):
        return "stale"
    if is_listed and outside_ms <= spec.REACH_MS:
        return None
    if is_listed and reader.who.kind == "person":
        return "inherited"
    stamp_offset_ms = origin.mail.stamp_ms - origin.at_ms
    if any(abs(stamp_offset_ms - each) > spec.REACH_MS for each in device.offsets_ms):
        return "skew"
    has_returned = any(a.until_ms < b.since_ms for a, b in pairwise(reader.true_periods))
    return "returned" if is_listed and has_returned else None


@lru_cache(maxsize=1)  # Each of the four hazards asks in turn.
def _misdelivered(call: CallContext[requests.List]) -> dict[Cause, list[str]]:
    found: dict[Cause, list[str]] = {}
    for id, entry in call.messages.items():
        origin = call.facts.origins.get(id)
        is_named = origin and origin.meant and entry.present == YES and entry.own < EITHER
        if origin and is_named and (cause := _cause(call, origin, id in call.shown_ids)):
            found.setdefault(cause, []).append(id)
    return found


def _misdelivery(cause: Cause) -> Callable[[Facts, CallContext[requests.List]], Verdict]:
    def check(facts: Facts, call: CallContext[requests.List]) -> Verdict:
        if not (call.lists_all_incoming and (ids := _misdelivered(call).get(cause))):
            return None
        return _affecting(ids, lambda id: _told(call, facts.origins[id], id in call.shown_ids))

    return check


def _told(call: CallContext[requests.List], origin: Origin, is_listed: bool) -> Finding:
    who, name, sent = call.who, call.name(origin.mail.id), time_text(origin.at_ms)
    true_periods = [each for each in call.reader.true_periods if each.name in origin.meant]
    had_it = any(each.since_ms <= origin.at_ms <= each.until_ms for each in true_periods)
    got = (
        f"gets {name}, which was meant for another"
        if is_listed
        else f"misses {name}, which was meant for it"
    )
    went = "went" if had_it else "did not go"
    fact = f"It was sent at {sent} by true time, when {who} really {went} by that name."
    return explained(call, f"{who} {got}.\n{fact}", call.messages[origin.mail.id].mail)


checks.hazard(
    "skew.wrong-holder",
    "When clocks differ by over a second, a message can reach the wrong holder of a name, or"
    " nobody.",
    on=requests.List,
    source=f"{spec.ON_NAMES}: a period reaches only one second past its ends",
)(_misdelivery("skew"))

checks.hazard(
    "roster.stale",
    "A sender whose roster is out of date reaches a name's next holder, or nobody.",
    on=requests.List,
    source=f"{spec.ON_NAMES}: a message is for whoever held the name when it was sent",
)(_misdelivery("stale"))

checks.hazard(
    "name.returning-agent",
    "A returning agent lists mail that was sent to its name's holder while it was away.",
    on=requests.List,
    source=f"{spec.ON_NAMES}: an agent that leaves keeps its period open",
)(_misdelivery("returned"))

checks.hazard(
    "name.person-inherits",
    "A person who takes a display name lists mail that was meant for a namesake.",
    on=requests.List,
    source=f"{spec.ON_NAMES}: a display name is held from the start",
)(_misdelivery("inherited"))


@checks.hazard(
    "announce.landed-while-down",
    "A message that lands while an engine is down is never announced, though it is listed unread.",
    on=requests.Join,
    source=f"{spec.ON_NOTICES}: what a run finds at its start is not an arrival",
)
def landed_while_down(_: Facts, call: CallContext[requests.Join]) -> Verdict:
    device = call.device
    was_in_session = (
        call.answered
        and device.crashed_ms is not None
        and call.reader.true_periods[-1].since_ms <= device.crashed_ms
    )
    ids = [
        id
        for id in (sorted(device.missed) if was_in_session else ())
        if call.message(id).unread > EITHER
        and Stamp(id, call.call.who, "notifiedAt") not in device.stamped
    ]

    def tell(id: str) -> Finding:
        text = f"{call.name(id)} landed while the engine was down: {call.who} is not told."
        return call.finding(text, id)

    return _affecting(ids, tell)


@checks.hazard(
    "announce.lost-in-crash",
    "A crash after `notifiedAt` is written loses the notice, though the receipt says that it"
    " was given.",
    on=Stopped,
    source=f"{spec.ON_RECEIPTS}: the stamp is written when the notice is posted",
)
def lost_in_crash(facts: Facts, stopped: Stopped) -> Verdict:
    device = facts.devices[stopped.engine]
    lost = [
        (id, who)
        for who, owed in (device.run.owed.items() if device.run else ())
        for id in owed
        if owed[id] > EITHER and Stamp(id, who, "notifiedAt") in device.stamped
    ]

    def tell(id: str) -> Finding:
        called, handle = facts.labels.called(id), printable(lost[0][1].handle)
        text = f"{handle} is stamped as told of {called}, but never was."
        return Finding(text, device.name, called)

    return _affecting([id for id, _ in lost], tell)


@checks.hazard(
    "since.misses-late",
    "Polling with `since` misses a late arrival.",
    on=[requests.List, requests.ReadChat],
    source=f"{spec.ON_CALLS}: `since` goes by the stamp, not by the arrival",
)
def misses_late(_: Facts, call: CallContext[Any]) -> Verdict:
    since_ms = call.request.since_ms
    if not (call.answered and since_ms) or getattr(call.request, "sent", False):
        return None
    late = dict(_late_arrivals(call, since_ms))

    def tell(id: str) -> Finding:
        text = f"{call.name(id)} landed after {call.name(late[id])} with no later stamp"
        return call.finding(f"{text}, so {call.who}'s poll does not find it.", id)

    return _affecting(list(late), tell)


def _late_arrivals(call: CallContext[Any], since_ms: int) -> Iterator[tuple[str, str]]:
    """Each with the message whose stamp the poll went by."""
    entries, polled = call.entries, None
    for id in call.run.landed:
        entry = entries.get(id)
        if entry and polled and entry.mail.stamp_ms <= since_ms and entry.unread > EITHER:
            yield id, polled
        polled = id if entry and entry.mail.stamp_ms == since_ms else polled


@checks.hazard(
    "clock.sender-outside-window",
    "A message is hidden from a recipient whose clock puts its stamp outside the window.",
    on=[requests.List, requests.ReadChat],
    source=f"{spec.ON_NOTICES}: a file stamped over a day ahead is ignored; and {spec.ON_FILES}",
)
def outside_window(facts: Facts, call: CallContext[Any]) -> Verdict:
    if not call.answered or getattr(call.request, "sent", False):
        return None
    hidden: dict[str, str] = {}  # by id, how far outside
    for id, entry in call.entries.items():
        if entry.present == NO and (origin := facts.origins.get(id)):
            is_recent = facts.now_ms - origin.at_ms < spec.RETENTION_MS - spec.FUTURE_BOUND_MS
            is_awaited = min(entry.addressed, NOT[entry.own], NOT[entry.read]) > EITHER
            outside = outside_text(entry.mail.stamp_ms, call.now_ms)
            if is_recent and is_awaited and outside:
                hidden[id] = outside

    def tell(id: str) -> Finding:
        where = f"{printable(call.device.name)} ({clock_text(call.device.offset_ms)})"
        text = f"{call.who} does not see {call.name(id)}, which is {hidden[id]} on {where}."
        return call.finding(f"{text}\n{route_text(facts, call.entries[id].mail)}", id)

    return _affecting(list(hidden), tell)
