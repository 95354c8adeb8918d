import json
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from folders import edges_in, flip_a_bit

import caronfox as cf

MEASURE = cf.MixedGeneralizedGamma(beta=1, c=1, eta=200)
VERSION_1 = Path(__file__).with_name("version1")
READERS = [cf.read_graph, cf.describe]


@pytest.fixture(params=["parquet", "text"])
def folder(request, tmp_path):
    return shutil.copytree(VERSION_1 / request.param, tmp_path / "graph")


def edit_manifest(folder, change):
    manifest = json.loads((folder / "_manifest.json").read_text())
    change(manifest)
    (folder / "_manifest.json").write_text(json.dumps(manifest))


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("format", ["parquet", "text"])
@pytest.mark.parametrize("options", [{}, {"loops": True}, {"sample": 0.3, "seed": 4}], ids=str)
def test_a_folder_reads_as_one_file_of_its_edges_does(tmp_path, format, options):
    cf.generate_shards(MEASURE, tmp_path / "graph", seed=1, loops=True, format=format)
    np.savetxt(tmp_path / "graph.txt", edges_in(tmp_path / "graph"), "%d")
    ours, plain = (cf.read_graph(tmp_path / name, **options) for name in ("graph", "graph.txt"))
    assert np.array_equal(ours.edges, plain.edges)
    assert np.array_equal(ours.labels, plain.labels)
    assert ours.info.get("sample") == options.get("sample")


@pytest.mark.parametrize("flags", [(), ("--loops",)])
def test_streamed_counts_are_those_of_the_graph(tmp_path, monkeypatch, cli, flags):
    monkeypatch.setattr("caronfox.checks.describe._CHUNK", 4)
    cf.generate_shards(cf.GeneralizedGamma(sigma=0, tau=0.5, eta=30), tmp_path, seed=1, loops=True)
    expected = cf.describe(cf.read_graph(tmp_path, loops=bool(flags)))
    assert bool(expected["self_loops_dropped"]) != bool(flags)
    assert cli("describe", tmp_path, "--json", *flags).json == expected
    assert list(cf.describe(tmp_path)["degree_counts"]) == list(
        cf.describe(cf.read_graph(tmp_path))["degree_counts"]
    )


def test_samples_and_counts_do_not_hold_the_graph(tmp_path, monkeypatch):
    manifest = cf.generate_shards(cf.resize(MEASURE, edges=5e6), tmp_path, seed=1)
    monkeypatch.setattr("caronfox._core.memory.available", lambda: 1e7)
    with pytest.raises(cf.TooLargeError, match="--sample P"):
        cf.read_graph(tmp_path)
    for read in cf.describe, lambda path: cf.read_graph(path, sample=0.05, seed=1):
        read(tmp_path)
        tracemalloc.start()
        read(tmp_path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 8 * manifest["edges"]


def test_version_1_stays_readable(folder):
    edit_manifest(folder, lambda m: m.update(added_later=1) or m["shards"][0].update(also=2))
    graph = cf.read_graph(folder)
    expected = np.unique(np.sort(edges_in(VERSION_1 / "text")), axis=0)
    assert np.array_equal(graph.edges, expected)
    assert cf.describe(folder)["edges"] == len(expected) > 0


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (Path.unlink, "missing"),
        (flip_a_bit, "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-1]), "damaged"),
    ],
)
def test_a_bad_shard_is_named(folder, read, damage, message):
    damage(next(folder.glob("part-00001.*")))
    with pytest.raises(cf.ReadError, match=rf"graph: its shard part-00001\.\w+ is {message}"):
        read(folder)


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(format_version=4, shards=None), "version 4.*upgrade"),
        (lambda m: m.pop("nodes"), "lacks 'nodes'"),
        (lambda m: m.update(nodes="many"), "damaged"),
        (lambda m: m.update(nodes=3), "does not have the edges"),
        (lambda m: m["shards"].pop(), "do not add up"),
        (lambda m: m["shards"][0].update(file="../other.txt"), "not the name of a shard"),
    ],
)
def test_a_bad_manifest(folder, read, change, message):
    edit_manifest(folder, change)
    with pytest.raises(cf.ReadError, match=message):
        read(folder)


def test_what_is_not_a_folder_of_shards(folder):
    with pytest.raises(cf.ReadError, match="--delimiter does not apply"):
        cf.read_graph(folder, delimiter="tab")
    (folder / "_manifest.json").write_text('{"kind": "caronfox-sh')
    with pytest.raises(cf.ReadError, match="damaged"):
        cf.read_graph(folder)
    (folder / "_manifest.json").unlink()
    with pytest.raises(cf.ReadError, match=r"a folder with no _manifest\.json"):
        cf.read_graph(folder)


def test_a_url_with_nothing_behind_it():
    with pytest.raises(cf.ReadError, match="no folder of shards there"):
        cf.read_graph("memory://absent/edges.txt")


def test_shards_may_be_links(folder, tmp_path):
    shard = next(folder.glob("part-00000.*"))
    shard.symlink_to(shard.rename(tmp_path / "elsewhere"))
    assert cf.describe(folder) == cf.describe(VERSION_1 / "text")
