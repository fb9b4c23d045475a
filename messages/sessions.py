"""Who comes and goes on this device, and under which names."""

from collections.abc import Iterator

from messages.device import Sender
from messages.disk import NAMES
from messages.ids import first_at
from messages.keys import decode_key, is_encoded_key
from messages.participant import Participant
from messages.periods import is_addressed_to
from messages.presence import REFRESH_MS
from messages.replica import Replica
from messages.residents import Residents


def register(replica: Replica, participant: Participant) -> None:
    """Put a participant on the roster, or give it another name there. A device has one person."""
    with replica.disk.lock():
        reader, now_ms = replica.reader(participant.key), replica.clock()
        before = replica.device.find(participant.key)
        is_renamed = before is not None and before.name != participant.name
        if before and is_renamed:
            reader.record_found(before, now_ms)  # It may never have read under that name.
        reader.begin_record(participant, now_ms)
        residents = replica.device.state().residents
        for other in residents.participants if participant.kind == "person" else ():
            if other.kind == "person" and other.key != participant.key:
                replica.reader(other.key).record_found(other, now_ms)
                residents = _without(replica, other)
        # The roster goes first. After a crash the reader is then found under its new name, where
        # a record that ran ahead of the roster would have it found under the old one again.
        held = reader.to_publish(participant, now_ms)
        replica.device.update(residents=residents.with_participant(participant, held))
        if before and is_renamed and participant.kind == "agent":
            reader.record_rename(before.name, participant.name, before.since_ms, now_ms)
            replica.note_periods(participant, now_ms)


def remove(replica: Replica, key: str) -> None:
    with replica.disk.lock():
        if leaver := replica.device.find(key):
            replica.device.update(residents=_without(replica, leaver))


def _without(replica: Replica, leaver: Participant) -> Residents:
    """The residents less one, with a list of the mail that it had, which is not undelivered."""
    now_ms = replica.clock()
    replica.refresh_messages()
    held = (*replica.held(leaver, now_ms), *replica.reader(leaver.key).to_publish(leaver, now_ms))
    on_disk = replica.direct.messages(replica.direct.stems)  # also those that a wrong clock hides
    arrived = [m.id for m in on_disk if m.names and is_addressed_to(m, held)]
    oldest = first_at(replica.retention.horizon_ms(now_ms))
    return replica.device.state().residents.without(leaver.key, arrived, oldest)


def forget(replica: Replica, engine: str) -> None:
    """Take an engine off the roster. What it left behind is now this device's to remove."""
    if presence := replica.peers.others.get(engine):
        until_ms = max(replica.clock(), presence.clock_ms + REFRESH_MS)
        senders: list[Sender] = []
        for each in presence.participants:
            earlier = [period.name for period in presence.residents.periods.get(each.key, ())]
            senders += [Sender(each.kind, each.account, name) for name in (each.name, *earlier)]
        with replica.disk.lock():
            adopted = {**replica.device.state().adopted, **dict.fromkeys(senders, until_ms)}
            replica.device.update(adopted=adopted)
    replica.peers.forget(engine)


def upgrade(replica: Replica) -> None:
    """Format 1 kept no record of what was sent, so earlier mail is known by its sender's name."""
    with replica.disk.lock():
        state, now_ms = replica.device.state(), replica.clock()
        if not state.is_format_1:
            return
        residents = state.residents
        for each in residents.participants:
            held = replica.reader(each.key).to_publish(each, now_ms)
            residents = residents.with_participant(each, held)
        adopted = dict.fromkeys(_recorded_senders(replica), now_ms)
        replica.device.update(
            residents=residents, adopted=adopted, upgraded_ms=now_ms, is_format_1=False
        )


def _recorded_senders(replica: Replica) -> Iterator[Sender]:
    """Every name that a reader has had on this device."""
    for stem in (name.removesuffix(".json") for name in replica.disk.watch(NAMES)()):
        if not is_encoded_key(stem):
            continue
        key = decode_key(stem)
        if key.startswith("person-"):
            kind, account = "person", key.removeprefix("person-")
        else:
            kind, account = "agent", (replica.device.find(key) or replica.person).account
        yield from (Sender(kind, account, each.name) for each in replica.reader(key).recorded())
