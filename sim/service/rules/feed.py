"""Each account's feed, and the handoffs of its events."""

from itertools import zip_longest
from typing import TYPE_CHECKING

from sim.checks import Catalogue, Finding, Verdict
from sim.scenario.values import time_text
from sim.service.history.follow import History
from sim.service.history.service import EventModel
from sim.service.history.subjects import FeedExchange, RunEnd, StartedHandoff
from sim.service.requests import GetFeed
from sim.service.wording import body_text, differences
from sim.text import printable, quoted

if TYPE_CHECKING:
    from messages.service import Event

checks = Catalogue()


def _body(model: EventModel) -> str | None:
    return model.message.body if model.type == "message" else None


def _matches(event: "Event", model: EventModel) -> bool:
    message, request = model.message, model.message.request
    return (
        (event.type, event.status, event.at_ms) == (model.type, model.status, model.at_ms)
        and (event.conversation, event.sender) == (request.conversation, request.account)
        and (int(event.message_id, 36), event.body) == (message.position, _body(model))
    )


def _event_text(event: "Event | EventModel", name: str) -> str:
    status = f" ({event.status})" if event.status else ""
    return f"a {event.type} event{status} for {name} at {time_text(event.at_ms)}"


def _fields(
    event: "Event | EventModel", conversation: str, code: str, sender: str, body: str
) -> dict[str, str]:
    return {
        "type": event.type,
        "status": event.status or "none",
        "time": time_text(event.at_ms),
        "conversation": quoted(conversation),
        "code": code,
        "sender": quoted(sender),
        "body": body,
    }


def _wrong_event(
    history: History, where: str, model: EventModel | None, event: "Event | None"
) -> Finding:
    """`where` is the subject of a sentence: a feed or a handoff."""
    found = history.find(event.conversation, event.message_id) if event else None
    expected = _event_text(model, history.name(model.message)) if model else "no event"
    seen = "no event"
    if event:
        seen = _event_text(event, history.name_at(event.conversation, event.message_id))
    problem = "lacks an event"
    if event:
        problem = "has the wrong event" if model else "has an extra event"
    if model and event and (found is model.message or expected == seen):
        message, body = model.message, _body(model)
        problem = f"has the wrong content in {expected}"
        expected_body, seen_body = body_text(body, event.body), body_text(event.body, body)
        expected, seen = differences(
            _fields(model, message.conversation, message.code, message.sender, expected_body),
            _fields(event, event.conversation, event.message_id, event.sender, seen_body),
        )
    about = model.message if model else found
    return history.finding(f"{where} {problem}.", about, expected=expected, seen=seen)


def _compare(history: History, exchange: FeedExchange, *, statuses: bool) -> Verdict:
    """Compare either the page's `message_status` events or all its others with the model's."""
    request = exchange.request
    page = history.service.feeds[request.account][request.after : request.after + request.limit]
    expected = [each for each in page if (each.type == "message_status") == statuses]
    seen = [each for each in exchange.answer if (each.type == "message_status") == statuses]
    for model, event in zip_longest(expected, seen):
        if not (model and event and _matches(event, model)):
            return _wrong_event(history, f"{printable(request.account)}'s feed", model, event)
    return bool(expected)


@checks.rule(
    "feed.status",
    "The sender, and nobody else, gets one message_status event for each change of state.",
    on=GetFeed,
)
def status(history: History, exchange: FeedExchange) -> Verdict:
    return _compare(history, exchange, statuses=True)


@checks.rule(
    "feed.messages",
    "When a message is sent or deleted, every other member gets one event about it.",
    on=GetFeed,
)
def messages(history: History, exchange: FeedExchange) -> Verdict:
    return _compare(history, exchange, statuses=False)


@checks.rule(
    "feed.cursor", "A page of a feed starts right after the cursor, and skips no event.", on=GetFeed
)
def cursor(history: History, exchange: FeedExchange) -> Verdict:
    request = exchange.request
    for expected_id, event in enumerate(exchange.answer, request.after + 1):
        if event.id != expected_id:
            return history.finding(
                f"A page of {printable(request.account)}'s feed skips or repeats an event.",
                expected=f"event {expected_id}",
                seen=f"event {event.id}",
            )
    return bool(exchange.answer)


@checks.rule(
    "handoff.owed",
    "A handoff carries an event from its account's feed that the transport has not yet accepted.",
    on=StartedHandoff,
)
def owed(history: History, started: StartedHandoff) -> Verdict:
    event, model = started.handoff.event, started.model
    if model and not model.accepted and _matches(event, model):
        return True
    where = f"A handoff for {printable(started.handoff.account)}"
    if model and model.accepted:
        repeated = _event_text(model, history.name(model.message))
        text = f"{where} repeats {repeated}, which was already accepted."
        return history.finding(text, model.message)
    return _wrong_event(history, where, model, event)


@checks.rule("handoff.completes", "A handoff is tried until the transport accepts it.", on=RunEnd)
def completes(history: History, _: RunEnd) -> Verdict:
    for account, feed in history.service.feeds.items():
        for model in feed:
            if not model.accepted:
                event = _event_text(model, history.name(model.message))
                text = f"{printable(account)}'s handoff of {event} was never accepted."
                return history.finding(text, model.message)
    return any(history.service.feeds.values())
