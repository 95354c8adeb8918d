import numpy as np
import pytest
from stats import assert_rejected, assert_within_error, z_between, z_score

import caronfox as cf
from caronfox.sampling.exact import plan, tiles

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
DEGREES = [1, 2, 3, 10]


def counts(graph):
    return [graph.n_nodes, graph.n_edges, *np.bincount(graph.degrees, minlength=11)[DEGREES]]


def scores(observed, measure, loops=False):
    found = cf.expect(measure, loops=loops)
    expected = [found.nodes, found.edges, *(found.degree_counts[j] for j in DEGREES)]
    return z_score(observed, expected)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(plan, "BLOCK_ENDS", 2**10)
    monkeypatch.setattr(tiles, "TILE_LINKS", (2**9, 2**11))


@pytest.mark.parametrize(
    ("measure", "graphs"),
    [
        (MGG(beta=1, c=1, eta=5), 2000),
        (MGG(beta=1, c=2, eta=50), 300),
        (MGG(beta=1, c=1, eta=1000), 100),
        (MGG(beta=1, c=1, eta=6000), 24),
        (MGG(beta=0.05, c=0.01, eta=3000), 300),
        (MGG(beta=0.01, c=0.3, eta=40), 500),
        (MGG(beta=0.5, c=0.2, eta=300, s_min=0.2, s_max=0.6), 300),
        (GG(sigma=-60, tau=300, log_eta=350), 1000),
        (GG(sigma=-1, tau=2, eta=60), 500),
        (GG(sigma=0, tau=1, eta=30), 500),
        (GG(sigma=0.5, tau=1, eta=30), 500),
        (GG(sigma=0.5, tau=1, eta=1000), 40),
        (cf.ParetoGeneralizedGamma(sigma=0.3, tau=20, tail=2.5, eta=300), 300),
        (cf.Blend([MGG(beta=1, c=1, eta=40), GG(sigma=-3, tau=20, eta=1e7)]), 300),
    ],
    ids=repr,
)
def test_means_match_the_expectations(measure, graphs):
    observed = [counts(cf.generate(measure, seed=seed)) for seed in range(graphs)]
    assert_within_error(scores(observed, measure))
    # A link rate of w_i w_j, and not twice that, halves the edges just as this does.
    assert_rejected(scores(observed, measure.scaled(0.5**0.5)))


def test_means_with_loops():
    measure = GG(sigma=0.2, tau=0.5, eta=2)
    observed = [counts(cf.generate(measure, seed=seed, loops=True)) for seed in range(2000)]
    assert_within_error(scores(observed, measure, loops=True))
    assert_rejected(scores(observed, measure, loops=False))


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("loops", [False, True])
def test_many_blocks_give_simple_graphs_with_the_right_means(loops):
    measure = MGG(beta=1, c=1, eta=200)
    graphs = [cf.generate(measure, seed=seed, loops=loops, threads=1) for seed in range(200)]
    assert_within_error(scores([counts(graph) for graph in graphs], measure, loops))
    for graph in graphs[:30]:
        assert len(np.unique(np.sort(graph.edges), axis=0)) == graph.n_edges
        assert np.array_equal(np.unique(graph.edges), np.arange(graph.n_nodes))
        assert np.any(graph.edges[:, 0] == graph.edges[:, 1]) == loops


def plain_graph(rng, measure, rate=2):
    """The model as defined, for σ < 0: finitely many weights, and a coin for each pair."""
    atoms = rng.poisson(measure.eta * measure.tau**measure.sigma / -measure.sigma)
    weights = rng.gamma(-measure.sigma, 1 / measure.tau, atoms)
    linked = np.triu(rng.poisson(rate * np.outer(weights, weights)) > 0, 1)
    return linked | linked.T, weights


def joint_statistics(adjacency, weights):
    """Triangles, wiring and weights, none of which the degrees settle."""
    adjacency = adjacency.astype(float)
    degrees = adjacency.sum(axis=0)
    logs = np.log(weights + 1e-300) * (degrees > 0)
    return [
        np.sum(adjacency @ adjacency * adjacency),
        degrees @ adjacency @ degrees,
        weights[degrees > 0].sum(),
        weights[degrees == 1].sum(),
        logs.sum(),
        logs @ degrees,
        degrees.sum() ** 2,
    ]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("eta", [8, 200])
