"""One run of the search: replay up to a branch, take it, and go on to the end.

1. Between two steps the chooser offers moves: landings and faults. Going on with the script is
   one more option, and always the last. A run takes the first option that is no fault, and
   leaves each of the others as a `Branch` for a later run.
2. A run with only sleeping moves left has nothing new to show, and stops.
3. Which of two writes to one file wins can depend on their order. The search learns the names of
   such files, and a write to one then commutes with nothing.
4. The writes of a move are known once it has been played. Each then gives a branch in which a
   crash comes before it.
"""

import time
from collections import Counter
from collections.abc import Collection, Generator, Hashable, Iterator, Sequence
from typing import NamedTuple

import attrs

from sim.explore.sleep_sets import SleepSet, is_dead_end
from sim.scenario.model import Scenario, Settle, Step, World
from sim.scenario.protocol import protocol_named
from sim.scenario.schedules import Effect, Move, NextStep, ScheduleChooser
from sim.target import Target

STEPS_MAX = 5000  # of one schedule

Option = Move | NextStep


@attrs.frozen
class Plan:
    scenario: Scenario  # with a manual link, and its repeats expanded
    target: Target
    expect: bool  # whether a failed expectation counts
    refused_lines: frozenset[int | None] = frozenset()  # of the steps that ask to be refused
    reduce: bool = True  # False: the naive search, which tests compare with
    faults: int = 0  # Each schedule that is judged has exactly this many.
    tied: frozenset[str] = frozenset()  # names of the files where the order of writes matters
    deadline: float = float("inf")  # by `time.time`


class ChoicePoint(NamedTuple):
    """A moment between two steps, and the way to it."""

    played: list[Step]  # shared by all the points of one run
    length: int = 0  # how much of `played` leads here
    position: int = 0  # in the script
    inserted: tuple[Step, ...] = ()  # to be played before the script goes on
    faults: int = 0
    sleep: SleepSet = SleepSet()
    state: str = ""  # to tell whether a replay came to the same place


class Branch(NamedTuple):
    """An option at a choice point, which a later run is to take."""

    point: ChoicePoint
    option: int | None = None  # None: the first that is no fault
    faults: int = 0  # the count once it has been taken
    crashes: tuple[Step, ...] = ()  # that happen in the middle of it


class _Choice(NamedTuple):
    """What was possible at a point, and what the run did there."""

    point: ChoicePoint
    moves: list[Move]  # asleep or not
    options: list[Option]
    taken: int | None
    effect: Effect


