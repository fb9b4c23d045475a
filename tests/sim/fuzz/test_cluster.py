import os
import signal

from distributed import Client, LocalCluster

from sim.fuzz import campaign, workers
from sim.fuzz.batch import Plan
from sim.target import Target


def test_a_cluster_that_loses_a_worker_midway_gives_the_local_result(tmp_path):
    plan = Plan("files", 3, Target(mutants=("no-throttle",)))
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        with Client(cluster, set_as_default=False) as client:
            doomed = [min(client.run(os.getpid).values())]

        def kill_one(tally):
            if doomed and tally.runs >= 20:
                os.kill(doomed.pop(), signal.SIGKILL)

        with workers.cluster(cluster.scheduler_address) as remote:
            result = campaign.fuzz(plan, remote, runs=80, keep_going=True, progress=kill_one)
    assert not doomed
    assert result.failures
    assert result == campaign.fuzz(plan, workers.IN_PROCESS, runs=80, keep_going=True)
