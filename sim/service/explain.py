"""Requests and ticks in words, for findings and for the story."""

from collections.abc import Iterable

from sim.service import requests
from sim.service.requests import Request
from sim.service.truth.follow import Truth
from sim.service.truth.posts import Post
from sim.text import printable, quoted


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(printable, names))


def subject_of(truth: Truth, request: Request) -> Post | Request | None:
    """The message that a request is about, if there is one."""
    if isinstance(request, requests.OnMessage):
        return truth.post(request.conversation, request.code)
    return request if request in truth.names else None


def asked(truth: Truth, request: Request) -> str:
    """A request as a noun: "bo's read receipt for m1"."""
    who = printable(request.account)
    view = f" on behalf of {printable(request.viewing)}" if request.viewing else ""
    return f"{who}'s {_noun(truth, request)}{view}"


def _noun(truth: Truth, request: Request) -> str:
    where = quoted(request.conversation)
    code = request.code if isinstance(request, requests.OnMessage) else None
    name = truth.name_at(request.conversation, code)
    match request:
        case requests.Store(folds=folds):
            return f"{'bundle' if folds else 'send of'} {truth.name(request)}"
        case requests.Import(count=count):
            return f"backlog of {count:,} in {where}"
        case requests.Enrol(member=member):
            return f"{'joining' if member else 'leaving'} of {where}"
        case requests.Erase():
            return f"deletion of {name}"
        case requests.Mark(kind=kind):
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


def standing(post: Post) -> str:
    """Why a message has the status that it has, and no higher."""
    everyone = post.recipients.items()
    if not everyone:
        return "It has no recipient, so it stays Sent."
    unread = listed(name for name, each in everyone if not each.read_ms)
    if not unread:
        return f"Every recipient has said that they read it: {listed(post.recipients)}."
    unhanded = listed(name for name, each in everyone if not each.handed_ms)
    silent = listed(name for name, each in everyone if not each.delivered_ms)
    if unhanded and silent:
        return f"No handoff is accepted for {unhanded}, and no receipt has come from {silent}."
    done = "recipient has acknowledged it" if unhanded else "handoff is accepted"
    return f"Every {done}, but no read receipt has come from {unread}."
