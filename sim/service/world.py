"""The parties and the link, as the script drives them."""

from collections.abc import Callable
from typing import Any, TypeVar

from sim.kernel.agenda import Kernel
from sim.scenario.model import NO_REPLY, Link, Reply, Scenario, Settle, Step
from sim.service.actors.device import Call, Device
from sim.service.actors.network import Network, Party
from sim.service.actors.server import Server, Transport
from sim.service.audit import audit
from sim.service.cast import Cast
from sim.service.events import SERVICE, Named
from sim.service.requests import Request

T = TypeVar("T")


class World:
    def __init__(self, kernel: Kernel, scenario: Scenario) -> None:
        self.kernel = kernel
        self.cast = Cast(scenario.setup)
        self.network = Network(kernel)
        self.transport = Transport(self.network)
        self.server = Server(self.network, self.transport, scenario.setup)
        self.devices = {
            name: Device(self.network, name, self.server)
            for names in self.cast.devices.values()
            for name in names
        }
        self.requests: dict[str, Request] = {}  # by label, what made the latest message given it
        self.cursors = dict.fromkeys(self.cast.devices, 0)  # by account, for the `feed` step
        self._labels: dict[Request, str] = {}
        self._parties: tuple[Server | Device, ...] = (self.server, *self.devices.values())

    async def begin(self) -> None:
        """Each actor starts with its first job."""

    def set_link(self, link: Link) -> None:
        self.network.link = link
        self.wake_server()

    async def play(self, step: Step) -> Reply:
        # The kernel's own settling knows what is on its way, but not which retries have a chance.
        reply: Reply = await (self.settle() if type(step.verb) is Settle else step.verb.play(self))
        await self.kernel.sleep(0)
        self.cast.admit(step)
        return reply

    async def settle(self) -> Reply:
        await self.kernel.settle()
        while any(party.hopeful for party in self._parties):
            await self.network.advance()
            await self.kernel.settle()
        return NO_REPLY

    async def end(self) -> None:
        self.server.set_busy(False)
        for account in self.cast.devices:
            self.transport.set_accepting(account, True)
        for device in self.devices.values():
            device.set_online(True)
        self.set_link(Link())
        for party in self._parties:
            if not party.running:
                party.start()
        await self.kernel.sleep(0)
        await self.settle()
        audit(self.server, self.cast.setup)
        for device in self.devices.values():
            if device.db:
                device.look()
        for party in self._parties:
            if party.db:
                party.db.close()

    def wake_server(self) -> None:
        """Its chances have changed, so it may have to stop dozing."""
        if self.server.alarm_ms is not None:
            self.server.soon(self.server.pump)

    def party(self, name: str) -> Party:
        place = self.cast.place(name)
        return self.server if place == SERVICE else self.devices[place]

    def device(self, by: str, label: str | None = None) -> Device:
        return self.devices[self.cast.device(by, label)]

    async def run(self, party: Party, job: Callable[..., T], *args: object) -> T:
        """Have the party's own task do something now."""
        results: list[T] = []
        party.soon(lambda: results.append(job(*args)))
        await self.kernel.sleep(0)
        return results[0]

    async def call(self, device: Device, request: Request, *, wait: bool = True) -> Any:
        """The answer or the `Refusal`; without `wait`, None unless it comes at once."""
        call = Call(request)
        await self.run(device, device.call, call)
        while wait and call in device.calls:
            await self.network.advance()
        return call.answer

    def fresh_key(self) -> str:
        return f"step key {len(self.kernel.trace)}"

    def announce(self, label: str | None, request: Request) -> None:
        self.kernel.trace.append(Named(self.kernel.now_ms, label, request))
        self.label(label, request)

    def label(self, label: str | None, request: Request) -> None:
        if label is not None:
            self.requests[label] = request
            self._labels.setdefault(request, label)

    def code_of(self, label: str, conversation: str) -> str:
        """The message's code there. If it has none yet, a code that no message will have."""
        request = self.requests[label]
        code = self.server.codes.get(request) if request.conversation == conversation else None
        return code or f"zzzzz{list(self.requests).index(label)}"

    def label_of(self, conversation: str, code: str) -> str:
        """A message without a label shows as its conversation and code."""
        request = self.server.makers.get((conversation, code))
        return (request and self._labels.get(request)) or f"{conversation}/{code}"
