"""Stored messages, and their states."""

from itertools import zip_longest
from operator import attrgetter
from typing import TYPE_CHECKING

from sim.checks import Catalogue, Finding, Verdict
from sim.service.history.conversations import MessageModel
from sim.service.history.follow import History
from sim.service.history.subjects import HistoryExchange, ReturnedMessage, SendExchange
from sim.service.requests import GetHistory, SendMessage
from sim.service.rules.access import check_no_write
from sim.service.wording import body_text, differences, joined, request_text, status_reason, when
from sim.text import quoted

if TYPE_CHECKING:
    from messages.service import Message

checks = Catalogue()

_RANKS = {"sent": 0, "delivered": 1, "read": 2}
_content = attrgetter("conversation", "sender", "body", "folds", "folded_into")


@checks.rule(
    "store.once",
    "All of an account's sends under one key store one message, which gets the next free code.",
    on=SendMessage,
)
def once(history: History, exchange: SendExchange) -> Verdict:
    request, seen = exchange.request, exchange.answer
    model = history.service.by_key[request.account, request.key]
    if (seen.conversation, seen.id) != (model.conversation, model.code):
        return history.finding(
            f"{request_text(history, request)} was answered with another message.",
            model,
            expected=f"code {model.code} in {quoted(model.conversation)}",
            seen=f"code {seen.id} in {quoted(seen.conversation)}",
        )
    return bool(exchange.effect.changed) or check_no_write(history, exchange, "it is a repeat")


@checks.rule(
    "store.faithful",
    "A message is returned with the right code, sender, body and bundle fields. A deleted message"
    " has no body.",
    on=ReturnedMessage,
)
def faithful(history: History, returned: ReturnedMessage) -> Verdict:
    seen, model = returned.seen, returned.model
    if seen.id == model.code and _content(seen) == _content(model):
        return True
    one, other = differences(
        _fields(model, model.code, seen.body), _fields(seen, seen.id, model.body)
    )
    text = f"{history.name(model)} was returned with the wrong content."
    text += "\nIts sender has deleted it." * (model.body is None)
    return history.finding(text, model, expected=one, seen=other)


def _fields(message: "Message | MessageModel", code: str, other_body: str | None) -> dict[str, str]:
    return {
        "conversation": quoted(message.conversation),
        "code": code,
        "sender": quoted(message.sender),
        "body": body_text(message.body, other_body),
        "folds": joined(message.folds) or "none",
        "folded into": message.folded_into or "none",
    }


@checks.rule(
    "store.history",
    "Every member, even one that joined late, can page through every message, oldest first.",
    on=GetHistory,
)
def paging(history: History, exchange: HistoryExchange) -> Verdict:
    request = exchange.request
    messages = history.service.conversations[request.conversation].messages
    end = int(request.before, 36) if request.before else len(messages)
    expected = [each.code for each in messages[max(0, end - request.limit) : end]]
    seen = [each.id for each in exchange.answer]
    for number, codes in enumerate(zip_longest(expected, seen), 1):
        if codes[0] != codes[1]:
            one, other = (
                f"{history.name_at(request.conversation, code)} (code {code})"
                if code
                else "the end of the page"
                for code in codes
            )
            text = f"{request_text(history, request)} has the wrong message in place {number:,}."
            about = history.find(request.conversation, codes[0] or codes[1])
            return history.finding(text, about, expected=one, seen=other)
    return True


@checks.rule("state.advances", "A message's state never moves back.", on=ReturnedMessage)
def advances(history: History, returned: ReturnedMessage) -> Verdict:
    before, now = returned.earlier_status, returned.seen_status
    if before is None:
        return None
    if _RANKS[before] <= _RANKS[now]:
        return True
    text = f"{history.name(returned.model)} went from {before} back to {now}."
    return history.finding(text, returned.model)


@checks.rule(
    "state.read",
    "A message is Read exactly when each of its original recipients has sent a read receipt.",
    on=ReturnedMessage,
)
def read(history: History, returned: ReturnedMessage) -> Verdict:
    agreed = (returned.seen_status == "read") == (returned.expected_status == "read")
    return agreed or _wrong_status(history, returned)


@checks.rule(
    "state.delivered",
    "A message is Delivered exactly when every recipient's handoff is accepted, or every"
    " recipient has sent a receipt.",
    on=ReturnedMessage,
)
def delivered(history: History, returned: ReturnedMessage) -> Verdict:
    seen, expected = returned.seen_status, returned.expected_status
    if "read" in (seen, expected):
        return None
    return seen == expected or _wrong_status(history, returned)


@checks.rule(
    "state.stamps",
    "A message records the time at which it first reached each state.",
    on=ReturnedMessage,
)
def stamps(history: History, returned: ReturnedMessage) -> Verdict:
    message, model = returned.seen, returned.model
    seen = message.sent_at_ms, message.delivered_at_ms, message.read_at_ms
    expected = model.sent_ms, model.delivered_ms, model.read_ms
    if seen == expected:
        return True
    if returned.seen_status != returned.expected_status:
        return None
    by_state = (dict(zip(_RANKS, map(when, each), strict=True)) for each in (expected, seen))
    one, other = differences(*by_state)
    text = f"{history.name(model)} has the wrong time for a state."
    return history.finding(text, model, expected=one, seen=other)


def _wrong_status(history: History, returned: ReturnedMessage) -> Finding:
    model = returned.model
    text = f"{history.name(model)} shows the wrong state.\n{status_reason(model)}"
    return history.finding(text, model, expected=model.status, seen=str(returned.seen_status))
