"""One call, with what ground truth knows about it. This is the subject of most checks."""

from typing import Any

from messages.text import printable
from sim.checks import Finding
from sim.files.events import Call
from sim.files.stored import Area, Hold, Mail, Seat, place_of
from sim.files.truth.history import History
from sim.files.truth.reader import Reader, is_from, reaches
from sim.files.truth.site import Site
from sim.kernel.traffic import Landed

# Topics. A verb's class is the topic of its call before any file operation, and
# `(RETURNED, verb class)` after all of them. `(Wrote, area)` and the like come in between.
BEGAN = "a call begins"
RETURNED = "a call came back"
CRASHED = "a call was cut short"
LANDING = "a file became a message"
END = "the world has healed and settled"


class Scene:
    __slots__ = (
        *("call", "verb", "site", "now_ms", "history", "me", "holds", "walks", "doomed"),
        *("unsure", "claimed", "touched", "saves", "target", "since_ms", "_live"),
    )

    def __init__(self, call: Call, site: Site, history: History) -> None:
        self.call = call
        self.verb: Any = call.verb
        self.site = site
        self.now_ms = call.clock_ms
        self.history = history
        self.me: Seat = site.person
        self.holds: list[Hold] = []  # the caller's periods
        self.walks: Area | None = None
        self.doomed: dict[Area, set[str]] = {}  # what this walk has to remove
        # Files that landed in mid-call: the call may have seen either content.
        self.unsure = {op.path for op in call.ops if type(op) is Landed}
        self.claimed: list[tuple[str, str]] = []  # (id, key) of each stamp that the call owes
        self.touched: str | None = None  # the key of the reader whose state it may change
        self.saves = 0  # how often the reader's file has to be written
        self.target = ""  # the id that the verb names
        self.since_ms: int | None = None
        self._live: list[Mail] | None = None

    @property
    def reader(self) -> Reader:
        return self.site.readers[self.me.key]

    @property
    def who(self) -> str:
        return printable(self.call.handle or self.me.name)

    @property
    def answered(self) -> bool:
        return not self.call.crashed and self.call.refusal is None

    def live(self) -> list[Mail]:
        """The messages of the walked folder that are inside the window, and after `since`."""
        if self._live is None:
            self._live = self.site.replica.live(
                self.walks or "messages", self.now_ms, self.since_ms
            )
        return self._live

    def is_own(self, mail: Mail) -> bool:
        return is_from(mail, self.me, self.holds)

    def is_for_me(self, mail: Mail) -> bool:
        return reaches(mail, self.holds) and not is_from(mail, self.me, self.holds)

    def is_unsure(self, message_id: str) -> bool:
        return any(place_of(path).id == message_id for path in self.unsure)

    def name(self, message_id: str) -> str:
        return self.history.called(message_id)

    def finding(
        self, text: str, message_id: str | None = None, expected: object = None, seen: object = None
    ) -> Finding:
        message = message_id and self.history.labels.get(message_id, message_id)
        shown = [None if each is None else printable(str(each), 400) for each in (expected, seen)]
        return Finding(text, self.site.name, message, *shown)
