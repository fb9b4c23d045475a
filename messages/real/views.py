"""The calls' answers as JSON objects, for the command and for agents' tools alike."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import attrs

from messages.answers import Header, Opened, Unread
from messages.delivery import Undelivered
from messages.disk import WorldGone
from messages.engine import Engine
from messages.errors import Refused
from messages.handle import Handle
from messages.message import CHAT_WARNING, DM_NOTE, Message
from messages.notices import Notice
from messages.participant import NAME_MAX_CHARS, Participant
from messages.real.state import StateUnusable
from messages.receipt import Receipt
from messages.text import printable
from messages.why import Explanation

View = dict[str, Any]  # a JSON object; docs/messages-command.md gives each one's fields

_SENDERS_SHOWN_MAX = 10
_KEY_MAX_CHARS = 200  # Another device's file may hold a key or an account of any length.
_PATH_MAX_CHARS = 4096


def participant(who: Participant) -> View:
    key, account = who.key[:_KEY_MAX_CHARS], who.account[:_KEY_MAX_CHARS]
    return {**who.to_fields(), "key": key, "account": account}


def participants(engine: Engine) -> list[View]:
    members, statuses = engine.participants().members, engine.statuses()
    return [
        participant(each)
        | _without_none({"listening": status.listening, "lastHeard": status.last_heard_ms})
        for each in members
        if (status := statuses.get(each.key))
    ]


def roster(engine: Engine) -> View:
    everyone = engine.participants()
    here = {"engine": engine.name, "here": True, "names": _names(engine.local_participants())}
    others = [
        {"engine": name, "here": False, "names": []}
        | ({"names": _names(presence.participants), "clock": presence.clock_ms} if presence else {})
        for name, presence in sorted(engine.engines().items())
    ]
    return {
        "participants": participants(engine),
        "names": everyone.names,
        "ambiguous": everyone.ambiguous,
        "engines": [here, *others],
    }


def headers(found: Iterable[Header]) -> View:
    listed = [_message(m) | _delivery(m) | {"read": m.read} for m in found]
    return {"messages": listed, "note": DM_NOTE}


def page(shown: Sequence[View], total: int) -> View:
    """Some messages of a listing, with how many follow and how to ask for them."""
    view = {"messages": shown, "remaining": total - len(shown)}
    return view | {"after": shown[-1]["id"]} if shown and total > len(shown) else view


def opened(found: Opened) -> View:
    return _message(found.message) | _delivery(found) | {"untrusted": True, "note": found.note}


def chat(posts: Iterable[Message]) -> View:
    listed = [_message(post) | {"untrusted": True} for post in posts]
    return {"messages": listed, "warning": CHAT_WARNING}


def receipts(found: Iterable[Receipt], more: int) -> View:
    listed = [
        _without_none({"name": r.name, "notifiedAt": r.notified_at_ms, "readAt": r.read_at_ms})
        for r in found
    ]
    return _without_none({"receipts": listed, "moreReceipts": more or None})


def explanation(found: Explanation) -> View:
    view: View = {"id": found.id, "state": found.state, "reason": found.reason}
    if message := found.message:
        view |= _without_none({"from": message.sender, "to": message.to})
    return view | {"participants": [attrs.asdict(each) for each in found.outcomes]}


def unread_mail(found: Unread) -> View:
    """Empty if nothing is unread."""
    if not found.messages and not found.posts:
        return {}
    largest = islice(found.senders.items(), _SENDERS_SHOWN_MAX)
    senders = {printable(name, NAME_MAX_CHARS): count for name, count in largest}
    counts = {"messages": found.messages, "posts": found.posts, "from": senders}
    others = found.messages - sum(senders.values())
    return {"unreadMail": _without_none(counts | {"fromOthers": others or None})}


def wait_outcome(me: Handle, *, chat: bool) -> View:
    total = me.unread_count(chat=chat)
    posts = {"unreadPosts": total - me.unread_count(chat=False)} if chat else {}
    failed = len(me.peek_undelivered())
    return {"timedOut": total + failed == 0} | posts | ({"undelivered": failed} if failed else {})


def notice(found: Notice) -> View:
    return {
        "id": found.id,
        "from": found.sender,
        "firstLine": found.first_line,
        "chat": found.chat,
        "note": found.note,
    }


def error_from(cause: Refused | OSError) -> View:
    if isinstance(cause, Refused):
        return error(cause.code, cause.reason)
    if isinstance(cause, WorldGone | StateUnusable):
        return error("world-gone" if isinstance(cause, WorldGone) else cause.code, str(cause))
    reason = cause.strerror or str(cause)
    if cause.filename:  # It may not be valid UTF-8, which JSON has to be.
        reason += f": {printable(str(cause.filename), _PATH_MAX_CHARS)}"
    return error("disk", reason)


def error(code: str, message: str) -> View:
    return {"error": {"code": code, "message": message}}


def _message(m: Message | Header) -> View:
    fields = {"id": m.id, "from": m.sender, "kind": m.kind, "account": m.account, "to": m.to}
    return _without_none(fields | {"at": m.at_ms, "replyTo": m.reply_to, "body": m.body})


def _delivery(m: Header | Opened) -> View:
    """The receipts and undelivered names of the caller's own message; empty for other messages."""
    if m.receipts is None:
        return {}
    return receipts(m.receipts, m.more_receipts) | {
        "undelivered": list(map(_undelivered, m.undelivered))
    }


def _undelivered(found: Undelivered) -> View:
    return _without_none({"name": found.name, "reason": found.reason, "resentAs": found.resent_as})


def _names(participants: Iterable[Participant]) -> list[str]:
    return sorted(each.name for each in participants)


def _without_none(fields: View) -> View:
    return {name: value for name, value in fields.items() if value is not None}
