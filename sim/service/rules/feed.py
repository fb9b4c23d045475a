"""Each account's feed, and the handoffs of its events."""

from itertools import zip_longest
from typing import TYPE_CHECKING

from sim.checks import Answer, Catalogue
from sim.scenario.values import time_text
from sim.service.requests import GetFeed
from sim.service.truth.follow import Truth
from sim.service.truth.ledger import Notice
from sim.service.truth.subjects import END, Exchange, Handing
from sim.text import printable

if TYPE_CHECKING:
    from messages.service import Event

checks = Catalogue()


def _is(event: "Event", notice: Notice) -> bool:
    post = notice.post
    body = post.body if notice.type == "message" else None
    return (
        (event.type, event.status, event.at_ms) == (notice.type, notice.status, notice.at_ms)
        and (event.conversation, int(event.message_id, 36)) == (post.conversation, post.position)
        and (event.sender, event.body) == (post.sender, body)
    )


def _told(event: "Event | Notice | None", name: str) -> str:
    if event is None:
        return "no event"
    return f"{event.type} {event.status or 'event'} for {name} at {time_text(event.at_ms)}"


def _compare(truth: Truth, exchange: Exchange, *, statuses: bool) -> Answer:
    """The page against what it owes: the `message_status` events, or all the others."""
    request = exchange.request
    page = truth.ledger.feeds[request.account][request.after : request.after + request.limit]
    owed = [each for each in page if (each.type == "message_status") == statuses]
    given = [each for each in exchange.answer if (each.type == "message_status") == statuses]
    for notice, event in zip_longest(owed, given):
        if not (notice and event and _is(event, notice)):
            post = notice.post if notice else truth.post(event.conversation, event.message_id)
            return truth.finding(
                f"{printable(request.account)}'s feed has an event too many, too few or wrong.",
                post,
                wanted=_told(notice, truth.name(notice.post) if notice else ""),
                seen=_told(event, event and truth.name_at(event.conversation, event.message_id)),
            )
    return bool(owed)


@checks.rule(
    "feed.status",
    "The sender, and nobody else, gets one message_status event for each change of state.",
    on=GetFeed,
)
def status(truth: Truth, exchange: Exchange) -> Answer:
    return _compare(truth, exchange, statuses=True)


@checks.rule(
    "feed.messages",
    "The other members at the time get one event for a message, and one for its deletion.",
    on=GetFeed,
)
def messages(truth: Truth, exchange: Exchange) -> Answer:
    return _compare(truth, exchange, statuses=False)


@checks.rule("feed.cursor", "A page of a feed goes on from the cursor, with no gap.", on=GetFeed)
def cursor(truth: Truth, exchange: Exchange) -> Answer:
    request, ids = exchange.request, [event.id for event in exchange.answer]
    if ids == list(range(request.after + 1, request.after + 1 + len(ids))):
        return bool(ids)
    text = f"{printable(request.account)}'s feed does not go on from event {request.after}."
    return truth.finding(text, seen=ids)


@checks.rule(
    "handoff.owed",
    "A handoff carries an event of its account's feed that the transport has not yet accepted.",
    on=Handing,
)
def owed(truth: Truth, handing: Handing) -> Answer:
    event, notice = handing.handoff.event, handing.notice
    if notice and not notice.accepted and _is(event, notice):
        return True
    return truth.finding(
        f"A handoff for {printable(handing.handoff.account)} was not owed.",
        truth.post(event.conversation, event.message_id),
        seen=_told(event, truth.name_at(event.conversation, event.message_id)),
    )


@checks.rule("handoff.completes", "A handoff is tried until the transport accepts it.", on=END)
def completes(truth: Truth, _: None) -> Answer:
    for account, feed in truth.ledger.feeds.items():
        for notice in feed:
            if not notice.accepted:
                told = _told(notice, truth.name(notice.post))
                text = f"The {told} was never handed over for {printable(account)}."
                return truth.finding(text, notice.post)
    return any(truth.ledger.feeds.values())
