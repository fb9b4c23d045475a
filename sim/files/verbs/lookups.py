"""The calls that an editor or a host makes about the roster, a reader's names and single files."""

from typing import Literal

import attrs

from sim.files.actors.world import World
from sim.files.port import answers, requests
from sim.files.scope import Caller
from sim.files.verbs.base import AboutMessage, ParticipantCall
from sim.scenario.values import Offset


@attrs.frozen
class Who(ParticipantCall):
    """The roster, as the caller's replica has it. Gives a name for each holder."""

    word = "who"
    makes = requests.Participants
    expects = list[str]
    weight = 4

    def shown(self, world: World, caller: Caller, answer: answers.Roster) -> object:
        return tuple(member.name for member in answer.members)


@attrs.frozen
class Names(ParticipantCall):
    """The caller's name periods, as `list` would find them. Gives the name of each."""

    word = "names"
    makes = requests.HeldFor
    expects = list[str]
    weight = 4

    def shown(self, world: World, caller: Caller, answer: tuple[answers.Period, ...]) -> object:
        return tuple(period.name for period in answer)


@attrs.frozen
class Engines(ParticipantCall):
    """The other engines, as the caller's replica has them. Gives their names."""

    word = "engines"
    makes = requests.Engines
    expects = list[str]
    weight = 3


@attrs.frozen
class Resolve(ParticipantCall):
    """Look recipients up as a send would. Gives the names, or `["*"]`."""

    word = "resolve"
    makes = requests.Resolve
    expects = list[str]
    name_fields = ("to",)

    to: str | tuple[str, ...]

    def request(self, world: World, caller: Caller) -> requests.Resolve:
        return requests.Resolve(caller.handle, self.to)

    def shown(self, world: World, caller: Caller, answer: answers.Recipients) -> object:
        return tuple(answer)


@attrs.frozen
class Held(ParticipantCall):
    """Whether the caller's name record says that it held `name` at `at`, an offset from now."""

    word = "held"
    makes = requests.HeldAt
    expects = bool
    name_fields = ("name",)

    name: str
    at: Offset = attrs.field(default=Offset(0))

    def request(self, world: World, caller: Caller) -> requests.HeldAt:
        now_ms = world.devices[caller.engine].clock.read()
        return requests.HeldAt(caller.handle, self.name, now_ms + self.at)


@attrs.frozen
class Load(AboutMessage):
    """Load one file, whoever it is for. Gives `message`, or the reason why it holds none."""

    word = "load"
    makes = requests.LoadMessage
    expects = Literal["message", "unreadable", "too_large", "malformed"]

    folder: Literal["messages", "chat"] = "messages"

    def request(self, world: World, caller: Caller) -> requests.LoadMessage:
        return requests.LoadMessage(caller.handle, self.folder, world.labels.id_of(self.id))

    def shown(self, world: World, caller: Caller, answer: answers.LoadResult) -> object:
        return answer.why or "message"


@attrs.frozen
class Stamp(AboutMessage):
    """Record a stamp on the caller's receipt, as a trusted host may. `at` is an offset from now."""

    word = "stamp"
    makes = requests.RecordReceipt

    field: Literal["notified", "read"] = "read"
    at: Offset = attrs.field(default=Offset(0))

    def request(self, world: World, caller: Caller) -> requests.RecordReceipt:
        message_id = world.labels.id_of(self.id)
        at_ms = world.devices[caller.engine].clock.read() + self.at
        if self.field == "read":
            return requests.RecordReceipt(caller.handle, message_id, "readAt", at_ms)
        return requests.RecordReceipt(caller.handle, message_id, "notifiedAt", at_ms)


VERBS = (Who, Engines, Resolve, Names, Held, Load, Stamp)
