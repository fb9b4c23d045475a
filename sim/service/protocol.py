"""The service protocol, as the shared machinery sees it."""

from importlib import import_module

from sim.scenario.protocol import Protocol
from sim.service import coverage
from sim.service.cast import Cast
from sim.service.generate import generate
from sim.service.mutants import MUTANTS
from sim.service.rules import RULES
from sim.service.setup import Setup
from sim.service.truth.follow import Truth
from sim.service.verbs import conditions, reading, writing
from sim.service.world import World

PROTOCOL = Protocol(
    name="service",
    setup=Setup,
    verbs=(*writing.VERBS, *reading.VERBS, *conditions.VERBS),
    refusals=(
        *("forbidden", "read_only_view", "not_found", "conflict", "too_large", "validation_error"),
        *("offline", "busy", "unreachable"),
    ),
    cast=Cast,
    world=World,
    truth=Truth,
    checks=(*RULES, *coverage.checks),
    # Imported late, since only replays and reports need them.
    narrator=lambda scenario: import_module("sim.service.narrator").Narrator(scenario),
    draw=lambda scenario, trace: import_module("sim.service.drawing").draw(scenario, trace),
    generate=generate,
    mutants=MUTANTS,
)
