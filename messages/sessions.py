"""Who comes and goes on this device, and under which names."""

from collections.abc import Iterator

from messages.device import Sender
from messages.disk import NAMES
from messages.keys import decode_key, is_encoded_key, is_key
from messages.participant import Participant
from messages.periods import Held, is_addressed_to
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
        replica.device.update(residents=replica.with_periods(residents, participant, held))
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
    held = (*replica.held(leaver, now_ms), *replica.reader(leaver.key).to_publish(leaver, now_ms))
    residents = replica.device.state().residents.without(leaver.key)
    return _with_mail_of(replica, residents, leaver.key, held)


def _with_mail_of(replica: Replica, residents: Residents, key: str, held: Held) -> Residents:
    replica.refresh_messages()
    on_disk = replica.direct.messages(replica.direct.stems)  # also those that a wrong clock hides
    arrived = [m.id for m in on_disk if m.names and is_addressed_to(m, held)]
    return replica.with_arrived(residents, key, [*residents.arrived.get(key, ()), *arrived])


def forget(replica: Replica, engine: str) -> None:
    """Take an engine off the roster. What it left behind is now this device's to remove."""
    with replica.disk.lock():
        state, presence = replica.device.state(), replica.peers.other(engine)
        adopted, gone = dict(state.adopted), [*state.residents.forgotten, engine]
        residents = state.residents
        if presence:
            until_ms = max(replica.clock(), presence.clock_ms + REFRESH_MS)
            adopted |= dict.fromkeys(_senders_among(presence.residents), until_ms)
            gone[:0] = presence.residents.forgotten
            oldest = replica.retention.oldest_listed(replica.clock())
            residents = residents.with_missed(presence.residents.missed, oldest)
        replica.device.update(adopted=adopted, residents=residents.with_forgotten(gone))
        replica.peers.forget(engine)


def _senders_among(residents: Residents) -> Iterator[Sender]:
    for each in residents.participants:
        earlier = [period.name for period in residents.periods.get(each.key, ())]
        yield from (Sender(each.kind, each.account, name) for name in (each.name, *earlier))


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
        adopted: dict[Sender, int] = {}
        for key in _recorded_keys(replica):
            adopted |= dict.fromkeys(_senders_under(replica, key), now_ms)
            if not residents.find(key):
                residents = _with_mail_of(replica, residents, key, replica.reader(key).recorded())
        replica.device.update(
            residents=residents, adopted=adopted, upgraded_ms=now_ms, is_format_1=False
        )


def _recorded_keys(replica: Replica) -> list[str]:
    """Of every reader that has been on this device."""
    stems = (name.removesuffix(".json") for name in replica.disk.watch(NAMES)())
    return [decode_key(stem) for stem in stems if is_encoded_key(stem) and is_key(decode_key(stem))]


def _senders_under(replica: Replica, key: str) -> Iterator[Sender]:
    if key.startswith("person-"):
        kind, account = "person", key.removeprefix("person-")
    else:
        kind, account = "agent", (replica.device.find(key) or replica.person).account
    return (Sender(kind, account, each.name) for each in replica.reader(key).recorded())
