import os
import signal
from contextlib import contextmanager

import pytest
from clusters import local_cluster
from folders import contents

import caronfox as cf
from caronfox.shards import generate

MEASURE = cf.MixedGeneralizedGamma(beta=1, c=1, eta=2500)


def test_a_cluster_writes_the_same_bytes(tmp_path, monkeypatch, cli, cluster):
    cf.generate_shards(MEASURE, tmp_path / "threads", seed=1)
    monkeypatch.chdir(tmp_path)  # The workers are elsewhere, so a relative path must be resolved.
    monkeypatch.delattr("caronfox.shards.tasks.merge")  # No edges in this process.
    model = "--beta", 1, "--c", 1, "--eta", 2500, "--seed", 1
    assert cli("generate", *model, "--out", "dask", "--scheduler", cluster).status == 0
    assert contents(tmp_path / "dask") == contents(tmp_path / "threads")


def test_workers_that_cannot_see_the_folder(tmp_path, cluster):
    with pytest.raises(cf.CaronFoxError, match="shared disk"):
        cf.generate_shards(MEASURE, tmp_path, spill="memory://here-only", scheduler=cluster)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_killing_workers_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("caronfox.sampling.plan.BLOCK_ENDS", 2**15)
    monkeypatch.setattr("caronfox.sampling.tiles.TILE_LINKS", (2**14, 2**14))
    cf.generate_shards(MEASURE, tmp_path / "threads", seed=1)
    with local_cluster(tmp_path / "cluster") as started, started.get_client() as client:
        reports, killed = [], []

        def report(description, done, total):
            """Kill one worker while blocks are drawn, and all while shards are written."""
            reports.append(description)
            if reports.count(description) == 4 and description != "weighing blocks":
                pids = [nanny.pid for nanny in started.workers.values() if nanny.pid]
                for pid in pids[: 1 if description == "drawing blocks" else None]:
                    os.kill(pid, signal.SIGKILL)
                    killed.append(pid)
                assert len(list((tmp_path / "dask").glob("part-*"))) < 50

        monkeypatch.setattr(generate, "progress_bar", contextmanager(lambda _: iter([report])))
        manifest = cf.generate_shards(MEASURE, tmp_path / "dask", seed=1, scheduler=client)
    assert len(killed) >= 2
    assert len(manifest["shards"]) > 80
    assert contents(tmp_path / "dask") == contents(tmp_path / "threads")
