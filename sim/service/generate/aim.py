"""The moves that each `--focus` topic favours, and how a run continues `--from` a scenario."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from sim.scenario.model import BadScenario, Step, expanded
from sim.service.generate import traffic
from sim.service.generate.builder import LabelledMessage, ScenarioBuilder
from sim.service.verbs import conditions, writing

Move = Callable[[ScenarioBuilder], None]

TOPICS: dict[str, tuple[Move, ...]] = {
    "receipts": (traffic.receipt, traffic.receipts_at_once, traffic.bulk)
}


def begin_with(builder: ScenarioBuilder, steps: Iterable[Step]) -> None:
    """Begin with these steps, then start whatever they crash, since the moves need it running."""
    builder.steps.extend(steps)
    for step in expanded(builder.steps):
        builder.scope.apply(step)
        match verb := step.verb:
            case writing.Send(as_=str(label)) | writing.Backlog(as_=str(label)):
                builder.messages.append(LabelledMessage(label, verb.by, verb.in_))
    builder.add(*map(conditions.Start, sorted(builder.scope.down)))


def add_moves(builder: ScenarioBuilder, next_move: Callable[[], Move]) -> None:
    """A move stops early at a step that is invalid after the user's steps."""
    if builder.members and not builder.messages:
        traffic.send(builder)
    for _ in range(builder.dice.between(1, 14) if builder.members else 0):
        with suppress(BadScenario):
            next_move()(builder)
        builder.messages = [m for m in builder.messages if m.label in builder.scope.labels]
