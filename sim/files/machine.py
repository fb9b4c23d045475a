"""One device: its clock, its replica, and the actors of the engine run on it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import attrs

from messages import Engine, Participant, Refused, held_at
from sim.files.drive import Drive, ReadOnly
from sim.files.events import Boot, Call, Collect, Mounted, Staged, Stopped, Tick, Touched, Warned
from sim.files.setup import EngineSetup
from sim.files.verbs.sessions import Join, Leave
from sim.kernel.agenda import Actor, Kernel, Runaway
from sim.kernel.clock import Clock
from sim.kernel.disk import Crash
from sim.kernel.link import Link
from sim.kernel.traffic import Landed
from sim.scenario.values import HOUR, MINUTE

_TICK, _COLLECT = Tick(), Collect()
_NEVER_MS = 2**62
_SPINS_MAX = 1000


@attrs.define
class Session:
    """What an agent knows of itself, and so resumes with after a crash."""

    name: str
    account: str | None
    actor: Actor


class Machine:
    def __init__(self, kernel: Kernel, link: Link, name: str, setup: EngineSetup) -> None:
        self.name = name
        self.clock = Clock(kernel, setup.skew, setup.drift)
        self.drive = Drive(name, link, self._changed)
        self.person = Participant.person(setup.person, setup.account)
        self.sessions: dict[str, Session] = {}
        self.leaving: list[str] = []  # agents whose leave a crash may have cut short
        self.actor = Actor(name)
        self.running = False
        self.watching = False  # whether this run posts notices to its person
        self.engine: Engine
        self._kernel = kernel
        self._link = link
        self._rng = kernel.stream(f"ids/{name}")
        self._in_call = False
        self._unheard: list[str] = []  # paths that landed during the call
        self._news = False  # whether a file has changed since the engine last listened
        self._routine = False
        self._timer_ms: int | None = None
        self._fired_ms = self._spins = 0
        self._admission_ms = _NEVER_MS  # by its clock; no wait may skip past it

    def call(self, verb: object, handle: str | None, enter: Callable[[], Any]) -> Call:
        """Enter the module once. A crash inside it stops the machine."""
        call = Call(self._kernel.now_ms, self.name, self.clock.read(), verb, handle, [])
        self._kernel.trace.append(call)
        self.drive.ops, self._in_call = call.ops, True
        try:
            call.answer = enter()
        except Refused as refusal:
            call.refusal, call.reason = refusal.code, refusal.reason
        except ReadOnly:
            call.refusal, call.reason = "disk", "The world is read-only."
        except Crash:
            call.crashed = True
        except Exception:
            call.crashed = True  # It ends the run, and has no answer for the rules to judge.
            raise
        self._in_call = self.drive.clash = False
        while self._unheard:
            self.drive.tell_watchers(self._unheard.pop(0))
        if call.crashed:
            self.crash()
        return call

    def start(self) -> None:
        """Begin a run, in which the agents resume their sessions."""
        self.running = True
        self.call(Boot(self.person.name), None, self._boot)
        resumed: list[Join | Leave] = [Leave(handle) for handle in self.leaving]
        resumed += [Join(h, self.name, s.name, s.account) for h, s in self.sessions.items()]
        for verb in resumed:
            if self.running:
                self.call(verb, verb.agent, partial(verb.enter, self))
        if self.running:
            self.leaving.clear()
            self.hear()

    def _boot(self) -> None:
        self.engine = Engine(
            self.drive, self.clock.read, self._rng, name=self.name, person=self.person, log=self
        )

    def warning(self, event: str, **fields: object) -> None:
        self.drive.ops.append(Warned(str(fields.get("path"))))

    def crash(self) -> None:
        """End the run: its tasks are cancelled, and all that it held in memory is gone."""
        self.running, self._timer_ms, self._news = False, None, False
        self.drive.crash_in = self.drive.arrive_in = None
        self.drive.forget_watchers()
        self.watching = self.drive.read_only = False
        self._kernel.stop(self.actor)
        self.actor = Actor(self.name)
        for handle, session in self.sessions.items():
            self._kernel.stop(session.actor)
            session.actor = Actor(handle)
        self._kernel.trace.append(Stopped(self._kernel.now_ms, self.name))
        self.stage()

    def open_session(self, handle: str, name: str, account: str | None) -> None:
        self.sessions[handle] = Session(name, account, Actor(handle))

    def rename(self, handle: str | None, name: str) -> None:
        if handle is None:
            self.person = Participant.person(name, self.person.account)
        elif handle in self.sessions:
            self.sessions[handle].name = name

    def close_session(self, handle: str, *, cut_short: bool) -> None:
        if session := self.sessions.pop(handle, None):
            self._kernel.stop(session.actor)
        if cut_short:
            self.leaving.append(handle)

    def held_at(self, handle: str | None, name: str, at_ms: int) -> bool:
        return held_at(self.engine.held_names(self.engine.caller(handle).me().key), name, at_ms)

    def mount(self, read_only: bool) -> None:
        self.drive.read_only = read_only
        self._kernel.trace.append(Mounted(self._kernel.now_ms, self.name, read_only))

    def stage(self) -> None:
        self._kernel.trace.append(Staged(self._kernel.now_ms, self.name, self.drive.staged()))

    def collect(self, handle: str | None) -> list[str]:
        """The ids of the notices that ride on an agent's tool call."""
        self._news = False
        call = self.call(_COLLECT, handle, self.engine.caller(handle).notices)
        return [notice.id for notice in call.answer or ()]

    def hear(self) -> None:
        """Let the engine take in what has changed, and set its timer."""
        while self.running and self._news:
            self._news = False
            self.call(_TICK, None, self.engine.tick)
        if self.running:
            self._admission_ms = self.engine.next_admission_ms() or _NEVER_MS
            self._set_timer(self.engine.next_due_ms())

    def wake(self) -> None:
        if self.running and not self._news:
            self._news = True
            self._kernel.after(0, self.actor, self.hear)

    def land(self, landed: Landed) -> None:
        if self._in_call:
            self.drive.ops.append(landed)
            self.drive.store(landed.path, landed.data)
            self._unheard.append(landed.path)
            self._news = True
        else:
            self._kernel.trace.append(landed)
            self.drive.put(landed.path, landed.data)
            self.wake()

    def touch(self, path: str, data: bytes | None, label: str | None = None) -> None:
        """Write or remove a file by hand."""
        if data is None and path not in self.drive.files:
            return
        self._kernel.trace.append(Touched(self._kernel.now_ms, self.name, path, data, label))
        self.drive.put(path, data)
        if not path.startswith("local/"):
            self._link.wrote(self.name, path, data)
            self.wake()

    def _changed(self, path: str, data: bytes | None) -> None:
        presence = path.startswith("agents/presence/")
        self._link.wrote(self.name, path, data, routine=presence and self._routine)
        # An engine need not be told of the receipts and the presence that it wrote itself.
        self._news |= data is None or not (presence or path.startswith("agents/receipts/"))

    def _set_timer(self, reading_ms: int) -> None:
        now_ms = self._kernel.now_ms
        due_ms = max(self.clock.true_time_of(reading_ms), now_ms + 1)
        if self._timer_ms is None or due_ms < self._timer_ms:
            self._timer_ms = due_ms
            self._kernel.after(due_ms - now_ms, None, self._timer, awaited=False)

    def _timer(self) -> None:
        if self._timer_ms != self._kernel.now_ms:
            return  # An earlier one took its place, or the run has ended.
        self._timer_ms = None
        self._spins = self._spins + 1 if self._fired_ms == self._kernel.now_ms - 1 else 0
        self._fired_ms, reading_ms = self._kernel.now_ms, self.clock.read()
        if self._spins > _SPINS_MAX:
            raise Runaway(f"The timer of {self.name} is due again every millisecond.")
        if reading_ms < self._admission_ms and (skipped_ms := self._idle_ms()):
            self._set_timer(min(reading_ms + skipped_ms, self._admission_ms))
        else:
            self._kernel.after(0, self.actor, self._refresh)

    def _refresh(self) -> None:
        self._news = self._routine = True
        self.hear()
        self._routine = False

    def _idle_ms(self) -> int:
        """The whole hours of presence refreshes that this wait can do without.

        Each refresh replaces the one before. So a wait plays the last that has ample time to
        arrive, and those after it.
        """
        arrival_ms = MINUTE + 20 * self._link.faults.delay_max_ms
        idle_ms = self._kernel.script_resumes_ms - self._kernel.now_ms - arrival_ms
        return self.clock.elapsed_over(idle_ms) // HOUR * HOUR if idle_ms > 0 else 0
