"""Runs near the unread cap or the bulk cap. They are slow, so they are few and short."""

from sim.service.generate import traffic
from sim.service.generate.builder import ScenarioBuilder
from sim.service.requests import ReceiptKind
from sim.service.verbs import reading, writing


def unread(builder: ScenarioBuilder) -> None:
    """No step is needed: the audit at the end of every run fetches the summaries."""
    _backlog(builder, builder.dice.pick((1001, 1001, 1002, 1000, 999)))


def bulk(builder: ScenarioBuilder) -> None:
    dice = builder.dice
    conversation, label = _backlog(builder, dice.pick((5001, 5001, 5001, 5002, 5002, 5000, 4999)))
    kind: ReceiptKind = "read" if dice.one_in(6) else "delivered"  # Reading can make 5,000 events.
    step = reading.Bulk(builder.members[conversation][1], conversation, label, kind)
    builder.add(step, step)


def _backlog(builder: ScenarioBuilder, count: int) -> tuple[str, str]:
    conversation = builder.conversation()
    sender = builder.members[conversation][0]
    label = builder.label(sender, conversation)
    builder.add(writing.Backlog(sender, conversation, count, label))
    if builder.dice.one_in(4):
        builder.dice.pick((traffic.receipt, traffic.delete, traffic.bundle))(builder)
    return conversation, label
