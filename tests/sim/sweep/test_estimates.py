from collections import Counter
from random import Random

import pytest

from sim.result import Times
from sim.sweep.estimates import share_of, times_of


def test_with_one_message_a_run_the_interval_is_wilsons():
    share = share_of(Counter({(1, 1): 20, (0, 1): 80}))
    assert (share.messages, share.share) == (20, 0.2)
    assert (share.low, share.high) == pytest.approx((0.1334, 0.2888), abs=1e-4)


@pytest.mark.parametrize("runs_hit", [0, 5, 20])
def test_more_messages_that_all_fare_alike_add_no_certainty(runs_hit):
    one, many = (share_of(Counter({(n, n): runs_hit, (0, n): 20 - runs_hit})) for n in (1, 500))
    assert (many.low, many.high) == pytest.approx((one.low, one.high))


def test_messages_that_fare_apart_narrow_the_interval():
    apart = share_of(Counter({(9, 50): 10, (11, 50): 10}))
    assert 0.17 < apart.low < 0.2 < apart.high < 0.23


@pytest.mark.parametrize(("bad_runs", "within"), [(1, 0.1), (0.3, 0.5), (0.1, 1), (0.05, 0.8)])
def test_the_interval_holds_the_true_share_about_95_times_in_100(bad_runs, within):
    rng, held = Random(0), 0
    for _ in range(300):
        runs = Counter()
        for _ in range(40):
            sent, chance = rng.randint(5, 15), within * (rng.random() < bad_runs)
            runs[sum(rng.random() < chance for _ in range(sent)), sent] += 1
        share = share_of(runs)
        held += share.low <= bad_runs * within <= share.high
    assert held >= 0.92 * 300


def test_one_affected_run_says_nothing_of_how_messages_go_together():
    none, one = (share_of(Counter({(hit, 20): 1, (0, 20): 99})) for hit in (0, 1))
    assert one.high > none.high


def test_percentiles_are_times_that_some_message_took():
    assert times_of(Counter(range(1, 201))) == Times(200, 100, 198)
    assert times_of(Counter({7: 1})) == Times(1, 7, 7)
    assert times_of(Counter()) is None
