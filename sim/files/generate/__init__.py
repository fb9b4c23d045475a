"""Random scenarios for the files protocol. They hold no `expect`: the rules judge them."""

from sim.files.generate import edges, faults, junk, traffic
from sim.files.generate.author import Author
from sim.scenario.dice import Dice
from sim.scenario.model import Scenario

_MOVES = {**traffic.MOVES, **faults.MOVES, **junk.MOVES, **edges.MOVES}


def generate(dice: Dice, supports: frozenset[str]) -> Scenario:
    author = Author(dice, supports)
    next_move = dice.swarm(_MOVES, keep=(traffic.send, traffic.list_, traffic.settle))
    link = faults.link_settings(dice)
    joins = dice.between(0, 3)
    for number in range(joins + dice.between(1, 45)):
        if author.scope.down and (not author.running() or dice.one_in(4)):
            faults.start(author)
        author.attempt(traffic.join if number < joins else next_move())
    return Scenario(
        seed=dice.below(2**16),
        setup=author.setup,
        link=link,
        allow_refusals=True,
        steps=tuple(author.steps),
    )
