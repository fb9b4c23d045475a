"""One run of the search: replay up to a branch, take it, and go on to the end.

1. Between two steps the chooser offers moves: landings and faults. Going on with the script is
   one more option, and always the last. A run takes the first option that is no fault, and
   leaves each of the others as a `Branch` for a later run.
2. Orders that commute are tried once, by sleep sets. Taking an option puts those before it to
   sleep, since their own branches try them first. A move sleeps until something happens that
   does not commute with it. A run with only sleeping moves left has nothing new to show, and
   stops. The script's steps never sleep, so each is judged in every state that it can meet.
3. Moves at different places commute, unless the effect says otherwise. Time commutes only with
   a move that goes unnoticed.
4. Of two unnoticed changes to one file the first is never seen, so no run needs both,
   unless a `settle` between them makes the first one land.
5. Which of two writes to one file wins can hang on their order. The search learns the names of
   such files, and a write to one then commutes with nothing.
6. The writes of a move are known once it has been played. Each then gives a branch in which a
   crash comes before it.
"""

import time
from collections.abc import Collection, Hashable, Iterator
from typing import NamedTuple

import attrs

from sim.scenario.model import Scenario, Settle, Step, World
from sim.scenario.protocol import protocol_named
from sim.scenario.schedules import Chooser, Effect, Move, Onward
from sim.target import Target

STEPS_MAX = 5000  # of one schedule

Asleep = dict[Hashable, Move]
_NONE: Asleep = {}


@attrs.frozen
class Plan:
    scenario: Scenario  # with a manual link, and its repeats spelt out
    target: Target
    expect: bool  # whether a failed expectation counts
    reduce: bool = True
    faults: int = 0  # exactly so many in each schedule that is judged
    tied: frozenset[str] = frozenset()
    deadline: float = float("inf")  # by `time.time`


class Point(NamedTuple):
    """A moment between two steps, and the way to it."""

    played: list[Step]  # shared by all the points of one run
    length: int = 0  # how much of `played` leads here
    position: int = 0  # in the script
    inserted: tuple[Step, ...] = ()  # to be played before the script goes on
    faults: int = 0
    asleep: Asleep = _NONE  # by key
    unseen: Asleep = _NONE  # unnoticed changes that have happened, by place and file
    state: str = ""  # to tell whether a replay came to the same place


class Branch(NamedTuple):
    point: Point
    option: int | None = None  # None: the first that is no fault
    crashes: tuple[Step, ...] = ()  # that fall inside it


