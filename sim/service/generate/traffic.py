"""Moves for ordinary use: sends, receipts, fetches and changes of members."""

from sim.scenario.model import Settle
from sim.scenario.values import DAY, MINUTE, SECOND, Repeated, Text
from sim.service.events import SERVICE
from sim.service.generate.builder import Moves, ScenarioBuilder
from sim.service.requests import ReceiptKind
from sim.service.setup import account_of
from sim.service.verbs import conditions, reading, writing

_BODIES: tuple[Text, ...] = ("hi", "", *(Repeated("x", 65536 + n) for n in (0, 1)), "h\u00e9")


def receipt_kind(builder: ScenarioBuilder) -> ReceiptKind:
    return "delivered" if builder.dice.one_in(3) else "read"


def queue(builder: ScenarioBuilder, by: str, conversation: str) -> str:
    dice, label = builder.dice, builder.label(by, conversation)
    body = dice.pick(_BODIES) if dice.one_in(10) else "hello"
    builder.add(writing.Send(by, conversation, body, "k" if dice.one_in(6) else None, label))
    return label


def send(builder: ScenarioBuilder) -> None:
    conversation = builder.conversation()
    by = builder.member(conversation)
    for _ in range(builder.dice.pick((1, 1, 1, 2, 3))):
        queue(builder, by, conversation)
    if not builder.dice.one_in(3):
        settle(builder)


def settle(builder: ScenarioBuilder) -> None:
    builder.add(Settle())


def wait(builder: ScenarioBuilder) -> None:
    builder.wait(SECOND, 5, 15, 1200, 10 * SECOND, 20 * SECOND, MINUTE, 8 * DAY)


def receipt(builder: ScenarioBuilder) -> None:
    message = builder.message()
    by, for_ = builder.viewer(builder.member(message.conversation, but=message.by))
    builder.add(reading.Receipt(by, message.label, receipt_kind(builder), for_=for_))


def receipts_at_once(builder: ScenarioBuilder) -> None:
    message = builder.message()
    for account in builder.members[message.conversation]:
        for by in builder.scope.devices[account] if account != account_of(message.by) else ():
            builder.add(reading.Receipt(by, message.label, receipt_kind(builder), wait=False))


def bulk(builder: ScenarioBuilder) -> None:
    message, wait = builder.message(), not builder.dice.one_in(4)
    by, for_ = builder.viewer(builder.member(message.conversation, but=message.by))
    verb = reading.Bulk(
        by, message.conversation, message.label, receipt_kind(builder), wait, for_=for_
    )
    builder.add(verb)


def fetch(builder: ScenarioBuilder) -> None:
    dice, message = builder.dice, builder.message()
    by, for_ = builder.viewer(builder.member(message.conversation))
    before, limit = message.label if dice.one_in(2) else None, dice.pick((100, 1, 2, 1000, 1001))
    fetches = (
        reading.State(by, message.label, for_=for_),
        reading.Summary(by, message.conversation, for_=for_),
        reading.Receipts(by, message.label, for_=for_),
        reading.History(by, message.conversation, before, limit, for_=for_),
        reading.Feed(by, dice.pick((1, 2, 1000))),
    )
    builder.add(dice.pick(fetches))


def retry_or_discard(builder: ScenarioBuilder) -> None:
    message = builder.message()
    verb = writing.Discard if builder.dice.one_in(3) else writing.Retry
    builder.add(verb(message.by, message.label))


def delete(builder: ScenarioBuilder) -> None:
    message = builder.message()
    by = builder.member(message.conversation) if builder.dice.one_in(3) else message.by
    builder.add(writing.Delete(by, message.label))


def bundle(builder: ScenarioBuilder) -> None:
    conversation = builder.message().conversation
    candidates = [each for each in builder.messages if each.conversation == conversation]
    ids = [builder.dice.pick(candidates).label for _ in range(builder.dice.between(1, 3))]
    by = builder.member(conversation)
    label = builder.label(by, conversation)
    builder.add(writing.Bundle(by, conversation, tuple(dict.fromkeys(ids)), label))


def change_members(builder: ScenarioBuilder) -> None:
    conversation, account = builder.conversation(), builder.account()
    if SERVICE in builder.scope.down or not builder.setup.is_group(conversation):
        return
    members = builder.members[conversation]
    leaves = account in members
    builder.add((conditions.Remove if leaves else conditions.Add)(conversation, account))
    (members.remove if leaves else members.append)(account)


MOVES: Moves = {
    send: 6,
    settle: 2,
    wait: 2,
    receipt: 6,
    receipts_at_once: 2,
    bulk: 4,
    fetch: 5,
    retry_or_discard: 1,
    delete: 2,
    bundle: 2,
    change_members: 3,
}
