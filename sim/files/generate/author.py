"""The scenario that is being written, and what its writer can tell about it so far."""

from collections.abc import Callable
from typing import TypedDict

import attrs

from sim.files.cast import Cast
from sim.files.setup import EngineSetup, Setup
from sim.files.verbs.calls import Chat, List, Post, Read, Send
from sim.scenario.dice import Dice
from sim.scenario.model import Step, Verb, Wait
from sim.scenario.values import DAY, HOUR, Drift, Duration, Offset

_ENGINES = ("east", "west", "north", "south", "Bay", "con")
_PEOPLE = (("Ada", None), ("Bo", None), ("Ada", None), ("Cy", "acme"), ("Ada", "acme"))
_ODD_PEOPLE = ("\u674e" * 22, "Ada\u00a0King", "\u00e9" + "x" * 63)
_ODD_NAMES = (
    *("Ada", "Scout", "big helper", "Jos\u00e9", "Jose\u0301", "\u674e", "a", 'say "hi"'),
    "the long-winded surveyor of the eastern wall and all its gates..",
)
_SKEWS_MS = (
    (0,),
    (0, 400, -450, 100),
    (0, 0, 1000, -1001, 1500, -5000),
    (0, 0, 0, 2 * HOUR, 2 * DAY, -2 * DAY, 8 * DAY, -8 * DAY),
)


class Interference(TypedDict, total=False):
    crash_at: int
    arrive_at: int


@attrs.frozen
class Letter:
    """A labelled file, as its step meant it."""

    label: str
    by: str | None  # None: planted
    to: tuple[str, ...] | None  # empty for everyone; None for the chat


class Author:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.setup = _setup(dice)
        self.cast = Cast(self.setup)
        self.steps: list[Step] = []
        self.letters: list[Letter] = []
        self.pool = ["scout", "smith", "mason"][: dice.between(2, 3)]
        self.pool += [dice.pick(_ODD_NAMES) for _ in range(dice.pick((0, 0, 1, 3)))]
        self.people: dict[str, str] = {}  # how `by` names each -> engine
        for name, engine in self.setup.engines.items():
            shared = sum(other.person == engine.person for other in self.setup.engines.values()) > 1
            self.people[f"{engine.person}@{name}" if shared else engine.person] = name
        self.names = {by: by.partition("@")[0] for by in self.people}  # what each now goes by
        self.accounts = {by: self.account_of(engine) for by, engine in self.people.items()}
        self.homes: dict[str, str] = {}  # by handle, the engine that it last joined
        self.racing = False  # whether calls find files landed that the engine has not heard of
        self._crash_odds = dice.pick((0, 0, 30, 8))
        self._arrival_odds = dice.pick((0, 0, 10, 3))

    def add(self, *verbs: Verb) -> None:
        for verb in verbs:
            if isinstance(verb, Send | Post | List | Read | Chat) and self.dice.one_in(4):
                verb = attrs.evolve(verb, explicit=True)
            step = Step(verb)
            self.cast.admit(step)
            self.steps.append(step)

    def wait_about(self, duration_ms: int) -> None:
        self.add(Wait(Duration(self.about(duration_ms))))

    def about(self, edge: int) -> int:
        return edge + self.dice.pick((0, 1, -1))

    def interference(self) -> Interference:
        """Now and then, a crash or an arrival between a call's file operations."""
        found = Interference(arrive_at=0) if self.racing else Interference()
        if self._crash_odds and self.dice.one_in(self._crash_odds):
            found["crash_at"] = self.dice.pick((2, 1, 3, 3, 4, 5))
        if self._arrival_odds and self.dice.one_in(self._arrival_odds):
            found["arrive_at"] = self.dice.pick((0, 0, 1, 2, 3, 4))
        return found

    def account_of(self, engine: str) -> str:
        return self.setup.engines[engine].signed_in()

    def running(self) -> list[str]:
        return [name for name in self.setup.engines if name not in self.cast.down]

    def any_engine(self) -> str:
        return self.dice.pick(list(self.setup.engines))

    def engine_of(self, by: str) -> str:
        return self.cast.caller(by).engine

    def agents(self) -> list[str]:
        """Those that can make a call now."""
        return [each for each, engine in self.cast.agents.items() if engine not in self.cast.down]

    def callers(self) -> list[str]:
        everyone = self.people | self.cast.agents | self.cast.unnamed
        return [each for each, engine in everyone.items() if engine not in self.cast.down]

    def caller(self) -> str:
        return self.dice.pick(self.callers())

    def readers_of(self, letter: Letter) -> list[str]:
        """The callers that a letter was most likely for; failing that, everyone."""
        callers = self.callers()
        return [by for by in callers if self.names.get(by) in (letter.to or ())] or callers

    def name_in_use(self) -> str:
        return self.dice.pick(list(self.names.values()))

    def label(self, by: str | None, to: tuple[str, ...] | None) -> str:
        self.letters.append(Letter(f"m{len(self.letters) + 1}", by, to))
        return self.letters[-1].label

    def letter(self, *, direct: bool | None = None) -> Letter | None:
        """A recent one more often than not, and now and then one of the wrong sort."""
        fitting = self.letters
        if direct is not None and not self.dice.one_in(20):
            fitting = [each for each in fitting if (each.to is not None) == direct]
        if not fitting:
            return None
        return fitting[-1 - self.dice.below(len(fitting)) * self.dice.below(2)]

    def on_clock_of(self, engine: str, offset_ms: int) -> Offset:
        """A stamp for `plant` that lies `offset_ms` from that engine's clock, drift aside."""
        return Offset(self.cast.offsets_ms[engine] + offset_ms)


Moves = dict[Callable[[Author], None], int]
"""Each move adds a few steps, or none if it cannot come here. The number is its weight."""


def _setup(dice: Dice) -> Setup:
    skews_ms = _SKEWS_MS[dice.pick((0, 0, 0, 1, 1, 2, 3))]
    engines: dict[str, EngineSetup] = {}
    for name in _ENGINES[: dice.pick((1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 5, 6))]:
        drift = Drift(dice.pick((0, 0, 0, 50, -2000)) if len(skews_ms) > 1 else 0)
        late = bool(engines) and dice.one_in(12)
        person = (dice.pick(_ODD_PEOPLE), None) if dice.one_in(40) else dice.pick(_PEOPLE)
        engines[name] = EngineSetup(*person, Offset(dice.pick(skews_ms)), drift, late)
    return Setup(engines)
