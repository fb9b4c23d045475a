"""Steps that spell out one schedule: which packet arrives when, and where a crash falls."""

from typing import TYPE_CHECKING, ClassVar

import attrs

from sim.scenario.model import NO_REPLY, Reply
from sim.service.actors.network import HeldPacket
from sim.service.events import AnswerPacket, RequestPacket
from sim.service.requests import AnyRequest
from sim.service.scope import ScriptScope
from sim.service.verbs.base import ServiceVerb

if TYPE_CHECKING:
    from sim.service.world import World


@attrs.frozen(kw_only=True)
class PacketVerb(ServiceVerb):
    """A step on one held packet: the `nth` oldest of those that match every field given.

    It answers whether there was such a packet. Only a manual link holds any.
    """

    expects = bool
    moves_one_transfer = True
    is_repeat: ClassVar[bool]

    id: str | None = None  # the message that it sends, or whose send it answers
    from_: str | None = None
    to: str
    nth: int = 1

    def __attrs_post_init__(self) -> None:
        if self.nth == 0:
            raise ValueError("packets are counted from 1")

    def check(self, scope: ScriptScope) -> None:
        scope.require_labels([self.id])
        for end in (self.from_, self.to):
            if end is not None:
                scope.link_ends(end)

    async def play(self, world: "World") -> Reply:
        chosen = self.matching(world)[self.nth - 1 : self.nth]
        for held in chosen:
            world.network.land(held)
        return Reply(bool(chosen))

    def matching(self, world: "World") -> list[HeldPacket]:
        """A packet for a run that has crashed can do nothing, and is left out."""
        return [
            held
            for held in world.network.held_packets
            if held.has_landed == self.is_repeat
            and not held.transfer.receiver.stopped
            and held.target in world.scope.link_ends(self.to)
            and (self.from_ is None or held.source in world.scope.link_ends(self.from_))
            and (self.id is None or request_in(held) == world.requests[self.id])
        ]


def request_in(held: HeldPacket) -> AnyRequest | None:
    packet = held.transfer.packet
    return packet.request if isinstance(packet, RequestPacket | AnswerPacket) else None


@attrs.frozen
class Land(PacketVerb):
    """One packet that is on its way arrives now."""

    word = "land"
    is_repeat = False


@attrs.frozen
class Duplicate(PacketVerb):
    """One packet that has arrived arrives again."""

    word = "duplicate"
    is_repeat = True


@attrs.frozen
class CrashAndStart(ServiceVerb):
    """A device or the service crashes, and starts again at once."""

    word = "crash_and_start"
    shorthand = "who"

    who: str

    def check(self, scope: ScriptScope) -> None:
        scope.require_running(scope.node(self.who))

    async def play(self, world: "World") -> Reply:
        node = world.node(self.who)
        node.crash()
        node.start()
        return NO_REPLY


VERBS = (Land, Duplicate, CrashAndStart)
