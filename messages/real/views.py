"""The calls' answers as JSON objects, for the command and for agents' tools alike."""

from collections.abc import Iterable
from typing import Any

from messages.answers import Chat, Header, Opened
from messages.engine import Engine
from messages.errors import Refused
from messages.message import DM_NOTE, Message
from messages.notices import Notice
from messages.participant import Participant
from messages.receipt import Receipt

View = dict[str, Any]


def participant(who: Participant) -> View:
    return dict(who.to_fields())


def roster(engine: Engine) -> View:
    everyone = engine.participants()
    here = {"engine": engine.name, "here": True, "names": _names(engine.local_participants())}
    others = [
        {"engine": name, "here": False, "names": []}
        | ({"names": _names(presence.participants), "clock": presence.clock_ms} if presence else {})
        for name, presence in sorted(engine.engines().items())
    ]
    return {
        "participants": [participant(each) for each in everyone.members],
        "names": everyone.names,
        "ambiguous": everyone.ambiguous,
        "engines": [here, *others],
    }


def headers(found: Iterable[Header]) -> View:
    listed = [_message(each, each.receipts) | {"read": each.read} for each in found]
    return {"messages": listed, "note": DM_NOTE}


def opened(found: Opened) -> View:
    return _message(found.message, found.receipts) | {"untrusted": True, "note": found.note}


def chat(found: Chat) -> View:
    posts = [_message(post, None) | {"untrusted": True} for post in found.posts]
    return {"messages": posts, "warning": found.warning}


def receipts(found: Iterable[Receipt]) -> View:
    return {
        "receipts": [
            _present({"name": r.name, "notifiedAt": r.notified_at_ms, "readAt": r.read_at_ms})
            for r in found
        ]
    }


def notice(found: Notice) -> View:
    return {
        "id": found.id,
        "from": found.sender,
        "firstLine": found.first_line,
        "chat": found.chat,
        "note": found.note,
    }


def failure(error: Refused | OSError) -> View:
    if isinstance(error, Refused):
        return problem(error.code, error.reason)
    reason = error.strerror or str(error)
    return problem("disk", f"{reason}: {error.filename}" if error.filename else reason)


def problem(code: str, message: str) -> View:
    return {"error": {"code": code, "message": message}}


def _message(m: Message | Header, its_receipts: Iterable[Receipt] | None) -> View:
    fields = {"id": m.id, "from": m.sender, "kind": m.kind, "account": m.account, "to": m.to}
    fields = _present(fields | {"at": m.at_ms, "replyTo": m.reply_to, "body": m.body})
    return fields if its_receipts is None else fields | receipts(its_receipts)


def _names(participants: Iterable[Participant]) -> list[str]:
    return sorted(each.name for each in participants)


def _present(fields: View) -> View:
    return {name: value for name, value in fields.items() if value is not None}
