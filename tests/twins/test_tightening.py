"""The swaps that give a twin its clustering, against NetworkX's count."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from structured import simple, teams

import caronfox as cf
from caronfox._core import seeds
from caronfox.structure.communities import communities_of
from caronfox.twins.profile.observed import profile_of
from caronfox.twins.wiring import tightening
from caronfox.twins.wiring.draft import Draft, link

WORST_CLUSTERING = 0.1  # What docs/twins.md promises.
WORST_EXCESS = 0.03  # The 0.015 that is left alone, and four times the error of its estimate.
pytestmark = pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")


def test_a_kind_has_its_nodes_clustering():
    graph = teams()
    profile = profile_of(graph, communities_of(graph, 1), two_mode=False)
    kept = profile.of_nodes(profile.kinds.clustering)
    local = np.array(simple(graph).transitivity_local_undirected())
    for low in 2, 4, 8, 16:
        own, real = ((low <= d) & (d < 2 * low) for d in (profile.nodes.degree, graph.degrees))
        assert kept[own].mean() == pytest.approx(local[real].mean(), abs=0.005)  # Two digits.
    assert np.allclose(
        kept[profile.nodes.degree == 1], kept[profile.nodes.degree // 2 == 1].mean(), atol=0.01
    )


@pytest.mark.parametrize(
    ("graph", "way"),
    [
        (nx.gnm_random_graph(150, 500, seed=1), 1),
        (nx.powerlaw_cluster_graph(150, 3, 1, seed=1), -1),
    ],
    ids=["tightening", "loosening"],
)
def test_swaps_gain_what_they_count_and_keep_the_mixing(graph, way):
    ranked = sorted(graph, key=graph.degree)
    graph = nx.relabel_nodes(graph, {v: rank for rank, v in enumerate(ranked)})
    degree = np.array([graph.degree[v] for v in range(len(graph))])
    like, draft = np.frexp(degree)[1], Draft.empty(degree)
    for u, v in graph.edges:
        link(draft, u, v)
    first = np.searchsorted(like, np.arange(like[-1] + 2))
    nodes = tightening._Nodes(2 / np.maximum(degree * (degree - 1.0), 2), like, like, first)
    movers = np.tile(np.flatnonzero(degree > 1), 50)
    gained = tightening._swap(seeds.stream(1, "swaps"), draft, nodes, movers, way * np.inf)

    after = nx.Graph(draft.edges().tolist())
    assert nx.number_of_selfloops(after) == 0
    assert dict(after.degree) == {v: d for v, d in graph.degree if d}
    clustering = [sum(nx.clustering(own).values()) for own in (graph, after)]
    assert gained == pytest.approx(clustering[1] - clustering[0])
    assert (clustering[1] / clustering[0]) ** way > 3
    mixing = [Counter(tuple(sorted(like[[*e]])) for e in own.edges) for own in (graph, after)]
    assert mixing[0] == mixing[1]


def clustering_error(graph):
    """That of a twin of the whole graph, from a sample of it."""
    sample = cf.split(graph, p=0.4, seed=1)[0]
    fit = cf.fit(sample, model="gg", structure=True, draws=16, seed=1)
    twin, whole = simple(cf.twin(fit, scale=2.5, seed=1)), simple(graph)
    return twin.transitivity_avglocal_undirected() - whole.transitivity_avglocal_undirected()


def test_a_sample_of_cliques_scales_to_the_clustering_of_the_whole(monkeypatch):
    graph = teams(groups=10, people=600, papers=200)  # Most people are on one small team.
    error = abs(clustering_error(graph))
    assert error < WORST_CLUSTERING
    monkeypatch.setattr(tightening.Tightener, "tighten", lambda *_: None)
    assert clustering_error(graph) < -2 * error


@pytest.mark.parametrize("name", ["ca-CondMat.txt.gz", "email-Enron.txt.gz"])
def test_real_samples_scale_to_the_clustering_of_the_whole(shared, name):
    graph = cf.read_graph(shared / "data/graphs" / name, directed=False)
    assert abs(clustering_error(graph)) < WORST_CLUSTERING


@pytest.mark.parametrize("size", [{}, {"copies": 3}, {"times": 3}], ids=str)
@pytest.mark.parametrize(
    "made",
    [
        nx.connected_caveman_graph(60, 5),
        nx.relaxed_caveman_graph(20, 20, 0.05, seed=1),
        nx.triangular_lattice_graph(20, 40),
    ],
    ids=["caves", "large caves", "lattice"],
)
def test_near_cliques_and_lattices_keep_their_clustering(made, size):
    twin = simple(cf.twin(made, **size, seed=1))
    assert twin.is_connected()
    excess = twin.transitivity_avglocal_undirected() - nx.average_clustering(made)
    assert -WORST_CLUSTERING < excess < WORST_EXCESS


def test_chance_triangles_round_a_hub_are_undone(monkeypatch):
    made = nx.bipartite.gnmk_random_graph(30, 600, 1200, seed=1)
    made.add_edges_from((0, v) for v in range(1, 15))  # Some of the hubs are linked.
    made.add_edges_from((0, v) for v in range(30, 630) if min(made[v], default=0) >= 15)
    graph = cf.as_graph(np.array(made.edges))

    def excess():
        twin, real = simple(cf.twin(graph, seed=1)), simple(graph)
        return twin.transitivity_avglocal_undirected() - real.transitivity_avglocal_undirected()

    assert abs(excess()) < WORST_EXCESS
    monkeypatch.setattr(tightening.Tightener, "tighten", lambda *_: None)
    assert excess() > WORST_EXCESS