def test_against_the_plain_generator(eta):
    measure, rng = GG(sigma=-0.7, tau=2.5, eta=eta), np.random.default_rng(1)
    ours = []
    for seed in range(600):
        graph = cf.generate(measure, seed=seed, weights=True, threads=1)
        adjacency = np.zeros((graph.n_nodes,) * 2, bool)
        adjacency[tuple(graph.edges.T)] = True
        ours.append(joint_statistics(adjacency | adjacency.T, graph.weights))
    plain = [joint_statistics(*plain_graph(rng, measure)) for _ in range(1500)]
    wrong = [joint_statistics(*plain_graph(rng, measure, rate=1)) for _ in range(600)]
    assert_within_error(z_between(ours, plain))
    assert_rejected(z_between(ours, wrong))


def test_true_weights_explain_the_degrees():
    """By Mecke's formula, the sum of w over nodes of degree j is an integral against ρ."""
    measure = MGG(beta=1, c=1, eta=150)
    w = np.exp(np.arange(-25, 5, 0.05))
    neighbours = measure.laplace_exponent(2 * w)
    mass = measure.density(w) * w * 0.05 * np.exp(-neighbours)
    expected = [mass @ (w * neighbours), mass @ (w * neighbours**2) / 2, mass @ (w**2 * neighbours)]
    observed = []
    for seed in range(200):
        graph = cf.generate(measure, seed=seed, weights=True)
        one, two = (graph.weights[graph.degrees == j] for j in (1, 2))
        observed.append([one.sum(), two.sum(), one @ one])
    assert_within_error(z_score(observed, expected))
    assert_rejected(z_score(observed, 1.05 * np.array(expected)))


def test_one_seed_gives_one_graph_and_its_neighbour_another():
    measure = MGG(beta=1, c=1, eta=2500)
    one = cf.generate(measure, seed=5, threads=1)
    two = cf.generate(measure, seed=5, threads=2, weights=True, locations=True)
    assert one.edges.dtype == np.int32
    assert np.array_equal(one.edges, two.edges)
    assert len(two.weights) == len(two.locations) == one.n_nodes
    keys = [g.edges.view(np.int64) for g in (one, cf.generate(measure, seed=6))]
    assert len(np.intersect1d(*keys)) < 0.01 * one.n_edges


def test_neighbouring_seeds_give_uncorrelated_sizes():
    sizes = np.array([cf.generate(GG(sigma=0, tau=1, eta=20), seed=s).n_edges for s in range(500)])
    assert_within_error(np.corrcoef(sizes[1:], sizes[:-1])[0, 1] * len(sizes) ** 0.5)


def test_a_drawn_seed_is_recorded():
    measure = MGG(beta=1, c=1, eta=50)
    graph = cf.generate(measure)
    seed = graph.info["generator"]["seed"]
    assert seed < 2**53
    assert np.array_equal(cf.generate(measure, seed=seed).edges, graph.edges)


@pytest.mark.parametrize(
    "measure",
    [MGG(beta=1, c=1, eta=1e-9), GG(sigma=-2, tau=1, eta=1e-9), GG(sigma=0, tau=1e12, eta=1)],
    ids=repr,
)
def test_a_tiny_measure_gives_an_empty_graph(measure):
    assert cf.generate(measure, seed=1, weights=True).edges.shape == (0, 2)


@pytest.mark.parametrize(
    ("measure", "size"),
    [
        (MGG(beta=1, c=1, eta=1e7), r"2\.35e\+13 edges"),
        (MGG(beta=1, c=1, eta=1e300), "unbounded"),
        (MGG(beta=0, c=1, eta=1000), "unbounded"),
        (MGG(beta=0, c=1, eta=1e9), "unbounded"),
        (GG(sigma=0, tau=1e-9, eta=10), "merged from"),
        (GG(sigma=-2, tau=1, log_eta=5000), "unbounded"),
    ],
    ids=repr,
)
def test_too_large_is_refused(measure, size):
    with pytest.raises(cf.TooLargeError, match=size):
        cf.generate(measure, seed=1)
