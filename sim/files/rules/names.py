"""Whose a message is."""

from collections.abc import Iterator
from math import inf
from typing import Any

import attrs

from sim.checks import Catalogue, Finding, RuleSet, Verdict
from sim.files import spec
from sim.files.events import WroteLocal
from sim.files.explain import period_lines
from sim.files.history.context import CallContext
from sim.files.history.expect import EITHER, NO, NOT, SAFE_NO, SAFE_YES, Expect, broken_by
from sim.files.history.facts import Facts
from sim.files.history.formats import Mail, has_id_form
from sim.files.names import nfc
from sim.files.port import answers, requests
from sim.files.rules.common import check_cases, explained
from sim.scenario.values import time_text
from sim.text import printable, quoted

checks = Catalogue()

_PERIODS_PROBED = 6


@checks.rule(
    "rename.reach",
    "A reader lists someone else's message if it held a recipient's name within a second of the"
    " message's stamp.",
    on=requests.List,
    source=spec.ON_NAMES,
)
def reach(_: Facts, call: CallContext[requests.List]) -> Verdict:
    if call.request.sent or not call.answered:
        return None
    listed, is_whole = call.shown_ids, call.lists_all_incoming

    def finding_for(mail: Mail, seen: bool, rules: RuleSet) -> Finding:
        who, name = call.who, call.name(mail.id)
        text = f"{who} did not list {name}, which was addressed to {who}."
        if seen:
            text = f"{who} listed {name}, but {name} was not addressed to {who}."
        return explained(call, text, mail, rules)

    cases = (
        (entry.addressed if id in listed else entry.incoming, id in listed, entry.mail)
        for id, entry in call.messages.items()
        if is_whole or id in listed
    )
    return check_cases(cases, finding_for)


@checks.rule(
    "rename.sent",
    "A reader's own messages are listed under `sent` and never as incoming mail, even after a"
    " rename.",
    on=requests.List,
    source=spec.ON_CALLS,
)
def sent(_: Facts, call: CallContext[requests.List]) -> Verdict:
    if not call.answered:
        return None
    listed, request = call.shown_ids, call.request

    def cases() -> Iterator[tuple[Expect, bool, Mail]]:
        for id, entry in call.messages.items():
            if id in listed:
                yield entry.own, request.sent, entry.mail
            elif request.sent and not request.is_filtered():
                yield min(entry.own, entry.present), False, entry.mail

    def finding_for(mail: Mail, is_own: bool, rules: RuleSet) -> Finding:
        who, name = call.who, call.name(mail.id)
        text = f"{who} listed {name} as sent, but did not send it."
        if not is_own:
            where = "missing from its sent mail" if request.sent else "listed as mail from others"
            text = f"{who} sent {name}, which is {where}."
        return explained(call, text, mail, rules)

    return check_cases(cases(), finding_for)


@checks.rule(
    "rename.read",
    "A caller can read only messages that it received or sent, and can mark unread only those"
    " that it received.",
    on=[requests.Read, requests.Unread],
    source=spec.ON_CALLS,
)
def read(_: Facts, call: CallContext[Any]) -> Verdict:
    request, refusal = call.request, call.call.refusal
    if call.call.crashed or (refusal == "disk" and call.device.cannot_read):
        return None
    entry, is_read = call.message(request.id), type(request) is requests.Read
    callers = max(entry.addressed, entry.own)
    outcomes = {
        "no refusal": min(entry.present, callers) if is_read else entry.incoming,
        "bad-id": NOT[has_id_form(request.id)],
        "no-such-message": max(NOT[entry.present], min(NOT[callers], SAFE_NO)),
        "not-yours": min(NOT[callers], max(entry.present, SAFE_NO)),
        "own-message": NO if is_read else entry.own,
    }
    seen = printable(refusal or "no refusal")
    if not (rules := broken_by(outcomes.get(seen, NO), True)):
        return True
    verdict = "was refused" if refusal else "was not refused"
    text = f"{call.who}'s {request.method} of {call.name(request.id)} {verdict}."
    due = " or ".join(each for each in outcomes if outcomes[each] > SAFE_NO)
    return attrs.evolve(explained(call, text, entry.mail, rules), expected=due, seen=seen)


def _holds(call: CallContext[Any], name: str, at_ms: int) -> Expect:
    found = call.facts.holds(call.device, call.reader, name, at_ms, call.now_ms)
    is_expired = call.device.clock_high_ms - at_ms > spec.RETENTION_MS - spec.REACH_MS
    return min(found, EITHER) if is_expired else found


def _wrong_period(
    call: CallContext[Any], name: str, at_ms: int, seen: bool, rules: RuleSet
) -> Finding:
    verdict = "has" if seen else "does not have"
    text = f"{call.who}'s name record {verdict} {quoted(name)} for the stamp {time_text(at_ms)}."
    lines = period_lines(call.who, call.device, call.reader, (name,), call.now_ms)
    return call.finding("\n".join([text, *lines]), rules=rules)


def _edges(period: answers.Period) -> tuple[str, float, float]:
    since_ms = -inf if period.since_ms is None else period.since_ms
    return nfc(period.name), since_ms, inf if period.until_ms is None else period.until_ms


@checks.rule(
    "rename.record",
    "`heldFor` gives each name that the reader has held, with its period, and writes no record.",
    on=requests.HeldFor,
    source=spec.ON_NAMES,
)
def record(_: Facts, call: CallContext[requests.HeldFor]) -> Verdict:
    """The answer is tried on stamps just inside and just outside the reach of the latest edges."""
    if not call.answered:
        return None
    written = [op.path for op in call.call.ops if type(op) is WroteLocal]
    for path in () if call.call.me else written:  # `me` is asked too in a reader's first call.
        if path.startswith(spec.NAMES):
            return call.finding(f"{call.who}'s `heldFor` wrote the name record {quoted(path)}.")
    given, reach_ms = [_edges(each) for each in call.answer], spec.REACH_MS
    true = [span[:3] for span in call.reader.names.spans(call.now_ms)]
    probes = {
        (name, int(at_ms))
        for name, since_ms, until_ms in given[-_PERIODS_PROBED:] + true[-_PERIODS_PROBED:]
        for step_ms in (reach_ms - 1, reach_ms + 1)
        for at_ms in (since_ms - step_ms, until_ms + step_ms, call.now_ms)
        if abs(at_ms) < inf
    }

    def covers(name: str, at_ms: int) -> bool:
        return any(n == name and a - reach_ms <= at_ms <= b + reach_ms for n, a, b in given)

    cases = ((_holds(call, *probe), covers(*probe), probe) for probe in sorted(probes))
    return check_cases(cases, lambda probe, seen, rules: _wrong_period(call, *probe, seen, rules))


@checks.rule(
    "rename.held",
    "`heldAt` is true if the reader held the name within a second of the given time.",
    on=requests.HeldAt,
    source=spec.ON_NAMES,
)
def held_at(_: Facts, call: CallContext[requests.HeldAt]) -> Verdict:
    names, name, at_ms = call.reader.names, nfc(call.request.name), call.request.at_ms
    if not (call.answered and names.is_settled):
        return None
    expect = _holds(call, name, at_ms)
    if not names.recorded:  # Until a read or a rename, the record need not exist.
        is_written = call.call.who.kind != "caller" and not call.reader.damaged
        expect = min(expect, SAFE_YES if is_written else EITHER)
    rules = broken_by(expect, call.answer)
    return _wrong_period(call, name, at_ms, call.answer, rules) if rules else True
