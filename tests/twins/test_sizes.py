"""Twins are simple graphs of the right size, for any graph and any size."""

import warnings

import networkx as nx
import numpy as np
import pytest
from structured import edge_set, simple, teams

import caronfox as cf
from caronfox.structure.statistics import degree_distance
from caronfox.twins.growth.anchoring import anchored

GRAPH = teams()
AWKWARD = {
    "edge": nx.path_graph(2),
    "star": nx.star_graph(40),
    "path": nx.path_graph(60),
    "cycle": nx.cycle_graph(30),
    "clique": nx.complete_graph(25),
    "pairs": nx.Graph([(2 * i, 2 * i + 1) for i in range(30)]),
    "caves": nx.connected_caveman_graph(6, 5),
    "grid": nx.grid_2d_graph(8, 8),
    "wheel": nx.wheel_graph(50),
    "southern women": nx.davis_southern_women_graph(),
    "tree with sides": nx.complete_bipartite_graph(1, 9),
}


@pytest.fixture(scope="module")
def connected():
    plain = GRAPH.to_networkx()
    return cf.as_graph(plain.subgraph(max(nx.connected_components(plain), key=len)))


@pytest.fixture(scope="module")
def fit(connected):
    with warnings.catch_warnings(action="ignore", category=cf.CaronFoxWarning):
        return cf.fit(connected, model="blend", structure=True, draws=64, chains=2, seed=1)


@pytest.mark.parametrize("copies", [1, 2, 7])
def test_copies_repeat_the_degrees(copies):
    twin = cf.twin(GRAPH, copies=copies, seed=1)
    simple(twin)
    assert np.array_equal(np.sort(twin.degrees), np.repeat(np.sort(GRAPH.degrees), copies))


@pytest.mark.parametrize("structure", [True, False])
@pytest.mark.parametrize("times", [0.2, 0.9, 1, 1.02, 1.5, 2, 3.7, 30])
def test_any_times_gives_the_edges_and_growth_keeps_one_piece(fit, times, structure):
    twin = fit.generate(times=times, structure=structure, seed=2)
    assert twin.n_edges == pytest.approx(times * fit.graph.n_edges, rel=0.01)
    low, high = sorted([times, times**0.5])  # The law's bounds: for all leaves, and for none.
    assert 0.99 * low <= twin.n_nodes / fit.graph.n_nodes <= 1.01 * high
    assert simple(twin).is_connected() or times < 1
    assert (twin.communities is not None) == structure


@pytest.mark.parametrize("structure", [True, False])
@pytest.mark.parametrize("copies", [1, 6])
def test_modelled_degrees_are_those_of_independent_draws(fit, copies, structure):
    twin = fit.generate(copies=copies, degrees="model", structure=structure, seed=3)
    assert simple(twin).is_connected()
    draws = [cf.generate(fit.draw_measure(seed=3), seed=seed) for seed in range(40)]
    pooled = np.concatenate([draw.degrees for draw in draws])
    worst = max(degree_distance(draw.degrees, pooled) for draw in draws)
    assert degree_distance(twin.degrees, pooled) < worst
    sizes = [draw.n_nodes for draw in draws]
    assert min(sizes) < twin.n_nodes / copies < max(sizes)
    if copies > 1:  # Copies of one draw would have every degree a multiple of 6 times.
        assert (np.bincount(twin.degrees) % copies).any()


@pytest.mark.parametrize("scale", [0.5, 1, 2])
def test_a_scale_has_the_degrees_of_the_measure(fit, scale):
    twin, plain = (fit.generate(scale=scale, structure=own, seed=4) for own in (True, False))
    simple(twin)
    assert twin.n_nodes == plain.n_nodes
    assert twin.n_edges == pytest.approx(plain.n_edges, rel=0.01)


@pytest.mark.parametrize("structure", [True, False])
@pytest.mark.parametrize("scale", [0.5, 1, 2.5])
def test_observed_degrees_grow_with_a_scale(fit, scale, structure):
    twin = fit.generate(scale=scale, degrees="observed", structure=structure, seed=4)
    simple(twin)
    assert twin.n_edges == pytest.approx(scale**2 * fit.graph.n_edges, rel=0.01)
    assert scale != 1 or degree_distance(twin.degrees, fit.graph.degrees) < 0.005


