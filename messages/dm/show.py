"""Answers as lines of text. All pass through `printable`, so none can steer a terminal."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable

from messages.dm.wire import Json
from messages.service import limits
from messages.text import printable

_SYMBOLS = {"waiting": "◷", "sent": "✓", "delivered": "✓✓", "read": "✓✓", "failed": "!"}
_LINE_MAX = 8 * limits.BODY_MAX_BYTES  # characters: enough never to cut a message


def emit(options: Namespace, answer: Json, lines: Iterable[str]) -> None:
    # Unlike orjson, json keeps to ASCII, so C1 control characters are escaped too.
    shown = [json.dumps(answer)] if options.json else [printable(x, _LINE_MAX) for x in lines]
    print("".join(f"{line}\n" for line in shown), end="", flush=True)


def note(text: str) -> None:
    print(f"dm: {printable(text, 1000)}", file=sys.stderr)


def ticks(state: str) -> str:
    return f"{_SYMBOLS[state]} {state.capitalize()}"


def message(body: Json) -> str:
    """A stored message or, without an id, an entry of the outbox."""
    state = ticks(body["message_state"])
    if "id" in body:
        return f"{body['conversation']} {body['id']}  {state}  {body['sender']}: {_text(body)}"
    reason = f"  ({body['error']['message']})" if "error" in body else ""
    return f"{body['conversation']} {body['key']}  {state}  {printable(body['body'], 40)}{reason}"


def event(body: Json) -> str:
    start = f"{body['type']} {body['conversation']} {body['message_id']}"
    if body["type"] == "message_status":
        return f"{start}  {ticks(body['status'])}"
    return f"{start}  {body['sender']}: {_text(body)}"


def summary(body: Json) -> str:
    status = body["last_message_status"]
    return f"{body['conversation']}  {unread(body)}" + (f"  {ticks(status)}" if status else "")


def unread(body: Json) -> str:
    count = body["unread_count"]
    return f"{count if count < limits.UNREAD_MAX else '999+'} unread"


def _text(body: Json) -> str:
    return "(deleted)" if body["body"] is None else str(body["body"])
