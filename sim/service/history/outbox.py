"""The model of one device's outbox."""

from enum import Enum, auto
from typing import TYPE_CHECKING, Literal

import attrs

from sim.service.events import FinishAttempt, RetryOrDiscard
from sim.service.history.refusals import Reason, reason_in_content
from sim.service.requests import OFFLINE, Refusal, SendMessage

if TYPE_CHECKING:
    from messages.service import Attempt

ATTEMPTS_MAX = 5
NEVER_MS = 2**62
_PAUSES_MS = (1000, 2000, 4000, 8000)


@attrs.define(eq=False)
class EntryModel:
    request: SendMessage
    earliest_ms: int  # Its next attempt or time-out is due between this and `latest_ms`.
    latest_ms: int
    attempts: int = 0
    in_flight: "Attempt | None" = None
    failure: str | None = None  # why it is Failed

    @property
    def state(self) -> Literal["waiting", "failed"]:
        return "failed" if self.failure else "waiting"


class Change(Enum):
    """What can happen to an entry. Each is also a topic for checks."""

    QUEUED = auto()
    RETRIED = auto()
    DISCARDED = auto()
    TIMED_OUT = auto()
    CUT_OFF = auto()  # by going offline
    REFUSED = auto()
    OUT_OF_ATTEMPTS = auto()
    SENT = auto()
    LATE_ERROR = auto()  # an error for an attempt that had already ended


@attrs.define
class EntryChange:
    device: str
    entry: EntryModel
    change: Change


class OutboxModel:
    def __init__(self, device: str) -> None:
        self.device = device
        self.entries: dict[str, EntryModel] = {}  # by key, oldest first
        self.changes: list[EntryChange] = []  # until they have been emitted
        self._queues: dict[str, dict[str, EntryModel]] = {}  # the entries, by conversation
        self._in_flight: dict[str, EntryModel] = {}  # by conversation
        self._by_entry_id: dict[int, EntryModel] = {}  # those that have had an attempt

    def head(self, conversation: str) -> EntryModel | None:
        """The entry whose turn it is: the one in flight, or else the oldest that is Waiting."""
        if conversation in self._in_flight:
            return self._in_flight[conversation]
        for entry in self._queues.get(conversation, {}).values():
            if not entry.failure:
                return entry
        return None

    def heads(self) -> list[EntryModel]:
        return [head for conversation in self._queues if (head := self.head(conversation))]

    def queue(self, request: SendMessage, now_ms: int) -> Reason | None:
        if reason := reason_in_content(request):
            return reason
        if queued := self.entries.get(request.key):
            return None if queued.request == request else Reason.KEY_TAKEN
        entry = self.entries[request.key] = EntryModel(request, now_ms, now_ms)
        self._queues.setdefault(request.conversation, {})[request.key] = entry
        self._note(entry, Change.QUEUED)
        return None

    def retry_or_discard(self, call: RetryOrDiscard, now_ms: int) -> Reason | None:
        if (entry := self.entries.get(call.key)) is None:
            return Reason.NOT_QUEUED
        if not entry.failure:
            return Reason.NOT_FAILED
        if call.choice == "retry":
            entry.failure, entry.attempts = None, 0
            entry.earliest_ms = entry.latest_ms = now_ms
            self._note(entry, Change.RETRIED)
        else:
            self._remove(entry)
            self._note(entry, Change.DISCARDED)
        return None

    def time_out(self, now_ms: int) -> None:
        for entry in list(self._in_flight.values()):
            if entry.latest_ms <= now_ms:
                self._note(entry, Change.TIMED_OUT)
                self._count_failure(entry, entry.latest_ms, "no answer came")

    def start(self, attempt: "Attempt") -> None:
        if entry := self.entries.get(attempt.request.key):
            self._in_flight[entry.request.conversation] = entry
            self._by_entry_id[attempt.entry_id] = entry
            entry.in_flight, entry.attempts = attempt, entry.attempts + 1
            entry.earliest_ms = entry.latest_ms = attempt.deadline_ms

    def finish(self, call: FinishAttempt, now_ms: int) -> None:
        entry, outcome = self._by_entry_id.get(call.attempt.entry_id), call.outcome
        if entry is None or self.entries.get(entry.request.key) is not entry:
            return
        if not isinstance(outcome, Refusal):
            self._note(entry, Change.SENT)
            self._remove(entry)
        elif entry.in_flight != call.attempt:
            self._note(entry, Change.LATE_ERROR)
        elif outcome == OFFLINE:
            self._cancel_attempt(entry, now_ms)
        elif outcome.status is None:
            self._count_failure(entry, now_ms, outcome.detail)
        else:
            self._end_attempt(entry)
            entry.failure = f"it was refused: {outcome.detail}"
            self._note(entry, Change.REFUSED)

    def disconnect(self, now_ms: int) -> None:
        for entry in list(self._in_flight.values()):
            self._note(entry, Change.CUT_OFF)
            self._cancel_attempt(entry, now_ms)

    def reconnect(self, now_ms: int) -> None:
        for entry in self.entries.values():
            if not entry.in_flight:
                entry.earliest_ms = entry.latest_ms = now_ms

    def _note(self, entry: EntryModel, change: Change) -> None:
        self.changes.append(EntryChange(self.device, entry, change))

    def _cancel_attempt(self, entry: EntryModel, now_ms: int) -> None:
        self._end_attempt(entry)
        entry.attempts, entry.earliest_ms, entry.latest_ms = entry.attempts - 1, now_ms, NEVER_MS

    def _count_failure(self, entry: EntryModel, at_ms: int, why: str) -> None:
        self._end_attempt(entry)
        if entry.attempts >= ATTEMPTS_MAX:
            entry.failure = f"after five attempts, {why}"
            self._note(entry, Change.OUT_OF_ATTEMPTS)
        else:
            pause_ms = _PAUSES_MS[entry.attempts - 1]
            entry.earliest_ms, entry.latest_ms = at_ms + pause_ms, at_ms + pause_ms * 6 // 5

    def _end_attempt(self, entry: EntryModel) -> None:
        entry.in_flight = None
        if self._in_flight.get(entry.request.conversation) is entry:
            del self._in_flight[entry.request.conversation]

    def _remove(self, entry: EntryModel) -> None:
        self._end_attempt(entry)
        key = entry.request.key
        del self.entries[key], self._queues[entry.request.conversation][key]