def test_a_samples_degrees_grow_into_those_of_the_whole():
    measure, p = cf.GeneralizedGamma(sigma=0.5, tau=1, eta=500), 0.25
    drawn, whole = (cf.generate(measure, seed=seed) for seed in (1, 2))
    sample, rng = cf.split(whole, p=p, seed=1)[0], np.random.default_rng(1)
    (grown,) = anchored(rng, [sample.degrees], [drawn.degrees], [1 / p])
    # The 99.9% point of the two-sample statistic, for as few nodes as the sample has.
    most = 1.95 * np.sqrt(2 / sample.n_nodes)
    assert degree_distance(grown, whole.degrees) < most
    assert degree_distance(np.rint(sample.degrees / p).astype(int), whole.degrees) > most


@pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
@pytest.mark.parametrize("size", ["copies=1", "copies=2", "copies=5", "times=1.5", "times=5"])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_graphs_have_twins(name, size):
    graph, (way, times) = cf.as_graph(AWKWARD[name]), size.split("=")
    times = float(times)
    twin = cf.twin(graph, **{way: times}, seed=1)
    assert way == "times" or twin.n_nodes == times * graph.n_nodes
    assert simple(twin).is_connected() == (name != "pairs")
    # Copies of a tree need one more edge each, to hold together.
    due = times * graph.n_edges
    assert -max(1, 0.01 * due) * (way == "times") <= twin.n_edges - due <= times
    if graph.sides is not None:
        assert (twin.sides[twin.edges] == [0, 1]).all()


@pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
@pytest.mark.parametrize("seed", range(60))
def test_random_small_graphs_have_simple_twins(seed):
    rng = np.random.default_rng(seed)
    nodes, density = int(rng.integers(4, 40)), rng.choice([0.1, 0.3, 0.9])
    made = nx.gnp_random_graph(nodes, density, seed=seed, directed=seed % 3 == 1)
    if seed % 3 == 2:
        made = nx.bipartite.random_graph(nodes, nodes // 2, density, seed=seed)
    made.add_edge(0, len(made) - 1)
    graph = cf.as_graph(made, directed=made.is_directed())
    twin = cf.twin(graph, times=rng.choice([1, 1.3, 2, 2.6, 3]), seed=seed)
    assert simple(twin).is_connected("weak") or not simple(graph).is_connected("weak")
    assert twin.directed == graph.directed
    assert graph.sides is None or (twin.sides[twin.edges] == [0, 1]).all()


def test_a_size_that_cannot_be_met_is_refused_or_warned_of(monkeypatch):
    with pytest.raises(cf.CaronFoxError, match="too dense to hold 4 times"):
        cf.twin(nx.complete_graph(20), times=4, nodes=25)
    with pytest.raises(cf.CaronFoxError, match="from 20 to 1,520 nodes, not 2,000"):
        cf.twin(nx.complete_graph(20), times=4, nodes=2000)
    with pytest.raises(cf.CaronFoxError, match="has no edge"):
        cf.twin(nx.complete_graph(20), times=0.001)
    with pytest.warns(cf.CaronFoxWarning, match="29 edges where 27 are due"):
        cf.twin(nx.star_graph(9), times=3)
    monkeypatch.setattr("caronfox._core.memory.available", lambda: 1e9)
    with pytest.raises(cf.TooLargeError, match="folder of shards"):
        cf.twin(GRAPH, times=1e6)


def test_a_scale_past_memory_is_refused_up_front(fit):
    with pytest.raises(cf.TooLargeError, match=r"wires in one piece.*ask for times"):
        fit.generate(scale=1e4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"times": 0}, "times must be above 0"),
        ({"times": 2, "scale": 2}, "only one of"),
        ({"nodes": 2, "degrees": "observed"}, "give times or edges with it"),
        ({"copies": 2.5}, "copies must be a whole number"),
        ({"copies": 2, "nodes": 9}, "only one of copies and nodes"),
        ({"degrees": "real"}, "observed or model"),
        ({"times": 2, "weights": True}, "weights is for graphs"),
    ],
)
def test_bad_wishes_are_refused(fit, options, message):
    with pytest.raises(cf.CaronFoxError, match=message):
        fit.generate(**options)


