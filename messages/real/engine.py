"""An engine on a real folder."""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from random import Random

from messages.engine import Engine
from messages.errors import Refused
from messages.handle import Handle
from messages.ids import slug
from messages.keys import is_key
from messages.participant import Participant, agent_key, normal
from messages.real.disk import RealDisk
from messages.real.former import FormerParticipants
from messages.real.git import ignore_traffic
from messages.real.log import StderrLog
from messages.real.sessions import Sessions
from messages.real.state import default_state, engine_name, sign_in
from messages.text import quoted


def wall_clock_ms() -> int:
    return time.time_ns() // 1_000_000


class FolderEngine(Engine):
    """An `Engine` that shares its device, and so its agents, with other processes."""

    def __init__(
        self,
        disk: RealDisk,
        clock: Callable[[], int],
        *,
        name: str,
        person: Participant,
        announcing: bool,
    ) -> None:
        super().__init__(
            disk, clock, Random(), name=name, person=person, announcing=announcing, log=StderrLog()
        )
        self.disk = disk
        self.clock = clock
        self._former = FormerParticipants(disk)
        self._sessions = Sessions(disk)
        # Not sooner: whether this device founded the world is judged by an empty `agents/`.
        with suppress(OSError):
            ignore_traffic(disk)
        self.clear_up()

    def clear_up(self) -> None:
        """Release the names and remove the drafts that killed processes left behind."""
        with suppress(OSError):
            self.disk.remove_drafts()
            self._sessions.reap(self.leave)

    def handle_of(self, agent: str) -> str:
        """An agent is known by the name that it joined under, or else by the one that it last had.

        Its handle names the device too: namesakes on two devices are two agents.
        """
        agent, device = normal(agent), self.name[-8:]
        handle = f"{agent}@{device}"
        if not is_key(f"agent-{handle}"):
            handle = f"{slug(agent)}~{zlib.crc32(ascii(agent).encode()):08x}@{device}"
        known = [p for p in (*self.local_participants(), *self._former.all()) if p.kind == "agent"]
        if all(each.key != agent_key(handle) for each in known):
            return next((p.key.partition("-")[2] for p in known if p.name == agent), handle)
        return handle

    def leave(self, handle: str) -> None:
        with self.disk.lock():
            if present := self._find_agent(handle):
                self._former.add(present)
            super().leave(handle)

    def agent(self, agent: str, account: str | None = None) -> Handle:
        """Act as an agent of this device. A new one joins, and stays until it is dismissed."""
        with self.disk.lock():
            handle = self.handle_of(agent)
            present = self._find_agent(handle)
            if present and account in (None, present.account):
                return self.caller(handle)
            return self._resume(handle, agent, account)

    @contextmanager
    def hosting(
        self, agent: str, account: str | None = None, *, leaving: bool = True
    ) -> Iterator[Handle]:
        """Take an agent's notices for the length of a block.

        With `leaving` the agent leaves once no process hosts it, even if the last was killed.
        """
        handle = self.handle_of(agent)
        try:
            with self._sessions.hold(handle, leaving=leaving):
                yield self._resume(handle, agent, account)
        finally:
            self.clear_up()

    def dismiss(self, agent: str) -> Participant:
        """Take an agent of this device off the roster. Its marks and its mail are kept."""
        with self.disk.lock():
            handle = self.handle_of(agent)
            if handle in self._sessions.reap(self.leave):
                raise Refused("agent-running", f"A running process hosts {quoted(agent)}.")
            if (present := self._find_agent(handle)) is None:
                raise Refused("unknown-agent", f"This device has no agent {quoted(agent)}.")
            self.leave(handle)
            return present

    def _resume(self, handle: str, name: str, account: str | None) -> Handle:
        present, key = self._find_agent(handle), agent_key(handle)
        last = present or next((each for each in self._former.all() if each.key == key), None)
        if account is None and last:
            account = last.account
        return self.join(handle, present.name if present else name, account)

    def _find_agent(self, handle: str) -> Participant | None:
        key = agent_key(handle)
        return next((each for each in self.local_participants() if each.key == key), None)


def open_folder(
    world: str | PathLike[str],
    *,
    person: str | None = None,
    account: str | None = None,
    state: str | PathLike[str] | None = None,
    announcing: bool = True,
    clock: Callable[[], int] = wall_clock_ms,
) -> FolderEngine:
    """Start an engine on a folder, creating it if need be. There is nothing to close.

    `state` is the device's own folder, which must not be synced. `person` defaults to whoever
    last signed in on the device, and at first to the login name.
    """
    world = Path(world).expanduser()
    state = default_state(world) if state is None else Path(state).expanduser()
    if state.resolve().is_relative_to(world.resolve()):
        StderrLog().warning("state_inside_world", advice="keep it from syncing", state=str(state))
    world.mkdir(parents=True, exist_ok=True)
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    name = engine_name(world, state)
    disk = RealDisk(world, state, name)
    signed_in = sign_in(disk, person, account)
    return FolderEngine(disk, clock, name=name, person=signed_in, announcing=announcing)
