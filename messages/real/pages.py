"""Keeping a tool's answer to a size that MCP clients pass on whole."""

from collections.abc import Iterable
from typing import TypeVar

import orjson

from messages.real.views import View

T = TypeVar("T")

PAGE_BYTES = 24_000  # Clients cut a result at about 25,000 tokens, and a token is a byte or more.
NOTICES_BYTES = 6_000
PAGE_ITEMS_MAX = 200
_RECEIPTS_MIN_BYTES = 2_000


def first_page(items: Iterable[T], budget_bytes: int = PAGE_BYTES) -> list[T]:
    """The leading items that fit. The first always does, or a large one could never be read."""
    page: list[T] = []
    for item in items:
        budget_bytes -= _size(item) + 1
        if page and budget_bytes < 0:
            break
        page.append(item)
    return page


def with_receipts_that_fit(message: View) -> View:
    """The message, with the receipts that would overfill a page counted instead."""
    if len(undelivered := message.get("undelivered", ())) > 1:
        listed = first_page(undelivered, _RECEIPTS_MIN_BYTES)
        left = len(undelivered) - len(listed)
        message = message | {"undelivered": listed} | ({"moreUndelivered": left} if left else {})
    if not (receipts := message.get("receipts")):
        return message
    room_bytes = PAGE_BYTES - _size(message | {"receipts": []})
    shown = first_page(receipts, max(room_bytes, _RECEIPTS_MIN_BYTES))
    more = message.get("moreReceipts", 0) + len(receipts) - len(shown)
    return message | {"receipts": shown} | ({"moreReceipts": more} if more else {})


def _size(item: object) -> int:
    return len(orjson.dumps(item))
