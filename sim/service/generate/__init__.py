"""Random scenarios for the service protocol. They hold no `expect`: the rules judge them."""

from sim.scenario.dice import Dice
from sim.scenario.model import Link, Scenario
from sim.service.generate import caps, faults, traffic
from sim.service.generate.author import Author

_MOVES = {**traffic.MOVES, **faults.MOVES}


def generate(dice: Dice) -> Scenario:
    author, link = Author(dice), Link()
    if dice.one_in(100):
        caps.bulk(author)
    elif dice.one_in(30):
        caps.unread(author)
    else:
        link = faults.link_settings(dice)
        next_move = dice.swarm(_MOVES, keep=(traffic.receipt,))
        if dice.one_in(4):
            faults.handoffs(author)
        (faults.crawl if dice.one_in(100) else traffic.send)(author)
        for _ in range(dice.between(1, dice.pick((3, 4, 6, 14)))):
            next_move()(author)
    return Scenario(
        protocol="service",
        seed=dice.below(2**16),
        setup=author.setup,
        link=link,
        allow_refusals=True,
        steps=tuple(author.steps),
    )
