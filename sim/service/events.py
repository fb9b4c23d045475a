"""What a run of the service protocol leaves in its trace."""

from typing import TYPE_CHECKING, Any, Literal

import attrs

from sim.kernel.trace import Event
from sim.service.requests import Refusal, Request, Store

if TYPE_CHECKING:
    from messages.service import Attempt, Entry, Handoff, Message, Send

SERVICE, TRANSPORT = "service", "transport"
SCRIPT, AUDIT = "", "@audit"  # callers that are no device

Condition = Literal["offline", "online", "down", "running", "busy", "up", "refusing", "accepting"]
ENDS = {"online": "offline", "running": "down", "up": "busy", "accepting": "refusing"}
"""The trouble that each good condition ends."""


@attrs.define
class Named(Event):
    """A step has made a message."""

    label: str | None
    request: Request


@attrs.define
class Switched(Event):
    place: str
    to: Condition
    account: str = ""  # whose handoffs the transport is refusing or accepting


@attrs.frozen
class Question:
    request: Request


@attrs.frozen
class Response:
    request: Request
    answer: Any


@attrs.frozen
class Offer:
    """The handoffs for one account that came due together."""

    account: str
    handoffs: tuple["Handoff", ...]


@attrs.frozen
class Verdict:
    offer: Offer
    accepted: bool


Cargo = Question | Response | Offer | Verdict


@attrs.define
class Carried(Event):
    """A trip over the link has ended. What is `cut` found its target offline or down."""

    source: str
    target: str
    cargo: Cargo
    sent_ms: int
    sent_after: int  # the index of the last event before it left
    fate: Literal["arrived", "repeated", "lost", "cut"]


@attrs.define
class Served(Event):
    """The library has answered a request."""

    caller: str
    request: Request
    answer: Any
    wrote: bool  # whether the store changed


@attrs.define
class GaveUp(Event):
    device: str
    request: Request
    refusal: Refusal


@attrs.define
class Offered(Event):
    offer: Offer


@attrs.define
class Heard(Event):
    """The service has been given the transport's verdict."""

    verdict: Verdict


@attrs.frozen
class Queue:
    request: Store


@attrs.frozen
class Begin:
    attempts: tuple["Attempt", ...]


@attrs.frozen
class Finish:
    attempt: "Attempt"
    outcome: "Message | Refusal"


@attrs.frozen
class Decide:
    choice: Literal["retry", "discard"]
    key: str


Deed = Queue | Begin | Finish | Decide | Literal["open", "disconnect", "reconnect"]


@attrs.define
class Kept(Event):
    """A device has called its outbox, and this is how the outbox stands afterwards."""

    device: str
    deed: Deed
    refusal: Refusal | None
    entries: tuple["Entry", ...] | None  # None: a long outbox, not listed this time
    wake_ms: int | None


def as_store(send: "Send") -> Store:
    return Store(send.account, send.conversation, send.key, send.body, send.folds)
