"""The choices of a service world, for `sim explore`, and the order that a run took."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

import attrs

from sim.kernel.trace import Event
from sim.scenario.events import Stepped
from sim.scenario.model import Link, Settle, Step, Verb, Wait
from sim.scenario.schedules import Effect, Move, NextStep
from sim.scenario.values import Duration
from sim.service import requests
from sim.service.actors.network import HeldPacket
from sim.service.events import (
    SERVICE,
    TRANSPORT,
    AnswerPacket,
    HandoffAnswerPacket,
    HandoffPacket,
    MessageNamed,
    PacketEnded,
)
from sim.service.verbs import conditions, writing
from sim.service.verbs.base import CallVerb
from sim.service.verbs.schedule import CrashAndStart, Duplicate, Land, PacketVerb, request_in
from sim.service.world import World

# The key is the node that crashes, or the packet that lands.
_Move = Move[str | tuple[type[PacketVerb], int]]


def bounds() -> tuple[str, ...]:
    return (
        "A fault is a repeated packet, a packet that is still on its way when a timer fires, or a "
        "crash and immediate restart of a device or the service.",
        "Packets arrive one at a time between steps, in any order. A `settle` lands them all. A "
        "call that the script waits for is one step, so only `wait: false` lets calls overtake.",
        "Not varied: the seed, and the last fetches of the ending. No crash falls inside a "
        "transaction. The link's own chances of faults are ignored.",
    )


class ServiceChooser:
    def __init__(self, world: World) -> None:
        self._world = world
        self._network = world.network
        self._at_ms = self._timers_fired = 0
        self._place: str | None = None  # where the latest move took place

    def moves(self, with_faults: bool) -> list[_Move]:
        world, found = self._world, list[_Move]()
        if with_faults:
            found += [
                _Move(name, name, is_fault=True)
                for name, device in world.devices.items()
                if device.running and (device.db or device.call_deadlines_ms)
            ]
            # Every packet is for one run of the service, so its crash matters to every sender.
            found += [_Move(SERVICE, None, is_fault=True)] * world.server.running
        for held in self._network.held_packets:
            if held.transfer.receiver.stopped:
                continue
            if not held.has_landed:
                found.append(_move(Land, held))
            elif with_faults and _copy_can_matter(held):
                found.append(_move(Duplicate, held))
        return sorted(found, key=lambda move: (move.place or "", not move.is_fault))

    def step_for(self, move: _Move) -> Step:
        world, self._place = self._world, move.place
        if isinstance(move.key, str):
            return Step(CrashAndStart(move.key))
        verb, number = move.key
        held = self._network.held_packets[number]
        labels = (label for label, each in world.requests.items() if each == request_in(held))
        named = verb(id=next(labels, None), from_=held.source, to=held.target)
        nth = named.matching(world).index(held) + 1
        return Step(named if nth == 1 else attrs.evolve(named, nth=nth))

    def next_step(self, step: Step) -> NextStep | None:
        """Time passes from one timer to the next. Each packet still waiting then is a fault."""
        verb, self._place = step.verb, None
        if not isinstance(verb, Wait | Settle):
            return NextStep(step)
        waiting = [
            each
            for each in self._network.waiting_packets.values()
            if not each.transfer.receiver.stopped
        ]
        turning_late = sum(not each.is_late for each in waiting)
        due_in_ms = self._due_in_ms()
        if isinstance(verb, Wait):
            if due_in_ms is None or due_in_ms > verb.time:
                return NextStep(step)
            left_ms = verb.time - due_in_ms
            rest = Step(Wait(Duration(left_ms))) if left_ms else None
            return NextStep(Step(Wait(due_in_ms)), rest, turning_late)
        if due_in_ms is not None and self._world.retry_can_succeed():
            return NextStep(Step(Wait(due_in_ms)), step, turning_late)
        return None if waiting else NextStep(step)

    def _due_in_ms(self) -> Duration | None:
        world = self._world
        due_ms = [
            node.timer_ms for node in (world.server, *world.devices.values()) if node.timer_ms
        ]
        due_ms += [
            ms for device in world.devices.values() for ms in device.call_deadlines_ms.values()
        ]
        return Duration(min(due_ms) - world.kernel.now_ms) if due_ms else None

    def healing_steps(self) -> list[Step]:
        world, verbs = self._world, list[Verb]()
        verbs += [conditions.Service("up")] * world.server.busy
        verbs += [conditions.Handoff(name, True) for name in sorted(world.transport.declining)]
        verbs += [conditions.Online(name) for name, d in world.devices.items() if not d.online]
        if any(link.loss >= 1 for link in (self._network.link, *self._network.routes.values())):
            verbs.append(Link(manual=True))
        verbs += [conditions.Start(name) for name in sorted(world.scope.down)]
        return [Step(verb) for verb in verbs]

    def before_step(self) -> None:
        self._at_ms, self._timers_fired = self._world.kernel.now_ms, self._network.timers_fired

    def effect(self, step: Step) -> Effect:
        verb, scope = step.verb, self._world.scope
        places: list[str] | None = None
        if isinstance(verb, PacketVerb | CrashAndStart):
            places = None if self._place is None else [self._place]
        elif isinstance(verb, writing.Send):
            places = scope.link_ends(verb.by)
        elif isinstance(verb, CallVerb):
            places = [SERVICE, *scope.link_ends(verb.by)]
        elif isinstance(verb, Wait):
            places = []
        return Effect(
            places=places or (),
            everywhere=places is None or self._network.timers_fired != self._timers_fired,
            time_passed=self._world.kernel.now_ms != self._at_ms,
        )

    def tied(self) -> Collection[str]:
        return ()


def _move(verb: type[PacketVerb], held: HeldPacket) -> _Move:
    key, is_fault = (verb, held.number), verb.is_repeat
    if held.target != TRANSPORT:
        return _Move(key, held.target, is_fault)
    # The transport remembers nothing and has no clock, so its packets do not affect each other.
    return _Move(key, f"{TRANSPORT}/{held.number}", is_fault, unnoticed="its answer")


def _copy_can_matter(held: HeldPacket) -> bool:
    """Only copies of sends, their answers, single receipts and handoffs reach the library."""
    request = request_in(held)
    if type(request) is requests.MarkOne:
        return type(held.transfer.packet) is not AnswerPacket
    return request is None or type(request) is requests.SendMessage


def order_of(trace: Sequence[Event]) -> Hashable:
    """What reached each node in each step, without the times and the random keys."""
    numbers: dict[object, int] = {}  # by the request that made a message
    orders: defaultdict[str, list[object]] = defaultdict(list)
    step = 0
    for event in trace:
        if type(event) is Stepped:
            step = event.number
        elif type(event) is MessageNamed:
            numbers.setdefault(event.request, len(numbers))
        elif type(event) is PacketEnded:
            packet = event.packet
            packet = packet.offered if isinstance(packet, HandoffAnswerPacket) else packet
            what = (
                (packet.account, *(each.event.id for each in packet.handoffs))
                if isinstance(packet, HandoffPacket)
                else numbers.get(packet.request, type(packet.request))
            )
            orders[event.target].append((step, event.source, what, event.status))
    return frozenset((node, *order) for node, order in orders.items())
