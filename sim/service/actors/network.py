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
class Transfer:
    """A packet on its way. It is a job for its receiver, which runs once for each copy."""

    source: str
    target: "Node"
    receiver: Actor  # the run of the target that it is for
    packet: Packet
    on_arrival: Job
    sent_ms: int
    sent_after: int  # the index of the last event before it left
    has_arrived: bool = False

    def __call__(self) -> None:
        if not self.target.online:
            self.record(PacketStatus.UNREACHABLE)
        else:
            self.record(PacketStatus.REPEATED if self.has_arrived else PacketStatus.ARRIVED)
            self.has_arrived = True
            self.on_arrival()

    def record(self, status: PacketStatus) -> None:
        kernel, source, target = self.target.kernel, self.source, self.target.name
        kernel.trace.append(
            PacketEnded(
                kernel.now_ms, source, target, self.packet, self.sent_ms, self.sent_after, status
            )
        )


@attrs.define(eq=False)
class HeldPacket:
    """One copy of a packet on a manual link. It is held until a step lands it."""

    number: int
    source: str
    target: str
    transfer: Transfer
    has_landed: bool = False
    is_late: bool = False  # whether a timer fired while it was waiting


class Network:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.link = Link()
        self.routes: dict[tuple[str, str], Link] = {}  # by (source, target), in place of `link`
        self.delay_max_ms: int = self.link.delay.high  # in any direction
        self.is_manual = False  # in any direction
        self.held_packets: list[HeldPacket] = []  # by number, including those that have landed
        self.waiting_packets: dict[int, HeldPacket] = {}  # those that have not, oldest first
        self.timers_fired = 0
        self.script_waits_for: Callable[[], bool] | None = None

    def set_link(self, link: Link, routes: Iterable[tuple[str, str]] | None) -> None:
        """Set the given (source, target) directions, or else the whole link."""
        if routes is None:
            self.link, self.routes = link, {}
        else:
            self.routes.update(dict.fromkeys(routes, link))
        every = (self.link, *self.routes.values())
        self.delay_max_ms = max(each.delay.high for each in every)
        self.is_manual = any(each.manual for each in every)
        for held in list(self.waiting_packets.values()):
            if not (settings := self.routes.get((held.source, held.target), self.link)).manual:
                self.land(held, self._delay_ms(settings))

    def connects(self, one: str, other: str) -> bool:
        """Whether a packet can get there, and its answer back."""
        routes, link = self.routes, self.link
        return routes.get((one, other), link).loss < 1 and routes.get((other, one), link).loss < 1

    def land(self, held: HeldPacket, delay_ms: int = 0) -> None:
        """Deliver a held packet. If it has landed before, this is a second copy."""
        held.has_landed = True
        self.waiting_packets.pop(held.number, None)
        self.kernel.send(held.transfer.receiver, held.transfer, delay_ms)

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
        kernel, receiver = self.kernel, receiver or target.actor
        route = source.name, target.name
        link = self.routes.get(route, self.link)
        sent_ms, sent_after = kernel.now_ms, len(kernel.trace) - 1
        transfer = Transfer(source.name, target, receiver, packet, on_arrival, sent_ms, sent_after)
        if link.loss and self._random() < link.loss:
            if link.manual:
                transfer.record(PacketStatus.LOST)
            else:
                delay_ms = self._delay_ms(link)
                kernel.after(delay_ms, None, transfer.record, PacketStatus.LOST, awaited=awaited)
            return
        twice = link.duplicate and self._random() < link.duplicate
        for _ in range(2 if twice else 1):
            if link.manual:
                held = HeldPacket(len(self.held_packets), *route, transfer)
                self.held_packets.append(held)
                self.waiting_packets[held.number] = held
                if not can_be_held:
                    self.land(held)
            else:
                kernel.send(receiver, transfer, self._delay_ms(link), awaited)

    def _delay_ms(self, link: Link) -> int:
        low, high = link.delay.low, link.delay.high
        return low if low == high else low + int(self._random() * (high - low + 1))

    @cached_property
    def _random(self) -> Callable[[], float]:
        """Made on first use, since seeding is slow and a link without faults draws nothing."""
        return self.kernel.stream("link").random
