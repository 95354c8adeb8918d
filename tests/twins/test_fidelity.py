"""Twins have the structure of their graph, and no more."""

import math

import networkx as nx
import numpy as np
import pytest
from structured import copied, measures, simple, teams

import caronfox as cf
from caronfox.structure.communities import communities_of
from caronfox.structure.statistics import degree_distance
from caronfox.twins.profile.observed import profile_of
from caronfox.twins.wiring import wirer

# The median errors that docs/twins.md promises.
TARGETS = {
    1: {"transitivity": 0.01, "clustering": 0.02, "assortativity": 0.015, "modularity": 0.015},
    4: {"transitivity": 0.02, "clustering": 0.03, "assortativity": 0.02},
}
GIANT = {1: 0.005, 4: 0.01}
WORST_CLUSTERING = 0.1


@pytest.fixture(scope="module")
def real(shared):
    lines = (shared / "reference/twins.tsv").read_text().splitlines()[1:]
    names = dict.fromkeys(line.split("\t")[0] for line in lines)
    graphs = [cf.read_graph(shared / "data/graphs" / name, directed=False) for name in names]
    return [(graph, measures(graph)) for graph in graphs]


@pytest.mark.long
@pytest.mark.parametrize("times", TARGETS)
def test_real_graphs_meet_the_targets(real, times):
    errors = []
    for graph, own in real:
        twin = cf.twin(graph, copies=times, seed=1)
        errors.append({name: abs(value - own[name]) for name, value in measures(twin).items()})
        assert errors[-1]["clustering"] < WORST_CLUSTERING
        assert degree_distance(twin.degrees, graph.degrees) < 0.005
    for name, most in (TARGETS[times] | {"giant": GIANT[times]}).items():
        assert np.median([own[name] for own in errors]) < most, name


@pytest.mark.long
def test_twins_of_real_graphs_are_no_copies(real):
    for graph, _ in real:
        # The share is of the nodes of degree 6 or more. So many give it to within an sd of 0.004.
        seeds = range(math.ceil(6000 / np.count_nonzero(graph.degrees >= 6)))
        assert np.mean([copied(cf.twin(graph, seed=seed + 1), graph) for seed in seeds]) < 0.1


@pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
def test_structure_is_what_keeps_the_triangles_and_the_communities():
    graph = teams()
    fit, own = cf.fit(graph, model="gg", structure=True, draws=16, seed=1), measures(graph)
    twin = fit.generate(seed=1)
    kept, lost = measures(twin), measures(fit.generate(times=1, structure=False, seed=1))
    for name in "transitivity", "clustering", "modularity":
        assert abs(kept[name] - own[name]) < WORST_CLUSTERING < own[name] - lost[name]
    assert copied(twin, graph) < 0.1 < copied(graph, graph)

    found = fit.communities()
    assert found["label"].tolist() == graph.labels.tolist()
    learnt = simple(graph).modularity(found["community"])
    assert simple(twin).modularity(twin.communities) == pytest.approx(learnt, abs=0.01)


def test_a_uniform_graphs_twin_gains_no_structure():
    graph = cf.generate(cf.GeneralizedGamma(sigma=0.4, tau=1, eta=150), seed=1)
    own, twin = measures(graph), measures(cf.twin(graph, seed=1))
    for name, most in TARGETS[1].items():
        assert abs(twin[name] - own[name]) < most, name


@pytest.mark.parametrize("times", [1, 3])
def test_a_directed_twin_keeps_sources_sinks_and_mutual_pairs(times):
    base, rng = teams(), np.random.default_rng(1)
    rank = rng.random(base.n_nodes)
    arcs = np.where((rank[base.edges] @ [1, -1] > 0)[:, None], base.edges, base.edges[:, ::-1])
    mutual = arcs[(rank[arcs] > 0.4).all(axis=1), ::-1]
    graph = cf.as_graph(nx.DiGraph(np.vstack([arcs, mutual]).tolist()), directed=True)
    twin = cf.twin(graph, copies=times, seed=1)
    assert simple(twin).reciprocity() == pytest.approx(simple(graph).reciprocity(), abs=0.03)
    assert degree_distance(twin.in_degrees, graph.in_degrees) < 0.015
    assert degree_distance(twin.out_degrees, graph.out_degrees) < 0.015


def test_the_busier_nodes_of_a_degree_class_do_not_take_all_the_hubs(monkeypatch):
    def advantage(graph):
        """The neighbours' mean degree in the upper halves of the classes, over the lower."""
        degree = graph.degrees[graph.edges]
        own, other = degree.ravel(), degree[:, ::-1].ravel()
        upper, ordinary = np.frexp(own)[0] >= 0.75, (own >= 4) & (own < 32)
        return other[ordinary & upper].mean() / other[ordinary & ~upper].mean()

    graph = cf.as_graph(nx.powerlaw_cluster_graph(20_000, 4, 0.9, seed=1))
    profile = profile_of(graph, communities_of(graph, 1), two_mode=False)

    def gain():
        made = map(wirer.Wirer(profile).wire, range(9))
        return np.mean([advantage(cf.Graph(e, graph.n_nodes)) for e in made]) - advantage(graph)

    # One wiring has an sd of 0.015, and so this mean of 0.005. In the graph the busier nodes are
    # older, and met the hubs first. A profile does not hold that, which costs up to 0.03.
    assert -0.03 - 0.015 < gain() < 0.015
    monkeypatch.setattr(wirer, "_turns", lambda own: np.arange(own.n_nodes))
    assert gain() > 0.015
