"""Keeping a tool's answer small enough that MCP clients do not cut it."""

from collections.abc import Iterable
from typing import TypeVar

import orjson

from messages.real import views
from messages.real.views import View

T = TypeVar("T")

PAGE_BYTES = 24_000  # Clients cut a result at about 25,000 tokens, and a token is a byte or more.
NOTICES_BYTES = 6_000
UNDELIVERED_NOTICES_BYTES = 1_000
PARTICIPANTS_BYTES = 10_000  # Each name is repeated under `names`, `ambiguous` and `engines`.
ENGINES_BYTES = 6_000
PAGE_ITEMS_MAX = 200
_RECEIPTS_MIN_BYTES = 2_000
_UNDELIVERED_NAMES_BYTES = 2_000


def first_page(items: Iterable[T], budget_bytes: int = PAGE_BYTES) -> list[T]:
    """The leading items that fit. It has at least one, so that a large item can be read."""
    page: list[T] = []
    for item in items:
        budget_bytes -= _size(item) + 1
        if page and budget_bytes < 0:
            break
        page.append(item)
    return page


def with_page_that_fits(listing: View) -> View:
    """A listing of messages or posts, with those that do not fit counted in `remaining`."""
    page = first_page(map(with_receipts_that_fit, listing["messages"]))
    return listing | views.page(page, len(listing["messages"]) + listing["remaining"])


def with_receipts_that_fit(message: View) -> View:
    message = shortened(message, "undelivered", _UNDELIVERED_NAMES_BYTES)
    if not message.get("receipts"):
        return message
    room_bytes = PAGE_BYTES - _size(message | {"receipts": []})
    return shortened(message, "receipts", max(room_bytes, _RECEIPTS_MIN_BYTES))


def shortened(view: View, field: str, budget_bytes: int = PAGE_BYTES) -> View:
    """Cut a list such as `receipts` to size, and count what was cut in `moreReceipts`."""
    items, counter = view.get(field, ()), f"more{field.capitalize()}"
    shown = first_page(items, budget_bytes)
    if cut := len(items) - len(shown):
        return view | {field: shown, counter: view.get(counter, 0) + cut}
    return view


def _size(item: object) -> int:
    return len(orjson.dumps(item))
