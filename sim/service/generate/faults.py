"""What goes wrong, and the sends that are aimed into it."""

from sim.scenario.dice import Dice
from sim.scenario.model import Link
from sim.scenario.values import MINUTE, SECOND, Chance, Duration, Span
from sim.service.events import SERVICE
from sim.service.generate import traffic
from sim.service.generate.author import Author, Moves
from sim.service.setup import account_of
from sim.service.verbs import conditions, reading

_DELAYS_MS = ((10, 10), (10, 10), (0, 0), (1, 80), (20, 80), (5, 2 * SECOND), (10, 12 * SECOND))


def link_settings(dice: Dice) -> Link:
    if not dice.one_in(2):
        return Link()
    delay = Span(*map(Duration, dice.pick(_DELAYS_MS)))
    return Link(delay, Chance(dice.pick((0, 0.1, 0.3))), Chance(dice.pick((0, 0.1, 0.5))))


def link(author: Author) -> None:
    author.add(link_settings(author.dice))


def handoffs(author: Author) -> None:
    author.add(conditions.Handoff(author.account(), accept=author.dice.one_in(3)))


def declined(author: Author) -> None:
    """Receipts for a message whose handoff to one member is held up."""
    conversation = author.conversation()
    by = author.member(conversation)
    held = author.member(conversation, but=by)
    author.add(conditions.Handoff(account_of(held), accept=False))
    label = traffic.queue(author, by, conversation)
    traffic.settle(author)
    author.add(reading.Receipt(held, label, traffic.kind(author)))


def _send(author: Author) -> str:
    conversation = author.conversation()
    by = author.member(conversation)
    traffic.queue(author, by, conversation)
    return by


def _meanwhile(author: Author) -> None:
    author.dice.pick((traffic.wait, traffic.look, traffic.receipt, traffic.send))(author)


def offline(author: Author) -> None:
    by = _send(author) if author.dice.one_in(2) else author.letter().by
    author.add(conditions.Offline(by))
    traffic.queue(author, by, author.letter().conversation)
    _meanwhile(author)
    author.add(conditions.Online(by))


def outage(author: Author) -> None:
    """For about as long as five attempts take, nothing gets through, or only the first request."""
    dice = author.dice
    dead = dice.one_in(2)
    sent_first = dead and dice.one_in(2)
    if sent_first:
        _send(author)
    if not dead and dice.one_in(3):
        author.add(Link(duplicate=Chance(0.5)))
    author.add(Link(loss=Chance(1)) if dead else conditions.Service("busy"))
    if not sent_first:
        _send(author)
    author.wait(*((2 * MINUTE, 2 * MINUTE, 12 * SECOND) if dead else (20 * SECOND, 8 * SECOND)))
    if dice.one_in(3):
        _meanwhile(author)
    author.add(link_settings(dice) if dead else conditions.Service("up"))
    if dice.one_in(4):
        dice.pick((traffic.regroup, traffic.send))(author)
    if not dice.one_in(4):
        traffic.decide(author)


def crawl(author: Author) -> None:
    """One request and its answer get through, but take longer than all five attempts."""
    author.add(Link(Span(Duration(45 * SECOND), Duration(45 * SECOND))))
    _send(author)
    author.add(Link(loss=Chance(1)))
    author.wait(44 * SECOND)
    author.add(Link(Span(Duration(30 * SECOND), Duration(30 * SECOND))))
    author.wait(2 * SECOND)
    author.add(Link(loss=Chance(1)))
    author.wait(MINUTE)
    author.add(Link())


def crash(author: Author) -> None:
    dice = author.dice
    by = _send(author)
    if dice.one_in(2):
        author.wait(15, 25, SECOND)
    who = SERVICE if dice.one_in(2) else by
    author.add(conditions.Crash(who))
    if dice.one_in(2):
        (_meanwhile if who == SERVICE else traffic.wait)(author)
    author.add(conditions.Start(who))


MOVES: Moves = {link: 1, handoffs: 2, declined: 2, offline: 1, outage: 2, crash: 2}
