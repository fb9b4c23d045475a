"""One run of an engine, from its start to its crash."""

from collections.abc import Callable
from typing import NamedTuple

import attrs

from sim.files import spec
from sim.files.actors.device import Device
from sim.files.actors.host import CallFaults, ProcessHost
from sim.files.actors.timer import Timer, TimerFired
from sim.files.events import Call, Denied, Who
from sim.files.places import MAIL, place_of
from sim.files.port import requests
from sim.files.port.answers import Notice
from sim.files.port.host import DiskError, Implementation, Process, Refusal
from sim.files.port.requests import Request
from sim.kernel.files import Crash
from sim.kernel.link import LinkActor
from sim.kernel.scheduler import Actor, Kernel
from sim.kernel.traffic import Landed
from sim.target import ImplementationFailed
from sim.text import printable

_TICK = requests.Tick(None)
_PARTICIPANTS = requests.Participants(None)
_OWN_ROSTER = frozenset({"ownRoster", "participants"})
BOOT, FILES_CHANGED = "boot", "files changed"


@attrs.define
class PendingCall:
    """A call that the script wants made."""

    request: Request
    label: str | None = None
    one_shot: bool = False
    arrive_first: bool = False  # What is on its way lands just before the call.
    call: Call | None = None  # once it has been made
    notices: tuple[Notice, ...] = ()  # that came with its result


class _Connection(NamedTuple):
    host: ProcessHost
    process: Process


