"""The calls that the command and the agents' tools share. They take what a user typed."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Unpack

import attrs

from messages.disk import WorldGone
from messages.engine import Engine
from messages.errors import Refused
from messages.handle import Handle, ListOptions
from messages.message import Message
from messages.participant import EVERYONE
from messages.real import views
from messages.real.views import View
from messages.text import quoted


@attrs.frozen
class MarkingAnswer:
    """An answer whose messages are to be marked read, but only once it has reached the reader."""

    view: View
    reader: Handle
    messages: Sequence[Message]


def send(
    engine: Engine, me: Handle, to: str | Sequence[str], body: str, reply_to: str | None
) -> View:
    """The new id, and for each recipient whether it is listening."""
    recipients = _recipients(engine, me, engine.resolve(to))
    answered = None if reply_to is None else me.full_id(reply_to)
    return {"id": me.send(to, _not_blank(body), answered), "recipients": recipients}


def resend(engine: Engine, me: Handle, typed_id: str) -> View:
    second_id = me.resend(me.full_id(typed_id))
    return {
        "id": second_id,
        "recipients": _recipients(engine, me, me.peek(second_id).message.names),
    }


def _recipients(engine: Engine, me: Handle, names: str | Sequence[str]) -> list[View]:
    mine = me.me().key
    return [
        {key: each[key] for key in ("name", "listening", "lastHeard") if key in each}
        for each in views.participants(engine)
        if each["key"] != mine and (names == EVERYONE or each["name"] in names)
    ]


def shared_name_warning(engine: Engine, me: Handle) -> str | None:
    if (name := me.me().name) not in engine.participants().ambiguous:
        return None
    return f"Somebody else goes by {quoted(name)} too. Sends to it fail until one of you renames."


def has_mail(me: Handle, *, chat: bool) -> bool:
    """Whether a wait is over: there is unread mail, or a message has turned out undelivered."""
    with suppress(WorldGone):  # The wait goes on until the world is back.
        return bool(me.unread_count(chat=chat) or me.peek_undelivered())
    return False


def post(me: Handle, body: str) -> View:
    return {"id": me.post(_not_blank(body))}


def list_messages(engine: Engine, me: Handle, **options: Unpack[ListOptions]) -> View:
    if after := options.get("after"):
        options["after"] = me.full_id(after)
    page = me.page(**options)
    view = views.headers(page.headers)
    view |= views.page(view["messages"], len(page.headers) + page.remaining)
    names = () if page.headers else (options.get("sender"), options.get("to"))
    hints = [hint for name in names if name is not None and (hint := engine.name_hint(name))]
    return view | {"hint": " ".join(hints)} if hints else view


def read(me: Handle, typed_id: str) -> MarkingAnswer:
    opened = me.peek(me.full_id(typed_id))
    return MarkingAnswer(views.opened(opened), me, [opened.message])


def read_chat(
    me: Handle, since_ms: int | None, after: str | None, limit: int | None
) -> MarkingAnswer:
    posts = me.peek_chat(since_ms, after=after and me.full_id(after, chat=True)).posts
    view = views.chat(posts[:limit])
    return MarkingAnswer(view | views.page(view["messages"], len(posts)), me, posts[:limit])


def mark_read(me: Handle, ids: Iterable[str]) -> View:
    me.mark_read(distinct := dict.fromkeys(ids))
    return {"marked": len(distinct)}


def unread(me: Handle, typed_id: str) -> View:
    me.unread(message_id := me.full_id(typed_id))
    return {"id": message_id}


def receipts(engine: Engine, me: Handle, typed_id: str) -> View:
    message_id = me.full_id(typed_id)
    return views.receipts(engine.receipts_of(message_id), engine.more_receipts_of(message_id))


def _not_blank(body: str) -> str:
    if not body.strip():
        raise Refused("empty-body", "The body is empty, so nothing was sent.")
    return body