@pytest.mark.parametrize(
    "size", [{"times": 70}, {"copies": 40}, {"copies": 3, "degrees": "model"}, {"scale": 2}]
)
def test_one_seed_gives_one_twin_on_any_number_of_threads(fit, size):
    one, three = (fit.generate(seed=5, threads=threads, **size) for threads in (1, 3))
    assert np.array_equal(one.edges, three.edges)
    assert edge_set(one) != edge_set(fit.generate(seed=6, **size))


def test_loops_are_set_aside():
    edges = np.vstack([GRAPH.edges, [[0, 0], [10**6, 10**6]]])
    twin = cf.twin(cf.as_graph(edges, loops=True), seed=1)
    assert (twin.n_nodes, twin.n_edges) == (GRAPH.n_nodes, GRAPH.n_edges)


def test_shuffling_renames_the_nodes_and_spreads_the_hubs():
    measure = cf.GeneralizedGamma(sigma=0.7, tau=0.5, eta=200)
    plain, mixed = (cf.generate(measure, seed=1, weights=True, shuffle=s) for s in (False, True))
    assert np.array_equal(plain.weights[plain.edges], mixed.weights[mixed.edges])

    def excess(graph):
        """The ends of the first 16th of the ids, in sds from those of a random 16th."""
        first = graph.degrees[: graph.n_nodes // 16]
        return (first.mean() - graph.degrees.mean()) / graph.degrees.std() * len(first) ** 0.5

    assert abs(excess(mixed)) < 4.5 < excess(plain)
    assert abs(excess(cf.twin(plain, times=2, seed=1))) < 4.5


@pytest.mark.filterwarnings("ignore::caronfox.CaronFoxWarning")
def test_copies_of_a_tree_are_a_tree_and_lone_pairs_stay_so():
    assert simple(cf.twin(nx.balanced_tree(2, 4), times=5, seed=1)).is_tree()
    assert set(cf.twin(AWKWARD["pairs"], times=10, seed=1).degrees) == {1}


@pytest.mark.parametrize("times", [0.3, 0.5, 0.9])
def test_a_smaller_star_or_wheel_keeps_its_hub(times):
    for seed in range(8):
        for made in nx.star_graph(99), nx.wheel_graph(100):
            with warnings.catch_warnings(action="ignore", category=cf.CaronFoxWarning):
                twin = cf.twin(made, times=times, seed=seed)
            assert twin.degrees.max() == twin.n_nodes - 1


def test_a_complete_two_mode_graph_keeps_its_edges():
    assert cf.twin(nx.complete_bipartite_graph(20, 100), seed=1).n_edges >= 0.99 * 2000


@pytest.mark.parametrize("kind", [{"two_mode": True}, {"directed": True}, {}])
def test_parts_of_tiny_graphs_are_simple_and_of_the_right_size(kind):
    rng = np.random.default_rng(1)
    for seed in range(120):
        edges = rng.integers(12, size=(rng.integers(2, 14), 2)) + np.array([0, rng.choice([6, 12])])
        times, whole = rng.uniform(0.4, 1), cf.twin(edges, seed=seed, **kind)
        if times * whole.n_edges < 1 / 2:
            with pytest.raises(cf.CaronFoxError, match="has no edge"):
                cf.twin(edges, times=times, seed=seed, **kind)
            continue
        twin = cf.twin(edges, times=times, seed=seed, **kind)
        assert abs(simple(twin).ecount() - times * whole.n_edges) <= 1
        assert twin.sides is None or (twin.sides[twin.edges] == [0, 1]).all()


def test_a_graph_of_loops_is_refused():
    with pytest.raises(cf.CaronFoxError, match="no edge between two nodes"):
        cf.twin(cf.as_graph([(0, 0), (1, 1)], loops=True))
