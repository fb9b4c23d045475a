"""Checks of input. They read nothing stored, so their refusals reveal nothing stored."""

from collections.abc import Mapping

import attrs

from messages.service import limits
from messages.service.errors import invalid, too_large
from messages.service.values import Send, State


def name(value: object, what: str) -> str:
    if isinstance(value, str) and 0 < len(value) <= limits.NAME_MAX_CHARS and value.isprintable():
        return value
    raise invalid(f"{what} must be 1 to {limits.NAME_MAX_CHARS} printable characters")


def address(value: object) -> None:
    """A conversation's name, or `c:NAME`. The `c:` does not count towards the length limit."""
    if isinstance(value, str) and value.startswith("c:") and value != "c:":
        value = value.removeprefix("c:")
    name(value, "conversation")


def names(values: object, what: str, count_max: int) -> tuple[str, ...]:
    if not isinstance(values, (list, tuple)) or not 0 < len(values) <= count_max:
        raise invalid(f"{what} must be a list of 1 to {count_max} items")
    checked = tuple(name(value, f"each of {what}") for value in values)
    if len(set(checked)) < len(checked):
        raise invalid(f"{what} must not repeat")
    return checked


def integer(value: object, what: str, low: int, high: int = 2**63 - 1) -> int:
    if isinstance(value, int) and not isinstance(value, bool) and low <= value <= high:
        return value
    raise invalid(f"{what} must be an integer from {low} to {high}")


def page_size(value: object) -> int:
    return integer(value, "limit", 1, limits.PAGE_MAX)


def body(value: object) -> None:
    if not isinstance(value, str) or not value:
        raise invalid("body must be text, and not empty")
    try:
        size_bytes = len(value.encode())
    except UnicodeEncodeError:
        raise invalid("body is not valid Unicode: it holds a lone surrogate") from None
    if size_bytes > limits.BODY_MAX_BYTES:
        raise too_large(f"body is {size_bytes} bytes; the limit is {limits.BODY_MAX_BYTES}")


def folds(value: object) -> tuple[str, ...]:
    return () if value in ((), []) else names(value, "folds", limits.FOLDS_MAX)


def send(request: object) -> Send:
    """The request, with its folds as a tuple."""
    if not isinstance(request, Send):
        raise invalid("the request must be a Send")
    name(request.account, "account")
    address(request.conversation)
    name(request.key, "key")
    body(request.body)
    codes = folds(request.folds)
    return request if codes == request.folds else attrs.evolve(request, folds=codes)


def kind(value: object) -> State:
    if isinstance(value, str) and value in (State.DELIVERED, State.READ):
        return State(value)
    raise invalid("kind must be 'delivered' or 'read'")


def device(value: object, kind: State) -> str | None:
    return None if value is None and kind is State.READ else name(value, "device")


@attrs.frozen
class BulkRequest:
    kind: State
    up_to: str
    device: str


def bulk(request: object) -> BulkRequest:
    """What a bulk receipt's JSON body asks for."""
    if not isinstance(request, Mapping) or not isinstance(data := request.get("data"), Mapping):
        raise invalid("the request must be an object whose 'data' is an object")
    if request.get("type") not in ("receipts.delivered", "receipts.read"):
        raise invalid("type must be 'receipts.delivered' or 'receipts.read'")
    return BulkRequest(
        State(request["type"].removeprefix("receipts.")),
        name(data.get("up_to"), "up_to"),
        name("bulk" if data.get("device_id") is None else data["device_id"], "device_id"),
    )
