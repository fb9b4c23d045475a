"""Where two runs of one scenario first differ."""

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest

import attrs

from sim.kernel.trace import Event
from sim.text import printable

_BEFORE_CHARS, _SHOWN_CHARS = 60, 160

Details = Callable[[Event], Iterable[tuple[str, str]]]  # as a protocol's `details`


@attrs.frozen
class Difference:
    index: int  # of the event, in the first trace
    what: str
    first: str
    second: str


def first_difference(
    one: Sequence[Event], other: Sequence[Event], details: Details
) -> Difference | None:
    """Events are compared by their text, as a digest does. Each trace ends with its own `Ended`."""
    for index, (event, again) in enumerate(zip(one, other, strict=False)):
        if repr(event) == repr(again):
            continue
        parts = ([*details(e), (f"the event {type(e).__name__}", repr(e))] for e in (event, again))
        pairs = zip_longest(*parts, fillvalue=("", ""))
        (what, first), (other_what, second) = next(pair for pair in pairs if pair[0] != pair[1])
        if what != other_what:
            return Difference(index, "what it did next", printable(what), printable(other_what))
        at = next(at for at, (a, b) in enumerate(zip_longest(first, second)) if a != b)
        start = max(0, at - _BEFORE_CHARS)
        ellipsis = "…" if start else ""
        excerpts = (ellipsis + printable(text[start:], _SHOWN_CHARS) for text in (first, second))
        return Difference(index, what, *excerpts)
    return None
