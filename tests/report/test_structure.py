import math

import networkx as nx
import numpy as np
import pytest
from scipy.stats import ks_2samp

import caronfox as cf
from caronfox.graph import Graph, skeleton
from caronfox.structure import statistics
from caronfox.structure.communities import find_communities
from caronfox.structure.statistics import degree_distance, measure_structure

GRAPHS = {
    "karate": nx.karate_club_graph(),
    "clustered": nx.powerlaw_cluster_graph(500, 4, 0.6, seed=1),
    "pieces": nx.disjoint_union(nx.gnm_random_graph(400, 260, seed=2), nx.wheel_graph(30)),
    "bipartite": nx.Graph(nx.complete_bipartite_graph(3, 20).edges),
    "star": nx.star_graph(12),
    "lollipop": nx.lollipop_graph(20, 200),
}


def values(graph, **options):
    return measure_structure(cf.as_graph(graph), seed=1, **options).values


def undefined(graph):
    return {name for name, value in values(graph).items() if math.isnan(value)}


@pytest.mark.parametrize("name", GRAPHS)
def test_matches_igraph(name):
    graph = cf.as_graph(GRAPHS[name])
    peer = graph.to_igraph()
    giant = peer.connected_components().giant()
    found = measure_structure(graph, seed=1)
    assert found.estimated == []
    assert found.values == pytest.approx(
        {
            "transitivity": peer.transitivity_undirected(),
            "clustering": peer.transitivity_avglocal_undirected(),
            "assortativity": peer.assortativity_degree(),
            "modularity": peer.modularity(find_communities(graph.edges, graph.n_nodes, 1)),
            "giant": giant.vcount() / peer.vcount(),
            "core": max(peer.coreness()),
            "distance": giant.average_path_length(),
        }
    )


def test_a_directed_graph_is_measured_by_its_skeleton_and_its_arcs():
    arcs = [*nx.gnm_random_graph(40, 130, seed=1, directed=True).edges, (3, 3)]
    graph = Graph(np.array(arcs), 40, directed=True, loops=True)
    peer = graph.to_igraph()
    strong = max(peer.connected_components("strong").sizes()) / 40
    assert 0 < peer.reciprocity() < strong < 1
    expected = values(skeleton(graph)) | {"reciprocity": peer.reciprocity(), "strong": strong}
    assert measure_structure(graph, seed=1).values == pytest.approx(expected)


def test_the_curves_match_igraph():
    graph = cf.as_graph(GRAPHS["clustered"])
    peer = graph.to_igraph()
    by_node = np.array([peer.degree(), peer.transitivity_local_undirected(), peer.knn()[0]])
    curves = np.array(measure_structure(graph, seed=1).by_degree)
    for place, means in enumerate(curves.T):
        inside = (2.0**place <= by_node[0] ** 2) & (by_node[0] ** 2 < 2.0 ** (place + 1))
        expected = by_node[:, inside].mean(axis=1) if inside.any() else [math.nan] * 3
        assert means == pytest.approx(expected, nan_ok=True)


def test_given_communities_are_scored_and_marked():
    graph = cf.as_graph(GRAPHS["karate"])
    communities = np.arange(graph.n_nodes) // 12
    found = measure_structure(graph, seed=1, communities=communities)
    assert found.values["modularity"] == pytest.approx(graph.to_igraph().modularity(communities))
    assert found.estimated == ["modularity"]


def test_loops_play_no_part():
    edges = [*nx.karate_club_graph().edges]
    looped = cf.as_graph([*edges, (0, 0), (9, 9)], loops=True)
    assert values(looped) == pytest.approx(values(edges))


def test_estimates_are_unbiased_and_marked(monkeypatch):
    graph = cf.as_graph(GRAPHS["clustered"])
    names, exact = ["transitivity", "clustering", "modularity", "distance"], values(graph)
    monkeypatch.setattr(statistics, "_PAIRS", 1000)
    monkeypatch.setattr(statistics, "_MOST_SEARCHES", 1)
    options = {"most_steps": 1000, "communities": np.zeros(graph.n_nodes, int)}
    found = [measure_structure(graph, seed=seed, **options) for seed in range(200)]
    assert found[0].estimated == names
    for name in "transitivity", "clustering", "distance":
        sampled = np.array([one.values[name] for one in found])
        error = sampled.std() / math.sqrt(len(sampled))
        assert error > 1e-4
        assert abs(sampled.mean() - exact[name]) < 4 * error


def test_the_paths_through_a_large_hub_do_not_overflow():
    n = 200_000
    rim = np.arange(1, n + 1)
    found = values(np.vstack([np.c_[0 * rim, rim], np.c_[rim, np.roll(rim, 1)]]), quick=True)
    assert found["transitivity"] == pytest.approx(3 * n / (3 * n + n * (n - 1) / 2))
    assert found["clustering"] == pytest.approx(2 / 3, abs=1e-4)


def test_what_a_graph_does_not_define_is_nan():
    assert undefined([(0, 1)]) == {"transitivity", "clustering", "assortativity"}
    assert undefined(nx.cycle_graph(9)) == {"assortativity"}
    assert undefined(cf.as_graph([(0, 0)], loops=True)) == set(statistics.MEASURES)


def test_the_distance_between_degrees_matches_scipy():
    one, other = (cf.as_graph(GRAPHS[name]).degrees for name in ("karate", "clustered"))
    assert degree_distance(one, other) == pytest.approx(ks_2samp(one, other).statistic)
    assert degree_distance(one, one[:0]) == 1


def test_describe_gives_the_same_structure_by_every_route(cli, tmp_path):
    cf.generate_shards(cf.GeneralizedGamma(sigma=0.4, tau=4, eta=300), tmp_path / "shards", seed=1)
    graph = cf.read_graph(tmp_path / "shards")
    found = cf.describe(tmp_path / "shards", structure=True)
    assert found == cli("describe", tmp_path / "shards", "--structure", "--json").json
    assert found.pop("structure") == measure_structure(graph, seed=0).values | {
        "estimated": ["distance"]
    }
    assert found == cf.describe(tmp_path / "shards")
    assert "\ndistance (estimated) " in cli("describe", tmp_path / "shards", "--structure").out
    assert cf.describe([(0, 1)], structure=True)["structure"]["clustering"] is None


def test_a_graph_too_large_to_measure_is_refused(monkeypatch):
    monkeypatch.setattr(statistics, "_LOUVAIN_BYTES_PER_EDGE", 1e15)
    with pytest.raises(cf.TooLargeError, match="measuring the structure of 78 edges"):
        cf.describe(GRAPHS["karate"], structure=True)
