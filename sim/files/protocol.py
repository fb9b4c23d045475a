"""The files protocol, as the shared machinery sees it."""

from sim.files import coverage, hazards
from sim.files.cast import Cast
from sim.files.mutants import MUTANTS
from sim.files.rules import RULES
from sim.files.setup import Setup
from sim.files.truth.follow import Truth
from sim.files.verbs import calls, faults, hands, lookups, sessions
from sim.files.world import World
from sim.scenario.protocol import Protocol, late

PROTOCOL = Protocol(
    name="files",
    setup=Setup,
    verbs=(*sessions.VERBS, *calls.VERBS, *lookups.VERBS, *faults.VERBS, *hands.VERBS),
    refusals=(
        *("unknown-name", "ambiguous-name", "no-recipients", "too-large", "clock-behind"),
        *("no-such-message", "not-yours", "own-message", "bad-id", "bad-name", "unknown-engine"),
        *("bad-receipt", "disk"),
    ),
    cast=Cast,
    world=World,
    truth=Truth,
    checks=(*RULES, *hazards.checks, *coverage.checks),
    narrator=late("sim.files.narrator", "Narrator"),
    draw=late("sim.files.drawing", "draw"),
    generate=late("sim.files.generate", "generate"),
    mutants=MUTANTS,
)
