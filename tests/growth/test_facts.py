"""What is plainly true of a graph stays true of its twin at every size."""

import networkx as nx
import numpy as np
import pytest
from structured import simple

import caronfox as cf

SIZES = [
    *({"times": times} for times in (0.5, 0.99, 1.5, 7.3)),
    {"times": 6, "nodes": 3},
    {"times": 6, "nodes": 9},
    {"copies": 3},
]
each_size = pytest.mark.parametrize("size", SIZES, ids=str)


def twin_at(graph, size):
    graph = cf.as_graph(graph)
    if "nodes" in size:
        size = size | {"nodes": size["nodes"] * graph.n_nodes}
    twin = cf.twin(graph, seed=1, **size)
    due = size.get("times", size.get("copies")) * graph.n_edges
    assert twin.n_edges == pytest.approx(due, rel=0.01)
    return simple(twin)


def citations(papers=400):
    """Each paper cites three earlier ones, by preference, and some are never cited."""
    made = nx.barabasi_albert_graph(papers, 3, seed=1)
    return cf.as_graph([(max(edge), min(edge)) for edge in made.edges], directed=True)


@each_size
def test_separate_pieces_stay_separate(size):
    pieces = nx.disjoint_union_all([nx.barabasi_albert_graph(60, 2, seed=s) for s in range(10)])
    twin = twin_at(pieces, size)
    # Had any two of the ten been joined, one piece would have about a fifth of the edges.
    assert twin.connected_components().giant().ecount() < 0.16 * twin.ecount()


@each_size
def test_a_bipartite_graph_stays_so_though_it_declares_no_sides(size):
    edges = np.random.default_rng(1).permuted(citations().edges + np.array([0, 1000]), axis=1)
    assert twin_at(edges, size).is_bipartite()


@each_size
def test_an_acyclic_graph_stays_so(size):
    assert twin_at(citations(), size).is_dag()


@pytest.mark.parametrize("times", [0.5, 0.99, 2.5, 16])
def test_a_graph_in_space_keeps_its_degrees_and_grows_by_area(times):
    grid = cf.as_graph(nx.grid_2d_graph(30, 30))
    twin, same = twin_at(grid, {"times": times}), twin_at(grid, {"times": 1})
    assert twin.is_connected()
    assert twin.is_bipartite()
    assert twin.maxdegree() <= 5  # A seam may add an edge.
    assert np.mean(twin.degree()) == pytest.approx(grid.degrees.mean(), rel=0.1)
    # A map's distances grow as the root of its area, and a small world's as its logarithm.
    growth = np.mean(twin.distances(range(40))) / np.mean(same.distances(range(40)))
    assert 1 / 1.5 < growth / times**0.5 < 1.5
