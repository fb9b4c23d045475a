"""Who and what a step may name, at each point of a script."""

from collections.abc import Iterable
from typing import NamedTuple

from sim.files.labels import Labels
from sim.files.names import is_key, is_name, nfc
from sim.files.setup import CLOCK_ERROR_MAX_MS, Setup
from sim.scenario.model import BadScenario, Step, unknown
from sim.scenario.values import DAY
from sim.text import quoted

_WRITTEN_MAX_BYTES = 256 * 2**20


class Caller(NamedTuple):
    engine: str
    handle: str | None  # None: the engine's person


class ScriptScope:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.down = {name for name, engine in setup.engines.items() if engine.starts_late}
        self.failing: set[str] = set()  # engines whose disk has a fault
        self.agents: dict[str, str] = {}  # handle -> engine, while in session
        self.unnamed: dict[str, str] = {}  # caller key -> engine
        self.left: set[str] = set()
        self.handles: dict[str, str] = {}  # by the name that each joined under, for hints
        self.labels: dict[str, None] = {}
        self.refused = False  # whether the step being applied is meant to be refused
        self._offsets_ms: dict[str, int] = {n: e.skew for n, e in setup.machines().items()}
        self._written_bytes = 0
        self._signed_in = {name: engine.person for name, engine in setup.engines.items()}
        self._people = self._ways_to_name_people()

    def _ways_to_name_people(self) -> dict[str, list[str]]:
        """`Ada` and `Ada@east`, each with the engines that it could mean."""
        people: dict[str, list[str]] = {}
        for engine, person in self._signed_in.items():
            people.setdefault(person, []).append(engine)
            people[f"{person}@{engine}"] = [engine]
        return people

    def apply(self, step: Step) -> None:
        if isinstance(step.expect, tuple) and step.verb.expects == Labels:
            self.check_labels(step.expect)
        self.refused = step.refused is not None
        step.verb.check(self)

    def engine(self, name: str) -> str:
        if name not in self.setup.engines:
            raise unknown("engine", name, self.setup.engines)
        return name

    def link_ends(self, name: str) -> list[str]:
        return [self.engine(name)]

    def running(self, name: str) -> str:
        if self.engine(name) in self.down:
            raise BadScenario(f"{quoted(name)} is not running. Did you mean to start it first?")
        return name

    def stop(self, engine: str) -> None:
        self.down.add(engine)
        self.failing.discard(engine)

    def sign_in(self, engine: str, person: str) -> None:
        if person in self.agents or person in self.unnamed:
            raise BadScenario(f"{quoted(person)} is a handle. Choose another name.")
        self._signed_in[engine] = person
        self._people = self._ways_to_name_people()

    def person_on(self, engine: str) -> str:
        """How `by` names the person who is signed in there."""
        person = self._signed_in[engine]
        return person if len(self._people[person]) == 1 else f"{person}@{engine}"

    def caller(self, name: str) -> Caller:
        if engine := self.agents.get(name) or self.unnamed.get(name):
            return Caller(engine, name)
        engines = self._people.get(name, [])
        if len(engines) == 1:
            return Caller(engines[0], None)
        if engines:
            hint = " or ".join(quoted(f"{name}@{engine}") for engine in engines)
            raise BadScenario(f"{quoted(name)} is on several engines. Did you mean {hint}?")
        if name in self.left:
            raise BadScenario(f"{quoted(name)} has left. Did you mean to join it again first?")
        if (handle := self.handles.get(name, "")) in self.agents:
            raise BadScenario(
                f"{quoted(name)} is a name. Did you mean its handle, {quoted(handle)}?"
            )
        people = [each for each in self._people if ("@" in each) == ("@" in name)]
        raise unknown("person or agent handle", name, [*self.agents, *self.unnamed, *people])

    def agent(self, handle: str) -> Caller:
        caller = self.caller(handle)
        if handle not in self.agents:
            raise BadScenario(f"{quoted(handle)} is not an agent in session")
        return caller

    def check_newcomer(self, handle: str, account: str | None) -> None:
        if handle in self.agents:
            raise BadScenario(f"{quoted(handle)} is in session. Did you mean to leave or rename?")
        if handle in self._people:
            raise BadScenario(f"{quoted(handle)} is a person. Choose another handle.")
        if not (is_key(f"caller-{handle}") and is_name(nfc(handle))):
            raise BadScenario(
                f"{quoted(handle)} is not a valid handle: use a short, printable word"
            )
        if account is not None and not is_key(nfc(account)):
            raise BadScenario(
                f"{quoted(account)} is not a valid account: use a short, printable word"
            )

    def check_labels(self, labels: Iterable[str | None]) -> None:
        for label in labels:
            if label is not None and label not in self.labels:
                raise unknown("label", label, self.labels)

    def check_since(self, since: str | None) -> None:
        self.check_labels([None if since == "0" else since])

    def offset_ms(self, engine: str) -> int:
        """How wrong its clock is, drift aside."""
        return self._offsets_ms[self.setup.machine_of(self.engine(engine))]

    def jump(self, engine: str, by_ms: int) -> None:
        if abs(self.offset_ms(engine) + by_ms) > CLOCK_ERROR_MAX_MS:
            raise BadScenario(f"a clock may be {CLOCK_ERROR_MAX_MS // DAY}d wrong at most")
        self._offsets_ms[self.setup.machine_of(engine)] += by_ms

    def count_written(self, size_bytes: int) -> None:
        if self._written_bytes + size_bytes > _WRITTEN_MAX_BYTES:
            raise BadScenario("a run may send and plant 256 MB at most")
        self._written_bytes += size_bytes
