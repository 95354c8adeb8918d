import os
import socket
import sys
import warnings
from typing import NamedTuple

import numpy as np
import pytest
from clusters import local_cluster

import caronfox as cf
from caronfox._core import cluster
from caronfox._core.workers import workers


@pytest.fixture(params=["threads", "cluster"])
def pool(request):
    scheduler = request.getfixturevalue("cluster") if request.param == "cluster" else None
    with workers(2, scheduler) as opened:
        yield opened


def test_results_come_in_order(pool):
    assert pool.count == 2
    assert list(pool.map(lambda s, i: s + i, 1000, range(100))) == list(range(1000, 1100))
    assert list(pool.map(lambda s, i: i, None, [])) == []


def test_values_arrive_as_they_are(pool):
    class Pair(NamedTuple):
        task: object
        rows: range

    items = [(len, "abc"), Pair(len, range(3)), {"a": [1]}, "shared", None]
    assert list(pool.map(lambda s, i: (s, i), (max, 1, 2), items)) == [
        ((max, 1, 2), item) for item in items
    ]


def test_an_error_in_a_task_reaches_the_caller(pool):
    def refuse(_, item):
        raise cf.TooLargeError(f"item {item}")

    with pytest.raises(cf.TooLargeError, match="item 0"):
        list(pool.map(refuse, None, range(3)))


def test_a_large_shared_object_is_sent_once(cluster, recwarn):
    pickled = []

    class Counted:
        def __reduce__(self):
            pickled.append(1)
            return np.array, (np.ones(2**21),)

    shared = Counted()
    with workers(scheduler=cluster) as pool:
        for _ in range(3):
            found = list(pool.map(lambda s, _: (s.sum(), os.getpid()), shared, range(4)))
            assert all(total == 2**21 and pid != os.getpid() for total, pid in found)
    assert len(pickled) == 1
    assert not [w for w in recwarn if "large graph" in str(w.message)]


def test_a_client_is_left_open(cluster):
    from distributed import Client

    with Client(cluster, set_as_default=False) as client:
        with workers(scheduler=client) as pool:
            assert list(pool.map(pow, 2, [3])) == [8]
        assert client.submit(abs, -1).result() == 1
    with pytest.raises(cf.CaronFoxError, match="must be open"), workers(scheduler=client):
        pass


def test_workers_of_another_version_are_refused(cluster, monkeypatch):
    monkeypatch.setattr("caronfox._core.cluster.__version__", "99")
    with workers(scheduler=cluster) as pool, pytest.raises(cf.CaronFoxError, match="install 99"):
        list(pool.map(pow, 2, [3]))


def test_a_cluster_with_no_workers_is_not_awaited_in_silence(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE_SECONDS", 0.05)
    with local_cluster(tmp_path, 0) as empty, warnings.catch_warnings():
        warnings.simplefilter("error", cf.CaronFoxWarning)
        with (
            workers(scheduler=empty.scheduler_address) as pool,
            pytest.raises(cf.CaronFoxWarning, match="no workers"),
        ):
            list(pool.map(pow, 2, [3]))


def test_an_address_that_does_not_answer(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        with pytest.raises(cf.CaronFoxError, match="no Dask scheduler"), workers(None, address):
            pass


@pytest.mark.parametrize("scheduler", ["", 8786, "nonsense://127.0.0.1:1"])
def test_what_is_not_a_scheduler(scheduler):
    pytest.importorskip("distributed")
    with pytest.raises(cf.CaronFoxError, match="address"), workers(scheduler=scheduler):
        pass


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(cf.CaronFoxError, match=r"caronfox\[dask\]"), workers(scheduler="x"):
        pass
