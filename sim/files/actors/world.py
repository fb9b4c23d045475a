"""The devices and the link, as the script drives them."""

from sim.files.actors.device import Device, Roster
from sim.files.actors.engine import BOOT, AgentActor, EngineActor, PendingCall
from sim.files.events import Began, Call, Committed, DiskFaultSet, EditedByHand, Stopped, Wrote
from sim.files.labels import LabelBook
from sim.files.link import SyncLink
from sim.files.places import MAIL, place_of
from sim.files.port import requests
from sim.files.port.host import DiskFault, Implementation
from sim.files.scope import Caller, ScriptScope
from sim.files.setup import Setup
from sim.kernel.clock import Clock
from sim.kernel.link import LinkActor
from sim.kernel.scheduler import Kernel
from sim.kernel.traffic import Faults, Landed
from sim.scenario.model import NO_REPLY, Link, Reply, Scenario, Settle, Step


class World:
    def __init__(
        self, implementation: Implementation, kernel: Kernel, scenario: Scenario[Setup]
    ) -> None:
        setup, roster = scenario.setup, Roster()
        clocks = {name: Clock(kernel, e.skew, e.drift) for name, e in setup.machines().items()}
        self.kernel = kernel
        self.scope = ScriptScope(setup)
        self.labels = LabelBook()
        self.link = LinkActor(kernel, setup.engines, self._land)
        self.link.absent.update(name for name, each in setup.engines.items() if each.empty)
        self.devices: dict[str, Device] = {}
        for name, each in setup.engines.items():
            machine, account = setup.machine_of(name), each.signed_in()
            clock = clocks[machine]
            self.devices[name] = Device(name, machine, clock, roster, each.person, account)
        self.engines: dict[str, EngineActor] = {}  # those that are running
        self.handed: dict[str | Caller, list[str]] = {}  # ids since each one's last `notices` step
        self.planted = 0
        self.own_roster = "ownRoster" in implementation.supports
        self._implementation = implementation
        self._agents: dict[Caller, AgentActor] = {}
        self._senders: set[Caller] = set()

    async def begin(self) -> None:
        """Start each engine in turn, on a link that takes no time."""
        self.kernel.trace.append(Began(self.kernel.now_ms, self.own_roster))
        self.link.set_faults(Faults(0, 0))
        for name in self.devices:
            if name not in self.scope.down:
                await self.start(name)

    def set_link(self, settings: Link) -> None:
        assert isinstance(settings, SyncLink)
        self.link.set_faults(settings.faults(), settings.routes(self.scope, self.devices))

    async def play(self, step: Step) -> Reply:
        if not step.verb.moves_one_transfer:  # A fight over a file can span many of those.
            self.link.rewrites.clear()
        is_by_hand = type(step.verb) is Settle and any(each.manual for each in self.link.settings)
        reply = await (self._settle_by_hand() if is_by_hand else step.verb.play(self))
        if not step.verb.is_call:
            await self.kernel.sleep(0)
        self.scope.apply(step)
        return reply

    async def _settle_by_hand(self) -> Reply:
        """Land one file at a time, the oldest first. Then the link's delay passes."""
        await self.kernel.settle()
        while files := [file for name in self.devices for file in self.link.on_its_way(name)]:
            self.link.land(min(files, key=lambda each: each.version))
            await self.kernel.settle()
        await self.kernel.sleep(self.link.delay_max_ms)
        return NO_REPLY

    async def end(self) -> None:
        """Heal, let everyone list their mail, and then let those who sent any list that."""
        self.link.rewrites.clear()
        self.link.reset()
        for name, device in self.devices.items():
            device.restart_before.clear()
            if device.fault:
                self.set_disk_fault(name, None)
            if name not in self.engines:
                await self.start(name)
        await self._come_to_rest()
        everyone = [Caller(name, k) for name, each in self.devices.items() for k in each.present]
        for caller in everyone:
            await self.call(caller, PendingCall(requests.List(caller.handle)))
        await self._come_to_rest()
        for caller in filter(self._senders.__contains__, everyone):
            await self.call(caller, PendingCall(requests.List(caller.handle, sent=True)))
        await self._come_to_rest()
        for name in self.devices:
            self.commit(name)

    async def _come_to_rest(self) -> None:
        """Unlike `settle`, this waits for periodic upkeep that is on its way too."""
        await self.kernel.settle()
        while self.link.last_arrival_ms > self.kernel.now_ms:
            await self.kernel.sleep(self.link.last_arrival_ms - self.kernel.now_ms)

    async def start(self, name: str, crash_at: int | None = None) -> None:
        engine = self._new_run(name)
        engine.faults.crash_in = crash_at
        self.kernel.send(engine, BOOT)
        await self.kernel.sleep(0)
        if crash_at is not None and name in self.engines:
            self.crash(name)
        if name in self.link.absent:
            self.link.connect(name)

    def _new_run(self, name: str) -> EngineActor:
        device = self.devices[name]
        device.runs += 1
        device.roster.has_changed()
        engine = EngineActor(self.kernel, self.link, device, self._implementation, self._crashed)
        self.engines[name] = engine
        return engine

    def crash_and_start(self, name: str) -> None:
        self.crash(name)
        self.kernel.send_last(self._new_run(name), BOOT)

    def _crashed(self, name: str) -> None:
        device = self.devices[name]
        (self.crash_and_start if device.writes in device.restart_before else self.crash)(name)

    def crash(self, name: str) -> None:
        """End a run: its tasks are cancelled, and all that it held in memory is gone."""
        self.kernel.stop(self.engines.pop(name))
        for caller in [each for each in self._agents if each.engine == name]:
            self.kernel.stop(self._agents.pop(caller))
        self.devices[name].fault = None
        self.kernel.trace.append(Stopped(self.kernel.now_ms, name))
        self.commit(name)

    async def call(self, caller: Caller, pending: PendingCall) -> Call:
        """Have a participant make a call: an agent in its own task, anyone else in the engine's."""
        engine = self.engines[caller.engine]
        if caller.handle is None or caller.handle not in engine.device.present:
            self.kernel.send(engine, pending)
        else:
            if caller not in self._agents:
                self._agents[caller] = AgentActor(caller.handle, engine)
            self.kernel.send(self._agents[caller], pending)
        await self.kernel.sleep(0)
        assert pending.call
        if caller in self._agents and caller.handle not in engine.device.present:
            self.kernel.stop(self._agents.pop(caller))
        if pending.notices:
            self.handed_to(caller).extend(notice.id for notice in pending.notices)
        if type(pending.request) is requests.Send:
            self._senders.add(caller)
        for op in pending.call.ops if pending.label else ():
            if type(op) is Wrote and place_of(op.path).area in MAIL:
                self.labels.give(pending.label, op.path)
        return pending.call

    def handed_to(self, caller: Caller) -> list[str]:
        return self.handed.setdefault(caller.handle or caller, [])

    def set_disk_fault(self, name: str, fault: DiskFault | None) -> None:
        self.devices[name].fault = fault
        self.kernel.trace.append(DiskFaultSet(self.kernel.now_ms, name, fault))
        self.engines[name].wake()

    def commit(self, name: str) -> None:
        self.kernel.trace.append(Committed(self.kernel.now_ms, name))

    def edit_by_hand(
        self, name: str, path: str, data: bytes | None, label: str | None = None
    ) -> None:
        """Write or remove a synced file by hand."""
        if data is not None or path in self.devices[name].disk.files:
            self.kernel.trace.append(EditedByHand(self.kernel.now_ms, name, path, data, label))
            self.link.wrote(name, path, data)
            self.store(name, path, data)

    def store(self, name: str, path: str, data: bytes | None) -> None:
        self.devices[name].disk.store(path, data)
        if engine := self.engines.get(name):
            engine.note_change(path)

    def _land(self, landed: Landed) -> None:
        self.devices[landed.replica].disk.store(landed.path, landed.data)
        if engine := self.engines.get(landed.replica):
            engine.land(landed)
        else:
            self.kernel.trace.append(landed)
