"""The faults that really fired, and the rare situations that a run reached."""

from collections.abc import Callable
from typing import Any

from sim.checks import Catalogue, Topic
from sim.service.events import (
    SERVICE,
    Carried,
    Finish,
    GaveUp,
    Heard,
    Kept,
    Offer,
    Question,
    Response,
    Switched,
    Verdict,
)
from sim.service.requests import BUSY, OFFLINE, GetSummary, Mark, MarkUpTo, Store
from sim.service.truth.follow import Truth
from sim.service.truth.grounds import Ground
from sim.service.truth.posts import BULK_CAP, UNREAD_CAP, Post
from sim.service.truth.subjects import Advance, Departure, Exchange, Stocktaking, Turn

checks = Catalogue()

Test = Callable[[Truth, Any], object]


def fault(id: str, sentence: str, on: Topic, test: Test) -> None:
    checks.fault(id, sentence, on=on)(lambda truth, subject: bool(test(truth, subject)))


def situation(id: str, sentence: str, on: Topic, test: Test) -> None:
    checks.situation(id, sentence, on=on)(lambda truth, subject: bool(test(truth, subject)))


def _trip(fate: str, *cargoes: type) -> Test:
    return lambda _, trip: trip.fate == fate and type(trip.cargo) in cargoes


def _befell(what: str) -> Test:
    return lambda _, turn: turn.what == what


def _refused_as(ground: Ground) -> Test:
    return lambda _, exchange: exchange.ground is ground


def _marked(truth: Truth, exchange: Exchange) -> Post:
    posts = truth.ledger.conversations[exchange.request.conversation].posts
    return posts[int(exchange.request.code, 36)]


def _unread(truth: Truth, exchange: Exchange) -> int:
    if exchange.answer.unread_count < UNREAD_CAP:
        return 0
    request = exchange.request
    return truth.ledger.conversations[request.conversation].unread(request.reader)


def _is_stored(truth: Truth, turn: Turn) -> bool:
    return (turn.item.request.account, turn.item.request.key) in truth.ledger.by_key


def _crashed_in_flight(truth: Truth, switch: Switched) -> bool:
    box = truth.boxes.get(switch.place) if switch.to == "down" else None
    return box is not None and any(item.flight for item in box.heads())


def _crashed_in_debt(truth: Truth, switch: Switched) -> bool:
    notices = (each for feed in truth.ledger.feeds.values() for each in feed)
    return (switch.place, switch.to) == (SERVICE, "down") and not all(n.accepted for n in notices)


def _passes_failed(_: Truth, departure: Departure) -> bool:
    oldest = next(iter(departure.box.items.values()), None)
    conversation = departure.attempt.request.conversation
    return bool(oldest and oldest.failure and oldest.request.conversation == conversation)


def _mixed(truth: Truth, exchange: Exchange) -> bool:
    post = _marked(truth, exchange)
    covered = all(each.handed_ms or each.delivered_ms for each in post.recipients.values())
    return covered and post.status == "sent"


def _second_device(truth: Truth, exchange: Exchange) -> bool:
    said = _marked(truth, exchange).recipients.get(exchange.request.account)
    return bool(said and said.device not in (None, "bulk", exchange.request.device))


def _held_by_leaver(truth: Truth, exchange: Exchange) -> bool:
    post = _marked(truth, exchange)
    silent = {name for name, each in post.recipients.items() if not each.read_ms}
    return bool(silent) and not silent & truth.ledger.conversations[post.conversation].members


fault("request.lost", "A request was lost.", Carried, _trip("lost", Question))
fault("request.repeated", "A request arrived twice.", Carried, _trip("repeated", Question))
fault("request.cut", "A request found the service down.", Carried, _trip("cut", Question))
fault("answer.lost", "An answer was lost.", Carried, _trip("lost", Response))
fault("answer.repeated", "An answer arrived twice.", Carried, _trip("repeated", Response))
fault("answer.cut", "An answer found its device offline or down.", Carried, _trip("cut", Response))
fault("handoff.lost", "A handoff or its verdict was lost.", Carried, _trip("lost", Offer, Verdict))
fault(
    "handoff.repeated",
    "A handoff or its verdict arrived twice.",
    Carried,
    _trip("repeated", Offer, Verdict),
)
fault(
    "handoff.declined",
    "The transport declined a handoff.",
    Heard,
    lambda _, e: not e.verdict.accepted,
)
fault(
    "link.slow",
    "Something took over a second to arrive.",
    Carried,
    lambda _, e: e.at_ms - e.sent_ms > 1000,
)
fault(
    "service.busy",
    "The service turned a request away as busy.",
    Carried,
    lambda _, e: type(e.cargo) is Response and e.cargo.answer == BUSY,
)
fault("service.crash", "The service crashed while it owed a handoff.", Switched, _crashed_in_debt)
fault("device.crash", "A device crashed with an attempt in flight.", Switched, _crashed_in_flight)
fault(
    "device.offline",
    "An attempt found its device offline.",
    Kept,
    lambda _, e: type(e.deed) is Finish and e.deed.outcome == OFFLINE,
)
fault(
    "call.given-up", "A call could not leave, or had nobody to answer it.", GaveUp, lambda *_: True
)

