"""What happened by true time, which no engine can know: who sent what, and who held which name."""

from collections import defaultdict
from math import inf

import attrs

from messages.text import printable
from sim.files.events import NO_ID
from sim.files.stored import Seat


@attrs.frozen
class Origin:
    engine: str
    at_ms: int
    offset_ms: int  # of the sender's clock
    sender: Seat


@attrs.define
class Tenure:
    """A stretch of true time in which a participant went by a name on one engine."""

    engine: str
    name: str
    since_ms: float
    until_ms: float
    offsets_ms: list[int]  # of the engine's clock, at each end


class History:
    def __init__(self) -> None:
        self.origins: dict[str, Origin] = {}
        self.tenures: defaultdict[str, list[Tenure]] = defaultdict(list)  # by key
        self.current: dict[tuple[str, str], Tenure] = {}  # by engine and key
        self.returned: set[str] = set()  # keys of the agents that have left and come back
        self.swept: set[str] = set()  # ids whose receipts a walk had grounds to remove
        self.wrong_clocks: set[str] = set()  # engines that have been over an hour out
        self.forged_presence = False
        self.ignore_spoilt = False  # by hand or by the link
        self.down_since_ms: dict[str, int] = {}
        self.ids: dict[str, str] = {}  # by label
        self.labels: dict[str, str] = {}  # by id

    def label(self, label: str | None, path: str) -> None:
        if label is not None:
            message_id = path.rpartition("/")[2].removesuffix(".json")
            self.ids[label], self.labels[message_id] = message_id, label

    def id_of(self, label: str) -> str:
        return self.ids.get(label, NO_ID)

    def called(self, message_id: str) -> str:
        return printable(self.labels.get(message_id, message_id))

    def take_name(
        self, engine: str, key: str, name: str | None, at_ms: int, offset_ms: int
    ) -> None:
        """A participant takes a name, or with None leaves."""
        old = self.current.get((engine, key))
        if old and old.name == name:
            return
        if old:
            old.until_ms = at_ms
            old.offsets_ms.append(offset_ms)
            del self.current[engine, key]
        elif name is not None and key.startswith("agent-") and self.tenures[key]:
            self.returned.add(key)
        if name is not None:
            since_ms = at_ms if old or key.startswith("agent-") else -inf
            self.current[engine, key] = Tenure(engine, name, since_ms, inf, [offset_ms])
            self.tenures[key].append(self.current[engine, key])
