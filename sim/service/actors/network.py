"""The link between the nodes."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import attrs

from sim.kernel.scheduler import Actor, Kernel
from sim.scenario.model import Link
from sim.service.events import Packet, PacketEnded, PacketStatus

if TYPE_CHECKING:
    from sim.service.actors.node import Node

Job = Callable[[], object]


@attrs.define(eq=False)
class HeldPacket:
    """A packet on a manual link. It is held until a step lands it."""

    number: int
    source: str
    target: str
    packet: Packet
    receiver: Actor
    arrive: Job
    has_arrived: bool = False
    is_late: bool = False  # whether a timer fired while it was waiting


class Network:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.link = Link()
        self.routes: dict[tuple[str, str], Link] = {}  # by (source, target), in place of `link`
        self.delay_max_ms: int = self.link.delay.high  # in any direction
        self.is_manual = False  # in any direction
        self.held_packets: list[HeldPacket] = []  # by number, including those that have arrived
        self.waiting_packets: dict[int, HeldPacket] = {}  # those that have not, oldest first
        self.timers_fired = 0
        self.script_waits_for: Callable[[], bool] | None = None

    def set_link(self, link: Link, routes: Iterable[tuple[str, str]] | None) -> None:
        """For the given (source, target) directions, or else for the whole link."""
        if routes is None:
            self.link, self.routes = link, {}
        else:
            self.routes.update(dict.fromkeys(routes, link))
        every = (self.link, *self.routes.values())
        self.delay_max_ms = max(each.delay.high for each in every)
        self.is_manual = any(each.manual for each in every)
        for held in list(self.waiting_packets.values()):
            if not (settings := self.routes.get((held.source, held.target), self.link)).manual:
                self._release(held)
                self.kernel.after(self._delay_ms(settings), None, held.arrive)

    def connects(self, one: str, other: str) -> bool:
        """Whether a packet can get there, and its answer back."""
        routes, link = self.routes, self.link
        return routes.get((one, other), link).loss < 1 and routes.get((other, one), link).loss < 1

    def land(self, held: HeldPacket) -> None:
        """For the first time, or again."""
        self._release(held)
        held.arrive()

    def note_timer(self) -> None:
        self.timers_fired += 1
        for held in self.waiting_packets.values():
            held.is_late = True

    async def until(self, condition: Callable[[], bool]) -> None:
        """For the script: wait for the end of the millisecond in which a node makes this true."""
        self.script_waits_for = condition
        self.wake_script_if_ready()
        await self.kernel.sleep_until_woken()

    def wake_script_if_ready(self) -> None:
        if self.script_waits_for and self.script_waits_for():
            self.script_waits_for = None
            self.kernel.wake_script()

    def send(
        self,
        source: "Node",
        target: "Node",
        packet: Packet,
        on_arrival: Job,
        *,
        awaited: bool = True,
        receiver: Actor | None = None,
        can_be_held: bool = True,
    ) -> None:
        """Have the target call `on_arrival` when the packet arrives: never, once or twice.

        The packet is for one run of the target: `receiver`, or else the present one. On a manual
        link it waits for a step if it `can_be_held`.
        """
        kernel, actor = self.kernel, receiver or target.actor
        route = source.name, target.name
        link = self.routes.get(route, self.link)
        sent_ms, sent_after = kernel.now_ms, len(kernel.trace) - 1
        is_lost = link.loss and self._random() < link.loss
        next_status = PacketStatus.LOST if is_lost else PacketStatus.ARRIVED

        def arrive() -> None:
            nonlocal next_status
            status = next_status
            if not is_lost:
                if actor.stopped or not target.online:
                    status = PacketStatus.UNREACHABLE
                else:
                    next_status = PacketStatus.REPEATED
                    kernel.send(actor, on_arrival)
            ended = PacketEnded(kernel.now_ms, *route, packet, sent_ms, sent_after, status)
            kernel.trace.append(ended)

        twice = link.duplicate and not is_lost and self._random() < link.duplicate
        for _ in range(2 if twice else 1):
            if not link.manual:
                kernel.after(self._delay_ms(link), None, arrive, awaited=awaited)
            elif is_lost:
                arrive()
            else:
                held = HeldPacket(len(self.held_packets), *route, packet, actor, arrive)
                self.held_packets.append(held)
                self.waiting_packets[held.number] = held
                if not can_be_held:
                    self.land(held)

    def _release(self, held: HeldPacket) -> None:
        held.has_arrived = True
        self.waiting_packets.pop(held.number, None)

    def _delay_ms(self, link: Link) -> int:
        low, high = link.delay.low, link.delay.high
        return low if low == high else low + int(self._random() * (high - low + 1))

    @cached_property
    def _random(self) -> Callable[[], float]:
        """Made on first use, since seeding is slow and a link without faults draws nothing."""
        return self.kernel.stream("link").random
