"""An engine on a real folder."""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from random import Random

from messages.engine import Engine
from messages.errors import Refused
from messages.handle import Handle
from messages.ids import slug
from messages.keys import is_key
from messages.participant import Participant, agent_key, check_name, normal
from messages.real.device_disk import DeviceDisk
from messages.real.former import FormerParticipants
from messages.real.log import StderrLog
from messages.real.process_locks import ProcessLocks
from messages.real.state import StateUnusable, machine_id
from messages.text import did_you_mean, loosely, quoted


def wall_clock_ms() -> int:
    return time.time_ns() // 1_000_000


class FolderEngine(Engine):
    """An `Engine` that shares its device, and so its agents, with other processes."""

    def __init__(self, disk: DeviceDisk, clock: Callable[[], int], person: Participant) -> None:
        # The caller publishes after it has recorded its own activity, which saves one write.
        self._defers_publishing = True
        super().__init__(
            disk,
            clock,
            Random(),
            name=disk.engine,
            person=person,
            announcing=False,
            log=StderrLog(),
            machine=machine_id(),
        )
        self.disk = disk
        self.clock = clock
        self._former = FormerParticipants(disk)
        self._hosts = ProcessLocks(disk, "sessions")  # by handle
        self._listeners = ProcessLocks(disk, "listeners")  # by key
        self.clean_up_after_dead_processes()
        self._defers_publishing = False

    # Upkeep

    def begin_announcing(self) -> None:
        self._replica.begin_announcing()

    def publish(self) -> None:
        if not self._defers_publishing:
            super().publish()

    @contextmanager
    def _one_presence_write(self) -> Iterator[None]:
        """Publish the changes that a block makes together, at its end."""
        with self.disk.lock():
            nested, self._defers_publishing = self._defers_publishing, True
            try:
                yield
            finally:
                self._defers_publishing = nested
            self.publish()

    def clean_up_and_publish(self) -> None:
        """Neither step raises for a full or read-only disk, which can still be read."""
        self.clean_up_after_dead_processes()
        with suppress(OSError):
            self.publish()

    def clean_up_after_dead_processes(self) -> None:
        """Remove their temporary files, end their listening, and let their agents leave."""
        with suppress(OSError), self.disk.lock():
            self.disk.remove_temporary_files()
            self.set_listening(self._listeners.sweep())
            self._hosts.sweep(on_leave=self.leave)

    def note_copied_from(self, original: str) -> None:
        """Record that this new device began as a copy of `original`, and warn the user."""
        with self.disk.lock():  # It has no record of what was sent since the copy was made.
            self._replica.device.update(upgraded_ms=self.clock())
        StderrLog().warning(
            "state_copied",
            reason=f"This copy of the device {original} is now a device of its own. Unless the"
            f" original is still in use, run `messages forget {original}`, or mail can go to names"
            " that only it holds.",
        )

    def check_state(self) -> None:
        """Raise `StateUnusable` if the state folder has gone, or lists no participants."""
        self.disk.check_state()
        if not self.local_participants():
            raise StateUnusable(
                "state-gone",
                f"The state folder {quoted(str(self.disk.state))} has lost its list of"
                " participants. Run `messages init`, and start again.",
            )

    # Callers

    def caller(self, key: str | None = None) -> Handle:
        """Each call through the handle also updates when its participant was last heard."""
        find_me = super().caller(key).me

        def find_me_and_note_heard() -> Participant:
            me = find_me()
            if not me.key.startswith("caller-"):
                with suppress(OSError):
                    self.note_heard(me.key)
            return me

        return Handle(self._replica, find_me_and_note_heard)

    def handle_of(self, agent: str) -> str:
        """The handle of the agent with this name, or the one that a new agent would get.

        A handle is `NAME@DEVICE`, so namesakes on two devices are two agents.
        """
        known = self._known_agent(agent)
        return _handle(known) if known else f"{_stem_for_name(agent)}@{self.name[-8:]}"

    def original_name_of(self, agent: str) -> str:
        """The name that the agent joined under, which finds it after any rename."""
        original = _stem_of_handle(self.handle_of(agent))
        return agent if original == _stem_for_name(agent) else original

    def agent(self, agent: str, account: str | None = None) -> Handle:
        """Act as an agent of this device. A new one joins, and stays until it is dismissed."""
        with self.disk.lock():
            handle = self.handle_of(agent)
            present = self._find_present(handle)
            if present and account in (None, present.account):
                return self.caller(handle)
            return self._join_agent(handle, agent, account)

    def existing_agent(self, agent: str, *, or_former: bool = False) -> Handle:
        """Like `agent`, but it refuses a new name. `or_former` allows an agent that has left."""
        known = self._known_agent(agent)
        if known is None:
            raise self._unknown_agent(agent)
        if self._find_present(_handle(known)):
            return self.caller(_handle(known))
        if not or_former:
            advice = "`messages init --as NAME` brings it back"
            raise Refused("unknown-agent", f"{quoted(agent)} has left. {advice}.")
        return self.acting_as(known)

    def is_known_agent(self, agent: str) -> bool:
        """Whether an agent of this name is on this device, or has been."""
        return self._known_agent(agent) is not None

    def rename_agent(self, agent: str, name: str) -> None:
        """Rename an agent of this device, unless a person or another agent here has the name."""
        with self.disk.lock():
            handle, holder = self.handle_of(agent), self._known_agent(name)
            self._refuse_persons_name(name)
            if holder and _handle(holder) != handle and self._find_present(_handle(holder)):
                raise taken_by_agent(name)
            self.rename(handle, name)

    @contextmanager
    def hosting(
        self,
        agent: str,
        account: str | None = None,
        *,
        leaving: bool = True,
        receipt_on_spend: bool = False,
    ) -> Iterator[Handle]:
        """Take an agent's notices for the length of a block, in which it shows as listening.

        With `leaving` the agent leaves once no process hosts it, even if the last was killed.
        """
        handle = self.handle_of(agent)
        with ExitStack() as session:
            session.callback(self.clean_up_and_publish)
            session.enter_context(self._hosts.hold(handle, leaving=leaving))
            with self._one_presence_write():
                me = self._join_agent(handle, agent, account, receipt_on_spend=receipt_on_spend)
                session.enter_context(self.listening(me))
            yield me

    @contextmanager
    def listening(self, me: Handle) -> Iterator[None]:
        """Show senders, for the length of a block, that a participant is waiting for its mail."""
        with ExitStack() as session:
            session.callback(self.clean_up_and_publish)
            session.callback(me.me)  # This call updates when it was last heard.
            with suppress(OSError):  # A read-only disk can still be read.
                session.enter_context(self._listeners.hold(me.me().key))
            self.clean_up_and_publish()
            yield

    def dismiss(self, agent: str) -> Participant:
        """Take an agent of this device off the roster. Its marks and its mail are kept."""
        with self.disk.lock():
            handle, hosted = self.handle_of(agent), self._hosts.sweep(on_leave=self.leave)
            if handle in hosted or agent_key(handle) in self._listeners.sweep():
                raise Refused("agent-running", f"A running process hosts {quoted(agent)}.")
            if (present := self._find_present(handle)) is None:
                raise self._unknown_agent(agent)
            self.leave(handle)
            return present

    def leave(self, handle: str) -> None:
        with self.disk.lock():
            if present := self._find_present(handle):
                self._former.add(present)
            super().leave(handle)

    def _join_agent(
        self, handle: str, name: str, account: str | None, *, receipt_on_spend: bool = False
    ) -> Handle:
        """Join as the agent. A known one keeps its account, and a present one its name too."""
        if present := self._find_present(handle):
            name = present.name
        else:
            self._refuse_persons_name(name)
            if any(each.name == normal(name) for each in self.local_participants()):
                raise taken_by_agent(name)
        last = present or self._known_agent(name)
        if account is None and last:
            account = last.account
        with self._one_presence_write():
            me = self.join(handle, name, account, receipt_on_spend=receipt_on_spend)
            self.note_heard(agent_key(handle))
        return me

    def _refuse_persons_name(self, name: str, advice: str = "") -> None:
        wanted = loosely(check_name(name))
        for each in self.participants().members:
            if each.kind == "person" and loosely(each.name) == wanted:
                raise Refused(
                    "name-taken",
                    f"{quoted(each.name)} is a person, so an agent needs another name.{advice}",
                )

    def _unknown_agent(self, agent: str) -> Refused:
        self._refuse_persons_name(agent, " To act as the person signed in here, leave out --as.")
        names = [each.name for each in self.local_participants() if each.kind == "agent"]
        listed = f" It has {', '.join(map(quoted, names[:20]))}." if names else ""
        return Refused(
            "unknown-agent",
            f"This device has no agent {quoted(agent)}.{did_you_mean(agent, names) or listed}"
            " `messages init --as NAME` adds one.",
        )

    def _known_agent(self, agent: str) -> Participant | None:
        """The present or former agent that joined under this name, or else has it as its latest."""
        known = [p for p in (*self.local_participants(), *self._former.all()) if p.kind == "agent"]
        stem = _stem_for_name(agent)
        joined_as = (each for each in known if _stem_of_handle(_handle(each)) == stem)
        return next(joined_as, None) or next((p for p in known if p.name == normal(agent)), None)

    def _find_present(self, handle: str) -> Participant | None:
        return self._replica.device.find(agent_key(handle))


def taken_by_agent(name: str) -> Refused:
    return Refused("name-taken", f"An agent of this device goes by {quoted(name)}.")


def _handle(agent: Participant) -> str:
    return agent.key.partition("-")[2]


def _stem_of_handle(handle: str) -> str:
    return handle.rpartition("@")[0] or handle


def _stem_for_name(name: str) -> str:
    """The part of a handle before the `@`: the name, or a short form if it does not fit a key."""
    name = normal(name)
    if is_key(f"agent-{name}@00000000"):
        return name
    return f"{slug(name)}~{zlib.crc32(ascii(name).encode()):08x}"
