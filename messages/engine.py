"""An engine: one run on one replica, with the presence service for its participants."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import Any, Literal, get_args

import attrs

from messages import sessions
from messages.activity import Status
from messages.answers import Chat, Header, Opened
from messages.disk import Disk
from messages.errors import Refused
from messages.folder import Flaw
from messages.handle import Handle
from messages.ids import check_id
from messages.keys import check_key
from messages.message import Message, Recipients
from messages.message_folder import Log
from messages.participant import EVERYONE, Participant, agent_key, check_name, normal
from messages.periods import Held
from messages.presence import RETRY_MS, Presence
from messages.receipt import Field, Receipt
from messages.replica import Replica
from messages.retention import FUTURE_BOUND_MS, in_window
from messages.roster import Participants
from messages.text import did_you_mean, quoted
from messages.why import Explanation, explain


class Engine:
    """Does no I/O and reads no clock but through what it is given. Use it from one thread.

    `name` tells this device from the others on the world, and stays the same from run to run.
    Engines with one `machine` share a clock. Pass `alone` only if the world can have no other.
    An engine that is not `announcing` posts no notices, and need not read the world to start.
    """

    def __init__(
        self,
        disk: Disk,
        clock: Callable[[], int],
        rng: Random,
        *,
        name: str,
        person: Participant,
        announcing: bool = True,
        log: Log | None = None,
        machine: str | None = None,
        alone: bool = False,
    ) -> None:
        replica = Replica(
            disk,
            clock,
            rng,
            lambda: log or _default_log(),
            person,
            engine=name,
            machine=machine or name,
            alone=alone,
        )
        self.name = name
        self._replica = replica
        with suppress(OSError), disk.lock():  # A read-only disk can still be read.
            sessions.upgrade(replica)
            self._register(person)
        if announcing:
            replica.begin_announcing()

    # Upkeep

    def tick(self) -> None:
        """Take in what changed. Call it when files arrive, and at `next_due_ms`."""
        self._replica.refresh_or_pause()

    def is_paused(self) -> bool:
        """Whether the world was gone when the engine last looked."""
        return self._replica.paused_ms is not None

    def next_due_ms(self) -> int:
        """The reading of this engine's clock at which `tick` has work, even if no file changes."""
        if self._replica.paused_ms is not None:
            return min(self._replica.paused_ms, self._replica.clock()) + RETRY_MS
        admission_ms = self.next_admission_ms()
        refresh_ms = self._replica.peers.next_try_ms(self._replica.clock())
        return refresh_ms if admission_ms is None else min(admission_ms, refresh_ms)

    def next_admission_ms(self) -> int | None:
        """When a file that is too far ahead next comes inside the window, to be announced."""
        due_ms: list[int] = []
        for landings in self._replica.landings.values():
            if landings.waiting:
                due_ms += landings.admissions_ms(self._replica.clock())
        return min(due_ms) if due_ms else None

    # Presence

    def join(
        self, handle: str, name: str, account: str | None = None, *, receipt_on_spend: bool = False
    ) -> Handle:
        """Begin an agent's session, or resume it. `handle` is its stable key.

        With `receipt_on_spend`, `notifiedAt` waits until the notice is spent.
        """
        replica = self._replica
        account = replica.person.account if account is None else account
        agent = Participant.agent(handle, name, account, replica.clock())
        self._catch_up()
        with replica.disk.lock():
            if present := replica.device.find(agent.key):
                agent = attrs.evolve(agent, since_ms=present.since_ms)
            self._register(agent)
        replica.inboxes.setdefault(agent.key, [])
        if receipt_on_spend:
            replica.receipt_on_spend.add(agent.key)
        else:
            replica.receipt_on_spend.discard(agent.key)
        return self.caller(handle)

    def rename(self, handle: str, name: str) -> None:
        """Give an agent of this device another name."""
        name = check_name(name)
        self._catch_up()
        with self._replica.disk.lock():
            agent = self._replica.device.find(agent_key(handle))
            if agent is None:
                raise Refused("unknown-agent", f"No agent {quoted(handle)} is in session here.")
            self._register(attrs.evolve(agent, name=name))

    def presence_frame(self, frame: Mapping[str, object]) -> None:
        """Take a host's `{"agent": handle, "name": name}`, and rename that agent if it is here."""
        handle, name = frame.get("agent"), frame.get("name")
        if not isinstance(handle, str) or not isinstance(name, str):
            raise Refused("bad-frame", "A presence frame holds an agent and a name, both text.")
        if self._replica.device.find(agent_key(handle)):
            self.rename(handle, name)

    def rename_person(self, name: str) -> None:
        """Change the display name of the person on this device."""
        person = attrs.evolve(self._replica.person, name=check_name(name))
        self._catch_up()
        self._register(person)
        self._replica.person = person

    def leave(self, handle: str) -> None:
        """End an agent's session, if it has one. Notices that it did not take are dropped."""
        key = agent_key(handle)
        self._replica.peers.refresh()
        self._replica.inboxes.pop(key, None)
        sessions.remove(self._replica, key)
        self.publish()

    def notify_person(self) -> None:
        """Post notices to the local person as well. They reach no receipt."""
        self._catch_up()
        self._replica.inboxes.setdefault(self._replica.person.key, [])

    def set_listening(self, keys: Iterable[str]) -> None:
        """Say for which of this device's participants some process is waiting for mail."""
        self._replica.peers.activity.set_listening(keys)

    def note_heard(self, key: str) -> None:
        """Say that one of this device's participants is active now."""
        self._replica.peers.activity.note_heard(key, self._replica.clock())

    def statuses(self) -> Mapping[str, Status]:
        """By key: whether each participant is listening, and when it was last heard of."""
        self._replica.peers.refresh()
        return self._replica.peers.statuses(self._replica.clock())

    def engines(self) -> Mapping[str, Presence | None]:
        """The other engines by name. None stands for a presence file that cannot be read."""
        self._replica.peers.refresh()
        return dict(self._replica.peers.others)

    def forget(self, engine: str) -> None:
        """Take an engine that is gone for good off the roster. One that still runs comes back."""
        self._replica.peers.refresh()
        sessions.forget(self._replica, engine)
        self.publish()

    def publish(self) -> None:
        """Bring the presence file up to date. Unlike `tick`, this raises if the disk refuses."""
        self._replica.publish()

    def _catch_up(self) -> None:
        """Announce what has landed, before the audience changes. Raises if the world is gone."""
        if self._replica.landings:
            self._refresh()
        else:
            self._replica.peers.refresh()

    def _refresh(self) -> None:
        self._replica.refresh(self._replica.clock())

    def _register(self, participant: Participant) -> None:
        sessions.register(self._replica, participant)
        self.publish()

    # Callers

    def local_person(self) -> Participant:
        """Under the name that any process on this device last gave them."""
        return self._replica.device.find(self._replica.person.key) or self._replica.person

    def local_participants(self) -> tuple[Participant, ...]:
        """The person and the agents in session on this device, whichever process hosts them."""
        return self._replica.device.participants()

    def caller(self, key: str | None = None) -> Handle:
        """The agent with this handle; else an unnamed caller; and with no key, the local person."""
        replica = self._replica
        if key is None:
            return Handle(replica, self.local_person)
        named = agent_key(key)
        return Handle(
            replica,
            lambda: replica.device.find(named) or Participant.unnamed(key, replica.person.account),
        )

    def acting_as(self, me: Participant) -> Handle:
        return Handle(self._replica, lambda: me)

    def send_as(
        self, me: Participant, to: str | Sequence[str], body: str, reply_to: str | None = None
    ) -> str:
        return self.acting_as(me).send(to, body, reply_to)

    def post_as(self, me: Participant, body: str) -> str:
        return self.acting_as(me).post(body)

    def list_for(self, me: Participant, **options: Any) -> Sequence[Header]:
        return self.acting_as(me).list(**options)

    def read_for(self, me: Participant, message_id: str) -> Opened:
        return self.acting_as(me).read(message_id)

    def read_chat_for(self, me: Participant | None = None, since_ms: int | None = None) -> Chat:
        return self.acting_as(me or self.local_person()).read_chat(since_ms)

    def mark_chat_read_for(self, me: Participant, ids: Iterable[str]) -> None:
        self.acting_as(me).mark_chat_read(ids)

    # Calls that have no caller

    def participants(self) -> Participants:
        self._replica.peers.refresh()
        return self._replica.roster.participants()

    def resolve(self, to: str | Sequence[str]) -> Recipients:
        self._replica.peers.refresh()
        return self._replica.roster.resolve(to)

    def name_hint(self, name: str) -> str | None:
        """For a filter that found nothing: a remark, unless the name is a known one."""
        known = {*self.participants().names, *self._replica.direct.senders}
        if normal(name) in known:
            return None
        if name == EVERYONE:
            return 'A filter takes a name, and "*" is not one.'
        return f"Nobody goes by {quoted(name)}.{did_you_mean(name, known)}"

    def unread_count(self) -> int:
        return self.caller().unread_count()

    def settings(self) -> dict[str, bool]:
        return self._replica.device.settings()

    def set_setting(self, key: str, value: bool) -> None:
        self._catch_up()
        self._replica.device.set_setting(key, value)

    def receipts_of(self, message_id: str) -> tuple[Receipt, ...]:
        """A direct message's receipts, in the order of their names."""
        check_id(message_id)
        self._refresh()
        return self._replica.receipts.of(message_id, self._replica.clock())

    def more_receipts_of(self, message_id: str) -> int:
        """How many receipt files lie past the limit, and so are not among `receipts_of`."""
        check_id(message_id)
        self._refresh()
        return len(self._replica.receipts.keys_past_limit(message_id, self._replica.clock()))

    def record_receipt(
        self, message_id: str, key: str, name: str, field: Field, at_ms: int
    ) -> None:
        """Put a stamp on one reader's receipt, unless it holds that stamp already."""
        check_id(message_id)
        key, name, now_ms = check_key(key), check_name(name), self._replica.clock()
        timely = type(at_ms) is int and 0 <= at_ms <= now_ms + FUTURE_BOUND_MS
        if field not in get_args(Field) or not timely:
            raise Refused(
                "bad-receipt", "A receipt takes notifiedAt or readAt, in ms, at most a day ahead."
            )
        if field == "notifiedAt" and key.startswith("person-"):
            raise Refused("bad-receipt", "A person gets no notice, and so no notifiedAt.")
        self._replica.refresh_messages()
        if message_id in self._replica.chat and message_id not in self._replica.direct:
            raise Refused("bad-receipt", f"{message_id} is a chat post, which has no receipts.")
        self._replica.receipts.record(message_id, key, name, field, at_ms, now_ms)

    def why(self, message_id: str) -> Explanation:
        """What has become of a message or a post. Takes a unique part of an id. Writes nothing."""
        replica = self._replica
        replica.peers.refresh()
        replica.refresh_messages()
        replica.receipts.refresh()
        return explain(replica, message_id)

    def held_names(self, key: str) -> Held:
        """A reader's name record as it is stored."""
        return self._replica.reader(key).recorded()

    def held_for(self, me: Participant) -> Held:
        """A reader's names as `list` would find them now. Leaves the record as it is."""
        return self._replica.held(me, self._replica.clock())

    def record_rename(self, key: str, old: str, new: str, old_since_ms: int | None = None) -> None:
        old, new, now_ms = check_name(old), check_name(new), self._replica.clock()
        self._replica.reader(key).record_rename(old, new, old_since_ms, now_ms)

    def load_message(self, folder: Literal["messages", "chat"], message_id: str) -> Message | Flaw:
        """The message in a file, whoever it is for, or why the file holds none."""
        check_id(message_id)
        self._refresh()
        files = {"messages": self._replica.direct, "chat": self._replica.chat}[folder]
        if not in_window(message_id, self._replica.clock()):
            return Flaw.UNREADABLE
        return files.load(message_id)


def _default_log() -> Log:
    import structlog  # Slow to import, and most runs never warn.

    log: Log = structlog.get_logger("messages")
    return log
