"""Receipts, single and in bulk, and the summaries that are drawn from them."""

from typing import Any

from sim.checks import Answer, Catalogue
from sim.service.explain import asked, listed, subject_of
from sim.service.requests import GetReceipts, GetSummary, Mark, MarkUpTo
from sim.service.rules.access import wrote_nothing
from sim.service.rules.states import times
from sim.service.truth.follow import Truth
from sim.service.truth.posts import UNREAD_CAP, Conversation
from sim.service.truth.subjects import Exchange

checks = Catalogue()


@checks.rule(
    "receipt.repeat",
    "A receipt that is no news changes nothing, from whichever device it comes.",
    on=[Mark, MarkUpTo],
)
def repeat(truth: Truth, exchange: Exchange) -> Answer:
    is_news = exchange.effect.changed or exchange.effect.read_further
    return None if is_news else wrote_nothing(truth, exchange, "it is no news")


@checks.rule(
    "receipt.recorded",
    "Each recipient's first word is kept, read implies delivered, and only the sender sees all.",
    on=GetReceipts,
)
def recorded(truth: Truth, exchange: Exchange) -> Answer:
    request = exchange.request
    post = _conversation(truth, exchange).posts[int(request.code, 36)]
    seen = [(r.account, r.device, r.delivered_at_ms, r.read_at_ms) for r in exchange.answer]
    wanted = [
        (account, each.device, each.delivered_ms, each.read_ms)
        for account, each in post.recipients.items()
        if request.reader in (post.sender, account)
    ]
    if seen == wanted:
        return True
    sides = [
        listed(f"{who} on {device} ({times(*stamps)})" for who, device, *stamps in side) or "none"
        for side in (wanted, seen)
    ]
    text = f"{asked(truth, request)} gave the wrong receipts."
    return truth.finding(text, post, wanted=sides[0], seen=sides[1])


@checks.rule(
    "bulk.singles",
    "A bulk receipt does what single ones would, for the newest 5,000 messages that lack one.",
    on=MarkUpTo,
)
def singles(truth: Truth, exchange: Exchange) -> Answer:
    wanted, seen = exchange.effect.changed, exchange.answer["updated"]
    return seen == wanted or truth.finding(
        f"{asked(truth, exchange.request)} marked the wrong number of messages.",
        subject_of(truth, exchange.request),
        wanted=wanted,
        seen=seen,
    )


@checks.rule(
    "summary.unread",
    "The unread count is of live, unfolded messages that await the account's receipt, up to 1,000.",
    on=[GetSummary, MarkUpTo],
)
def unread(truth: Truth, exchange: Exchange) -> Answer:
    wanted = min(_conversation(truth, exchange).unread(exchange.request.reader), UNREAD_CAP)
    seen = _field(exchange, "unread_count")
    return seen == wanted or truth.finding(
        f"{asked(truth, exchange.request)} gave the wrong unread count.", wanted=wanted, seen=seen
    )


@checks.rule(
    "summary.last-read",
    "The last read message is the newest that has the account's read receipt, history included.",
    on=[GetSummary, MarkUpTo],
)
def last_read(truth: Truth, exchange: Exchange) -> Answer:
    request = exchange.request
    wanted = _conversation(truth, exchange).last_read(request.reader)
    seen = _field(exchange, "last_read_message_id")
    return seen == wanted or truth.finding(
        f"{asked(truth, request)} gave the wrong last read message.",
        wanted=truth.name_at(request.conversation, wanted),
        seen=truth.name_at(request.conversation, seen),
    )


@checks.rule(
    "summary.last-status",
    "A summary shows the ticks of the account's own newest message.",
    on=GetSummary,
)
def last_status(truth: Truth, exchange: Exchange) -> Answer:
    wanted = _conversation(truth, exchange).last_status(exchange.request.reader)
    seen = exchange.answer.last_message_status
    return seen == wanted or truth.finding(
        f"{asked(truth, exchange.request)} gave the wrong last status.",
        wanted=wanted or "null",
        seen=seen or "null",
    )


def _conversation(truth: Truth, exchange: Exchange) -> Conversation:
    return truth.ledger.conversations[exchange.request.conversation]


def _field(exchange: Exchange, name: str) -> Any:
    """A bulk receipt is answered with a JSON body, and a summary with a record."""
    answer = exchange.answer
    return answer[name] if isinstance(answer, dict) else getattr(answer, name)
