import os
from contextlib import contextmanager

import pytest
from clusters import mortal_cluster
from folders import contents

import caronfox as cf
from caronfox._core.workers import workers
from caronfox.streaming import generate

MEASURE = cf.MixedGeneralizedGamma(beta=1, c=1, eta=2500)


def test_a_cluster_writes_the_same_bytes(tmp_path, monkeypatch, cli, cluster):
    cf.generate_shards(MEASURE, tmp_path / "threads", seed=1)
    monkeypatch.chdir(tmp_path)  # The workers are elsewhere, so a relative path must be resolved.
    monkeypatch.delattr("caronfox.streaming.exact.tasks.merge")  # No edges in this process.
    model = "--beta", 1, "--c", 1, "--eta", 2500, "--seed", 1
    assert cli("generate", *model, "--out", "dask", "--scheduler", cluster).status == 0
    assert contents(tmp_path / "dask") == contents(tmp_path / "threads")


def test_workers_that_cannot_see_the_folder(tmp_path, cluster):
    with pytest.raises(cf.CaronFoxError, match="shared disk"):
        cf.generate_shards(MEASURE, tmp_path, spill="memory://here-only", scheduler=cluster)


def test_killing_workers_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("caronfox.sampling.exact.plan.BLOCK_ENDS", 2**15)
    monkeypatch.setattr("caronfox.sampling.exact.tiles.TILE_LINKS", (2**14, 2**14))
    cf.generate_shards(MEASURE, tmp_path / "threads", seed=1)
    with mortal_cluster(tmp_path / "cluster", 4) as (client, alive):
        with workers(scheduler=client) as pool:
            shared = [1, 2]
            [only_holder] = pool.map(lambda *_: os.getpid(), shared, [None])
            alive.pop(only_holder).kill()
            assert list(pool.map(list.__getitem__, shared, [1, 0])) == [2, 1]

        reports, drawn, written = [], [], []

        def report(description, done, total):
            reports.append(description)
            if reports.count(description) != 4:
                return
            if description == "drawing blocks":
                alive.popitem()[1].kill()
                drawn.extend((tmp_path / "dask").rglob("block-*"))
            if description == "writing shards":
                alive.popitem()[1].kill()
                written.extend((tmp_path / "dask").glob("part-*"))

        monkeypatch.setattr(generate, "progress_bar", contextmanager(lambda _: iter([report])))
        manifest = cf.generate_shards(MEASURE, tmp_path / "dask", seed=1, scheduler=client)
    assert len(alive) == 1
    assert 0 < len(drawn) < reports.count("drawing blocks") - 1  # One report opens the stage.
    assert 0 < len(written) < 50 < 80 < len(manifest["shards"])
    assert contents(tmp_path / "dask") == contents(tmp_path / "threads")
