"""The link between the nodes, and the base class of a node."""

from collections.abc import Callable, Iterable
from random import Random

import attrs

from sim.kernel.scheduler import Actor, Job, Kernel
from sim.scenario.model import Link
from sim.service.events import Packet, PacketEnded, PacketStatus, Trouble, TroubleChanged

# While a node's retries cannot succeed, it pauses for this many times as long as that has lasted.
# Days of waiting then cost a few rounds. It is woken as soon as a retry can succeed again.
_SLOW_DOWN = 8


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
    is_late: bool = False  # A timer has fired while it was on its way.


class Network:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.link = Link()
        self.routes: dict[tuple[str, str], Link] = {}  # by (source, target), in place of `link`
        self.delay_max_ms: int = self.link.delay.high  # in any direction
        self.is_manual = False  # in any direction
        self.held_packets: list[HeldPacket] = []
        self.timers_fired = 0
        self._stream: Random | None = None  # Seeding one is slow, and a faultless link needs none.
        self._script_waits_for: Callable[[], bool] | None = None

    def set_link(self, link: Link, routes: Iterable[tuple[str, str]] | None) -> None:
        """For the given (source, target) directions, or else for the whole link."""
        if routes is None:
            self.link, self.routes = link, {}
        else:
            self.routes.update(dict.fromkeys(routes, link))
        every = (self.link, *self.routes.values())
        self.delay_max_ms = max(each.delay.high for each in every)
        self.is_manual = any(each.manual for each in every)
        for held in self.on_its_way():
            if not (settings := self._link_on(held.source, held.target)).manual:
                held.has_arrived = True
                self.kernel.after(self._delay_ms(settings), None, held.arrive)

    def connects(self, one: str, other: str) -> bool:
        """Whether a packet can get there, and its answer back."""
        return self._link_on(one, other).loss < 1 and self._link_on(other, one).loss < 1

    def on_its_way(self) -> list[HeldPacket]:
        return [held for held in self.held_packets if not held.has_arrived]

    def land(self, held: HeldPacket) -> None:
        """For the first time, or again."""
        held.has_arrived = True
        held.arrive()

    def note_timer(self) -> None:
        self.timers_fired += 1
        for held in self.held_packets:
            held.is_late = True

    async def until(self, condition: Callable[[], bool]) -> None:
        """For the script: wait for the end of the millisecond in which a node makes this true."""
        self._script_waits_for = condition
        self.wake_script_if_ready()
        await self.kernel.sleep_until_woken()

    def wake_script_if_ready(self) -> None:
        if self._script_waits_for and self._script_waits_for():
            self._script_waits_for = None
            self.kernel.wake_script()

    def send(
        self,
        source: "Node",
        target: "Node",
        packet: Packet,
        on_arrival: Job,
        *,
        awaited: bool = True,
        actor: Actor | None = None,
        prompt: bool = False,
    ) -> None:
        """Have the target call `on_arrival` when the packet arrives: never, once or twice.

        The packet is for one run of the target: `actor`, or else the present one. On a manual
        link it waits for a step, unless it is `prompt`.
        """
        kernel, receiver = self.kernel, actor or target.actor
        link = self._link_on(source.name, target.name)
        sent_ms, sent_after = kernel.now_ms, len(kernel.trace) - 1
        is_lost = link.loss and self._random() < link.loss
        next_status = PacketStatus.LOST if is_lost else PacketStatus.ARRIVED

        def arrive() -> None:
            nonlocal next_status
            if (status := next_status) is not PacketStatus.LOST:
                if receiver.stopped or not target.online:
                    status = PacketStatus.UNREACHABLE
                else:
                    next_status = PacketStatus.REPEATED
                    kernel.after(0, receiver, on_arrival)
            route = source.name, target.name
            ended = PacketEnded(kernel.now_ms, *route, packet, sent_ms, sent_after, status)
            kernel.trace.append(ended)

        twice = link.duplicate and not is_lost and self._random() < link.duplicate
        for _ in range(2 if twice else 1):
            if not link.manual:
                kernel.after(self._delay_ms(link), None, arrive, awaited=awaited)
            elif next_status is PacketStatus.LOST:
                arrive()
            else:
                ends = source.name, target.name
                held = HeldPacket(len(self.held_packets), *ends, packet, receiver, arrive)
                self.held_packets.append(held)
                if prompt:
                    self.land(held)

    def _link_on(self, source: str, target: str) -> Link:
        return self.routes.get((source, target), self.link) if self.routes else self.link

    def _delay_ms(self, link: Link) -> int:
        low, high = link.delay.low, link.delay.high
        return low if low == high else low + int(self._random() * (high - low + 1))

    def _random(self) -> float:
        self._stream = self._stream or self.kernel.stream("link")
        return self._stream.random()


class NodeActor(Actor):
    """One run of a node, from its start to its crash."""

    def __init__(self, name: str, network: Network) -> None:
        super().__init__(name)
        self._network = network

    async def run(self, kernel: Kernel) -> None:
        while True:
            job, args = await kernel.receive(self)
            job(*args)
            self._network.wake_script_if_ready()


class Node:
    def __init__(self, network: Network, name: str) -> None:
        self.network = network
        self.kernel = network.kernel
        self.name = name
        self.actor = NodeActor(name, network)
        self.online = True
        self.timer_ms: int | None = None
        self._slow_since_ms: int | None = None

    @property
    def running(self) -> bool:
        return not self.actor.stopped

    def on_timer(self) -> None:
        """Do what is due, and set the timer again."""

    def on_restart(self) -> None:
        """Begin a new run from what the database holds."""

    def crash(self) -> None:
        self.report("down", True)
        self.kernel.stop(self.actor)
        self.timer_ms = None

    def start(self) -> None:
        self.report("down", False)
        self.actor = NodeActor(self.name, self.network)
        self.soon(self.on_restart)

    def report(self, trouble: Trouble, began: bool, account: str = "") -> None:
        event = TroubleChanged(self.kernel.now_ms, self.name, trouble, began, account)
        self.kernel.trace.append(event)

    def soon(self, job: Job, *args: object) -> None:
        self.kernel.after(0, self.actor, job, *args)

    def set_timer(self, due_ms: int | None, *, slow_down: bool) -> None:
        now_ms = self.kernel.now_ms
        self._slow_since_ms = (self._slow_since_ms or now_ms) if slow_down and due_ms else None
        if due_ms is not None:
            slow_for_ms = now_ms - (self._slow_since_ms or now_ms)
            due_ms = max(due_ms, now_ms + _SLOW_DOWN * slow_for_ms)
            if due_ms != self.timer_ms:
                self.kernel.after(due_ms - now_ms, None, self._fire_timer, awaited=False)
        self.timer_ms = due_ms

    def _fire_timer(self) -> None:
        if self.timer_ms == self.kernel.now_ms:
            self.timer_ms = None
            self.network.note_timer()
            self.soon(self.on_timer)
