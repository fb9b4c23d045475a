"""What the simulator asks of an implementation: the specification's calls, and a host's.

A request's class gives the method that a Python implementation has for it (`read_chat`) and the
`call` that a program is sent (`readChat`).
"""

import re
from typing import ClassVar, Literal

import attrs

from sim.files.port import answers


@attrs.define
class Request:
    method: ClassVar[str]
    answer: ClassVar[object] = None  # its type
    required: ClassVar[bool] = False  # Every implementation supports it.

    caller: str | None  # an agent's handle or an unnamed caller's key; None for the person

    def __init_subclass__(cls) -> None:
        cls.method = re.sub("(?<=.)(?=[A-Z])", "_", cls.__name__).lower()


# What a host does


@attrs.define
class Start(Request):
    """An engine run begins, with nothing in memory."""

    answer = answers.Cautions
    required = True

    engine: str
    machine: str  # Engines with one machine share a clock.
    person: str
    account: str
    seed: int
    alone: bool  # The world has no other engine, and never will.
    one_shot: bool = False  # a second process, for one call: it posts no notices


@attrs.define
class Tick(Request):
    """Files have changed, or a timer has fired."""

    answer = answers.Timers
    required = True


@attrs.define
class Notices(Request):
    """Take the caller's notices, to hand over with the result of a tool call."""

    answer = tuple[answers.Notice, ...]
    required = True

    unseen: bool = False  # The answer cannot be handed over.


@attrs.define
class Join(Request):
    """The caller's session starts, or resumes after a crash."""

    required = True

    name: str
    account: str


@attrs.define
class Leave(Request):
    required = True


@attrs.define
class Rename(Request):
    name: str
    old: str


@attrs.define
class Frame(Request):
    """A presence frame about an agent. `old` is its name if it is in session on this engine."""

    agent: str
    name: str
    old: str | None


@attrs.define
class Watch(Request):
    """For the rest of the run, post notices to the person too."""


@attrs.define
class Engines(Request):
    answer = tuple[str, ...]


@attrs.define
class Forget(Request):
    engine: str


# The specification's calls. With `explicit`, one goes through its As or For form.


@attrs.define
class Me(Request):
    answer = answers.Participant
    required = True


@attrs.define
class Participants(Request):
    answer = answers.Roster


@attrs.define
class Resolve(Request):
    answer = answers.Recipients

    to: answers.Recipients


@attrs.define
class Send(Request):
    answer = str
    required = True

    to: answers.Recipients
    body: str
    reply_to: str | None = None
    explicit: bool = False


@attrs.define
class Post(Request):
    answer = str

    body: str
    explicit: bool = False


@attrs.define
class List(Request):
    answer = tuple[answers.Message, ...]
    required = True

    sent: bool = False
    unread: bool = False
    sender: str | None = None
    to: str | None = None
    since_ms: int | None = None
    with_body: bool = False
    explicit: bool = False

    def is_filtered(self) -> bool:
        return self.unread or (self.sender, self.to, self.since_ms) != (None, None, None)


@attrs.define
class Read(Request):
    answer = answers.Opened

    id: str
    explicit: bool = False
    unseen: bool = False


@attrs.define
class Unread(Request):
    id: str


@attrs.define
class ReceiptsOf(Request):
    answer = tuple[answers.Receipt, ...]

    id: str


@attrs.define
class RecordReceipt(Request):
    """Put a stamp on the caller's receipt."""

    id: str
    field: Literal["notifiedAt", "readAt"]
    at_ms: int


@attrs.define
class ReadChat(Request):
    answer = answers.Chat

    since_ms: int | None = None
    explicit: bool = False
    unseen: bool = False


@attrs.define
class MarkChatRead(Request):
    ids: tuple[str, ...]


@attrs.define
class UnreadCount(Request):
    answer = int


@attrs.define
class SetSetting(Request):
    key: str
    value: bool


@attrs.define
class HeldFor(Request):
    answer = tuple[answers.Period, ...]


@attrs.define
class HeldAt(Request):
    """Whether the caller's stored name record has it holding a name at a stamp."""

    answer = bool

    name: str
    at_ms: int


@attrs.define
class LoadMessage(Request):
    answer = answers.LoadResult

    folder: Literal["messages", "chat"]
    id: str


def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda found: found[1].upper(), name)


REQUESTS = {
    camel_case(each.method): each
    for each in list(globals().values())
    if isinstance(each, type) and issubclass(each, Request) and each is not Request
}
"""By the name of the call."""

FEATURES = {
    "ownRoster": "keeps its own roster",
    "explicit": "has the As and For calls",
    "nameChecks": "normalises names to NFC and refuses bad ones",
    "freshIds": "picks another id if the first is taken",
    "diskFaults": "carries on when the disk fails",
    "oneShot": "can run a second process on a device",
    "secondClock": "removes a file only when two machines agree that it has expired",
    "handover": "marks nothing as seen if an answer could not be handed over",
    "undelivered": "shows a sender which of its messages were not delivered",
}
"""What an implementation may support besides calls."""

EVERYTHING = frozenset([*REQUESTS, *FEATURES])
REQUIRED = frozenset(name for name, each in REQUESTS.items() if each.required)
