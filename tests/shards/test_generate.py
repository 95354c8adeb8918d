import shutil
import subprocess
import sys
import threading
import tracemalloc
from types import SimpleNamespace

import fsspec
import numpy as np
import pandas as pd
import polars as pl
import pytest
from folders import contents, edges_in

import caronfox as cf
from caronfox.sampling.exact import plan
from caronfox.streaming import room, stage
from caronfox.streaming.exact import spill, writer
from caronfox.streaming.workspace import Workspace

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
MEASURE = MGG(beta=1, c=1, eta=200)
MODEL = ("--beta", 1, "--c", 1, "--eta", 200)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("format", ["parquet", "text"])
@pytest.mark.parametrize("loops", [False, True])
@pytest.mark.parametrize(
    "measure",
    [
        MEASURE,
        GG(sigma=0, tau=0.1, eta=12),  # Mostly repeats and loops.
        GG(sigma=0.5, tau=1, eta=3),
        cf.Blend([MGG(beta=1, c=1, eta=40), GG(sigma=-3, tau=20, eta=1e7)]),
    ],
    ids=repr,
)
def test_shards_hold_the_graph_that_memory_does(tmp_path, measure, loops, format):
    graph = cf.generate(measure, seed=3, loops=loops)
    manifest = cf.generate_shards(measure, tmp_path, seed=3, loops=loops, format=format)
    assert np.array_equal(edges_in(tmp_path), graph.edges)
    assert (manifest["nodes"], manifest["edges"]) == (graph.n_nodes, graph.n_edges)
    assert manifest["generator"] == graph.info["generator"]
    assert set(contents(tmp_path)) == {"_manifest.json", *(s["file"] for s in manifest["shards"])}


def test_at_the_real_block_size_on_any_number_of_threads(tmp_path):
    measure = MGG(beta=1, c=1, eta=2500)
    for threads in 1, 5:
        cf.generate_shards(measure, tmp_path / str(threads), seed=1, threads=threads)
    assert contents(tmp_path / "1") == contents(tmp_path / "5")
    assert np.array_equal(edges_in(tmp_path / "1"), cf.generate(measure, seed=1).edges)


@pytest.mark.usefixtures("small_blocks")
def test_other_libraries_read_the_folder(tmp_path):
    cf.generate_shards(MEASURE, tmp_path, seed=1)
    edges = edges_in(tmp_path)
    assert edges.dtype == np.int32
    assert np.array_equal(pd.read_parquet(tmp_path), edges)
    assert np.array_equal(pl.read_parquet(tmp_path / "*.parquet").to_numpy(), edges)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("format", ["parquet", "text"])
def test_ids_above_32_bits(tmp_path, monkeypatch, format):
    """Each block claims 2^30 nodes, of which only its real ones have edges."""
    fill_ends, counts = spill.fill_ends, {}

    def inflated(layout, block, out):
        counts[block], _ = fill_ends(layout, block, out)
        return 2**30, None

    monkeypatch.setattr(spill, "fill_ends", inflated)
    manifest = cf.generate_shards(MEASURE, tmp_path, seed=1, format=format, shuffle=False)
    ids = np.concatenate([block * 2**30 + np.arange(counts[block]) for block in sorted(counts)])
    assert ids.max() > 2**32
    assert manifest["id_type"] == "int64"
    drawn = cf.generate(MEASURE, seed=1, shuffle=False)
    assert np.array_equal(edges_in(tmp_path), ids[drawn.edges])
    monkeypatch.setattr("caronfox._core.memory.available", lambda: 1e8)
    assert np.array_equal(cf.read_graph(tmp_path).labels, ids)
    assert cf.read_graph(tmp_path, sample=0.5, seed=1).labels.max() > 2**32


def test_a_graph_with_no_edge(tmp_path, cli):
    result = cli("generate", *MODEL[:4], "--eta", 1e-9, "--seed", 1, "--out", tmp_path, "--json")
    assert result.json == {"nodes": 0, "edges": 0, "seed": 1}
    assert "no edge" in result.err
    for read in cf.read_graph, cf.describe:
        with pytest.raises(cf.ReadError, match="no edge"):
            read(tmp_path)


@pytest.mark.usefixtures("small_blocks")
def test_through_a_url(tmp_path):
    url = f"memory://{tmp_path.name}"
    manifest = cf.generate_shards(MEASURE, f"{url}/graph", seed=1, spill=f"{url}/spill")
    assert manifest == cf.generate_shards(MEASURE, tmp_path, seed=1)
    assert np.array_equal(cf.read_graph(f"{url}/graph").edges, cf.read_graph(tmp_path).edges)
    assert len(fsspec.filesystem("memory").find(url)) == len(manifest["shards"]) + 1
    fsspec.filesystem("memory").rm(url, recursive=True)


