"""Random scenarios for the files protocol. They hold no `expect`: the rules judge them."""

from contextlib import suppress

from sim.files.generate import edges, faults, junk, traffic
from sim.files.generate.aim import TOPICS, take_over
from sim.files.generate.author import Author
from sim.scenario.dice import Dice
from sim.scenario.model import BadScenario, Scenario
from sim.scenario.protocol import Aim

_MOVES = {**traffic.MOVES, **faults.MOVES, **junk.MOVES, **edges.MOVES}


def generate(dice: Dice, supports: frozenset[str], aim: Aim) -> Scenario:
    start, focus = aim.start, [move for topic in aim.focus for move in TOPICS[topic]]
    author = Author(dice, supports, start.setup if start else None)
    take_over(author, start.steps if start else ())
    next_move = dice.swarm(_MOVES, keep=(traffic.send, traffic.list_, traffic.settle), focus=focus)
    link = start.link if start else faults.link_settings(dice)
    joins = 0 if author.scope.agents else dice.between(2 if focus else 0, 3)
    for number in range(joins + dice.between(1, 45)):
        if author.scope.down and (not author.running() or dice.one_in(4)):
            with suppress(BadScenario):  # The person who signs in may clash with a handle.
                faults.start(author)
        author.attempt(traffic.join if number < joins else next_move())
    return Scenario(
        seed=dice.below(2**16),
        setup=author.setup,
        link=link,
        allow_refusals=True,
        steps=tuple(author.steps),
    )
