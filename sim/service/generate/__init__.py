"""Random scenarios for the service protocol. They hold no `expect`: the rules judge them."""

from sim.scenario.dice import Dice
from sim.scenario.model import Link, Scenario
from sim.scenario.protocol import Aim
from sim.service.generate import caps, faults, traffic
from sim.service.generate.aim import TOPICS, add_moves, begin_with
from sim.service.generate.builder import ScenarioBuilder

_MOVES = {**traffic.MOVES, **faults.MOVES}


def generate(dice: Dice, aim: Aim) -> Scenario:
    start, focus = aim.start, [move for topic in aim.focus for move in TOPICS[topic]]
    builder, link = ScenarioBuilder(dice, start.setup if start else None), Link()
    if start:
        link = start.link
        begin_with(builder, start.steps)
        add_moves(builder, dice.swarm(_MOVES, keep=(traffic.receipt,), focus=focus))
    elif dice.one_in(100):
        caps.bulk(builder)
    elif dice.one_in(30):
        caps.unread(builder)
    else:
        link = faults.link_settings(dice)
        next_move = dice.swarm(_MOVES, keep=(traffic.receipt,), focus=focus)
        if dice.one_in(4):
            faults.handoffs(builder)
        (faults.very_slow_send if dice.one_in(100) else traffic.send)(builder)
        for _ in range(dice.between(1, dice.pick((3, 4, 6, 14)))):
            next_move()(builder)
    return Scenario(
        protocol="service",
        seed=dice.below(2**16),
        setup=builder.setup,
        link=link,
        allow_refusals=True,
        steps=tuple(builder.steps),
    )
