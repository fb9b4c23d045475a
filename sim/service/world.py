"""The nodes and the link, as the script drives them."""

import weakref
from collections.abc import Callable, Iterable
from typing import TypeVar

from sim.kernel.scheduler import Kernel
from sim.scenario.model import NO_REPLY, Link, Reply, Scenario, Settle, Step
from sim.service.actors.device import Device
from sim.service.actors.network import Network
from sim.service.actors.node import Node
from sim.service.actors.server import Server, Transport
from sim.service.audit import audit
from sim.service.events import SERVICE, TRANSPORT, MessageNamed
from sim.service.requests import AnyRequest, Refusal, Request
from sim.service.scope import ScriptScope
from sim.service.setup import Setup

T = TypeVar("T")


class World:
    def __init__(self, kernel: Kernel, scenario: Scenario[Setup]) -> None:
        self.kernel = kernel
        self.scope = ScriptScope(scenario.setup)
        self.network = Network(kernel)
        self.transport = Transport(self.network)
        self.server = Server(self.network, self.transport, scenario.setup)
        self.devices = {
            name: Device(self.network, name, self.server)
            for names in self.scope.devices.values()
            for name in names
        }
        self.requests: dict[str, AnyRequest] = {}  # by label: what made its latest message
        self.cursors = dict.fromkeys(self.scope.devices, 0)  # by account, for the `feed` step
        self._labels: dict[AnyRequest, str] = {}
        self._nodes: tuple[Server | Device, ...] = (self.server, *self.devices.values())
        weakref.finalize(self, _close, (self.transport, *self._nodes))  # however the run ends

    async def begin(self) -> None:
        """Nothing to do: each actor starts with its first job."""

    def set_link(self, link: Link) -> None:
        ends = [SERVICE, TRANSPORT, *self.devices]
        self.network.set_link(link, link.routes(self.scope, ends))
        self.wake_server()

    async def play(self, step: Step) -> Reply:
        reply: Reply = await (self.settle() if type(step.verb) is Settle else step.verb.play(self))
        await self.kernel.sleep(0)
        self.scope.apply(step)
        return reply

    async def settle(self) -> Reply:
        """Wait for what is on the link, and for every retry that can succeed."""
        await self.kernel.settle()
        waiting = self.network.waiting_packets
        while waiting or self.retry_can_succeed():
            if waiting:
                self.network.land(next(iter(waiting.values())))
            else:
                await self.network.until(lambda: bool(waiting) or not self.retry_can_succeed())
            await self.kernel.settle()
        if self.network.is_manual:
            await self.kernel.sleep(self.network.delay_max_ms)
        return NO_REPLY

    async def end(self) -> None:
        self.server.set_busy(False)
        for account in self.scope.devices:
            self.transport.set_accepting(account, True)
        for device in self.devices.values():
            device.set_online(True)
        self.set_link(Link())
        for node in self._nodes:
            if not node.running:
                node.start()
        await self.kernel.sleep(0)
        await self.settle()
        audit(self.server, self.scope.setup)
        for device in self.devices.values():
            if not device.is_listed:
                device.list_outbox()

    def wake_server(self) -> None:
        """Have the server try its handoffs again, since they may now be able to succeed."""
        if self.server.timer_ms is not None:
            self.server.schedule(self.server.on_timer)

    def node(self, name: str) -> Node:
        name = self.scope.node(name)
        return self.server if name == SERVICE else self.devices[name]

    def device(self, by: str, label: str | None = None) -> Device:
        return self.devices[self.scope.device(by, label)]

    async def run_on(self, node: Node, job: Callable[..., T], *args: object) -> T:
        """Have the node's own task do something now."""
        results: list[T] = []
        node.schedule(lambda: results.append(job(*args)))
        await self.kernel.sleep(0)
        return results[0]

    async def call(
        self, device: Device, request: Request[T], *, wait: bool = True
    ) -> T | Refusal | None:
        """Without `wait`, the answer is None unless it comes at once."""
        call = device.start_call(request, is_awaited=wait)
        await self.network.until(lambda: call.answer is not None or not wait)
        if wait and self.network.is_manual:  # On such a link the round trip took no time.
            await self.kernel.sleep(2 * self.network.delay_max_ms)
        return call.answer

    def fresh_key(self) -> str:
        return f"step key {len(self.kernel.trace)}"

    def name_message(self, label: str | None, request: AnyRequest) -> None:
        self.kernel.trace.append(MessageNamed(self.kernel.now_ms, label, request))
        self.assign_label(label, request)

    def assign_label(self, label: str | None, request: AnyRequest) -> None:
        if label is not None:
            self.requests[label] = request
            self._labels.setdefault(request, label)

    def code_of(self, label: str, conversation: str) -> str:
        """The message's code, or one that no message has if it is not in that conversation."""
        request = self.requests[label]
        code = self.server.codes.get(request) if request.conversation == conversation else None
        return code or f"zzzzz{list(self.requests).index(label)}"

    def label_of(self, conversation: str, code: str) -> str:
        """A message without a label shows as its conversation and code."""
        request = self.server.requests_by_code.get((conversation, code))
        return (request and self._labels.get(request)) or f"{conversation}/{code}"

    def retry_can_succeed(self) -> bool:
        return any(node.retry_can_succeed for node in self._nodes)


def _close(nodes: Iterable[Node]) -> None:
    for node in nodes:
        if isinstance(node, Server | Device) and node.db:
            node.db.release()
        # A node and the kernel refer to each other, which would keep the trace until a collection.
        vars(node).clear()
