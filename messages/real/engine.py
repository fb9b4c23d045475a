"""An engine on a real folder."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from random import Random

from messages.engine import Engine
from messages.errors import Refused
from messages.handle import Handle
from messages.participant import Participant, agent_key, normal
from messages.real.disk import RealDisk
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
        """An agent is known by the name that it joined under, or by the one that it has now.

        Its handle names the device too: namesakes on two devices are two agents.
        """
        agent = normal(agent)
        handle = f"{agent}@{self.name[-8:]}"
        if self._seated(handle) is None:
            for each in self.local_participants():
                if each.kind == "agent" and each.name == agent:
                    return each.key.partition("-")[2]
        return handle

    def agent(self, agent: str, account: str | None = None) -> Handle:
        """Act as an agent of this device. A new one joins, and stays until it is dismissed."""
        with self.disk.lock():
            handle = self.handle_of(agent)
            seated = self._seated(handle)
            if seated and account in (None, seated.account):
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
        agent_key(handle)  # Refuses what cannot name a file.
        try:
            with self._sessions.hold(handle, leaving=leaving):
                yield self._resume(handle, agent, account)
        finally:
            self.clear_up()

    def dismiss(self, agent: str) -> None:
        """Take an agent of this device off the roster. Its marks and its mail are kept."""
        with self.disk.lock():
            handle = self.handle_of(agent)
            if handle in self._sessions.reap(self.leave):
                raise Refused("agent-running", f"A running process hosts {quoted(agent)}.")
            if self._seated(handle) is None:
                raise Refused("unknown-agent", f"This device has no agent {quoted(agent)}.")
            self.leave(handle)

    def _resume(self, handle: str, name: str, account: str | None) -> Handle:
        if seated := self._seated(handle):
            return self.join(handle, seated.name, seated.account if account is None else account)
        return self.join(handle, name, account)

    def _seated(self, handle: str) -> Participant | None:
        with suppress(Refused):  # Too long for a handle, which a later name may be.
            key = agent_key(handle)
            return next((each for each in self.local_participants() if each.key == key), None)
        return None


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
    world.mkdir(parents=True, exist_ok=True)
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    name = engine_name(world, state)
    disk = RealDisk(world, state, name)
    signed_in = sign_in(disk, person, account)
    return FolderEngine(disk, clock, name=name, person=signed_in, announcing=announcing)
