"""Stored messages, and their ticks."""

from sim.checks import Answer, Catalogue, Finding
from sim.scenario.values import time_text
from sim.service.explain import asked, standing
from sim.service.requests import GetHistory, Store
from sim.service.rules.access import wrote_nothing
from sim.service.truth.follow import Truth
from sim.service.truth.subjects import Exchange, Sighting

checks = Catalogue()

_RANKS = {"sent": 0, "delivered": 1, "read": 2}


@checks.rule(
    "store.once",
    "An account's key stores one message, under the next code, however often it is sent.",
    on=Store,
)
def once(truth: Truth, exchange: Exchange) -> Answer:
    request, message = exchange.request, exchange.answer
    post = truth.ledger.by_key[request.account, request.key]
    if (message.conversation, message.id) != (post.conversation, post.code):
        text = f"{asked(truth, request)} was answered with another message."
        return truth.finding(text, post, wanted=post.code, seen=message.id)
    return bool(exchange.effect.changed) or wrote_nothing(truth, exchange, "it is a repeat")


@checks.rule(
    "store.faithful",
    "A message keeps its sender and its body until deleted, and knows its bundle.",
    on=Sighting,
)
def faithful(truth: Truth, sighting: Sighting) -> Answer:
    message, post = sighting.message, sighting.post
    for field in ("sender", "body", "folds", "folded_into"):
        if (seen := getattr(message, field)) != (wanted := getattr(post, field)):
            text = f"{truth.name(post)} has the wrong {field}."
            return truth.finding(text, post, wanted=repr(wanted), seen=repr(seen))
    return True


@checks.rule(
    "store.history",
    "Every member, a late joiner too, can page through every message, oldest first.",
    on=GetHistory,
)
def history(truth: Truth, exchange: Exchange) -> Answer:
    request = exchange.request
    posts = truth.ledger.conversations[request.conversation].posts
    end = int(request.before, 36) if request.before else len(posts)
    wanted = [post.code for post in posts[max(0, end - request.limit) : end]]
    seen = [message.id for message in exchange.answer]
    return seen == wanted or truth.finding(
        f"{asked(truth, request)} gave the wrong messages.", wanted=wanted, seen=seen
    )


@checks.rule("state.advances", "A message's state never moves back.", on=Sighting)
def advances(truth: Truth, sighting: Sighting) -> Answer:
    if sighting.earlier is None:
        return None
    before, now = sighting.earlier.status, sighting.message.status
    return _RANKS[before] <= _RANKS[now] or truth.finding(
        f"{truth.name(sighting.post)} went from {before} back to {now}.", sighting.post
    )


@checks.rule(
    "state.read",
    "A message is Read exactly when each of its original recipients has said so.",
    on=Sighting,
)
def read(truth: Truth, sighting: Sighting) -> Answer:
    agreed = (sighting.message.status == "read") == (sighting.post.status == "read")
    return agreed or _wrong_status(truth, sighting)


@checks.rule(
    "state.delivered",
    "A message is Delivered exactly when all handoffs are accepted or all recipients acknowledge.",
    on=Sighting,
)
def delivered(truth: Truth, sighting: Sighting) -> Answer:
    seen, wanted = sighting.message.status, sighting.post.status
    if "read" in (seen, wanted):
        return None
    return seen == wanted or _wrong_status(truth, sighting)


@checks.rule(
    "state.stamps",
    "A message is stamped with the moment at which it first reached each state.",
    on=Sighting,
)
def stamps(truth: Truth, sighting: Sighting) -> Answer:
    message, post = sighting.message, sighting.post
    if message.status != post.status:
        return None
    seen = message.sent_at_ms, message.delivered_at_ms, message.read_at_ms
    wanted = post.sent_ms, post.delivered_ms, post.read_ms
    return seen == wanted or truth.finding(
        f"{truth.name(post)} has the wrong stamps for Sent, Delivered and Read.",
        post,
        wanted=times(*wanted),
        seen=times(*seen),
    )


def times(*stamps_ms: int | None) -> str:
    return ", ".join("none" if each is None else time_text(each) for each in stamps_ms)


def _wrong_status(truth: Truth, sighting: Sighting) -> Finding:
    post = sighting.post
    text = f"{truth.name(post)} shows the wrong state.\n{standing(post)}"
    return truth.finding(text, post, wanted=post.status, seen=sighting.message.status)
