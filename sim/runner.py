"""One scenario, from its value to its outcome. Scripted and shrunk runs both come here."""

from collections import Counter
from contextlib import AbstractContextManager, nullcontext

import attrs

from sim.judge import judge
from sim.kernel.trace import Event, digest
from sim.mutant import Mutant
from sim.result import Outcome, ScenarioResult
from sim.scenario.model import Scenario, unknown
from sim.scenario.protocol import PROTOCOLS, protocol_named
from sim.script import trace_of


def run(scenario: Scenario) -> Outcome:
    return judge(scenario, trace_of(scenario))


def run_seeds(path: str, scenario: Scenario, seeds: range, keep: bool = False) -> ScenarioResult:
    """With `keep` the result holds its trace, so that a report need not play a long run again."""
    counts: Counter[str] = Counter()
    shown: tuple[Outcome, list[Event]] | None = None
    failed = 0
    for seed in seeds:
        seeded = attrs.evolve(scenario, seed=seed)
        trace = trace_of(seeded)
        outcome = judge(seeded, trace)
        counts.update(outcome.counts)
        failed += not outcome.ok
        if shown is None or (shown[0].ok and not outcome.ok):
            shown = outcome, trace
    assert shown is not None
    outcome, trace = shown
    other_seed = None if outcome.scenario.seed == scenario.seed else outcome.scenario.seed
    kept = trace if keep else None
    return ScenarioResult(
        path, outcome, digest(trace), len(seeds), failed, counts, other_seed, kept
    )


def all_mutants() -> dict[str, tuple[str, Mutant]]:
    """By name, each with its protocol."""
    return {m.name: (name, m) for name in PROTOCOLS for m in protocol_named(name).mutants}


def mutant_named(name: str) -> tuple[str, Mutant]:
    mutants = all_mutants()
    if name not in mutants:
        raise unknown("mutant", name, mutants)
    return mutants[name]


def planted(mutant: str | None) -> AbstractContextManager[None]:
    """The module with a named bug in it for the length of a block, or with None as it is."""
    return nullcontext() if mutant is None else mutant_named(mutant)[1].planted()