@pytest.mark.parametrize(
    ("out", "folder"),
    [
        ("new", True),
        ("a/b/c", True),
        ("new.d/", True),
        ("old.d", True),
        ("g.txt", False),
        ("old", False),
    ],
)
def test_which_outputs_are_folders(tmp_path, cli, out, folder):
    (tmp_path / "old.d").mkdir()
    (tmp_path / "old").touch()
    result = cli("generate", *MODEL, "--seed", 1, "--out", f"{tmp_path}/{out}", "--json")
    graph = cf.generate(MEASURE, seed=1)
    assert result.json == {"nodes": graph.n_nodes, "edges": graph.n_edges, "seed": 1}
    assert (tmp_path / out).is_dir() == folder


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--out", "g.txt", "--spill", "s"), "--spill is for shards"),
        (("--out", "g.txt", "--scheduler", "x"), "--scheduler is for shards"),
        (("--out", "g", "--weights", "w.csv"), "--weights needs a file"),
        (("--out", "g", "--format", "mtx"), "parquet or text"),
        (("--out", "g", "--threads", "0"), "threads must be"),
        (("--out", "mine.txt/"), "it is a file"),
        (("--out", "mine.txt/g"), "cannot write"),
        (("--out", "g", "--spill", "mine.txt"), "cannot write"),
        (("--out", "."), "other files, such as mine.txt"),
        (("--out", "nonsense://g"), "cannot open nonsense://g"),
    ],
)
def test_bad_outputs_leave_nothing(tmp_path, monkeypatch, cli, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.txt").write_text("mine")
    result = cli("generate", *MODEL, *arguments)
    assert result.status == 2
    assert message in result.err
    assert contents(tmp_path) == {"mine.txt": b"mine"}


@pytest.mark.parametrize(
    ("measure", "free", "message"),
    [
        (MGG(beta=1, c=1, eta=65174), 5e9, r"1e\+09 edges needs about \S+ GB of disk.* 5 GB is"),
        (MGG(beta=1, c=1, eta=1e7), 5e9, "TB of disk"),
        (MGG(beta=1, c=1, eta=1e7), 1e18, "links that can be streamed"),
        (MGG(beta=1, c=1, eta=1e300), 1e18, "unbounded"),
        (GG(sigma=0, tau=3e-4, eta=10), 1e18, "too large a hub"),
    ],
    ids=repr,
)
def test_too_large_is_refused_before_any_work(tmp_path, monkeypatch, measure, free, message):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=int(free)))
    monkeypatch.delattr(writer, "draw_table")
    with pytest.raises(cf.TooLargeError, match=message):
        cf.generate_shards(measure, tmp_path / "graph", seed=1)
    assert not contents(tmp_path)


@pytest.mark.parametrize("format", ["parquet", "text"])
@pytest.mark.parametrize(
    "measure", [MGG(beta=1, c=1, eta=3000), GG(sigma=0, tau=1, eta=1500)], ids=repr
)
def test_the_estimate_of_the_disk_is_safe_and_close(tmp_path, monkeypatch, measure, format):
    asked, used = [], []
    finish = Workspace.finish

    def measured(run, manifest):
        used.extend(run.written())
        finish(run, manifest)

    monkeypatch.setattr(room, "require_disk", lambda out, spill, sizes, graph: asked.append(sizes))
    monkeypatch.setattr(Workspace, "finish", measured)
    cf.generate_shards(measure, tmp_path, seed=1, format=format)
    assert np.all(np.divide(asked[-1], used) > 0.99)
    assert sum(asked[-1]) < 1.6 * sum(used)


@pytest.mark.parametrize(
    "measure",
    [MGG(beta=1, c=1, eta=4000), GG(sigma=0.99, tau=1, eta=2000), GG(sigma=0, tau=0.002, eta=4)],
    ids=repr,
)
def test_no_task_takes_more_memory_than_it_reserves(tmp_path, monkeypatch, measure):
    cf.generate_shards(MEASURE, tmp_path / "compile", seed=1)
    monkeypatch.setattr(plan, "BLOCK_ENDS", 2**21)
    call, excess = stage._WithinBudget.__call__, []

    def traced(self, shared, sized):
        tracemalloc.start()
        result = call(self, shared, sized)
        excess.append(tracemalloc.get_traced_memory()[1] - sized[1])
        tracemalloc.stop()
        return result

    monkeypatch.setattr(stage._WithinBudget, "__call__", traced)
    cf.generate_shards(measure, tmp_path / "graph", seed=1, threads=1)
    assert max(excess) <= 0


def test_the_command_keeps_arrow_from_reserving_a_gigabyte(tmp_path, monkeypatch):
    monkeypatch.delenv("ARROW_DEFAULT_MEMORY_POOL", raising=False)
    code = (
        "import sys; from caronfox.cli import run; run(sys.argv[1:]);"
        "import pyarrow; print(pyarrow.default_memory_pool().backend_name)"
    )
    command = [sys.executable, "-c", code, "generate", *map(str, MODEL), "--out", tmp_path]
    assert subprocess.check_output(command, text=True).split()[-1] == "system"


def test_tasks_wait_for_the_budget():
    entered = threading.Event()

    def task(size):
        with stage.reserve(size, 10):
            entered.set()

    with stage.reserve(6, 10):
        task(4)
        entered.clear()
        waiting = threading.Thread(target=task, args=(5,))
        waiting.start()
        assert not entered.wait(0.1)
    waiting.join()
    assert entered.is_set()
