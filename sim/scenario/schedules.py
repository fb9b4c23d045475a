"""What a protocol tells `sim explore`: what can happen next in a world, and what that touched."""

from collections.abc import Collection, Sequence
from typing import Any, Generic, NamedTuple, Protocol

from typing_extensions import TypeVar

from sim.scenario.model import Step

KeyT = TypeVar("KeyT", default=Any)


class Move(NamedTuple, Generic[KeyT]):
    """Something that can happen between two steps: a landing, or a fault."""

    key: KeyT  # what identifies it to the protocol, the same for as long as it stays possible
    place: str | None  # the node where it happens. None: it may matter everywhere.
    is_fault: bool = False
    # The file that it replaces, if the node does not look at that file until its next event.
    unnoticed: str | None = None
    runs_nothing: bool = False  # It runs no code of the implementation, and so sends nothing.


class NextStep(NamedTuple):
    """The script's next step, or the part of it that can be played now."""

    step: Step
    rest: Step | None = None  # what is then left of the script's step
    faults: int = 0  # the number of faults that playing it now counts as


class Effect(NamedTuple):
    """What a move or a step turned out to touch."""

    places: Collection[str] = ()  # the nodes where the implementation ran
    everywhere: bool = False
    time_passed: bool = False
    sent: bool = True  # False: it put nothing on the link, and set no timer for `settle` to await
    written: Collection[str] = ()  # the names of the shared files that it wrote
    crashes: Sequence[Step] = ()  # Playing one of these first makes it crash half-way.


class ScheduleChooser(Protocol[KeyT]):
    """A world whose link is manual. Every choice is made by playing an ordinary step."""

    def moves(self, with_faults: bool) -> list[Move[KeyT]]:
        """Every move that is possible now, grouped by place, always in the same order."""

    def step_for(self, move: Move[KeyT]) -> Step: ...

    def next_step(self, step: Step) -> NextStep | None:
        """None if something has to land before the script's next step."""

    def healing_steps(self) -> list[Step]:
        """The steps that heal the faults which the script has left in place."""

    def before_step(self) -> None:
        """A step is about to be played."""

    def effect(self, step: Step) -> Effect:
        """The effect of the step that was played since `before_step`."""

    def tied(self) -> Collection[str]:
        """The names of the files that two nodes wrote at the same time, where order matters."""
