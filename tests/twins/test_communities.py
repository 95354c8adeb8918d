"""The search for communities, against planted ones and against igraph's."""

import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from numpy._core._multiarray_umath import __cpu_dispatch__
from structured import measures, simple, teams

import caronfox as cf
from caronfox.structure import louvain
from caronfox.structure.communities import communities_of, find_communities

GROUPS, SIZE = 8, 40


def planted(rng):
    """Dense groups with a few edges between them, leaves, a lone pair, a star and a lone node."""
    core = GROUPS * SIZE
    group = np.arange(core) // SIZE
    linked = rng.random((core, core)) < np.where(group[:, None] == group, 0.5, 0.003)
    leaves = np.column_stack([rng.integers(core, size=500), core + np.arange(500)])
    pieces = core + 500 + np.array([(0, 1), (2, 3), (4, 2), (2, 5)])
    edges = np.concatenate([np.argwhere(np.triu(linked, 1)), leaves, pieces])
    n_nodes = edges.max() + 2
    return rng.permuted(rng.permutation(n_nodes)[edges], axis=1), n_nodes


def test_batches_find_the_same_clear_communities(monkeypatch):
    edges, n_nodes = planted(np.random.default_rng(1))
    usual = find_communities(edges, n_nodes, 1)
    monkeypatch.setattr(louvain, "_LARGE", 0)
    batched = find_communities(edges, n_nodes, 1)
    assert len(set(zip(usual, batched, strict=True))) == len(set(usual)) == GROUPS + 3
    assert np.array_equal(np.bincount(batched), np.bincount(usual))


def test_the_seed_settles_the_communities_and_the_threads_do_not(monkeypatch):
    monkeypatch.setattr(louvain, "_LARGE", 0)
    graph = cf.as_graph(nx.gnm_random_graph(3000, 9000, seed=1))
    one, three = (communities_of(graph, 1, threads) for threads in (1, 3))
    assert np.array_equal(one, three)
    assert not np.array_equal(one, communities_of(graph, 2))


@pytest.mark.parametrize(
    "made",
    [nx.path_graph(20_000), nx.grid_2d_graph(60, 60), nx.triangular_lattice_graph(18, 34), teams()],
    ids=["path", "grid", "lattice", "teams"],
)
def test_modularity_is_as_high_as_leidens(made):
    graph = cf.as_graph(made)
    found = simple(graph).modularity(find_communities(graph.edges, graph.n_nodes, 1))
    assert found > measures(graph)["modularity"] - 0.015  # Leiden's own seeds differ by 0.01.


def test_one_seed_gives_one_twin_with_and_without_vector_instructions(tmp_path):
    """NumPy's sorts put ties in another order with AVX2, and like pieces are full of ties."""
    edges = np.vstack([teams().edges, 2000 + np.array(nx.caveman_graph(40, 4).edges)])
    np.save(tmp_path / "edges.npy", edges)
    program = (
        "import numpy as np, caronfox as cf;"
        "np.save('twin.npy', cf.twin(np.load('edges.npy'), times=2.5, seed=1).edges)"
    )
    here = cf.twin(edges, times=2.5, seed=1)
    plain = os.environ | {"NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__)}
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=plain, check=True)
    assert np.array_equal(np.load(tmp_path / "twin.npy"), here.edges)
