"""The scenario that is being generated, and what can be told about it without running it."""

from collections.abc import Callable, Iterable
from typing import TypedDict

import attrs

from sim.files import spec
from sim.files.names import is_name, is_plain_name, nfc
from sim.files.port.requests import EVERYTHING
from sim.files.scope import ScriptScope
from sim.files.setup import EngineSetup, Setup, account_of
from sim.files.verbs import calls, faults, manual_edits, sessions
from sim.files.verbs.base import FLAG_FEATURES, FilesVerb
from sim.scenario.dice import Dice
from sim.scenario.model import BadScenario, Step, Verb, Wait, expanded, fresh_label
from sim.scenario.values import DAY, HOUR, SECOND, Drift, Duration, Offset

PEOPLE = (("Ada", None), ("Bo", None), ("Ada", None), ("Cy", "acme"), ("Ada", "acme"))
_ENGINES = ("east", "west", "north", "south", "Bay", "con")
_ODD_PEOPLE = ("\u674e" * 22, "Ada\u00a0King", "\u00e9" + "x" * 63)
_ODD_NAMES = (
    *("Ada", "Scout", "big helper", "Jos\u00e9", "Jose\u0301", "\u674e", "a", 'say "hi"'),
    "the long-winded surveyor of the eastern wall and all its gates..",
)
_PAST_THE_WINDOW_MS = (2 * spec.FUTURE_BOUND_MS, spec.RETENTION_MS + DAY)
_SKEWS_MS = (
    (0,),
    (0, 400, -450, 100),
    (0, 0, spec.REACH_MS, -spec.REACH_MS - 1, spec.REACH_MS + 500, -5 * SECOND),
    (0, 0, 0, 2 * HOUR, *_PAST_THE_WINDOW_MS, *(-each for each in _PAST_THE_WINDOW_MS)),
)


class Interference(TypedDict, total=False):
    crash_at: int
    arrive_at: int


@attrs.frozen
class LabelledFile:
    """A labelled file, as its step meant it."""

    label: str
    to: tuple[str, ...] | None  # empty for everyone; None for the chat


Move = Callable[["ScenarioBuilder"], None]


