"""Running and judging one scenario, and planting the mutants that it is run with."""

from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager

import attrs

from sim.checks import RuleSet
from sim.judge import judge
from sim.kernel.trace import Event, digest
from sim.mutant import Mutant, StaleMutant, edited
from sim.result import Outcome, ScenarioResult
from sim.scenario.model import Scenario, unknown
from sim.scenario.protocol import PROTOCOLS, protocol_named
from sim.script import trace_of
from sim.target import DRIFTPOST, BadTarget, Target


def run(scenario: Scenario, target: Target = DRIFTPOST) -> Outcome:
    """The caller plants the target's mutants, with `planted`."""
    return judge(scenario, trace_of(scenario, target), rules=target.rules)


def run_seeds(
    path: str, scenario: Scenario, seeds: range, keep: bool = False, target: Target = DRIFTPOST
) -> ScenarioResult:
    """With `keep` the result holds its trace, so that a report need not play a long run again."""
    counts: Counter[str] = Counter()
    shown: tuple[Outcome, list[Event]] | None = None  # the first failure, or else the first run
    order_of = protocol_named(scenario.protocol).order_of
    failed, broken, orders = 0, set[str](), set[int]()
    for seed in seeds:
        seeded = attrs.evolve(scenario, seed=seed)
        trace = trace_of(seeded, target)
        outcome = judge(seeded, trace, rules=target.rules)
        counts.update(outcome.counts)
        failed += not outcome.ok
        orders.add(hash(order_of(trace)) if len(seeds) > 1 else 0)
        broken.update(violation.check for violation in outcome.violations)
        if shown is None or (shown[0].ok and not outcome.ok):
            shown = outcome, trace
        if outcome.skipped:
            break
    assert shown is not None
    outcome, trace = shown
    seed_to_give = None if outcome.scenario.seed == scenario.seed else outcome.scenario.seed
    return ScenarioResult(
        path=path,
        outcome=outcome,
        digest=digest(trace),
        seeds=len(seeds),
        seeds_failed=failed,
        counts=counts,
        seed_to_give=seed_to_give,
        broken=frozenset(broken),
        trace=trace if keep else None,
        orders=len(orders),
    )


def all_mutants() -> dict[str, tuple[str, Mutant]]:
    """By name, each with its protocol."""
    return {m.name: (name, m) for name in PROTOCOLS for m in protocol_named(name).mutants}


def mutant_named(name: str) -> tuple[str, Mutant]:
    mutants = all_mutants()
    if name not in mutants:
        raise unknown("mutant", name, mutants)
    return mutants[name]


def planted(*mutants: str | None) -> AbstractContextManager[None]:
    """The library with the named bugs in it for the length of a block. May raise `StaleMutant`."""
    chosen = [mutant_named(name)[1] for name in dict.fromkeys(mutants) if name is not None]
    return edited(tuple(edit for mutant in chosen for edit in mutant.edits))


def checked_target(
    impl: str | None, command: str | None, mutants: Iterable[str], rules: RuleSet | None
) -> Target:
    """What a user's options ask for. Raises `BadTarget` or `BadScenario` if it cannot be had."""
    target = Target(impl, command, tuple(dict.fromkeys(mutants)), rules)
    try:
        with planted(*target.mutants):
            return target
    except StaleMutant as error:
        what = "These mutants are stale, or clash" if target.mutants[1:] else "This mutant is stale"
        raise BadTarget(f"{what}: {', '.join(target.mutants)}. {error}.") from None