situation("send.timed-out", "An attempt timed out.", Turn, _befell("timed out"))
situation("send.cut-off", "Going offline cut off an attempt in flight.", Turn, _befell("cut off"))
situation("send.exhausted", "A message used all five attempts.", Turn, _befell("exhausted"))
situation("send.refused", "A refusal made a message Failed.", Turn, _befell("refused"))
situation("send.retried", "A Failed message was retried.", Turn, _befell("retry"))
situation("send.discarded", "A Failed message was discarded.", Turn, _befell("discard"))
situation(
    "send.stale-outcome", "A bad outcome came for an attempt that was over.", Turn, _befell("stale")
)
situation(
    "send.retried-though-stored",
    "A message was retried that the service already had.",
    Turn,
    lambda truth, turn: turn.what == "retry" and _is_stored(truth, turn),
)
situation(
    "send.answered-when-failed",
    "A late answer made a Failed message Sent.",
    Turn,
    lambda _, turn: turn.what == "answered" and turn.item.failure,
)
situation(
    "send.passes-failed", "A message went ahead of an older, Failed one.", Departure, _passes_failed
)
situation(
    "key.repeated", "A stored message was sent again.", Store, lambda _, e: not e.effect.changed
)
situation(
    "key.repeated-by-leaver",
    "A stored message was sent again by someone removed since.",
    Store,
    lambda truth, e: (
        e.request.account not in truth.ledger.conversations[e.request.conversation].members
    ),
)
situation(
    "state.skips-delivered",
    "A message went from Sent straight to Read.",
    Advance,
    lambda _, move: (move.left, move.post.status) == ("sent", "read"),
)
situation(
    "state.acknowledged",
    "Receipts made a message Delivered before its handoffs did.",
    Advance,
    lambda _, move: (
        move.post.status == "delivered"
        and not all(each.handed_ms for each in move.post.recipients.values())
    ),
)
situation(
    "state.group-read",
    "A message with several recipients became Read.",
    Advance,
    lambda _, move: move.post.read_ms and len(move.post.recipients) > 1,
)
situation("state.mixed", "Some recipients had a handoff and the rest a receipt.", Mark, _mixed)
situation(
    "state.held-by-leaver",
    "Only someone who had left kept a message from Read.",
    Mark,
    _held_by_leaver,
)
situation(
    "receipt.second-device", "Two devices of an account spoke of one message.", Mark, _second_device
)
situation(
    "receipt.delivered-after-read",
    "A delivered receipt came for a Read message.",
    Mark,
    lambda truth, e: e.request.kind == "delivered" and _marked(truth, e).read_ms,
)
situation(
    "receipt.late-joiner",
    "A late joiner sent a receipt for history.",
    Mark,
    lambda truth, e: e.request.account not in _marked(truth, e).recipients,
)
situation(
    "receipt.tombstone",
    "A receipt named a tombstone.",
    [Mark, MarkUpTo],
    lambda truth, e: _marked(truth, e).body is None,
)
situation(
    "receipt.folded",
    "A receipt named a folded message.",
    [Mark, MarkUpTo],
    lambda truth, e: _marked(truth, e).folded_into,
)
situation(
    "bulk.at-cap",
    "A bulk receipt had exactly 5,000 messages to mark.",
    MarkUpTo,
    lambda _, e: e.effect.changed == BULK_CAP and not e.effect.left,
)
situation(
    "bulk.over-cap",
    "The cap left messages over from a bulk receipt.",
    MarkUpTo,
    lambda _, e: e.effect.left,
)
situation(
    "unread.at-cap",
    "Exactly 1,000 messages were unread.",
    GetSummary,
    lambda truth, e: _unread(truth, e) == UNREAD_CAP,
)
situation(
    "unread.over-cap",
    "Over 1,000 messages were unread.",
    GetSummary,
    lambda truth, e: _unread(truth, e) > UNREAD_CAP,
)

for _ground in Ground:
    _at_outbox = _ground in (Ground.NOT_QUEUED, Ground.NOT_FAILED, Ground.TOO_LARGE)
    situation(
        f"refused.{_ground.name.lower().replace('_', '-')}",
        f"A call was refused because {_ground.reason}.",
        Stocktaking if _at_outbox else Exchange,
        _refused_as(_ground),
    )