class Walk:
    """A `Script`. After the run, its attributes say what came of it."""

    def __init__(self, plan: Plan, branch: Branch) -> None:
        self.played = branch.point.played[: branch.point.length]
        self.branches: list[Branch] = []
        self.faults = branch.point.faults
        self.is_schedule = False  # It reached its ending.
        self.is_cut_off = False
        self.tied: Collection[str] = ()
        self._plan = plan
        self._branch = branch
        self._chooser: Chooser
        self._state_reached = "an early end"  # at the branch
        self._was_ended = True  # by the implementation, which raised or ran away

    def __call__(self, world: World) -> Iterator[Step | None]:
        plan, (point, taken, crashes) = self._plan, self._branch
        self._chooser = chooser = protocol_named(plan.scenario.protocol).chooser(world)
        yield from self.played
        point = point._replace(played=self.played)
        while next_point := self._with_closing_steps(point):
            point = next_point
            if len(self.played) > STEPS_MAX or time.time() > plan.deadline:
                self.is_cut_off = True
                break
            options = self._options(point)
            state = f"{len(world.kernel.trace)} events and {len(options)} choices"
            point = point._replace(state=state)
            if point.length == self._branch.point.length:
                self._state_reached = state
                if self.divergence:
                    return
            if taken is None and (taken := self._branch_out(point, options)) is None:
                break  # Other runs show all that could follow.
            option = options[taken]
            self.faults += len(crashes) + _faults_in(option)
            step = chooser.step_for(option) if isinstance(option, Move) else option.step
            if crashes:  # A call that a crash cuts short has no answer.
                step = Step(step.verb, line=step.line)
            chooser.watch()
            for each in (*crashes, step):
                self.played.append(each)
                yield each
            effect = chooser.effect(step)
            if self.faults < plan.faults:
                later = effect.crashes.index(crashes[-1]) + 1 if crashes else 0
                self.branches += [
                    Branch(point, taken, (*crashes, c)) for c in effect.crashes[later:]
                ]
            point, taken, crashes = self._after(point, options, taken, effect), None, ()
        else:
            self.is_schedule = self.faults == plan.faults
        self.tied, self._was_ended = chooser.tied(), False
        if self.is_schedule or len(self.played) > STEPS_MAX:  # The ending finds an endless run.
            yield None

    @property
    def is_new(self) -> bool:
        """False if the search with fewer faults has judged it already."""
        return self.faults == self._plan.faults or self._was_ended

    @property
    def divergence(self) -> tuple[str, str] | None:
        """Where the replay should have led, and where it did, if those differ."""
        state = self._branch.point.state
        is_same = self.is_cut_off or state in ("", self._state_reached)
        return None if is_same else (state, self._state_reached)

    def _with_closing_steps(self, point: Point) -> Point | None:
        """After its last step the script heals what it broke, and settles. None: that is done."""
        steps = self._plan.scenario.steps
        if point.inserted or point.position < len(steps):
            return point
        if point.position > len(steps):
            return None
        healing = self._chooser.healing()
        if not healing and steps and type(steps[-1].verb) is Settle:
            return None
        return point._replace(position=len(steps) + 1, inserted=(*healing, Step(Settle())))

    def _options(self, point: Point) -> list[Move | Onward]:
        faults_left = self._plan.faults - point.faults
        options: list[Move | Onward] = [
            move
            for move in self._chooser.moves(with_faults=faults_left > 0)
            if move.key not in point.asleep and (move.place, move.unnoticed) not in point.unseen
        ]
        step = point.inserted[0] if point.inserted else self._plan.scenario.steps[point.position]
        onward = self._chooser.onward(step)
        return [*options, onward] if onward and onward.faults <= faults_left else options

    def _branch_out(self, point: Point, options: list[Move | Onward]) -> int | None:
        taken = next((at for at, each in enumerate(options) if not _faults_in(each)), None)
        self.branches += [Branch(point, at) for at in range(len(options)) if at != taken]
        return taken

    def _after(
        self, point: Point, options: list[Move | Onward], taken: int, effect: Effect
    ) -> Point:
        option, position, inserted = options[taken], point.position, point.inserted
        if isinstance(option, Onward):
            position += not inserted
            inserted = (option.rest, *inserted[1:]) if option.rest else inserted[1:]
        plan, asleep, unseen = self._plan, Asleep(), Asleep()
        if plan.reduce and not effect.everywhere and plan.tied.isdisjoint(effect.written):
            move = option if isinstance(option, Move) else None
            earlier = {each.key: each for each in options[:taken] if isinstance(each, Move)}
            asleep = _commuting(point.asleep | earlier, move, effect)
            if isinstance(option, Move) or type(option.step.verb) is not Settle:
                unseen = _commuting(point.unseen, move, effect)
            if move and move.unnoticed and move.place not in effect.places:
                unseen[move.place, move.unnoticed] = move
        return Point(self.played, len(self.played), position, inserted, self.faults, asleep, unseen)


def _commuting(sleepers: Asleep, move: Move | None, effect: Effect) -> Asleep:
    return {key: each for key, each in sleepers.items() if _commutes(each, move, effect)}


def _faults_in(option: Move | Onward) -> int:
    return option.is_fault if isinstance(option, Move) else option.faults


def _commutes(sleeper: Move, move: Move | None, effect: Effect) -> bool:
    """`move` is None for a step of the script."""
    if sleeper.place is None or sleeper.place in effect.places:
        return False
    if move and move.place == sleeper.place:
        return bool(move.unnoticed and sleeper.unnoticed)
    return bool(sleeper.unnoticed) or not effect.time_passed
