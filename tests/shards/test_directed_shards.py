from pathlib import Path

import numpy as np
import pytest
from folders import contents, edges_in

import caronfox as cf

MODEL = cf.Directed(
    cf.MixedGeneralizedGamma(beta=1, c=1, eta=300),
    shares=[[0.8, 0, 0.2], [0.1, 0.6, 0.3]],
    mix=[[0.1, 0.9], [0.8, 0.2]],
    times=[20],
)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("format", ["parquet", "text"])
def test_shards_hold_the_graph_that_memory_does(tmp_path, format):
    graph = cf.generate(MODEL, seed=3)
    manifest = cf.generate_shards(MODEL, tmp_path, seed=3, format=format)
    assert len(manifest["shards"]) > 1
    assert (manifest["format_version"], manifest["directed"]) == (3, True)
    assert np.array_equal(edges_in(tmp_path), graph.edges)
    again = cf.read_graph(tmp_path, directed=True)
    assert np.array_equal(again.edges, np.unique(graph.edges, axis=0))
    assert cf.describe(tmp_path) == cf.describe(graph)
    assert cf.describe(tmp_path, directed=False) == cf.describe(graph.edges)
    assert cf.read_graph(tmp_path).directed


def test_a_cluster_writes_the_same_bytes(tmp_path, cluster):
    cf.generate_shards(MODEL.scaled(5), tmp_path / "threads", seed=1)
    cf.generate_shards(MODEL.scaled(5), tmp_path / "dask", seed=1, scheduler=cluster)
    assert contents(tmp_path / "dask") == contents(tmp_path / "threads")


def test_a_saved_folder_opens():
    folder = Path(__file__).parent / "version2" / "directed"
    assert cf.read_graph(folder, directed=True).n_edges == 38
    assert cf.read_graph(folder, directed=False).n_edges == 31
