"""One device: its replica, its participants, and what its engine run owes them."""

from collections import defaultdict

import attrs

from sim.files.stored import (
    MESSAGE_BYTES,
    Area,
    Field,
    Mail,
    Seat,
    Stub,
    fields_of,
    file_name,
    place_of,
    seats_in,
)
from sim.files.truth.peers import Peers
from sim.files.truth.reader import Reader, is_from, reaches
from sim.files.truth.replica import WEEK, Decoded, Replica, before, in_window, receipt_path


@attrs.define
class Run:
    """What ends with an engine run."""

    peers: Peers = attrs.Factory(Peers)
    baseline: set[str] = attrs.Factory(set)
    landed: dict[str, int] = attrs.Factory(dict)  # id -> its place in line; 0 for the baseline
    hidden: dict[tuple[Area, str], bool] = attrs.Factory(dict)  # arrival -> whether it has waited
    owed: dict[str, list[Mail]] = attrs.Factory(dict)  # by key, for each agent hosted
    handed: set[tuple[str, str]] = attrs.Factory(set)  # (key, id)
    loaded: set[str] = attrs.Factory(set)  # paths read since they last changed
    oversize: set[str] = attrs.Factory(set)
    warned: set[str] = attrs.Factory(set)
    denied_ms: int | None = None  # when the disk last refused a presence file that is still owed


