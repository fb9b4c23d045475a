"""The calls that the command and the agents' tools share: typed input in, a view out."""

from collections.abc import Sequence
from typing import Unpack

from messages.engine import Engine
from messages.errors import Refused
from messages.handle import Handle, ListOptions
from messages.participant import EVERYONE
from messages.real import views
from messages.real.views import View
from messages.text import quoted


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
    return f"Somebody else goes by {quoted(name)} too. Nobody can send to it until one renames."


def ends_wait(me: Handle, *, chat: bool) -> bool:
    return bool(me.unread_count(chat=chat) or me.peek_undelivered())


def post(me: Handle, body: str) -> View:
    return {"id": me.post(_not_blank(body))}


def list_messages(engine: Engine, me: Handle, **options: Unpack[ListOptions]) -> View:
    page = me.page(**options)
    view = views.headers(page.headers)
    view |= views.page(view["messages"], len(page.headers) + page.remaining)
    names = () if page.headers else (options.get("sender"), options.get("to"))
    hints = [hint for name in names if name is not None and (hint := engine.name_hint(name))]
    return view | {"hint": " ".join(hints)} if hints else view


def receipts(engine: Engine, me: Handle, typed_id: str) -> View:
    message_id = me.full_id(typed_id)
    return views.receipts(engine.receipts_of(message_id), engine.more_receipts_of(message_id))


def _not_blank(body: str) -> str:
    if not body.strip():
        raise Refused("empty-body", "The body is empty, so nothing was sent.")
    return body
