"""Requests, states and values in words, for findings and for the story."""

from collections.abc import Iterable, Mapping
from itertools import zip_longest

from sim.scenario.values import time_text
from sim.service import requests
from sim.service.events import TroubleChanged
from sim.service.history.conversations import MessageModel
from sim.service.history.follow import History
from sim.service.requests import AnyRequest
from sim.text import printable, quoted

_EXCERPT_CHARS = 40


def joined(names: Iterable[str]) -> str:
    return ", ".join(map(printable, names))


def when(at_ms: int | None) -> str:
    return "never" if at_ms is None else f"at {time_text(at_ms)}"


def differences(expected: Mapping[str, str], seen: Mapping[str, str]) -> tuple[str, str]:
    """The expected and the seen fields as two texts, with only the fields that differ."""
    fields = [each for each in {**expected, **seen} if expected.get(each) != seen.get(each)]
    one, other = (
        "; ".join(f"{field}: {side.get(field, 'absent')}" for field in fields)
        for side in (expected, seen)
    )
    return one, other


def body_text(body: str | None, other: str | None) -> str:
    """A body, or as much of a long one as shows where it differs from another."""
    if body is None:
        return "none"
    if len(body) <= _EXCERPT_CHARS:
        return quoted(body)
    pairs = enumerate(zip_longest(body, other or ""))
    start = max(0, next((at for at, (a, b) in pairs if a != b), 0) - _EXCERPT_CHARS // 2)
    excerpt = quoted(body[start : start + _EXCERPT_CHARS])
    return f"{len(body):,} characters, with {excerpt} from character {start + 1:,}"


def subject_of(history: History, request: AnyRequest) -> MessageModel | AnyRequest | None:
    """The message that a request is about, if there is one."""
    if isinstance(request, requests.MessageRequest):
        return history.find(request.conversation, request.code)
    return request if request in history.names else None


def request_text(history: History, request: AnyRequest) -> str:
    """A request as a noun: "bo's read receipt for m1"."""
    who = printable(request.account)
    view = f" on behalf of {printable(request.viewing)}" if request.viewing else ""
    return f"{who}'s {_noun(history, request)}{view}"


def _noun(history: History, request: AnyRequest) -> str:
    where = quoted(request.conversation)
    code = request.code if isinstance(request, requests.MessageRequest) else None
    name = history.name_at(request.conversation, code)
    match request:
        case requests.SendMessage(folds=folds):
            return f"{'bundle' if folds else 'send of'} {history.name(request)}"
        case requests.ImportBacklog(count=count):
            return f"backlog of {count:,} in {where}"
        case requests.SetMembership(is_member=is_member):
            return f"{'addition to' if is_member else 'removal from'} {where}"
        case requests.DeleteMessage():
            return f"deletion of {name}"
        case requests.MarkOne(kind=kind):
            return f"{kind} receipt for {name}"
        case requests.MarkUpTo(kind=kind):
            return f"bulk {kind} receipt up to {name}"
        case requests.GetMessage():
            return f"fetch of {name}"
        case requests.GetReceipts():
            return f"fetch of the receipts for {name}"
        case requests.GetHistory():
            return f"fetch of the history of {where}"
        case requests.GetSummary():
            return f"fetch of the summary of {where}"
    return "fetch of the feed"


def status_reason(message: MessageModel) -> str:
    """Why a message has the status that it has, and no higher one."""
    recipients = message.recipients.items()
    if not recipients:
        return "It has no recipient, so it stays Sent."
    no_read = joined(name for name, each in recipients if not each.read_ms)
    if not no_read:
        return f"Every recipient has sent a read receipt: {joined(message.recipients)}."
    no_handoff = joined(name for name, each in recipients if not each.handed_ms)
    no_receipt = joined(name for name, each in recipients if not each.delivered_ms)
    if no_handoff and no_receipt:
        return (
            f"No handoff is accepted for {no_handoff}, and no receipt has come from {no_receipt}."
        )
    done = "Every recipient has sent a receipt" if no_handoff else "Every handoff is accepted"
    return f"{done}, but no read receipt has come from {no_read}."


def trouble_text(event: TroubleChanged) -> str:
    whose = f" handoffs for {printable(event.account)}" if event.account else ""
    return f"{printable(event.place)} is {event.trouble}{whose}"