class EngineActor(Actor):
    def __init__(
        self,
        kernel: Kernel,
        link: LinkActor,
        device: Device,
        implementation: Implementation,
        on_crash: Callable[[str], None],
    ) -> None:
        super().__init__(device.name)
        self.device = device
        self.faults = CallFaults()
        self.watching = False  # whether it posts notices to its person
        self._kernel = kernel
        self._link = link
        self._implementation = implementation
        self._on_crash = on_crash
        self._timer = Timer(kernel, link, device.clock, self)
        self._main: _Connection
        self._call: Call | None = None  # the one in progress
        self._changed: list[str] = []  # paths that the implementation has not been told of
        self._changed_quietly: set[str] = set()  # those that bring no tick, and so have no order
        self._tick_due = False
        self._periodic = False  # whether a timer caused the tick in progress
        self._introduced: set[Who] = set()

    async def run(self, kernel: Kernel) -> None:
        host = ProcessHost(self.device, self._link, self.faults, self._wrote)
        with self._implementation.launch(host) as process:
            self._main = _Connection(host, process)
            while True:
                event = await kernel.receive(self)
                if event is FILES_CHANGED:
                    self._tick()
                elif type(event) is PendingCall:
                    self.make_call(event)
                    if self.watching and event.request.caller is None:
                        self.take_notices(event)
                elif type(event) is TimerFired:
                    if self._timer.is_due(event):
                        self._tick(periodic=True)
                else:
                    self._boot()

    def wake(self) -> None:
        """Ask for a tick. One tick covers every change made before it."""
        if not self._tick_due:
            self._tick_due = True
            self._kernel.send_last(self, FILES_CHANGED)

    def land(self, landed: Landed) -> None:
        """A file has landed on the replica, perhaps in the middle of a call."""
        (self._call.ops if self._call else self._kernel.trace).append(landed)
        self.note_change(landed.path)

    def note_change(self, path: str) -> None:
        """Another engine's private file, such as its presence, can wait for the next request."""
        if self.device.is_anothers_private_file(path):
            self._changed_quietly.add(path)
        else:
            self._changed.append(path)
            self.wake()

    def make_call(self, pending: PendingCall) -> None:
        if pending.arrive_first:
            self._link.land_all(self.name)
        if not pending.one_shot:
            pending.call = self._ask(self._main, pending.request, pending.label)
            return
        host = ProcessHost(self.device, self._link, self.faults, self._second_process_wrote)
        with self._implementation.launch(host) as process:
            second = _Connection(host, process)
            pending.call = self._ask(second, self._start_request(one_shot=True))
            if not (self.stopped or pending.call.refusal):
                host.changed = [op.path for op in pending.call.ops if type(op) is Landed]
                pending.call = self._ask(second, pending.request, pending.label)

    def take_notices(self, pending: PendingCall) -> None:
        """Add the caller's notices to a call's result, as a host does."""
        request = pending.request
        if not self.stopped and type(request) not in (requests.Notices, requests.Leave):
            unseen = getattr(request, "unseen", False)
            call = self._ask(self._main, requests.Notices(request.caller, unseen))
            pending.notices = () if unseen else call.answer or ()

    def _boot(self) -> None:
        """Start, and let the agents resume their sessions."""
        device = self.device
        resumed: list[Request] = [requests.Leave(handle) for handle in device.leaving]
        resumed += [requests.Join(k, e.name, e.account) for k, e in device.present.items() if k]
        for request in (self._start_request(one_shot=False), *resumed):
            call = self._ask(self._main, request)
            if call.crashed:
                return
            if call.refusal and type(request) is requests.Start:
                reason = printable(call.reason, 500)
                raise ImplementationFailed(f"The engine refused to start: {reason}")
        device.leaving.clear()
        self._tick()

    def _start_request(self, *, one_shot: bool) -> requests.Start:
        device, person = self.device, self.device.present[None]
        number = device.roster.devices.index(device)
        device.second_processes += one_shot
        seed = hash((self._kernel.seed, number, device.runs, one_shot * device.second_processes))
        return requests.Start(
            *(None, device.name, device.machine, person.name, person.account, seed % 2**31),
            alone=len(device.roster.devices) == 1,
            one_shot=one_shot,
        )

    def _tick(self, *, periodic: bool = False) -> None:
        self._tick_due, self._periodic = False, periodic
        timers = self._ask(self._main, _TICK).answer
        self._periodic = False
        if timers:
            self._timer.set(timers)

    def _ask(self, connection: _Connection, request: Request, label: str | None = None) -> Call:
        """Make one request, and put it in the trace. A crash inside it ends the run."""
        device, (host, process) = self.device, connection
        who = device.who(request)
        call = Call(self._kernel.now_ms, self.name, device.clock.read(), request, who, [])
        self._kernel.trace.append(call)
        self._call = host.call = call
        host.now_ms, call.label = call.clock_ms, label
        if connection is self._main:
            if self._changed_quietly:
                self._changed[:0] = sorted(self._changed_quietly)
                self._changed_quietly.clear()
            host.changed, self._changed = self._changed, []
        else:
            call.one_shot = True
        before = device.present
        if request is not _TICK:
            device.apply(request)
        call.crashed = True  # until it comes back
        try:
            call.answer = process(request)
        except Refusal as refusal:
            call.refusal, call.reason = refusal.code, refusal.reason
        except DiskError as error:
            call.refusal, call.reason = "disk", f"The disk failed: {error.fault}."
        except Crash:
            if type(request) is requests.Leave and request.caller:
                device.leaving.append(request.caller)
            self._call = None
            self._on_crash(self.name)
            return call
        call.crashed = False
        if call.refusal:
            device.set_present(before)
        if request is not _TICK:
            self._observe(connection, call)
        self._call = None
        return call

    def _observe(self, connection: _Connection, call: Call) -> None:
        """Ask the implementation for the caller's key and its roster, which the rules need."""
        connection.host.changed, kind = (), type(call.request)
        try:
            was_turned_away = call.refusal and kind in (requests.Join, requests.Start)
            is_here = kind is not requests.Leave and not was_turned_away
            if is_here and call.who not in self._introduced:
                call.me = connection.process(requests.Me(call.request.caller))
                self._introduced.add(call.who)
            if kind is requests.Send and self._implementation.supports >= _OWN_ROSTER:
                call.roster = connection.process(_PARTICIPANTS)
        except (Refusal, DiskError):
            pass  # The rules do without.
        self.watching |= kind is requests.Watch
        if kind is requests.RecordReceipt or (self.device.fault and Denied in map(type, call.ops)):
            self.wake()  # It may now want a timer.

    def _wrote(self, path: str, data: bytes | None) -> None:
        if not path.startswith(spec.LOCAL):
            area = place_of(path).area
            self._link.wrote(self.name, path, data, routine=self._periodic and area == "private")
            if area == "private":
                self.device.private_files.add(path)
            elif area in MAIL and data is not None:
                self.wake()  # A local send lands too.

    def _second_process_wrote(self, path: str, data: bytes | None) -> None:
        self._wrote(path, data)
        self.note_change(path)


class AgentActor(Actor):
    """An agent in session. It makes tool calls, and finds its notices on each result."""

    def __init__(self, handle: str, engine: EngineActor) -> None:
        super().__init__(handle)
        self._engine = engine

    async def run(self, kernel: Kernel) -> None:
        while True:
            pending = await kernel.receive(self)
            self._engine.make_call(pending)
            self._engine.take_notices(pending)
