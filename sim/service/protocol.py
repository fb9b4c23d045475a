"""The service protocol, as the shared machinery sees it."""

from sim.scenario.model import Link
from sim.scenario.protocol import Protocol, lazy
from sim.service import coverage
from sim.service.history.follow import History
from sim.service.mutants import MUTANTS
from sim.service.rules import RULES
from sim.service.scope import ScriptScope
from sim.service.setup import Setup
from sim.service.verbs import conditions, reading, schedule, writing
from sim.service.world import World

PROTOCOL = Protocol[Setup, World, History](
    name="service",
    setup=Setup,
    link=Link,
    verbs=(*writing.VERBS, *reading.VERBS, *conditions.VERBS, *schedule.VERBS),
    refusals=(
        *("forbidden", "read_only_view", "not_found", "conflict", "too_large", "validation_error"),
        *("offline", "busy", "unreachable"),
    ),
    scope=ScriptScope,
    world=World,
    history=History,
    checks=(*RULES, *coverage.checks),
    narrator=lazy("sim.service.narrator", "Narrator"),
    draw=lazy("sim.service.drawing", "draw"),
    generate=lazy("sim.service.generate", "generate"),
    topics=("receipts",),
    mutants=MUTANTS,
    deliveries=lazy("sim.service.deliveries", "deliveries"),
    chooser=lazy("sim.service.schedules", "ServiceChooser"),
    bounds=lazy("sim.service.schedules", "bounds"),
    order_of=lazy("sim.service.schedules", "order_of"),
    ignored_link_keys=("torn", "conflict", "restore", "gap", "upset"),
)
