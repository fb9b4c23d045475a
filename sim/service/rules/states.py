"""Stored messages, and their states."""

from itertools import zip_longest
from typing import TYPE_CHECKING

from sim.checks import Answer, Catalogue, Finding
from sim.service.requests import GetHistory, SendMessage
from sim.service.rules.access import wrote_nothing
from sim.service.truth.conversations import MessageModel
from sim.service.truth.follow import Truth
from sim.service.truth.subjects import HistoryExchange, ReturnedMessage, SendExchange
from sim.service.wording import body_text, differences, joined, request_text, status_reason, when
from sim.text import quoted

if TYPE_CHECKING:
    from messages.service import Message

checks = Catalogue()

_RANKS = {"sent": 0, "delivered": 1, "read": 2}


@checks.rule(
    "store.once",
    "However often an account sends under one key, one message is stored, with the next free code.",
    on=SendMessage,
)
def once(truth: Truth, exchange: SendExchange) -> Answer:
    request, seen = exchange.request, exchange.answer
    model = truth.service.by_key[request.account, request.key]
    if (seen.conversation, seen.id) != (model.conversation, model.code):
        return truth.finding(
            f"{request_text(truth, request)} was answered with another message.",
            model,
            expected=f"code {model.code} in {quoted(model.conversation)}",
            seen=f"code {seen.id} in {quoted(seen.conversation)}",
        )
    return bool(exchange.effect.changed) or wrote_nothing(truth, exchange, "it is a repeat")


@checks.rule(
    "store.faithful",
    "A message is returned with its sender, its body unless deleted, and what it folds or is"
    " folded into.",
    on=ReturnedMessage,
)
def faithful(truth: Truth, returned: ReturnedMessage) -> Answer:
    seen, model = returned.seen, returned.model
    content = seen.sender, seen.body, seen.folds, seen.folded_into
    if content == (model.sender, model.body, model.folds, model.folded_into):
        return True
    one, other = differences(_content(model, seen.body), _content(seen, model.body))
    text = f"{truth.name(model)} was returned with the wrong content."
    text += "\nIts sender has deleted it." * (model.body is None)
    return truth.finding(text, model, expected=one, seen=other)


def _content(message: "Message | MessageModel", other_body: str | None) -> dict[str, str]:
    return {
        "sender": quoted(message.sender),
        "body": body_text(message.body, other_body),
        "folds": joined(message.folds) or "none",
        "folded into": message.folded_into or "none",
    }


@checks.rule(
    "store.history",
    "Every member, a late joiner too, can page through every message, oldest first.",
    on=GetHistory,
)
def history(truth: Truth, exchange: HistoryExchange) -> Answer:
    request = exchange.request
    messages = truth.service.conversations[request.conversation].messages
    end = int(request.before, 36) if request.before else len(messages)
    expected = [each.code for each in messages[max(0, end - request.limit) : end]]
    seen = [each.id for each in exchange.answer]
    for number, codes in enumerate(zip_longest(expected, seen), 1):
        if codes[0] != codes[1]:
            one, other = (
                f"{truth.name_at(request.conversation, code)} (code {code})"
                if code
                else "the end of the page"
                for code in codes
            )
            text = f"{request_text(truth, request)} gave the wrong item {number:,}."
            about = truth.find(request.conversation, codes[0] or codes[1])
            return truth.finding(text, about, expected=one, seen=other)
    return True


@checks.rule("state.advances", "A message's state never moves back.", on=ReturnedMessage)
def advances(truth: Truth, returned: ReturnedMessage) -> Answer:
    before, now = returned.earlier_status, returned.seen_status
    if before is None:
        return None
    return _RANKS[before] <= _RANKS[now] or truth.finding(
        f"{truth.name(returned.model)} went from {before} back to {now}.", returned.model
    )


@checks.rule(
    "state.read",
    "A message is Read exactly when each of its original recipients has sent a read receipt.",
    on=ReturnedMessage,
)
def read(truth: Truth, returned: ReturnedMessage) -> Answer:
    agreed = (returned.seen_status == "read") == (returned.expected_status == "read")
    return agreed or _wrong_status(truth, returned)


@checks.rule(
    "state.delivered",
    "A message is Delivered exactly when every recipient's handoff is accepted, or every"
    " recipient has sent a receipt.",
    on=ReturnedMessage,
)
def delivered(truth: Truth, returned: ReturnedMessage) -> Answer:
    seen, expected = returned.seen_status, returned.expected_status
    if "read" in (seen, expected):
        return None
    return seen == expected or _wrong_status(truth, returned)


@checks.rule(
    "state.stamps",
    "A message records the time at which it first reached each state.",
    on=ReturnedMessage,
)
def stamps(truth: Truth, returned: ReturnedMessage) -> Answer:
    message, model = returned.seen, returned.model
    seen = message.sent_at_ms, message.delivered_at_ms, message.read_at_ms
    expected = model.sent_ms, model.delivered_ms, model.read_ms
    if seen == expected:
        return True
    if returned.seen_status != returned.expected_status:
        return None
    one, other = differences(
        *(dict(zip(_RANKS, map(when, x), strict=True)) for x in (expected, seen))
    )
    text = f"{truth.name(model)} has the wrong time for a state."
    return truth.finding(text, model, expected=one, seen=other)


def _wrong_status(truth: Truth, returned: ReturnedMessage) -> Finding:
    model = returned.model
    text = f"{truth.name(model)} shows the wrong state.\n{status_reason(model)}"
    return truth.finding(text, model, expected=model.status, seen=str(returned.seen_status))
