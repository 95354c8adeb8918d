"""Real Dask clusters for tests, which listen on loopback only."""

import logging
from contextlib import contextmanager

import pytest


@contextmanager
def local_cluster(folder, workers=2):
    """A scheduler and single-threaded worker processes. A nanny restarts a worker that dies."""
    distributed = pytest.importorskip("distributed")
    import dask

    # By default Dask keeps calling a dead worker for 30 s.
    patience = dask.config.set({"distributed.comm.timeouts.connect": "3s"})
    with (
        patience,
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=str(folder),
            memory_limit="2GB",
            silence_logs=logging.CRITICAL,
        ) as started,
    ):
        yield started
