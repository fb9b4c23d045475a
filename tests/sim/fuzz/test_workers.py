"""The processes that share out the work."""

import time

from sim.fuzz.workers import local


def nap(seconds, woke):
    time.sleep(seconds)
    woke.touch()


def test_jobs_that_are_no_longer_needed_are_stopped_half_way(tmp_path):
    jobs = [(seconds, tmp_path / str(at)) for at, seconds in enumerate([0.2, 20, 20, 20, 20])]
    with local(2) as workers:
        next(workers.map(nap, jobs))
    assert [each.name for each in tmp_path.iterdir()] == ["0"]
