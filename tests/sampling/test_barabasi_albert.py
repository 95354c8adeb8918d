import networkx as nx
import numpy as np
import pytest
from stats import assert_rejected, assert_within_error, z_between, z_score

import caronfox as cf


@pytest.mark.parametrize(("nodes", "m"), [(2, 1), (500, 1), (500, 3), (40, 30), (40, 39)])
def test_the_graph_is_simple_and_each_node_brings_m_edges(nodes, m):
    graph = cf.barabasi_albert(nodes, m, seed=1)
    assert (graph.n_nodes, graph.n_edges) == (nodes, m * (nodes - m))
    assert len(np.unique(graph.edges, axis=0)) == graph.n_edges
    assert np.all(graph.edges[:, 0] < graph.edges[:, 1])
    assert np.all(np.bincount(graph.edges[:, 1])[m + 1 :] == m)
    assert graph.degrees.min() >= 1


@pytest.mark.parametrize("m", [1, 3])
def test_the_limiting_degree_law(m):
    k = np.arange(m, m + 4)
    graphs = [cf.barabasi_albert(5e4, m, seed=seed) for seed in range(30)]
    shares = [np.bincount(graph.degrees)[k] / graph.n_nodes for graph in graphs]
    assert_within_error(z_score(shares, 2 * m * (m + 1) / (k * (k + 1) * (k + 2))))
    assert_rejected(z_score(shares, (m / (m + 1)) ** (k - m) / (m + 1)))  # Uniform attachment.


def test_small_graphs_against_networkx():
    def statistics(degrees):
        return [*degrees[[0, 1, 4, 10]], degrees.max(), np.sum(degrees == 3)]

    def theirs(**options):
        graphs = (nx.barabasi_albert_graph(25, 3, seed=seed, **options) for seed in range(800))
        return [statistics(np.array([g.degree(i) for i in range(25)])) for g in graphs]

    ours = [statistics(cf.barabasi_albert(25, 3, seed=seed).degrees) for seed in range(2000)]
    assert_within_error(z_between(ours, theirs()))
    assert_rejected(z_between(ours, theirs(initial_graph=nx.path_graph(4))))


def test_a_drawn_seed_is_recorded(tmp_path):
    graph = cf.barabasi_albert(100, 2)
    again = cf.barabasi_albert(100, 2, seed=graph.info["generator"]["seed"])
    assert np.array_equal(graph.edges, again.edges)
    cf.write_graph(graph, tmp_path / "graph.txt")
    assert "barabasi-albert" in (tmp_path / "graph.txt").read_text()


@pytest.mark.parametrize(
    ("nodes", "m", "message"),
    [(1, 1, "nodes must be"), (9, 0, "m must be"), (9, 9, "below"), (1e13, 2, "memory")],
)
def test_bad_input(nodes, m, message):
    with pytest.raises(cf.CaronFoxError, match=message):
        cf.barabasi_albert(nodes, m)
