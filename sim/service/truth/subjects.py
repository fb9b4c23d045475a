"""What the ground truth shows to the checks. Each class is also the topic that shows it."""

from typing import TYPE_CHECKING, Any

import attrs

from sim.service.events import Kept
from sim.service.requests import Refusal
from sim.service.truth.box import Box, Item
from sim.service.truth.grounds import Ground
from sim.service.truth.ledger import Effect, Notice
from sim.service.truth.posts import Post

if TYPE_CHECKING:
    from messages.service import Attempt, Handoff, Message

END = "end"


@attrs.define
class Exchange:
    """A request and its answer. If both sides accept it, its request's class is a topic too."""

    caller: str
    request: Any
    answer: Any
    wrote: bool
    ground: Ground | None
    effect: Effect

    @property
    def refusal(self) -> Refusal | None:
        return self.answer if type(self.answer) is Refusal else None


@attrs.define
class Sighting:
    """A message in an answer."""

    message: "Message"
    post: Post
    earlier: "Message | None"  # the last sighting of it


@attrs.define
class Advance:
    """A message has reached its present status in the service."""

    post: Post
    left: str


@attrs.define
class Handing:
    handoff: "Handoff"
    notice: Notice | None


@attrs.define
class Departure:
    """An attempt is about to leave."""

    box: Box
    attempt: "Attempt"
    item: Item | None


@attrs.define
class Stocktaking:
    """An outbox after a call."""

    box: Box
    kept: Kept
    ground: Ground | None


@attrs.define
class Turn:
    """Something has befallen a message in an outbox."""

    box: Box
    item: Item
    what: str
