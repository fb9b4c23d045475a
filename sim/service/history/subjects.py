"""What the history gives the checks to judge. Each is emitted with its class as the topic."""

from enum import Enum, auto
from typing import TYPE_CHECKING, Generic, TypeAlias, TypeVar

import attrs

from sim.service import requests
from sim.service.events import OutboxCalled
from sim.service.history.conversations import MessageModel
from sim.service.history.outbox import EntryModel, OutboxModel
from sim.service.history.refusals import Reason
from sim.service.history.service import Effect, EventModel
from sim.service.requests import AnyRequest, Refusal, Status

if TYPE_CHECKING:
    from messages.service import (
        Attempt,
        BulkAnswer,
        Event,
        Handoff,
        Message,
        Receipt,
        State,
        Summary,
    )

R_co = TypeVar("R_co", bound=AnyRequest, covariant=True)
A_co = TypeVar("A_co", covariant=True)


@attrs.define
class Exchange(Generic[R_co, A_co]):
    """A request and its answer.

    It is also emitted under its reason for refusal, if the model has one. If neither the model nor
    the library refuses it, it is also emitted under its request's class.
    """

    caller: str
    request: R_co
    answer: A_co
    refusal: Refusal | None  # the answer, if that is one
    wrote: bool
    reason: Reason | None  # why it should be refused
    effect: Effect


class ExchangeKind(Enum):
    """More topics for an `Exchange`."""

    VIEW = auto()  # It is made on behalf of another account.
    REFUSAL = auto()  # The library refused it, or should have.


AnyExchange: TypeAlias = Exchange[AnyRequest, object]
SendExchange: TypeAlias = "Exchange[requests.SendMessage, Message]"
MarkExchange: TypeAlias = "Exchange[requests.MarkOne, Message]"
BulkExchange: TypeAlias = "Exchange[requests.MarkUpTo, BulkAnswer]"
SummaryExchange: TypeAlias = "Exchange[requests.GetSummary, Summary]"
HistoryExchange: TypeAlias = "Exchange[requests.GetHistory, tuple[Message, ...]]"
ReceiptsExchange: TypeAlias = "Exchange[requests.GetReceipts, tuple[Receipt, ...]]"
FeedExchange: TypeAlias = "Exchange[requests.GetFeed, tuple[Event, ...]]"


@attrs.define
class ReturnedMessage:
    """A message in an answer."""

    seen: "Message"
    model: MessageModel
    seen_status: "State"
    expected_status: Status
    earlier_status: "State | None"  # when it was last returned


@attrs.define
class StartedHandoff:
    handoff: "Handoff"
    model: EventModel | None


@attrs.define
class StartedAttempt:
    """An attempt, emitted before the model counts it."""

    outbox: OutboxModel
    attempt: "Attempt"
    entry: EntryModel | None


@attrs.define
class OutboxSnapshot:
    """An outbox after a call. It is also emitted under the call's class and reason for refusal."""

    model: OutboxModel
    seen: OutboxCalled
    reason: Reason | None


class PacketTrouble(Enum):
    """Topics for a `PacketEnded`. Its status is one too, unless that is ARRIVED."""

    SLOW = auto()  # It took over a second.
    BUSY = auto()  # It says that the service is busy.


class RunEnd:
    """Every fault has healed, and the world has settled."""
