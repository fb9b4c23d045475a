"""The reduced search comes to everything that the naive one does."""

import attrs
import pytest

from sim.explore.search import plan_for
from sim.scenario.load import loads
from sim.target import DRIFTPOST, Target
from tests.sim.explore.small import generated, outcomes

TWO = "engines: {east: {person: Ada}, west: {person: Ada}}\n"
HARD = {
    "two landings make two replicas write one file": TWO
    + """steps:
  - join: {agent: a, engine: west, name: scout}
  - send: {by: a, to: Ada, as: m}
  - settle
  - read: {by: Ada@east, id: m}
  - read: {by: Ada@west, id: m}
""",
    "a fault before a settle is not the same as one after it": TWO
    + """link: {delay: 0ms}
steps:
  - settle
  - rename: {who: Ada@west, name: Bo}
  - settle
  - who: {by: Ada@east}
""",
}


def compare(text, faults, target=DRIFTPOST):
    plan = plan_for(loads(text), target)
    seen, broken, runs = outcomes(plan, faults)
    naive_seen, naive_broken, naive_runs = outcomes(attrs.evolve(plan, reduce=False), faults)
    assert seen == naive_seen, text
    assert broken == naive_broken, text
    return broken, runs, naive_runs


@pytest.mark.parametrize("seed", [0, 1, 3, 4, 8, 9, 10, 13, 14, 15, 21, 23])
def test_on_generated_files_scenarios(seed):
    compare(generated("files", seed, 3), 0)


@pytest.mark.parametrize("seed", [3, 7, 8, 9, 10, 11])
def test_on_generated_service_scenarios(seed):
    compare(generated("service", seed, 3), 0)


@pytest.mark.parametrize(("protocol", "seed"), [("files", 0), ("files", 7), ("service", 1)])
def test_with_a_fault(protocol, seed):
    _, runs, naive_runs = compare(generated(protocol, seed, 1), 1)
    assert runs <= naive_runs


@pytest.mark.parametrize(("name", "faults"), list(zip(HARD, (0, 1), strict=True)))
def test_where_less_commutes_than_it_seems(name, faults):
    compare(HARD[name], faults)


def test_a_planted_bug_breaks_the_same_rules():
    broken, _, _ = compare(next(iter(HARD.values())), 0, Target(mutants=("no-read-stamp",)))
    assert broken
