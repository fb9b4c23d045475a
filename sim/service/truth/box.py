"""One device's outbox as it ought to be."""

from typing import TYPE_CHECKING

import attrs

from sim.service.events import Decide, Finish
from sim.service.requests import OFFLINE, Refusal, Store
from sim.service.truth.grounds import Ground, against_content

if TYPE_CHECKING:
    from messages.service import Attempt

ATTEMPTS = 5
NEVER_MS = 2**62
_PAUSES_MS = (1000, 2000, 4000, 8000)


@attrs.define(eq=False)
class Item:
    request: Store
    earliest_ms: int  # the window in which its next attempt, or the time-out, is due
    latest_ms: int
    used: int = 0
    flight: "Attempt | None" = None
    failure: str | None = None  # why it is Failed

    @property
    def state(self) -> str:
        return "failed" if self.failure else "waiting"


class Box:
    def __init__(self, device: str) -> None:
        self.device = device
        self.items: dict[str, Item] = {}  # by key, oldest first
        self.moves: list[tuple[Item, str]] = []  # each with what befell it, until taken
        self._lines: dict[str, dict[str, Item]] = {}  # the same, by conversation
        self._flights: dict[str, Item] = {}  # by conversation
        self._tried: dict[int, Item] = {}  # by the id that its attempts carry

    def head(self, conversation: str) -> Item | None:
        """The message whose turn it is."""
        waiting = (each for each in self._lines.get(conversation, {}).values() if not each.failure)
        return self._flights.get(conversation) or next(waiting, None)

    def heads(self) -> list[Item]:
        return [head for conversation in self._lines if (head := self.head(conversation))]

    def queue(self, request: Store, now_ms: int) -> Ground | None:
        if ground := against_content(request):
            return ground
        if held := self.items.get(request.key):
            return None if held.request == request else Ground.KEY_TAKEN
        item = self.items[request.key] = Item(request, now_ms, now_ms)
        self._lines.setdefault(request.conversation, {})[request.key] = item
        self.moves.append((item, "queued"))
        return None

    def decide(self, deed: Decide, now_ms: int) -> Ground | None:
        if (item := self.items.get(deed.key)) is None:
            return Ground.NOT_QUEUED
        if not item.failure:
            return Ground.NOT_FAILED
        if deed.choice == "retry":
            item.failure, item.used, item.earliest_ms, item.latest_ms = None, 0, now_ms, now_ms
        else:
            self._remove(item)
        self.moves.append((item, deed.choice))
        return None

    def time_out(self, now_ms: int) -> None:
        for item in list(self._flights.values()):
            if item.latest_ms <= now_ms:
                self.moves.append((item, "timed out"))
                self._miss(item, item.latest_ms, "no answer came")

    def begin(self, attempt: "Attempt") -> None:
        if item := self.items.get(attempt.request.key):
            self._flights[item.request.conversation] = self._tried[attempt.entry_id] = item
            item.flight, item.used = attempt, item.used + 1
            item.earliest_ms = item.latest_ms = attempt.deadline_ms

    def finish(self, deed: Finish, now_ms: int) -> None:
        item, outcome = self._tried.get(deed.attempt.entry_id), deed.outcome
        if item is None or self.items.get(item.request.key) is not item:
            return
        if not isinstance(outcome, Refusal):
            self.moves.append((item, "answered"))
            self._remove(item)
        elif item.flight != deed.attempt:
            self.moves.append((item, "stale"))
        elif outcome == OFFLINE:
            self._give_back(item, now_ms)
        else:
            self._miss(item, now_ms, outcome.detail, for_good=outcome.status is not None)

    def disconnect(self, now_ms: int) -> None:
        for item in list(self._flights.values()):
            self.moves.append((item, "cut off"))
            self._give_back(item, now_ms)

    def reconnect(self, now_ms: int) -> None:
        for item in self.items.values():
            if not item.flight:
                item.earliest_ms = item.latest_ms = now_ms

    def _give_back(self, item: Item, now_ms: int) -> None:
        self._land(item)
        item.used, item.earliest_ms, item.latest_ms = item.used - 1, now_ms, NEVER_MS

    def _miss(self, item: Item, at_ms: int, why: str, *, for_good: bool = False) -> None:
        self._land(item)
        if for_good or item.used >= ATTEMPTS:
            item.failure = f"it was refused: {why}" if for_good else f"after five attempts, {why}"
            self.moves.append((item, "refused" if for_good else "exhausted"))
        else:
            pause_ms = _PAUSES_MS[item.used - 1]
            item.earliest_ms, item.latest_ms = at_ms + pause_ms, at_ms + pause_ms * 6 // 5

    def _land(self, item: Item) -> None:
        item.flight = None
        if self._flights.get(item.request.conversation) is item:
            del self._flights[item.request.conversation]

    def _remove(self, item: Item) -> None:
        self._land(item)
        del self.items[item.request.key], self._lines[item.request.conversation][item.request.key]
