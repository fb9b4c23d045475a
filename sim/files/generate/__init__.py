"""Random scenarios for the files protocol. They hold no `expect`: the rules judge them."""

from contextlib import suppress

from sim.files.generate import faults, junk, traffic
from sim.files.generate.builder import ScenarioBuilder
from sim.files.generate.edges import clocks, messages, names, undelivered
from sim.files.generate.moves import BY_TOPIC, WEIGHTS
from sim.scenario.dice import Dice
from sim.scenario.model import BadScenario, Scenario
from sim.scenario.protocol import Aim

# Importing these adds their moves.
__all__ = ["clocks", "generate", "junk", "messages", "names", "undelivered"]


def generate(dice: Dice, supports: frozenset[str], aim: Aim) -> Scenario:
    start, focus = aim.start, [move for topic in aim.focus for move in BY_TOPIC[topic]]
    builder = ScenarioBuilder(dice, supports, start.setup if start else None)
    builder.begin_with(start.steps if start else ())
    next_move = dice.swarm(WEIGHTS, keep=(traffic.send, traffic.list_, traffic.settle), focus=focus)
    link = start.link if start else faults.link_settings(dice)
    joins = 0 if builder.scope.agents else dice.between(2 if focus else 0, 3)
    for number in range(joins + dice.between(1, 45)):
        if builder.scope.down and (not builder.running() or dice.one_in(4)):
            with suppress(BadScenario):  # The person who signs in may clash with a handle.
                faults.start(builder)
        builder.attempt(traffic.join if number < joins else next_move())
    return Scenario(
        seed=dice.below(2**16),
        setup=builder.setup,
        link=link,
        allow_refusals=True,
        steps=tuple(builder.steps),
    )
