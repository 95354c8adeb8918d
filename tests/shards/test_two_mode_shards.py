import json
from pathlib import Path

import numpy as np
import pytest
from folders import contents, edges_in

import caronfox as cf

PAIR = cf.TwoMode(
    cf.MixedGeneralizedGamma(beta=1, c=1, eta=300), cf.GeneralizedGamma(sigma=0.2, tau=1, eta=150)
)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("format", ["parquet", "text"])
@pytest.mark.parametrize("scale", [1, (30, 0.02), (0.02, 30)], ids=str)
def test_shards_hold_the_graph_that_memory_does(tmp_path, format, scale):
    graph = cf.generate(PAIR.scaled(scale), seed=3)
    manifest = cf.generate_shards(PAIR.scaled(scale), tmp_path, seed=3, format=format)
    assert len(manifest["shards"]) > 1
    assert np.array_equal(edges_in(tmp_path), graph.edges)
    assert (manifest["format_version"], manifest["sides"]) == (3, np.bincount(graph.sides).tolist())
    again = cf.read_graph(tmp_path)
    assert np.array_equal(again.sides, graph.sides)
    assert np.array_equal(again.edges, np.unique(graph.edges, axis=0))
    assert cf.describe(tmp_path) == cf.describe(graph)


def test_a_cluster_writes_the_same_bytes(tmp_path, cluster):
    cf.generate_shards(PAIR.scaled(7), tmp_path / "threads", seed=1)
    cf.generate_shards(PAIR.scaled(7), tmp_path / "dask", seed=1, scheduler=cluster)
    assert contents(tmp_path / "dask") == contents(tmp_path / "threads")


def test_one_mode_has_no_sides(tmp_path):
    manifest = cf.generate_shards(PAIR.sides[0], tmp_path, seed=1)
    assert manifest["format_version"] == 3
    assert "sides" not in manifest


def test_sides_that_do_not_add_up(tmp_path):
    manifest = cf.generate_shards(PAIR, tmp_path, seed=1)
    (tmp_path / "_manifest.json").write_text(json.dumps(manifest | {"sides": [1, 2]}))
    with pytest.raises(cf.ReadError, match="sides do not add up"):
        cf.read_graph(tmp_path)


def test_a_saved_folder_opens():
    graph = cf.read_graph(Path(__file__).parent / "version2" / "two-mode", bipartite=True)
    assert (graph.n_edges, *np.bincount(graph.sides)) == (65, 49, 13)
