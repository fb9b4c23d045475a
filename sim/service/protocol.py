"""The service protocol, as the shared machinery sees it."""

from sim.scenario.protocol import Protocol, late
from sim.service import coverage
from sim.service.mutants import MUTANTS
from sim.service.rules import RULES
from sim.service.scope import ScriptScope
from sim.service.setup import Setup
from sim.service.truth.follow import Truth
from sim.service.verbs import conditions, reading, schedule, writing
from sim.service.world import World

PROTOCOL = Protocol(
    name="service",
    setup=Setup,
    verbs=(*writing.VERBS, *reading.VERBS, *conditions.VERBS, *schedule.VERBS),
    refusals=(
        *("forbidden", "read_only_view", "not_found", "conflict", "too_large", "validation_error"),
        *("offline", "busy", "unreachable"),
    ),
    cast=ScriptScope,
    world=World,
    truth=Truth,
    checks=(*RULES, *coverage.checks),
    narrator=late("sim.service.narrator", "Narrator"),
    draw=late("sim.service.drawing", "draw"),
    generate=late("sim.service.generate", "generate"),
    topics=("receipts",),
    mutants=MUTANTS,
    deliveries=late("sim.service.deliveries", "deliveries"),
    chooser=late("sim.service.schedules", "ServiceChooser"),
    bounds=late("sim.service.schedules", "bounds"),
    order_of=late("sim.service.schedules", "order_of"),
)
