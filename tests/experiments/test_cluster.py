"""A real dask scheduler and two workers, on loopback."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from lfnet.parallel import parallel_map, workers
from tests.experiments.lab import wait_until

distributed = pytest.importorskip("distributed")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@pytest.fixture
def cluster(tmp_path_factory):
    """Each worker has a folder of its own, and is not restarted."""
    with ExitStack() as stack:
        local = distributed.LocalCluster(n_workers=0, **LOOPBACK)
        address = stack.enter_context(local).scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--nthreads=1"]
        command += ["--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        command += ["--dashboard-address=127.0.0.1:0"]
        processes = []
        for _ in range(2):
            folder = tmp_path_factory.mktemp("worker")
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            processes.append(stack.enter_context(process))
            stack.callback(process.kill)
        local.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(address=address, workers=processes)


def test_a_cluster_that_loses_a_worker_gives_the_local_table(lab, cluster):
    weights = np.arange(1000.0)
    with workers(cluster=cluster.address):
        assert parallel_map(partial(np.dot, weights), [weights] * 3) == [weights @ weights] * 3
        assert os.getpid() not in parallel_map(lambda _: os.getpid(), range(3))

    def kill_one():
        wait_until(lambda: len({call[2] for call in lab.calls()}) == 2)
        cluster.workers[0].kill()
        before_kill.append(len(lab.calls()))

    before_kill = []
    killer = threading.Thread(target=kill_one)
    killer.start()
    methods = [lab.method("a", pause=0.01), lab.method("b")]
    assert lab.run("--cluster", cluster.address, methods=methods, trials=100) == 0
    killer.join()
    assert before_kill[0] < 200

    remote, lab.out = lab.table(), lab.folder / "local"
    lab.run(methods=[lab.method("a"), lab.method("b")])
    assert_frame_equal(remote, lab.table())


def test_a_task_that_dask_gives_up_on_is_an_error_and_not_a_hang(cluster):
    with distributed.Client(cluster.address, set_as_default=False) as client:
        client.run_on_scheduler(
            lambda dask_scheduler: setattr(dask_scheduler, "allowed_failures", 0)
        )
    with workers(cluster=cluster.address), pytest.raises(distributed.KilledWorker):
        parallel_map(os._exit, [1])


def test_an_adaptive_cluster_starts_a_worker_whose_trials_are_isolated(lab):
    """Its workers are daemons, as those of `dask worker` are."""
    with distributed.LocalCluster(n_workers=0, threads_per_worker=1, **LOOPBACK) as local:
        local.adapt(minimum=0, maximum=1, interval="100ms")
        assert lab.run("--cluster", local.scheduler_address) == 0
    assert len(lab.table()) == 3
