import math

import networkx as nx
import numpy as np
import pytest

import caronfox as cf
from caronfox.structure.statistics import structure

GRAPHS = {
    "karate": nx.karate_club_graph(),
    "clustered": nx.powerlaw_cluster_graph(600, 4, 0.6, seed=1),
    "pieces": nx.disjoint_union(nx.gnm_random_graph(400, 260, seed=2), nx.wheel_graph(30)),
    "bipartite": nx.Graph(nx.complete_bipartite_graph(3, 20).edges),
    "star": nx.star_graph(12),
}


def by_networkx(graph):
    local = [value for node, value in nx.clustering(graph).items() if graph.degree[node] > 1]
    largest = max(map(len, nx.connected_components(graph))) / len(graph)
    assortativity = nx.degree_assortativity_coefficient(graph)
    return nx.transitivity(graph), np.mean(local), assortativity, largest


@pytest.mark.parametrize("name", GRAPHS)
def test_matches_networkx(name):
    graph = cf.as_graph(GRAPHS[name])
    assert structure(graph, seed=1) == pytest.approx(by_networkx(graph.to_networkx()))


def test_loops_play_no_part():
    edges = [*nx.karate_club_graph().edges]
    looped = cf.as_graph([*edges, (0, 0), (9, 9)], loops=True)
    assert structure(looped, seed=1) == pytest.approx(structure(cf.as_graph(edges), seed=1))


def test_sampled_triangles_are_unbiased():
    graph = cf.as_graph(GRAPHS["clustered"])
    exact = np.array(structure(graph, seed=1)[:2])
    sampled = np.array([structure(graph, seed=seed, most_steps=1000)[:2] for seed in range(200)])
    error = sampled.std(axis=0) / math.sqrt(len(sampled))
    assert (error > 1e-4).all()
    assert (np.abs(sampled.mean(axis=0) - exact) < 4 * error).all()


def test_the_paths_through_a_large_hub_do_not_overflow():
    n = 200_000
    rim = np.arange(1, n + 1)
    wheel = cf.as_graph(np.vstack([np.c_[0 * rim, rim], np.c_[rim, np.roll(rim, 1)]]))
    found = structure(wheel, seed=1)
    assert found.transitivity == pytest.approx(3 * n / (3 * n + n * (n - 1) / 2))
    assert found.clustering == pytest.approx(2 / 3, abs=1e-4)


def test_what_a_graph_does_not_define_is_nan():
    assert np.isnan(structure(cf.as_graph([(0, 1)]), seed=1)).tolist() == [True, True, True, False]
    assert math.isnan(structure(cf.as_graph(nx.cycle_graph(9)), seed=1).assortativity)
    assert np.isnan(structure(cf.as_graph([(0, 0)], loops=True), seed=1)).all()
