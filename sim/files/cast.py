"""Who and what a step may name, at each point of a script."""

from collections.abc import Iterable

from messages.text import quoted
from sim.files.events import Caller, Labels
from sim.files.setup import CLOCK_ERROR_MAX_MS, Setup
from sim.files.stored import is_key, is_name, nfc
from sim.scenario.model import BadScenario, Step, unknown
from sim.scenario.values import DAY

_WRITTEN_MAX_BYTES = 256 * 2**20


class Cast:
    def __init__(self, setup: Setup) -> None:
        self.engines = setup.engines
        self.down = {name for name, engine in setup.engines.items() if engine.late}
        self.agents: dict[str, str] = {}  # handle -> engine, while in session
        self.unnamed: dict[str, str] = {}  # caller key -> engine
        self.handles: dict[str, str] = {}  # by the name that each joined under, for hints
        self.read_only: set[str] = set()
        self.left: set[str] = set()
        self.labels: dict[str, None] = {}
        self.offsets_ms: dict[str, int] = {name: e.skew for name, e in setup.engines.items()}
        self.refused = False  # whether the step being admitted is meant to be refused
        self._written_bytes = 0
        self._people: dict[str, list[str]] = {}  # `Ada` and `Ada@east` -> engines
        for name, engine in setup.engines.items():
            self._people.setdefault(engine.person, []).append(name)
            self._people[f"{engine.person}@{name}"] = [name]

    def admit(self, step: Step) -> None:
        if isinstance(step.expect, tuple) and step.verb.expects == Labels:
            self.check_labels(step.expect)
        self.refused = step.refused is not None
        step.verb.check(self)

    def engine(self, name: str) -> str:
        if name not in self.engines:
            raise unknown("engine", name, self.engines)
        return name

    def running(self, name: str) -> str:
        if self.engine(name) in self.down:
            raise BadScenario(f"{quoted(name)} is not running. Did you mean to start it first?")
        return name

    def stop(self, engine: str) -> None:
        self.down.add(engine)
        self.read_only.discard(engine)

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
            raise BadScenario(f"{quoted(handle)} is no handle: use a short, printable word")
        if account is not None and not is_key(nfc(account)):
            raise BadScenario(f"{quoted(account)} is no account: use a short, printable word")

    def check_labels(self, labels: Iterable[str | None]) -> None:
        for label in labels:
            if label is not None and label not in self.labels:
                raise unknown("label", label, self.labels)

    def check_since(self, since: str | None) -> None:
        self.check_labels([None if since == "0" else since])

    def jump(self, engine: str, by_ms: int) -> None:
        if abs(self.offsets_ms[self.engine(engine)] + by_ms) > CLOCK_ERROR_MAX_MS:
            raise BadScenario(f"a clock may be {CLOCK_ERROR_MAX_MS // DAY}d wrong at most")
        self.offsets_ms[engine] += by_ms

    def spend(self, size_bytes: int) -> None:
        if self._written_bytes + size_bytes > _WRITTEN_MAX_BYTES:
            raise BadScenario("a run may send and plant 256 MB at most")
        self._written_bytes += size_bytes
