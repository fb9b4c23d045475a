"""Moves that cause faults, with sends that are timed to meet them."""

from sim.scenario.dice import Dice
from sim.scenario.model import Link
from sim.scenario.values import MINUTE, SECOND, Chance, Duration, Span
from sim.service.events import SERVICE
from sim.service.generate import traffic
from sim.service.generate.builder import Moves, ScenarioBuilder
from sim.service.setup import account_of
from sim.service.verbs import conditions, reading

_DELAYS_MS = ((10, 10), (10, 10), (0, 0), (1, 80), (20, 80), (5, 2 * SECOND), (10, 12 * SECOND))


def link_settings(dice: Dice) -> Link:
    if not dice.one_in(2):
        return Link()
    delay = Span(*map(Duration, dice.pick(_DELAYS_MS)))
    return Link(delay, Chance(dice.pick((0, 0.1, 0.3))), Chance(dice.pick((0, 0.1, 0.5))))


def link(builder: ScenarioBuilder) -> None:
    builder.add(link_settings(builder.dice))


def handoffs(builder: ScenarioBuilder) -> None:
    builder.add(conditions.Handoff(builder.account(), accept=builder.dice.one_in(3)))


def declined(builder: ScenarioBuilder) -> None:
    """Receipts for a message whose handoff to one member is declined."""
    conversation = builder.conversation()
    by = builder.member(conversation)
    recipient = builder.member(conversation, but=by)
    builder.add(conditions.Handoff(account_of(recipient), accept=False))
    label = traffic.queue(builder, by, conversation)
    traffic.settle(builder)
    builder.add(reading.Receipt(recipient, label, traffic.receipt_kind(builder)))


def _send(builder: ScenarioBuilder) -> str:
    conversation = builder.conversation()
    by = builder.member(conversation)
    traffic.queue(builder, by, conversation)
    return by


def _one_ordinary_move(builder: ScenarioBuilder) -> None:
    builder.dice.pick((traffic.wait, traffic.fetch, traffic.receipt, traffic.send))(builder)


def offline(builder: ScenarioBuilder) -> None:
    by = _send(builder) if builder.dice.one_in(2) else builder.message().by
    builder.add(conditions.Offline(by))
    traffic.queue(builder, by, builder.message().conversation)
    _one_ordinary_move(builder)
    builder.add(conditions.Online(by))


def outage(builder: ScenarioBuilder) -> None:
    """For about as long as five attempts take, nothing gets through, or only the first request."""
    dice = builder.dice
    is_link_dead = dice.one_in(2)
    sent_first = is_link_dead and dice.one_in(2)
    if sent_first:
        _send(builder)
    if not is_link_dead and dice.one_in(3):
        builder.add(Link(duplicate=Chance(0.5)))
    builder.add(Link(loss=Chance(1)) if is_link_dead else conditions.Service("busy"))
    if not sent_first:
        _send(builder)
    if is_link_dead:
        builder.wait(2 * MINUTE, 2 * MINUTE, 12 * SECOND)
    else:
        builder.wait(20 * SECOND, 8 * SECOND)
    if dice.one_in(3):
        _one_ordinary_move(builder)
    builder.add(link_settings(dice) if is_link_dead else conditions.Service("up"))
    if dice.one_in(4):
        dice.pick((traffic.change_members, traffic.send))(builder)
    if not dice.one_in(4):
        traffic.retry_or_discard(builder)


def very_slow_send(builder: ScenarioBuilder) -> None:
    """One request and its answer get through, but take longer than all five attempts."""
    builder.add(Link(Span(Duration(45 * SECOND), Duration(45 * SECOND))))
    _send(builder)
    builder.add(Link(loss=Chance(1)))
    builder.wait(44 * SECOND)
    builder.add(Link(Span(Duration(30 * SECOND), Duration(30 * SECOND))))
    builder.wait(2 * SECOND)
    builder.add(Link(loss=Chance(1)))
    builder.wait(MINUTE)
    builder.add(Link())


def crash(builder: ScenarioBuilder) -> None:
    dice = builder.dice
    by = _send(builder)
    if dice.one_in(2):
        builder.wait(15, 25, SECOND)
    who = SERVICE if dice.one_in(2) else by
    builder.add(conditions.Crash(who))
    if dice.one_in(2):
        (_one_ordinary_move if who == SERVICE else traffic.wait)(builder)
    builder.add(conditions.Start(who))


MOVES: Moves = {link: 1, handoffs: 2, declined: 2, offline: 1, outage: 2, crash: 2}
