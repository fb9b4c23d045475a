"""The machines and the link, as the script drives them."""

from collections.abc import Iterable

from sim.files.cast import Cast
from sim.files.events import NO_ID, Caller, Labels
from sim.files.machine import Machine
from sim.files.verbs.base import CallVerb
from sim.files.verbs.calls import List
from sim.kernel import link
from sim.kernel.agenda import Job, Kernel
from sim.kernel.traffic import Faults
from sim.scenario.model import NO_REPLY, Link, Reply, Scenario, Step


class World:
    def __init__(self, kernel: Kernel, scenario: Scenario) -> None:
        engines = scenario.setup.engines
        self.kernel = kernel
        self.cast = Cast(scenario.setup)
        self.link = link.Link(kernel, engines, lambda e: self.machines[e.replica].land(e))
        self.machines = {name: Machine(kernel, self.link, name, e) for name, e in engines.items()}
        self.handed: dict[str | Machine, list[str]] = {}  # since each one's last `notices` step
        self.paths: dict[str, str] = {}  # by label, the latest file that was given it
        self.labels: dict[str, str] = {}  # by path
        self.planted = 0
        self._labels_by_id: dict[str, str] = {}

    async def begin(self) -> None:
        for name, machine in self.machines.items():
            if name not in self.cast.down:
                machine.start()
                self.link.sync_at_once()
        await self.kernel.sleep(0)

    def set_link(self, settings: Link) -> None:
        chances = (settings.loss, settings.duplicate, settings.torn)
        quirks = (settings.conflict, settings.restore, settings.gap, settings.upset)
        self.link.set_faults(Faults(settings.delay.low, settings.delay.high, *chances, *quirks))

    async def play(self, step: Step) -> Reply:
        self.link.rewrites.clear()
        reply = await step.verb.play(self)
        if not step.verb.is_call:
            await self.kernel.sleep(0)
        self.cast.admit(step)
        return reply

    async def end(self) -> None:
        self.link.rewrites.clear()
        self.link.faults = Faults()
        self.link.heal()
        for machine in self.machines.values():
            if machine.drive.read_only:
                machine.mount(read_only=False)
            if not machine.running:
                await self.run(machine, machine.start)
        await self.kernel.settle()
        for name, machine in self.machines.items():
            for handle in (None, *machine.sessions):
                await self.call(Caller(name, handle), List(handle or machine.person.name))
        await self.kernel.settle()
        while self.link.last_arrival_ms > self.kernel.now_ms:
            await self.kernel.sleep(self.link.last_arrival_ms - self.kernel.now_ms)
        for machine in self.machines.values():
            machine.stage()

    async def run(self, machine: Machine, job: Job) -> None:
        """Have the engine's own task do something now."""
        self.kernel.after(0, machine.actor, job)
        await self.kernel.sleep(0)

    async def call(self, caller: Caller, verb: CallVerb) -> Reply:
        """Have a participant make a call: an agent in its own task, anyone else in the engine's."""
        machine = self.machines[caller.engine]
        session = machine.sessions.get(caller.handle or "")
        replies: list[Reply] = []
        actor = session.actor if session else machine.actor
        self.kernel.after(
            0, actor, lambda: replies.append(self._call(machine, caller.handle, verb))
        )
        await self.kernel.sleep(0)
        return replies[0]

    def _call(self, machine: Machine, handle: str | None, verb: CallVerb) -> Reply:
        if verb.arrive_at == 0:
            self.link.hurry(machine.name)
            if verb.heeds == "nothing":
                machine.hear()
        machine.drive.crash_in, machine.drive.arrive_in = verb.crash_at, verb.arrive_at or None
        call = machine.call(verb, handle, lambda: verb.perform(self, machine, handle))
        if call.refusal is None:
            verb.remember(self, machine, call)
        if machine.running and (handle is not None or machine.watching):
            self.handed.setdefault(handle or machine, []).extend(machine.collect(handle))
        machine.hear()
        machine.drive.arrive_in = None
        if machine.running and verb.crash_at is not None:
            machine.crash()
        if call.refusal:
            return Reply(None, call.refusal, call.reason)
        return NO_REPLY if call.crashed else Reply(verb.shown(self, call))

    def label(self, label: str | None, path: str) -> None:
        if label is not None:
            self.paths[label], self.labels[path] = path, label
            self._labels_by_id[self.id_of(label)] = label

    def path_of(self, label: str) -> str:
        return self.paths.get(label, f"agents/messages/{NO_ID}.json")

    def id_of(self, label: str) -> str:
        return self.path_of(label).rpartition("/")[2].removesuffix(".json")

    def since_ms(self, since: str | None) -> int | None:
        if since is None:
            return None
        stamp = self.id_of(since)[:13] if since in self.cast.labels else "0"
        return int(stamp) if stamp.isascii() and stamp.isdigit() else 0

    def labelled(self, ids: Iterable[str]) -> Labels:
        """Each id's label, or the id itself if it has none."""
        return tuple([self._labels_by_id.get(each, each) for each in ids])
