"""Receipts, single and in bulk, and the summaries that are made from them."""

from sim.checks import Catalogue, Verdict
from sim.service.history.conversations import UNREAD_CAP, ConversationModel
from sim.service.history.follow import History
from sim.service.history.subjects import (
    AnyExchange,
    BulkExchange,
    ReceiptsExchange,
    SummaryExchange,
)
from sim.service.requests import GetReceipts, GetSummary, MarkOne, MarkUpTo
from sim.service.rules.access import check_no_write
from sim.service.wording import differences, request_text, subject_of, when
from sim.text import printable, quoted

checks = Catalogue()


@checks.rule(
    "receipt.repeat",
    "A receipt changes nothing if any device of the account has already sent the same receipt or"
    " a read receipt.",
    on=[MarkOne, MarkUpTo],
)
def repeat(history: History, exchange: AnyExchange) -> Verdict:
    if exchange.effect.changed or exchange.effect.moved_last_read:
        return None
    return check_no_write(history, exchange, "it had nothing new to mark")


@checks.rule(
    "receipt.recorded",
    "The service keeps each recipient's first receipt of each kind, and read implies delivered."
    " The sender sees every receipt, and a recipient only its own.",
    on=GetReceipts,
)
def recorded(history: History, exchange: ReceiptsExchange) -> Verdict:
    request = exchange.request
    message = history.service.message_of(request)
    seen = [(r.account, r.device, r.delivered_at_ms, r.read_at_ms) for r in exchange.answer]
    expected = [
        (account, each.device, each.delivered_ms, each.read_ms)
        for account, each in message.recipients.items()
        if request.reader in (message.sender, account)
    ]
    if seen == expected:
        return True
    one, other = differences(_receipt_fields(expected), _receipt_fields(seen))
    text = f"{request_text(history, request)} gave the wrong receipts."
    return history.finding(text, message, expected=one, seen=other)


def _receipt_fields(rows: list[tuple[str, str | None, int | None, int | None]]) -> dict[str, str]:
    fields = {"recipients": ", ".join(printable(row[0]) for row in rows) or "none"}
    for account, device, delivered_ms, read_ms in rows:
        fields[f"{account}'s device"] = quoted(device) if device else "none"
        fields[f"delivered to {account}"] = when(delivered_ms)
        fields[f"read by {account}"] = when(read_ms)
    return fields


@checks.rule(
    "bulk.singles",
    "A bulk receipt does what a single receipt for each message would, for the newest 5,000.",
    on=MarkUpTo,
)
def singles(history: History, exchange: BulkExchange) -> Verdict:
    expected, seen = exchange.effect.changed, exchange.answer["updated"]
    return seen == expected or history.finding(
        f"{request_text(history, exchange.request)} marked the wrong number of messages.",
        subject_of(history, exchange.request),
        expected=f"{expected:,} marked",
        seen=f"{seen:,} marked",
    )


@checks.rule(
    "summary.unread",
    "The unread count is the number of messages sent to the account that are not read, deleted"
    " or folded. It stops at 1,000.",
    on=[GetSummary, MarkUpTo],
)
def unread(history: History, exchange: "SummaryExchange | BulkExchange") -> Verdict:
    answer = exchange.answer
    expected = _conversation(history, exchange).unread(exchange.request.reader, UNREAD_CAP)
    seen = answer["unread_count"] if isinstance(answer, dict) else answer.unread_count
    return seen == expected or history.finding(
        f"{request_text(history, exchange.request)} gave the wrong unread count.",
        expected=f"{expected:,} unread",
        seen=f"{seen:,} unread",
    )


@checks.rule(
    "summary.last-read",
    "The last read message is the newest that the account has marked read, even if it was sent"
    " before the account joined.",
    on=[GetSummary, MarkUpTo],
)
def last_read(history: History, exchange: "SummaryExchange | BulkExchange") -> Verdict:
    request, answer = exchange.request, exchange.answer
    expected = _conversation(history, exchange).last_read(request.reader)
    seen = (
        answer["last_read_message_id"] if isinstance(answer, dict) else answer.last_read_message_id
    )
    if seen == expected:
        return True
    one, other = (
        history.name_at(request.conversation, code) + f" (code {code})" * bool(code)
        for code in (expected, seen)
    )
    text = f"{request_text(history, request)} gave the wrong last read message."
    about = history.find(request.conversation, expected or seen or "")
    return history.finding(text, about, expected=one, seen=other)


@checks.rule(
    "summary.last-status",
    "A summary shows the state of the account's own newest message.",
    on=GetSummary,
)
def last_status(history: History, exchange: SummaryExchange) -> Verdict:
    expected = _conversation(history, exchange).last_status(exchange.request.reader)
    seen = exchange.answer.last_message_status
    return seen == expected or history.finding(
        f"{request_text(history, exchange.request)} gave the wrong state for the newest message.",
        expected=expected or "no state",
        seen=str(seen or "no state"),
    )


def _conversation(history: History, exchange: AnyExchange) -> ConversationModel:
    return history.service.conversations[exchange.request.conversation]
