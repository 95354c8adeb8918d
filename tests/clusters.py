"""Real Dask clusters for tests, which listen on loopback only."""

import logging
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest


def local_cluster(folder, workers=2):
    """A scheduler and single-threaded worker processes."""
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=str(folder),
        memory_limit="2GB",
        silence_logs=logging.CRITICAL,
    )


@contextmanager
def mortal_cluster(folder, workers):
    """A client, and by process id the workers, which nothing restarts once they are killed."""
    dask = pytest.importorskip("dask")
    # By default Dask keeps calling a dead worker for 30 s.
    patience = dask.config.set({"distributed.comm.timeouts.connect": "3s"})
    environment = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}
    with patience, local_cluster(folder, 0) as started, started.get_client() as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", started.scheduler_address]
        command += ["--no-nanny", "--nthreads=1", f"--local-directory={folder}"]
        command += ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        processes = [subprocess.Popen(command, env=environment) for _ in range(workers)]
        try:
            client.wait_for_workers(workers, timeout=120)
            yield client, {process.pid: process for process in processes}
        finally:
            for process in processes:
                process.kill()
                process.wait()
