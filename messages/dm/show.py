"""Answers as lines of text."""

from argparse import Namespace
from collections.abc import Iterable

from messages.cli.terminal import json_line, print_lines, print_to_stderr
from messages.dm.routes import Json
from messages.service import limits
from messages.text import printable

_SYMBOLS = {"waiting": "◷", "sent": "✓", "delivered": "✓✓", "read": "✓✓", "failed": "!"}
_TICKS = {state: f"{symbol} {state.capitalize()}" for state, symbol in _SYMBOLS.items()}


def emit(options: Namespace, answer: Json, lines: Iterable[str]) -> None:
    print_lines([json_line(answer)] if options.json else lines)


def note(text: str) -> None:
    print_to_stderr(f"dm: {printable(text, 1000)}")


def message(body: Json) -> str:
    """A stored message or, without an id, an entry of the outbox."""
    state = _TICKS[body["message_state"]]
    if "id" in body:
        return f"{body['conversation']} {body['id']}  {state}  {body['sender']}: {_text(body)}"
    reason = f"  ({body['error']['message']})" if "error" in body else ""
    return f"{body['conversation']} {body['key']}  {state}  {printable(body['body'], 40)}{reason}"


def event(body: Json) -> str:
    start = f"{body['type']} {body['conversation']} {body['message_id']}"
    if body["type"] == "message_status":
        return f"{start}  {_TICKS[body['status']]}"
    return f"{start}  {body['sender']}: {_text(body)}"


def summary(body: Json) -> str:
    status = body["last_message_status"]
    return f"{body['conversation']}  {unread(body)}" + (f"  {_TICKS[status]}" if status else "")


def unread(body: Json) -> str:
    count = body["unread_count"]
    return f"{count if count < limits.UNREAD_MAX else '999+'} unread"


def _text(body: Json) -> str:
    return "(deleted)" if body["body"] is None else str(body["body"])
