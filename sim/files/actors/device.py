"""What survives an engine's crash: its disk, its clock, and who is on it."""

import attrs

from sim.files import spec
from sim.files.events import Who
from sim.files.places import place_of
from sim.files.port.host import DiskFault, RosterEntry
from sim.files.port.requests import Frame, Join, Leave, Rename, Request
from sim.kernel.clock import Clock
from sim.kernel.files import FileTree


class Roster:
    """The roster that the simulator serves. It never lags, and keeps engines that are down."""

    def __init__(self) -> None:
        self.devices: list[Device] = []
        self._entries: tuple[RosterEntry, ...] | None = None

    def entries(self) -> tuple[RosterEntry, ...]:
        if self._entries is None:
            started = (device for device in self.devices if device.runs)
            self._entries = tuple(each for device in started for each in device.present.values())
        return self._entries

    def has_changed(self) -> None:
        self._entries = None


Present = dict[str | None, RosterEntry]
"""The person under None, and the agents in session by handle."""


class Device:
    def __init__(
        self, name: str, machine: str, clock: Clock, roster: Roster, person: str, account: str
    ) -> None:
        self.name = name
        self.machine = machine
        self.clock = clock
        self.roster = roster
        self.disk = FileTree()
        self.fault: DiskFault | None = None
        self.runs = 0
        self.second_processes = 0
        self.writes = 0  # and removals, with those that a crash prevented
        self.restart_before: set[int] = set()  # the writes before which it crashes and starts again
        self.present: Present = {}
        self.leaving: list[str] = []  # agents whose leave a crash may have cut short
        self.private_files: set[str] = set()  # synced paths of its own, beyond the specification's
        self.records: dict[tuple[Who, str], str] = {}  # by reader and folder, its local file
        self.sign_in(person, account)
        roster.devices.append(self)

    def sign_in(self, person: str, account: str) -> None:
        self._person = Who("person", account)
        self.set_present({**self.present, None: RosterEntry(self.name, person, "person", account)})

    def set_present(self, present: Present) -> None:
        self.present = present
        self.roster.has_changed()

    def who(self, request: Request) -> Who:
        return self.who_is(request.caller, agent=type(request) in (Join, Leave))

    def who_is(self, handle: str | None, *, agent: bool = False) -> Who:
        if handle is None:
            return self._person
        return Who("agent" if agent or handle in self.present else "caller", handle)

    def apply(self, request: Request) -> None:
        """Make the change to the roster that a request tells the implementation of."""
        present = self.present
        if type(request) is Join and request.caller not in present:
            name, account, since_ms = request.name, request.account, self.clock.read()
            entry = RosterEntry(self.name, name, "agent", account, request.caller, since_ms)
            self.set_present({**present, request.caller: entry})
        elif type(request) is Leave:
            self.set_present({k: entry for k, entry in present.items() if k != request.caller})
        elif type(request) is Rename and request.caller in present:
            self._rename(request.caller, request.name)
        elif type(request) is Frame and request.agent in present:
            self._rename(request.agent, request.name)

    def _rename(self, handle: str | None, name: str) -> None:
        self.set_present({**self.present, handle: attrs.evolve(self.present[handle], name=name)})

    def is_anothers_private_file(self, path: str) -> bool:
        return path not in self.private_files and place_of(path).area == "private"

    def note_local_write(self, path: str, request: Request) -> None:
        """A new file in a readers' folder is taken to be the caller's, for `damage` to find."""
        for folder in (spec.NAMES, spec.READERS):
            if path.startswith(folder):
                who = Who("agent", request.agent) if type(request) is Frame else self.who(request)
                self.records.setdefault((who, folder), path)