class ScenarioBuilder:
    def __init__(self, dice: Dice, supports: frozenset[str], setup: Setup | None = None) -> None:
        self.dice = dice
        self.supports = supports
        self.setup = setup or _setup(dice)
        self.scope = ScriptScope(self.setup)
        self.steps: list[Step] = []
        self.files: list[LabelledFile] = []
        odd = [dice.pick(_ODD_NAMES) for _ in range(dice.pick((0, 0, 1, 3)))]
        self.name_pool = ["scout", "smith", "mason"][: dice.between(2, 3)]
        self.name_pool += odd if "nameChecks" in supports else filter(is_plain_name, odd)
        self.people: dict[str, str] = {}  # how `by` names each -> engine
        self.names: dict[str, str] = {}  # what each person and agent now goes by
        self.accounts: dict[str, str] = {}
        for name, engine in self.setup.engines.items():
            self._note_person(name, engine.person, engine.signed_in())
        self.last_engines: dict[str, str] = {}  # by handle, the engine that it last joined
        self.racing = False  # whether files land just as calls are made
        self._crash_odds = dice.pick((0, 0, 30, 8))
        self._arrival_odds = dice.pick((0, 0, 10, 3))
        odds = {"explicit": 4, "one_shot": dice.pick((0, 0, 20, 5)), "unseen": dice.pick((0, 8, 4))}
        self._flag_odds = {f: n for f, n in odds.items() if n and FLAG_FEATURES[f] in supports}

    def begin_with(self, steps: Iterable[Step]) -> None:
        """Take over a user's steps, so that moves use the names and the files in them."""
        self.steps.extend(steps)
        files: dict[str, LabelledFile] = {}
        for step in expanded(self.steps):
            self.scope.apply(step)
            if not step.refused:
                self._note_names(step.verb)
                self.name_pool = list(dict.fromkeys([*self.name_pool, *_names_in(step.verb)]))
                if file := _file_of(step.verb):
                    files[file.label] = file
        self.files = list(files.values())

    def _note_names(self, verb: Verb) -> None:
        if type(verb) is sessions.Join:
            self.names[verb.agent], self.last_engines[verb.agent] = verb.name, verb.engine
            self.accounts[verb.agent] = verb.account or self.account_on(verb.engine)
        elif type(verb) is sessions.Rename and is_name(nfc(verb.name)):
            engine, handle = self.scope.caller(verb.who)
            self.names[handle or self.scope.person_on(engine)] = verb.name
        elif type(verb) is sessions.Frame and self.scope.agents.get(verb.agent) == verb.engine:
            self.names[verb.agent] = verb.name
        elif type(verb) is sessions.Leave:
            del self.names[verb.agent]
        elif type(verb) is faults.Start and verb.person is not None:
            self._note_person(verb.engine, verb.person, account_of(verb.person, verb.account))

    def _note_person(self, engine: str, name: str, account: str) -> None:
        """Someone has signed in, which can change how `by` names the other people."""
        known = {e: (self.names.pop(by), self.accounts.pop(by)) for by, e in self.people.items()}
        self.people = {}
        for each, (its_name, its_account) in (known | {engine: (name, account)}).items():
            by = self.scope.person_on(each)
            self.people[by], self.names[by], self.accounts[by] = each, its_name, its_account

    def attempt(self, move: Move) -> None:
        """Make a move. It stops early at a step that is invalid here, or not supported."""
        try:
            if self.running():
                move(self)
        except BadScenario:
            self.files = [each for each in self.files if each.label in self.scope.labels]

    def add(self, *verbs: Verb) -> None:
        for verb in verbs:
            if verb.is_call:
                verb = self._flagged(verb)
            step = Step(verb)
            for each in expanded([step]):
                if self.supports is not EVERYTHING and not self._can_play(each.verb):
                    raise BadScenario("not supported")
                self.scope.apply(each)
                self._note_names(each.verb)
            self.steps.append(step)

    def _can_play(self, verb: Verb) -> bool:
        return not isinstance(verb, FilesVerb) or self.supports.issuperset(verb.needs())

    def _flagged(self, verb: Verb) -> Verb:
        odds = self._flag_odds
        flags = {
            flag: True for flag in odds if hasattr(verb, flag) and self.dice.one_in(odds[flag])
        }
        return attrs.evolve(verb, **flags) if flags else verb  # type: ignore[misc]

    def wait_near(self, duration_ms: int) -> None:
        self.add(Wait(Duration(self.near(duration_ms))))

    def near(self, edge: int) -> int:
        return edge + self.dice.pick((0, 1, -1))

    def interference(self) -> Interference:
        """Now and then, a crash or an arrival between a call's file operations."""
        found = Interference(arrive_at=0) if self.racing else Interference()
        if self._crash_odds and self.dice.one_in(self._crash_odds):
            found["crash_at"] = self.dice.pick((2, 1, 3, 3, 4, 5))
        if self._arrival_odds and self.dice.one_in(self._arrival_odds):
            found["arrive_at"] = self.dice.pick((0, 0, 1, 2, 3, 4))
        return found

    def account_on(self, engine: str) -> str:
        return self.accounts[self.scope.person_on(engine)]

    def running(self) -> list[str]:
        return [name for name in self.setup.engines if name not in self.scope.down]

    def any_engine(self) -> str:
        return self.dice.pick(list(self.setup.engines))

    def engine_of(self, by: str) -> str:
        return self.scope.caller(by).engine

    def agents(self) -> list[str]:
        """Those that can make a call now."""
        return [each for each, engine in self.scope.agents.items() if engine not in self.scope.down]

    def callers(self) -> list[str]:
        everyone = self.people | self.scope.agents | self.scope.unnamed
        return [each for each, engine in everyone.items() if engine not in self.scope.down]

    def caller(self) -> str:
        return self.dice.pick(self.callers())

    def readers_of(self, file: LabelledFile) -> list[str]:
        """The callers that a message was most likely for; failing that, everyone."""
        callers = self.callers()
        return [by for by in callers if self.names.get(by) in (file.to or ())] or callers

    def name_in_use(self) -> str:
        return self.dice.pick(list(self.names.values()))

    def label(self, to: tuple[str, ...] | None) -> str:
        self.files.append(LabelledFile(fresh_label(len(self.files), self.scope.labels), to))
        return self.files[-1].label

    def file(self, *, direct: bool | None = None) -> LabelledFile | None:
        """A recent one more often than not, and now and then one of the wrong sort."""
        fitting = self.files
        if direct is not None and not self.dice.one_in(20):
            fitting = [each for each in fitting if (each.to is not None) == direct]
        return self.dice.pick_recent(fitting) if fitting else None

    def on_clock_of(self, engine: str, offset_ms: int) -> Offset:
        """A stamp for `plant` that lies `offset_ms` from that engine's clock, drift aside."""
        return Offset(self.scope.offset_ms(engine) + offset_ms)


def names_among(to: str | tuple[str, ...]) -> tuple[str, ...]:
    return () if to == spec.EVERYONE else (to,) if isinstance(to, str) else to


def _names_in(verb: Verb) -> tuple[str, ...]:
    return (
        (verb.name,) if isinstance(verb, sessions.Join | sessions.Rename | sessions.Frame) else ()
    )


def _file_of(verb: Verb) -> LabelledFile | None:
    match verb:
        case calls.Send(as_=str(label)):
            return LabelledFile(label, names_among(verb.to))
        case calls.Post(as_=str(label)) | manual_edits.Plant(as_=str(label), folder="chat"):
            return LabelledFile(label, None)
        case manual_edits.Plant(as_=str(label), folder="messages"):
            return LabelledFile(label, ())
    return None


def _setup(dice: Dice) -> Setup:
    skews_ms = _SKEWS_MS[dice.pick((0, 0, 0, 1, 1, 2, 3))]
    engines: dict[str, EngineSetup] = {}
    for name in _ENGINES[: dice.pick((1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 5, 6))]:
        person = (dice.pick(_ODD_PEOPLE), None) if dice.one_in(40) else dice.pick(PEOPLE)
        drift = Drift(dice.pick((0, 0, 0, 50, -2000)) if len(skews_ms) > 1 else 0)
        start = dice.pick(("late", "empty")) if engines and dice.one_in(10) else None
        late, empty = start == "late", start == "empty"
        if engines and dice.one_in(12):
            host = dice.pick([each for each in engines if engines[each].machine is None])
            engines[name] = EngineSetup(*person, late=late, empty=empty, machine=host)
        else:
            engines[name] = EngineSetup(*person, Offset(dice.pick(skews_ms)), drift, late, empty)
    return Setup(engines)
