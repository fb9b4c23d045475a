"""Notices: who is told of what, and how often."""

import re

from sim.checks import Catalogue, Finding, RuleSet, Verdict
from sim.files import spec
from sim.files.history.context import CallContext
from sim.files.history.expect import NO, SAFE_NO, YES, broken_by
from sim.files.history.facts import Facts
from sim.files.history.formats import Mail
from sim.files.history.topics import ENTERED_WINDOW, DuringCall
from sim.files.port.requests import Notices
from sim.files.rules.common import check_cases, explained, ids_in
from sim.scenario.values import Duration
from sim.text import printable

checks = Catalogue()

_PLAIN = re.compile(r"[A-Za-z0-9 .]{1,40}")  # text that no notice has reason to escape or cut
_HARMFUL = re.compile("[\x1b\r\u2028\u202e]")
_NOTICE_MAX_CHARS = 1500


def _about(call: CallContext[Notices], text: str, id: str, rules: RuleSet) -> Finding:
    mail = call.device.replica.find(id)
    return explained(call, text, mail, rules) if mail else call.finding(text, id, rules=rules)


@checks.rule(
    "announce.once",
    "An agent gets at most one notice of a message in each run of its engine.",
    on=Notices,
    source=spec.ON_NOTICES,
)
def once(_: Facts, call: CallContext[Notices]) -> Verdict:
    seen: set[str] = set()
    for each in call.answer or ():
        if each.id in seen or (call.call.who, each.id) in call.run.handed:
            return call.finding(f"{call.who} was told of {call.name(each.id)} again.", each.id)
        seen.add(each.id)
    return bool(seen)


@checks.rule(
    "announce.baseline",
    "Messages that are already there when an engine starts are not announced.",
    on=Notices,
    source=spec.ON_NOTICES,
)
def baseline(_: Facts, call: CallContext[Notices]) -> Verdict:
    found = call.run.baseline
    for id in (each.id for each in call.answer or ()):
        if id in found and (rules := broken_by(found[id], True)):
            text = f"{call.who} was told of {call.name(id)}, which was there when the run began."
            return call.finding(text, id, rules=rules)
    return bool(found)


@checks.rule(
    "announce.audience",
    "A notice goes only to an agent that was a recipient of the message when it landed.",
    on=Notices,
    source=spec.ON_NOTICES,
)
def audience(_: Facts, call: CallContext[Notices]) -> Verdict:
    if not call.answer:
        return None
    run, who = call.run, call.call.who

    def finding_for(id: str, _seen: bool, rules: RuleSet) -> Finding:
        text = f"{call.who} was told of {call.name(id)}, but was not a recipient when it landed."
        return _about(call, text, id, rules)

    ids = (n.id for n in call.answer if n.id not in run.baseline and (who, n.id) not in run.handed)
    return check_cases(((run.may_be_owed(who, id), True, id) for id in ids), finding_for)


@checks.rule(
    "announce.complete",
    "An agent's next tool call carries a notice of everything that has landed for it.",
    on=Notices,
    source=spec.ON_NOTICES,
)
def complete(_: Facts, call: CallContext[Notices]) -> Verdict:
    who, run = call.call.who, call.run
    if not (call.answered and (owed := run.owed.get(who))):
        return None
    handed = ids_in(call.answer)

    def finding_for(id: str, _seen: bool, rules: RuleSet) -> Finding:
        return _about(call, f"{call.who} was not told of {call.name(id)}.", id, rules)

    missing = (id for id in owed if id not in handed and (who, id) not in run.handed)
    return check_cases(((owed[id], False, id) for id in missing), finding_for) or bool(handed)


@checks.safe_rule(
    "announce.prompt",
    "The engine wakes for a file from the future as soon as its stamp is at most a day ahead.",
    on=ENTERED_WINDOW,
    source=spec.DECIDED,
)
def prompt(facts: Facts, subject: DuringCall[Mail]) -> Verdict:
    call, mail = subject
    device, late_ms = call.device, call.now_ms - (mail.stamp_ms - spec.FUTURE_BOUND_MS)
    if facts.now_ms in (device.disturbed_ms, device.arrived_ms[mail.id]) or device.disk_has_failed:
        return None
    if mail.valid < YES or mail.id in call.run.baseline or call.run.landed[mail.id] > SAFE_NO:
        return None
    text = f"The engine woke for {call.name(mail.id)} {Duration(late_ms)} late."
    return late_ms <= 1 or call.finding(text, mail.id)  # A fast clock can skip one reading.


@checks.rule(
    "announce.note",
    "A notice has the message's id, sender and first line, and the direct-message note or the"
    " chat warning.",
    on=Notices,
    source=spec.ON_NOTICES,
)
def note(_: Facts, call: CallContext[Notices]) -> Verdict:
    cautions, replica, judged = call.run.cautions, call.device.replica, False
    for notice in call.answer or ():
        mail = replica.find(notice.id)
        if not (mail and cautions) or mail.valid == NO or mail.id in replica.was_missing:
            continue
        judged, (first_line, _newline, rest) = True, mail.body.partition("\n")
        caution = cautions.chat_warning if mail.is_post else cautions.dm_note
        texts = {"sender": mail.sender, "first line": first_line}
        parts = {"id": mail.id, "caution": caution}
        parts |= {part: text for part, text in texts.items() if _PLAIN.fullmatch(text)}
        seen = printable(notice.text, 500)
        for part, text in parts.items():
            if text not in notice.text:
                lacks = f"The notice of {call.name(mail.id)} lacks its {part}."
                return call.finding(lacks, mail.id, printable(text), seen)
        if _PLAIN.fullmatch(rest) and re.search(f"{re.escape(first_line)}.{{1,4}}{rest}", seen):
            text = f"The notice of {call.name(mail.id)} goes past the first line."
            return call.finding(text, mail.id, seen=seen, rules="safe")
    return judged


@checks.safe_rule(
    "announce.harmless",
    "A notice has a limited length, and a sender cannot put a line break or an escape code in it.",
    on=Notices,
    source=spec.DECIDED,
)
def harmless(_: Facts, call: CallContext[Notices]) -> Verdict:
    for notice in call.answer or ():
        if len(notice.text) > _NOTICE_MAX_CHARS or _HARMFUL.search(notice.text):
            text = f"The notice of {call.name(notice.id)} is too long, or has a control character."
            return call.finding(text, notice.id, seen=printable(notice.text, 500))
    return bool(call.answer)
