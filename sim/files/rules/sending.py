"""What a send or a post writes."""

from typing import Any

from sim.checks import Catalogue, Verdict
from sim.files import spec
from sim.files.events import Wrote
from sim.files.history.context import CallContext
from sim.files.history.expect import EITHER, NO, SAFE_NO, YES, Expect, broken_by
from sim.files.history.facts import Facts
from sim.files.history.formats import Mail
from sim.files.history.topics import WRITTEN, FileChange
from sim.files.places import MAIL, is_id, place_of, stamp_of
from sim.files.port import requests
from sim.files.rules.common import field_text, recipients
from sim.text import printable, quoted

checks = Catalogue()


def _written(call: CallContext[Any]) -> list[str]:
    places = [place_of(op.path) for op in call.call.ops if type(op) is Wrote]
    return [place.id for place in places if place.area in MAIL]


@checks.rule(
    "refusal.writes-nothing",
    "A send or a post that is refused writes no message.",
    on=[requests.Send, requests.Post],
    source=spec.ON_ADDRESSING,
)
def writes_nothing(_: Facts, call: CallContext[Any]) -> Verdict:
    if not call.call.refusal:
        return None
    for id in _written(call):
        return call.finding(f"{call.who}'s call was refused, yet wrote {call.name(id)}.", id)
    return True


@checks.rule(
    "send.id",
    "A send or a post answers with the id of the one file that it wrote.",
    on=[requests.Send, requests.Post],
    source=spec.ON_FILES,
)
def answers_id(_: Facts, call: CallContext[Any]) -> Verdict:
    if not call.answered or (written := _written(call)) == [call.answer]:
        return call.answered
    text = f"{call.who} was given the id {printable(call.answer)}, which is not that of a new file."
    seen = printable(", ".join(written)) or "no message file"
    return call.finding(text, None, "one file under that id", seen)


@checks.safe_rule(
    "send.order",
    "If one sender's messages have the same stamp, their ids sort in the order of sending.",
    on=[requests.Send, requests.Post],
    source=spec.DECIDED,
)
def order(facts: Facts, call: CallContext[Any]) -> Verdict:
    """Under one name. Two processes may race within a millisecond, but not for a raised stamp."""
    if not (call.answered and is_id(id := call.answer)):
        return None
    in_this_process = {} if call.call.one_shot else call.run.sent
    sent = call.device.sent if stamp_of(id) > call.now_ms else in_this_process
    earlier = sent.get((call.call.who, id[:-6]))
    if earlier is None or earlier in facts.removed:
        return None
    text = f"{call.name(id)} sorts before {call.name(earlier)}, which was sent first."
    return id > earlier or call.finding(text, id)


def _fields(call: CallContext[Any], mail: Mail) -> list[tuple[Expect, str, object, object]]:
    """For each field: whether the file may differ, its name, what was sent, and what is stored."""
    request, reader, to = call.request, call.reader, getattr(call.request, "to", None)
    to = to if to in (None, spec.EVERYONE) else recipients(to)
    has_same_names = bool(mail.names) and set(mail.names) == set(to or ())
    is_timely = call.now_ms <= mail.stamp_ms <= call.now_ms + spec.FUTURE_BOUND_MS
    name, slug = reader.names.name.lower(), mail.id[14:-7].lower()
    return [
        (NO, "from", reader.names.name, mail.sender),
        (NO, "kind", reader.kind, mail.kind),
        (NO, "body", request.body, mail.body),
        (NO, "replyTo", getattr(request, "reply_to", None), mail.reply_to),
        (EITHER if is_timely else NO, "stamp", call.now_ms, mail.stamp_ms),
        (SAFE_NO if mail.account is None else NO, "account", reader.account, mail.account),
        (SAFE_NO if has_same_names else NO, "to", to, mail.to),
        (SAFE_NO if mail.at_ms == mail.stamp_ms else NO, "at", call.now_ms, mail.at_ms),
        (SAFE_NO if name.isascii() and name.isalpha() else EITHER, "slug", name[: len(slug)], slug),
    ]


@checks.rule(
    "send.file",
    "A send or a post writes a new file in the message format, holding what was sent.",
    on=[WRITTEN[area] for area in (*MAIL, "stray")],
    source=spec.ON_FILES,
)
def file(facts: Facts, change: FileChange) -> Verdict:
    call, place = change.context, change.place
    if place.area == "stray":
        return call.finding(f"{quoted(change.path)} is not named for a message id.")
    if type(call.request) is not (requests.Send if place.area == "messages" else requests.Post):
        return call.finding(
            f"{quoted(change.path)} was written by a call other than a send or a post."
        )
    if change.path in call.device.replica.files:
        return call.finding(f"{call.who} wrote over a file that was there.", place.id, rules="safe")
    mail = facts.decoder.mail(change.path, place, change.data or b"")
    if mail.valid < YES:
        return call.finding(f"{call.who}'s file is not a message: {mail.flaw}.", place.id)
    for may_differ, field, sent, stored in _fields(call, mail):
        if sent != stored and (rules := broken_by(may_differ, True)):
            text = f"The `{field}` of {call.who}'s file is not what was sent."
            return call.finding(text, place.id, field_text(sent), field_text(stored), rules=rules)
    return True
