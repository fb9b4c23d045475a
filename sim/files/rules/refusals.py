"""When a call must be refused, and when it may be. `read` and `unread` have a rule of their own."""

import json
from typing import Any

from sim.checks import Catalogue, Verdict
from sim.files import spec
from sim.files.history.context import CallContext
from sim.files.history.effects import is_excluded
from sim.files.history.expect import (
    EITHER,
    NO,
    NOT,
    SAFE_NO,
    SAFE_YES,
    YES,
    Expect,
    broken_by,
    exactly,
)
from sim.files.history.facts import Facts
from sim.files.history.formats import has_id_form
from sim.files.history.topics import ANY_CALL
from sim.files.names import is_name, nfc
from sim.files.port import requests
from sim.files.rules.common import recipients
from sim.text import printable, quoted

checks = Catalogue()

Grounds = dict[str, Expect]
"""The grounds for a refusal: by code, whether a call must or may be refused with it."""

_WRITES = (requests.Send, requests.Post)
_HEADER_MAX_BYTES = 2000  # A file's fields beside its body, however they are laid out.
_NAMES_LISTED = 50


def _name_grounds(call: CallContext[Any]) -> Grounds:
    unknown, ambiguous, roster = NO, NO, call.call.roster
    for name in recipients(call.request.to):
        if roster and not call.roster_lags:  # Its refusals agree with its own roster.
            least = most = sum(member.name == name for member in roster.members)
        else:
            least, most = call.holders((name,)).bounds()
            most += 2 * call.facts.forged
        unknown = max(unknown, YES if most == 0 else EITHER if least == 0 else NO)
        ambiguous = max(ambiguous, YES if least > 1 else EITHER if most > 1 else NO)
    empty = SAFE_YES if call.request.to == () else NO
    return {"unknown-name": unknown, "ambiguous-name": ambiguous, "no-recipients": empty}


def _size_grounds(call: CallContext[Any]) -> Expect:
    """JSON can be laid out in many ways, but the same header is as long as it was last time."""
    body, limit = call.request.body, spec.MESSAGE_MAX_BYTES
    if len(body) * 12 + _HEADER_MAX_BYTES <= limit:
        return NO
    overhead = call.device.header_bytes.get(call.header())
    if overhead is not None and body.isascii() and body.isalnum():
        return exactly(len(body) + overhead > limit)
    least = len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
    if least > limit:
        return YES
    most = len(json.dumps(body)) + 5 * sum(map(body.count, "/<>&'\b\f\n\r\t"))
    return EITHER if most + _HEADER_MAX_BYTES > limit else NO


def _clock_grounds(call: CallContext[Any]) -> Expect:
    """A sender is refused when two other machines would take its message for expired."""
    facts, device, late_ms = call.facts, call.device, call.now_ms + spec.RETENTION_MS
    ahead = [d for d in facts.devices.values() if d.clock_high_ms > late_ms and d is not device]
    if len(ahead) < 2 or not facts.own_roster:
        return EITHER if facts.forged else NO
    known = [d for d in ahead if d.published_ms > late_ms and facts.view(device, d) == "current"]
    machines = {each.machine for each in known} - {device.machine}
    return SAFE_YES if len(machines) > 1 and not call.roster_lags else EITHER


def _engine_grounds(call: CallContext[requests.Forget]) -> Expect:
    other = call.facts.devices[call.request.engine]
    if other is call.device:
        return YES
    is_known = bool(other.published) and call.facts.view(call.device, other) == "current"
    return NO if is_known and not call.roster_lags else EITHER


def _receipt_grounds(call: CallContext[requests.RecordReceipt]) -> Expect:
    if not 0 <= call.request.at_ms <= call.now_ms + spec.FUTURE_BOUND_MS:
        return SAFE_YES
    id = call.request.id
    may_be_post = id in call.device.replica.mail["chat"] or call.is_unsure(id)
    return EITHER if may_be_post or is_excluded(call) else SAFE_NO


def _grounds(call: CallContext[Any]) -> Grounds:
    request, kind = call.request, type(call.request)
    grounds = _name_grounds(call) if kind in (requests.Send, requests.Resolve) else {}
    if kind in _WRITES:
        grounds |= {"too-large": _size_grounds(call), "clock-behind": _clock_grounds(call)}
        if (reply_to := getattr(request, "reply_to", None)) is not None:
            grounds["bad-id"] = NOT[has_id_form(reply_to)]
    elif kind in (requests.Join, requests.Rename, requests.Frame):
        is_bad = exactly(not is_name(nfc(request.name)))
        is_ignored = kind is requests.Frame and request.old is None
        grounds["bad-name"] = min(is_bad, EITHER) if is_ignored else is_bad
        grounds["unknown-agent"] = exactly(call.call.who.kind == "caller")
    elif kind is requests.Forget:
        grounds["unknown-engine"] = _engine_grounds(call)
    elif kind is requests.MarkChatRead:
        grounds["bad-id"] = min(NOT[min(map(has_id_form, request.ids), default=YES)], SAFE_YES)
    elif kind in (requests.ReceiptsOf, requests.LoadMessage, requests.RecordReceipt):
        grounds["bad-id"] = min(NOT[has_id_form(request.id)], SAFE_YES)
    if kind is requests.RecordReceipt:
        grounds["bad-receipt"] = _receipt_grounds(call)
    if fault := call.device.fault:  # Reading goes on while the world is read-only.
        grounds["disk"] = SAFE_NO if fault == "readOnly" and kind not in _WRITES else EITHER
    return grounds


@checks.rule(
    "refusal.grounds",
    "A call is refused if the roster or a limit requires that, and the reason given is always"
    " true.",
    on=ANY_CALL,
    source=spec.ON_ADDRESSING,
)
def grounds(_: Facts, call: CallContext[Any]) -> Verdict:
    refusal = call.call.refusal
    if call.call.crashed or type(call.request) in (requests.Read, requests.Unread):
        return None
    if not (found := _grounds(call)) and not refusal:
        return None
    expect = found.get(refusal, NO) if refusal else max(found.values(), default=NO)
    if not (rules := broken_by(expect, refusal)):
        return True
    due = " or ".join(code for code in found if found[code] > EITHER) or "no refusal"
    verdict = f"was refused. {printable(call.call.reason, 500)}" if refusal else "was not refused."
    text = f"{call.who}'s {call.request.method} {verdict}"
    return call.finding(text, None, due, printable(refusal or "no refusal"), rules=rules)


@checks.rule(
    "refusal.explains",
    "The refusal of an unknown name lists who is on the roster. The refusal of an ambiguous"
    " name says who holds it.",
    on=[requests.Send, requests.Resolve],
    source=spec.ON_ADDRESSING,
)
def explains(facts: Facts, call: CallContext[Any]) -> Verdict:
    """Only plain words are looked for, since others may be quoted or escaped in any way."""
    refusal, reason = None if facts.forged else call.call.refusal, call.call.reason
    if refusal == "unknown-name" and len((holders := call.holders()).may) <= _NAMES_LISTED:
        for name in sorted({each.name for each in holders.must}):
            if name.isascii() and name.isalnum() and name not in reason:
                text = f"The refusal does not list {quoted(name)}."
                return call.finding(text, seen=printable(reason, 500))
        return True
    if refusal == "ambiguous-name":
        named = call.holders(recipients(call.request.to)).may
        words = {word for each in named for word in (each.name, each.account, each.who.handle)}
        if any(word in reason or not word.isalnum() for word in words):
            return True
        return call.finding("The refusal names no holder.", seen=printable(reason, 500))
    return None
