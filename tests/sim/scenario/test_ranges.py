import pickle

import attrs
import pytest

from sim.scenario.load import loads
from sim.scenario.model import BadScenario
from sim.scenario.sampling import sample_ranges
from sim.scenario.save import dumps
from sim.testing import run

RANGED = """\
engines:
  east: {person: Ada, skew: -1ms..+1ms}
  west: {person: Bo, drift: -50ppm..20ppm}
steps:
  - repeat:
      times: 3
      steps:
        - wait: 1s..1m
  - send: {by: Ada, to: Bo}
"""


def test_each_seed_draws_its_own_values_and_each_round_of_a_repeat_too():
    draws = [sample_ranges(attrs.evolve(loads(RANGED), seed=seed)) for seed in range(30)]
    assert {each.setup.engines["east"].skew for each in draws} == {-1, 0, 1}
    assert all(-50 <= each.setup.engines["west"].drift <= 20 for each in draws)
    waits = [step.verb.time for each in draws for step in each.steps[:3]]
    assert len(set(waits)) > 80
    assert all(1000 <= each <= 60_000 for each in waits)


def test_a_run_is_that_of_its_drawn_scenario():
    outcome = run(loads(RANGED))
    assert outcome.ok
    assert ".." not in dumps(outcome.scenario)
    assert run(loads(dumps(outcome.scenario))) == outcome


def test_a_change_to_one_range_leaves_the_other_draws_alone():
    one, other = (
        sample_ranges(loads(RANGED.replace("-1ms..+1ms", skew))) for skew in ("0s", "1s..9s")
    )
    assert (one.steps, one.setup.engines["west"]) == (other.steps, other.setup.engines["west"])


def test_a_range_is_saved_and_sent_to_a_worker_whole():
    assert dumps(pickle.loads(pickle.dumps(loads(RANGED)))) == RANGED


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1s..1m", "1m..1s", "write the lower end first"),
        ("1s..1m", "-1s..1s", "negative"),
        ("1s..1m", "1..5s", "a number and a unit"),
        ("1s..1m", "1s..2000d", "a run may last"),
        ("-1ms..", "-4000d..", "wrong at most"),
    ],
)
def test_both_ends_are_checked(old, new, cause):
    with pytest.raises(BadScenario, match=cause):
        loads(RANGED.replace(old, new))
