"""The files protocol, as the shared machinery sees it."""

from collections.abc import Iterator
from functools import partial

import attrs

from sim.files import coverage, hazards, spec
from sim.files.actors.world import World
from sim.files.details import details
from sim.files.history.follow import History
from sim.files.link import SyncLink
from sim.files.mutants import MUTANTS
from sim.files.names import is_plain_name
from sim.files.port.loading import implementation_of
from sim.files.port.requests import EVERYTHING, FEATURES, REQUESTS
from sim.files.rules import RULES
from sim.files.scope import ScriptScope
from sim.files.setup import Setup
from sim.files.verbs import VERBS
from sim.files.verbs.base import FilesVerb
from sim.kernel.scheduler import Kernel
from sim.scenario.model import Scenario, expanded
from sim.scenario.protocol import Protocol, lazy
from sim.target import Target

_NOT_SPECIFIED = {"watch", "engines", "forget"}  # calls that only driftpost has
_generate = lazy("sim.files.generate", "generate")


def _needs(scenario: Scenario[Setup]) -> Iterator[str]:
    setup, scope = scenario.setup, ScriptScope(scenario.setup)
    yield from setup.needs
    if not all(is_plain_name(each.person) for each in setup.engines.values()):
        yield "nameChecks"
    is_clock_far_off = False
    for step in expanded(scenario.steps):
        scope.apply(step)
        if isinstance(step.verb, FilesVerb):
            yield from step.verb.needs()
        # Under the specification alone such a clock removes everyone's mail, which changes answers.
        worst_ms = max(abs(scope.offset_ms(engine)) for engine in setup.engines)
        is_clock_far_off |= len(setup.engines) > 1 and worst_ms > spec.FUTURE_BOUND_MS
        if is_clock_far_off and (step.expect is not None or step.refused):
            yield "secondClock"


def _unsupported(supports: frozenset[str], scenario: Scenario[Setup]) -> str | None:
    missing = [each for each in dict.fromkeys(_needs(scenario)) if each not in supports]
    told = [f"{each} ({FEATURES[each]})" if each in FEATURES else each for each in missing]
    return f"It needs {', '.join(told)}." if told else None


def _driftpost_world(kernel: Kernel, scenario: Scenario[Setup]) -> World:
    """The library is imported only if it is tested, since `--impl` may have its own `messages`."""
    from sim.files.port.driftpost import DRIFTPOST

    return World(DRIFTPOST, kernel, scenario)


def _against(target: Target) -> Protocol[Setup, World, History]:
    implementation = implementation_of(target)
    # To ask for the `safe` rules is to claim their promise about clocks.
    supports = implementation.supports | ({"secondClock"} if target.rules == "safe" else set())
    return attrs.evolve(
        PROTOCOL,
        world=partial(World, implementation),
        generate=lambda dice, aim: _generate(dice, supports, aim),
        unsupported=partial(_unsupported, supports),
        unsupported_calls=tuple(each for each in REQUESTS if each not in supports | _NOT_SPECIFIED),
    )


PROTOCOL = Protocol[Setup, World, History](
    name="files",
    setup=Setup,
    link=SyncLink,
    verbs=VERBS,
    refusals=(
        *("unknown-name", "ambiguous-name", "no-recipients", "too-large", "clock-behind"),
        *("no-such-message", "not-yours", "own-message", "bad-id", "bad-name", "unknown-engine"),
        *("bad-receipt", "disk"),
    ),
    scope=ScriptScope,
    world=_driftpost_world,
    history=History,
    checks=(*RULES, *hazards.checks, *coverage.CHECKS),
    narrator=lazy("sim.files.story.narrator", "Narrator"),
    draw=lazy("sim.files.story.drawing", "draw"),
    generate=lambda dice, aim: _generate(dice, EVERYTHING, aim),
    topics=("rename", "announce", "receipts", "retention", "chat"),
    mutants=MUTANTS,
    chooser=lazy("sim.files.schedules", "FilesChooser"),
    bounds=lazy("sim.files.schedules", "bounds"),
    order_of=lazy("sim.files.schedules", "order_of"),
    deliveries=lazy("sim.files.deliveries", "deliveries"),
    details=details,
    against=_against,
    former_hazards=("name.taken-for-own", "roster.gone-engine", "clock.misplaced-period"),
)
