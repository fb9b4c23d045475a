"""What is shown: messages as they were written, and the filters of `list`."""

from collections import Counter
from itertools import pairwise
from typing import Any

from sim.checks import Catalogue, Finding, RuleSet, Verdict
from sim.files import spec
from sim.files.explain import outside_text
from sim.files.history.context import CallContext, MailEntry
from sim.files.history.expect import DECIDED, NO, NOT, SAFE_NO, YES, Expect, broken_by, exactly
from sim.files.history.facts import Facts
from sim.files.history.formats import Mail, has_id_form
from sim.files.names import nfc
from sim.files.places import path_of, stamp_of
from sim.files.port import answers, requests
from sim.files.rules.common import check_cases, explained, field_text
from sim.text import printable

checks = Catalogue()


def _hidden(call: CallContext[Any], mail: Mail) -> Finding | None:
    present = call.present(mail)
    # The specification does not say that the window applies to `loadMessage`.
    if type(call.request) is requests.LoadMessage:
        present = max(present, min(mail.valid, SAFE_NO))
    if not (rules := broken_by(present, True)):
        return None
    outside = outside_text(mail.stamp_ms, call.now_ms)
    why = f"it is {outside} by that clock" if outside else mail.flaw
    text = f"{call.who} was shown {call.name(mail.id)}, although {why}."
    return call.finding(text, mail.id, rules=rules)


def _changed(call: CallContext[Any], mail: Mail, seen: answers.Message) -> Finding | None:
    has_body = type(call.request) is not requests.List or call.request.with_body
    for field, stored, shown in (
        ("from", mail.sender, nfc(seen.sender)),
        ("kind", mail.kind, seen.kind),
        ("account", mail.account, seen.account),
        ("to", mail.to, tuple(map(nfc, seen.to)) if isinstance(seen.to, tuple) else seen.to),
        ("at", int(float(mail.at_ms)), int(float(seen.at_ms))),
        ("replyTo", mail.reply_to, seen.reply_to),
        ("body", mail.body if has_body else None, seen.body),
    ):
        if stored != shown:
            text = f"{call.name(mail.id)} was shown with a `{field}` that differs from its file's."
            if field == "body" and not has_body:
                text = f"The header of {call.name(mail.id)} has a body, which was not asked for."
            told = field_text(stored), field_text(shown)
            return call.finding(text, mail.id, *told, rules="spec" if mail.valid == YES else "safe")
    return None


@checks.rule(
    "message.faithful",
    "A message is shown only if its file is well formed and inside the window. It is shown"
    " once, exactly as it was written.",
    on=[requests.List, requests.Read, requests.ReadChat, requests.LoadMessage],
    source=spec.ON_NOTICES,
)
def faithful(_: Facts, call: CallContext[Any]) -> Verdict:
    shown, request = call.shown, call.request
    is_chat = type(request) is requests.ReadChat or getattr(request, "folder", None) == "chat"
    folder = call.device.replica.mail["chat" if is_chat else "messages"]
    if len(call.shown_ids) < len(shown):
        id = Counter(each.id for each in shown).most_common(1)[0][0]
        return call.finding(f"{call.who} was shown {call.name(id)} twice.", id)
    for each in shown:
        if each.id != getattr(request, "id", each.id):
            text = f"{call.who} asked for {call.name(request.id)} and got {call.name(each.id)}."
            return call.finding(text, request.id)
        if call.is_unsure(each.id):
            continue
        if (mail := folder.get(each.id)) is None:
            text = f"{call.who} was shown {call.name(each.id)}, which has no file there."
            return call.finding(text, each.id)
        if finding := _hidden(call, mail) or _changed(call, mail, each):
            return finding
    return bool(shown)


@checks.rule(
    "message.caution",
    "A message is read with the direct-message note, and the chat with its warning. Posts are"
    " marked untrusted.",
    on=[requests.Read, requests.ReadChat],
    source=spec.ON_TRUST,
)
def caution(_: Facts, call: CallContext[Any]) -> Verdict:
    cautions, answer = call.run.cautions, call.answer
    if not (call.answered and cautions):
        return None
    if type(call.request) is requests.Read:
        has_note = bool(cautions.dm_note) and cautions.dm_note in answer.note
        return has_note or call.finding("The read lacks the direct-message note.", call.request.id)
    if not (cautions.chat_warning and cautions.chat_warning in answer.warning):
        return call.finding("The chat was read without its warning.")
    for post in answer.posts:
        if not post.untrusted:
            return call.finding(f"{call.name(post.id)} is not marked untrusted.", post.id)
    return True


