"""Tables in shards, on a cluster, and under `scale`."""

import bank
import pandas as pd
import pytest
from bank import CUSTOMERS, PAYMENTS

import caronfox as cf
from caronfox.twins.columns import twin as table_twin
from caronfox.twins.growth import gluing

FEW = PAYMENTS[::5]


def in_order(frame):
    return frame.sort_values("number", ignore_index=True)


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(table_twin, "_TASK_ROWS", 1)
    monkeypatch.setattr(gluing, "_PART_WEIGHT", len(FEW))


def test_shards_hold_the_twin_that_memory_does():
    outputs = {"out": "shards/", "node_out": "nodes.parquet"}
    manifest = cf.twin(PAYMENTS, node_table=CUSTOMERS, times=3, seed=1, threads=1, **outputs)
    rows, nodes = bank.frames(times=3)
    for one, other, key in ("shards", rows, "number"), ("nodes.parquet", nodes, "account"):
        both = (own.sort_values(key, ignore_index=True) for own in (pd.read_parquet(one), other))
        pd.testing.assert_frame_equal(*both, check_dtype=False)
    assert (manifest["rows"], manifest["edges"]) == (len(rows), bank.twin(times=3).n_edges)
    assert cf.read_graph("shards").n_edges == manifest["edges"]


@pytest.mark.parametrize("kind", ["once", "both ways", "two-mode"])
def test_a_bare_list_of_edges_has_the_same_rows_in_memory_and_in_shards(kind):
    graph = cf.as_graph(FEW, directed=False)
    real = pd.DataFrame(graph.labels[graph.edges], columns=["source", "target"])
    if kind == "both ways":
        real = pd.concat([real, real.set_axis(["target", "source"], axis=1)])
    options = {"times": 2, "seed": 1, "two_mode": kind == "two-mode"}
    rows = cf.twin(real, **options).rows.to_pandas()
    cf.twin(real, out="shards", **options)
    assert len(rows) == pytest.approx(2 * len(real), rel=0.02)
    assert sorted(rows.to_numpy().tolist()) == sorted(pd.read_parquet("shards").to_numpy().tolist())


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize("size", [{"times": 5}, {"copies": 5}], ids=str)
def test_an_interrupted_run_resumes_but_not_from_another_table(monkeypatch, size):
    write, written = table_twin._write_shard, []

    def counted(job, task):
        if task[0] == 2 and "stopped" not in written:
            written.append("stopped")
            raise KeyboardInterrupt
        if not job.workspace.finished(job.workspace.shard_name(task[0])):
            written.append(task[0])
        return write(job, task)

    monkeypatch.setattr(table_twin, "_write_shard", counted)
    with pytest.raises(KeyboardInterrupt):
        cf.twin(FEW, **size, out="shards", threads=1)
    with pytest.raises(cf.CaronFoxError, match="another run"):
        cf.twin(FEW.assign(amount=FEW.amount + 1), **size, out="shards")
    manifest = cf.twin(FEW, **size, out="shards", threads=1)
    assert written == [0, 1, "stopped", *range(2, len(manifest["shards"]))]
    shards = [pd.read_parquet(f"shards/{shard['file']}") for shard in manifest["shards"]]
    assert all(shard.paid_at.is_monotonic_increasing for shard in shards)
    whole = cf.twin(FEW, **size, seed=manifest["generator"]["seed"]).rows.to_pandas()
    pd.testing.assert_frame_equal(in_order(pd.concat(shards)), in_order(whole), check_dtype=False)


@pytest.mark.usefixtures("small_shards")
def test_a_cluster_writes_the_same_shards(cluster):
    options = {"times": 4, "seed": 1, "node_table": CUSTOMERS}
    here = cf.twin(FEW, out="here", node_out="here.csv", **options)
    assert cf.twin(FEW, out="there", node_out="there.csv", scheduler=cluster, **options) == here
    assert pd.read_csv("here.csv").equals(pd.read_csv("there.csv"))


@pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
def test_scale_gives_rows_in_step_with_the_edges():
    twin = cf.twin(FEW, node_table=CUSTOMERS, scale=2, directed=False, seed=1)
    rows = twin.rows.to_pandas()
    real = cf.as_graph(FEW, directed=False)
    assert twin.n_edges / real.n_edges == pytest.approx(4, rel=0.25)
    assert len(rows) / twin.n_edges == pytest.approx(len(FEW) / real.n_edges, rel=0.1)
    assert rows.number.is_unique
    assert rows.payer.isin(twin.node_rows["account"].to_pylist()).all()