class SearchRun:
    """A `Script` that follows one branch. Afterwards its attributes give the result."""

    def __init__(self, plan: Plan, branch: Branch) -> None:
        self.played = branch.point.played[: branch.point.length]
        self.faults = branch.point.faults
        self.is_schedule = False  # It reached its ending, with all the plan's faults.
        self.is_cut_off = False
        self.tied: Collection[str] = ()
        self._plan = plan
        self._branch = branch
        self._chooser: ScheduleChooser
        self._choices: list[_Choice] = []
        self._state_reached = "an early end"  # at the branch
        self._was_aborted = True  # until the script ends: the implementation may raise or hang

    def __call__(self, world: World) -> Iterator[Step | None]:
        plan, (point, taken, _, crashes) = self._plan, self._branch
        self._chooser = chooser = protocol_named(plan.scenario.protocol).chooser(world)
        yield from self.played
        point = point._replace(played=self.played)
        while next_point := self._with_closing_steps(point):
            if len(self.played) > STEPS_MAX or time.time() > plan.deadline:
                self.is_cut_off = True
                break
            moves = chooser.moves(with_faults=self.faults < plan.faults)
            options = self._options(next_point, moves)
            state = f"{len(world.kernel.trace)} events and {len(options)} choices"
            point = next_point._replace(state=state)
            if not self._choices:
                self._state_reached = state
                if self.divergence:
                    return
            if taken is None:
                taken = next((at for at, each in enumerate(options) if not _faults_in(each)), None)
            if taken is None:
                self._choices.append(_Choice(point, moves, options, None, Effect()))
                break
            effect = yield from self._take(options[taken], crashes)
            self._choices.append(_Choice(point, moves, options, taken, effect))
            point, taken, crashes = self._next_point(point, options, taken, effect), None, ()
        else:
            self.is_schedule = self.faults == plan.faults
        self.tied, self._was_aborted = chooser.tied(), False
        if self.is_schedule or len(self.played) > STEPS_MAX:  # The ending detects an endless run.
            yield None

    @property
    def needs_judging(self) -> bool:
        """False if other runs cover it: those with fewer faults, or those that go on to the end."""
        taken = (
            choice.options[choice.taken] for choice in self._choices if choice.taken is not None
        )
        is_new = self.is_schedule or any(isinstance(each, NextStep) for each in taken)
        return self._was_aborted or (self.faults == self._plan.faults and is_new)

    @property
    def divergence(self) -> tuple[str, str] | None:
        """Where the replay should have led, and where it did, if those differ."""
        state = self._branch.point.state
        is_same = self.is_cut_off or state in ("", self._state_reached)
        return None if is_same else (state, self._state_reached)

    def branches(self) -> list[Branch]:
        """The options that this run did not take, the earliest first."""
        found: list[Branch] = []
        for number, (point, _, options, taken, effect) in enumerate(self._choices):
            crashes = () if number else self._branch.crashes
            if number or self._branch.option is None:
                others = (at for at in range(len(options)) if at != taken)
                found += [
                    Branch(point, at, point.faults + _faults_in(options[at]))
                    for at in others
                    if not self._is_dead_end(number, at)
                ]
            if taken is not None:
                used = point.faults + len(crashes) + _faults_in(options[taken])
                # Crashes are added in their order, so that each set of them comes once.
                later = _steps_after(crashes, effect.crashes)
                if used < self._plan.faults:
                    found += [Branch(point, taken, used + 1, (*crashes, crash)) for crash in later]
        return found

    def _with_closing_steps(self, point: ChoicePoint) -> ChoicePoint | None:
        """After its last step the script heals what it broke, and settles. None: that is done."""
        steps = self._plan.scenario.steps
        if point.inserted or point.position < len(steps):
            return point
        if point.position > len(steps):
            return None
        healing = self._chooser.healing_steps()
        if not healing and steps and type(steps[-1].verb) is Settle:
            return None
        return point._replace(position=len(steps) + 1, inserted=(*healing, Step(Settle())))

    def _options(self, point: ChoicePoint, moves: list[Move]) -> list[Option]:
        options: list[Option] = [move for move in moves if not point.sleep.skips(move)]
        step = point.inserted[0] if point.inserted else self._plan.scenario.steps[point.position]
        next_step = self._chooser.next_step(step)
        is_possible = next_step and point.faults + next_step.faults <= self._plan.faults
        return [*options, next_step] if next_step and is_possible else options

    def _take(self, option: Option, crashes: tuple[Step, ...]) -> Generator[Step, None, Effect]:
        self.faults += len(crashes) + _faults_in(option)
        step = self._chooser.step_for(option) if isinstance(option, Move) else option.step
        if crashes:  # A call that a crash cuts short has no answer.
            step = Step(step.verb, line=step.line)
        self._chooser.before_step()
        for each in (*crashes, step):
            self.played.append(each)
            yield each
        return self._chooser.effect(step)

    def _next_point(
        self, point: ChoicePoint, options: list[Option], taken: int, effect: Effect
    ) -> ChoicePoint:
        option, position, inserted = options[taken], point.position, point.inserted
        move, settled, sleep = None, False, SleepSet()
        if isinstance(option, Move):
            move = option
        else:
            settled = type(option.step.verb) is Settle
            position += not inserted
            inserted = (option.rest, *inserted[1:]) if option.rest else inserted[1:]
        if self._plan.reduce and self._plan.tied.isdisjoint(effect.written):
            passed_over = (each for each in options[:taken] if isinstance(each, Move))
            sleep = point.sleep.after(passed_over, move, effect, settled=settled)
        return ChoicePoint(self.played, len(self.played), position, inserted, self.faults, sleep)

    def _is_dead_end(self, number: int, at: int) -> bool:
        point, moves, options, *_ = self._choices[number]
        option = options[at]
        is_last_fault = point.faults + _faults_in(option) == self._plan.faults
        if isinstance(options[-1], NextStep) or not (self._plan.reduce and is_last_fault):
            return False
        landings = [move for move in moves if not move.is_fault]
        awake = [m for m in options[at:] if isinstance(m, Move) and (m is option or not m.is_fault)]
        asleep = [move for move in landings if move not in awake]
        return is_dead_end(asleep, awake, self._silent_moves(number, [*asleep, *awake]))

    def _silent_moves(self, number: int, moves: list[Move]) -> set[Hashable]:
        """The keys of the moves that are sure to send nothing.

        Such a move runs no code, or is the only one at its node and sent nothing in this run.
        """
        silent: set[Hashable] = {move.key for move in moves if move.runs_nothing}
        alone = {place for place, count in Counter(m.place for m in moves).items() if count == 1}
        for _, _, options, taken, effect in self._choices[number:]:
            move = None if taken is None else options[taken]
            if not isinstance(move, Move) or effect.everywhere:
                break
            if move.place in alone and not effect.sent:
                silent.add(move.key)
            alone.discard(move.place)
        return silent


def _steps_after(taken: Sequence[Step], steps: Sequence[Step]) -> Sequence[Step]:
    """Those of `steps` that come after every one that was `taken`."""
    return steps[max((at + 1 for at, step in enumerate(steps) if step in taken), default=0) :]


def _faults_in(option: Option) -> int:
    return option.is_fault if isinstance(option, Move) else option.faults