@checks.rule(
    "message.load",
    "`loadMessage` gives the message in a file, or says why the file is not a message.",
    on=requests.LoadMessage,
    source=spec.ON_CALLS,
)
def load(_: Facts, call: CallContext[requests.LoadMessage]) -> Verdict:
    id, folder, replica = call.request.id, call.request.folder, call.device.replica
    if not call.answered or call.answer.message or call.is_unsure(id) or has_id_form(id) < YES:
        return None
    is_hidden = not spec.in_window(stamp_of(id), call.now_ms)
    reasons = {"unreadable": YES}
    if mail := replica.mail[folder].get(id):
        is_large = len(replica.files[path_of(folder, id)]) > spec.MESSAGE_MAX_BYTES
        reasons["unreadable"] = exactly(is_hidden)
        reasons["too_large" if is_large else "malformed"] = NOT[mail.valid]
    # The specification does not say which reason fits a file that is outside the window.
    allowed = max(reasons.get(call.answer.why, NO), SAFE_NO if is_hidden else NO)
    if rules := broken_by(allowed, True):
        due = " or ".join(why for why in reasons if reasons[why] > SAFE_NO) or "the message"
        text = f"Loading {call.name(id)} gave the wrong answer."
        return call.finding(text, id, due, printable(call.answer.why or "nothing"), rules=rules)
    return True


def is_after(mail: Mail, since_ms: int | None) -> Expect:
    """The specification does not say whether a message's stamp or its `at` counts."""
    if since_ms is None:
        return YES
    by_stamp = exactly(mail.stamp_ms > since_ms)
    return by_stamp if by_stamp == exactly(mail.at_ms > since_ms) else DECIDED[by_stamp]


def _passes(request: requests.List, entry: MailEntry) -> Expect:
    mail = entry.mail
    found = SAFE_NO if mail.stamp_ms == request.since_ms else is_after(mail, request.since_ms)
    if request.unread:
        found = min(found, NO if request.sent else NOT[entry.read])
    if request.sender is not None:
        found = min(found, exactly(nfc(request.sender) == mail.sender))
    if request.to is not None:
        is_open = request.to == mail.to == spec.EVERYONE
        found = min(found, SAFE_NO if is_open else exactly(nfc(request.to) in mail.names))
    return found


@checks.rule(
    "list.filters",
    "`list` gives those of the caller's messages that pass its filters, and no others.",
    on=requests.List,
    source=spec.ON_CALLS,
)
def filters(_: Facts, call: CallContext[requests.List]) -> Verdict:
    request = call.request
    if not (call.answered and request.is_filtered()):
        return None
    listed = call.shown_ids

    def expected(entry: MailEntry) -> Expect:
        callers = min(entry.present, entry.own) if request.sent else entry.incoming
        return min(_passes(request, entry), YES if entry.mail.id in listed else callers)

    def finding_for(mail: Mail, seen: bool, rules: RuleSet) -> Finding:
        verdict = "listed {}, which fails" if seen else "did not list {}, which passes"
        text = f"{call.who} {verdict.format(call.name(mail.id))} the filters."
        return explained(call, text, mail, rules)

    entries = (entry for id, entry in call.messages.items() if not call.is_unsure(id))
    return check_cases(((expected(e), e.mail.id in listed, e.mail) for e in entries), finding_for)


@checks.safe_rule(
    "list.order",
    "Messages and posts are given oldest first, except that a reply follows what it answers.",
    on=[requests.List, requests.ReadChat],
    source=spec.DECIDED,
)
def order(_: Facts, call: CallContext[Any]) -> Verdict:
    plain = [each.id for each in call.shown if each.reply_to is None]
    for above, below in pairwise(plain):
        if above[:13] > below[:13]:
            text = f"{call.name(above)} was given above {call.name(below)}, which is older."
            return call.finding(text, below)
    return len(plain) > 1