class Site:
    def __init__(self, name: str, decoded: Decoded) -> None:
        self.name = name
        self.replica = Replica(decoded)
        self.run = Run()
        self.running = False
        self.read_only = False
        self.now_ms = 0  # its clock at its latest call
        self.offset_ms = 0  # and how far that was from true time
        self.person = Seat("", "", "person", "", None)
        self.seats: dict[str, Seat] = {}
        self.alone = False
        self.shows_agents = True
        self.readers: defaultdict[str, Reader] = defaultdict(Reader)
        self.claims: dict[str, dict[str, Stub]] = {}  # id -> key -> the stamps recorded here
        self.unchecked: set[str] = set()  # ids whose receipts changed since last found in order
        self.missed: set[str] = set()  # ids that came between the last run and this one
        self.presence_path = f"agents/presence/{file_name(name)}"

    def seat_of(self, handle: str | None) -> Seat:
        if handle is None:
            return self.person
        seat = self.seats.get(f"agent-{handle}")
        return seat or Seat(f"caller-{handle}", handle, "agent", self.person.account, None)

    def holders(self, name: str) -> list[Seat]:
        """One seat for each key that goes by a name, by this replica's roster."""
        seats = [seat for seat in self.seats.values() if seat.name == name]
        by_key: dict[str, Seat] = {}
        for seat in seats + self.run.peers.named().get(name, []):
            by_key.setdefault(seat.key, seat)
        return list(by_key.values())

    def names(self) -> list[str]:
        return sorted({seat.name for seat in self.seats.values()} | set(self.run.peers.named()))

    def shows(self, post: Mail) -> bool:
        def foreign(kind: str, account: str | None) -> bool:
            return kind == "agent" and account is not None and account != self.person.account

        if self.shows_agents:
            return True
        holders = self.holders(post.sender)
        if holders and not any((s.kind, s.account) == (post.kind, post.account) for s in holders):
            return not any(foreign(seat.kind, seat.account) for seat in holders)
        return not foreign(post.kind, post.account)

    def horizon_ms(self) -> float:
        second_ms = self.now_ms if self.alone else self.run.peers.second_clock_ms()
        return min(self.now_ms, second_ms) - WEEK

    def removable(self, area: Area) -> set[str]:
        ids, peers = self.replica.ids[area], self.run.peers
        found = set(ids[: before(ids, self.horizon_ms())]) if ids else set()
        for (where, each), vouchers in peers.ahead.items():
            if where == area and (self.alone or peers.vouch(vouchers, self.now_ms)):
                found.add(each)
        return found

    def begin_run(self, person: Seat) -> None:
        earlier = self.run.landed
        self.run, self.running, self.person = Run(), True, person
        if not self.seats and not any(p.startswith("agents/") for p in self.replica.files):
            self.alone = True
        self.replica.unheard.update(dict.fromkeys(self.replica.files))
        self.unchecked.update(self.claims)
        for reader in self.readers.values():
            reader.last_read_ms = None
        self._hear_files(list(self.replica.unheard))
        self.run.baseline = {*self.replica.mail["messages"], *self.replica.mail["chat"]}
        self.run.landed = dict.fromkeys(sorted(self.run.baseline), 0)
        self.missed = self.run.baseline - earlier.keys()

    def hear(self) -> list[tuple[Mail, bool]]:
        """Take in what has changed. Returns each message that lands, and whether it had to wait."""
        run = self.run
        if self.replica.unheard:
            self._hear_files(list(self.replica.unheard))
        run.peers.find_ahead(self.replica, self.now_ms)
        landed = []
        for area, each in sorted(run.hidden, key=lambda item: item[0] == "chat"):
            mail = self.replica.mail[area].get(each)
            if mail and each not in run.landed:
                if not in_window(each, self.now_ms):
                    run.hidden[area, each] = True
                    continue
                run.landed[each] = len(run.landed) + 1
                landed.append((mail, run.hidden[area, each]))
            del run.hidden[area, each]
        return landed

    def hear_roster(self) -> None:
        self._hear_files([path for path in self.replica.unheard if not place_of(path).id])

    def _hear_files(self, paths: list[str]) -> None:
        replica, run = self.replica, self.run
        for path in paths:
            del replica.unheard[path]
            place = place_of(path)
            if place.id:
                replica.hear(path, place)
                if place.area in replica.mail:
                    run.hidden[place.area, place.id] = False
                    large = len(replica.files.get(path, b"")) > MESSAGE_BYTES
                    (run.oversize.add if large else run.oversize.discard)(path)
                elif place.id in self.claims:
                    self.unchecked.add(place.id)
            elif place.area == "presence" and place.key and place.key != self.name:
                run.peers.hear(place.key, path in replica.files, replica.card(path))
        if run.peers.cards:
            self.alone = False

    def audience(self, mail: Mail) -> list[Seat]:
        """Those hosted here that are to be told of a message that lands now."""
        if mail.to is None and not self.shows(mail):
            return []
        told = []
        for key in self.run.owed:
            seat = self.seats[key]
            holds = self.readers[key].found_under(seat, self.now_ms)
            if (mail.to is None or reaches(mail, holds)) and not is_from(mail, seat, holds):
                told.append(seat)
        return told

    def claim(self, message_id: str, seat: Seat, field: Field, at_ms: int) -> None:
        """A real notice or read: its stamp is `at_ms`, unless the receipt holds one already."""
        own = self.claims.setdefault(message_id, {}).get(seat.key)
        if own is None or getattr(own, field) is None:
            shared = self.replica.valid_stub(receipt_path(message_id, seat.key), self.now_ms)
            stamp_ms = shared and getattr(shared, field)
            stamp_ms = at_ms if stamp_ms is None else stamp_ms
            own = own or Stub(seat.key, (shared or seat).name, None, None)
            stamped = (
                own._replace(read=stamp_ms) if field == "read" else own._replace(notified=stamp_ms)
            )
            self.claims[message_id][seat.key] = stamped
        self.unchecked.add(message_id)

    def take_claims(self, message_id: str) -> None:
        """Go by the ledger, where a crash or an arrival in mid-call leaves more than one answer."""
        stubs = map(self.replica.stub, self.replica.folders["ledger"].get(message_id, ()))
        self.claims[message_id] = {stub.key: stub for stub in sorted(filter(None, stubs), key=_key)}

    def take_reader(self, key: str) -> None:
        files = self.replica.files
        self.readers[key].take_names(files.get(f"local/agents/names/{file_name(key)}"))
        self.readers[key].take_marks(files.get(f"local/agents/readers/{file_name(key)}"))

    def take_device(self) -> None:
        state = fields_of(self.replica.files.get("local/agents/device.json"))
        settings = fields_of(self.replica.files.get("local/agents/settings.json"))
        self.seats = {seat.key: seat for seat in seats_in(state) or ()}
        self.alone = state.get("alone", False)
        self.shows_agents = settings.get("showOtherAccountsAgentsInChat", True)


def _key(stub: Stub) -> str:
    return stub.key
