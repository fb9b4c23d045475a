"""The JSON that the server and the client exchange."""

from typing import Any, TypeAlias

import attrs

from messages.service import Message

Json: TypeAlias = dict[str, Any]

DEFAULT_PORT = 8737


def message_to_json(message: Message) -> Json:
    return attrs.asdict(message, recurse=False) | {"message_state": message.status}


def error_to_json(status: int | None, code: str, detail: str) -> Json:
    return {"error": {"status": status, "code": code, "message": detail}}
