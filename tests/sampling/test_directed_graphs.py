import numpy as np
import pytest
from stats import assert_rejected, assert_within_error, z_between, z_score

import caronfox as cf
from caronfox.graph import MUTUAL, arc_counts, induced
from caronfox.models.records import as_record, from_record
from caronfox.sampling.exact import plan, tiles

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
SHARES = [[0.9, 0.1, 0], [0, 1, 0], [0.2, 0.2, 0.6]]
MIX = [[0.05, 0.75, 0.2], [0.3, 0.2, 0.5], [0.8, 0.1, 0.1]]
ROLES = {"shares": SHARES, "mix": MIX, "times": [2, 30]}
MODEL = cf.Directed(GG(sigma=0.3, tau=1, eta=40), **ROLES)


def counts(graph):
    found = [graph.n_nodes, graph.n_edges, arc_counts(graph)[:, MUTUAL].sum()]
    found += list(np.bincount(graph.degrees, minlength=4)[1:4])
    for degrees in graph.in_degrees, graph.out_degrees:
        found += list(np.bincount(degrees, minlength=3)[:3])
    return found


def expected(model):
    found = cf.expect(model, max_degree=3)
    row = [found.nodes, found.edges, found.reciprocity * found.edges, *found.degree_counts.values()]
    return row + [
        by[j] for by in (found.in_degree_counts, found.out_degree_counts) for j in range(3)
    ]


@pytest.mark.parametrize(
    "measure",
    [
        MODEL.measure,
        GG(sigma=-1, tau=1, eta=5),
        cf.Blend([MGG(beta=1, c=1, eta=40), MODEL.measure]),
    ],
    ids=["gg", "tiny", "blend"],
)
def test_means_match_the_expectations(measure):
    model = cf.Directed(measure, **ROLES)
    observed = [counts(cf.generate(model, seed=seed, threads=1)) for seed in range(200)]
    assert_within_error(z_score(observed, expected(model)))
    swapped = cf.Directed(measure, **ROLES | {"shares": np.array(SHARES)[:, [1, 0, 2]]})
    if measure.name == "blend":
        assert_rejected(z_score(observed, expected(swapped)))
        assert_rejected(z_score(observed, expected(cf.Directed(measure, shares=SHARES))))


def test_many_blocks_give_simple_graphs_with_the_right_means(monkeypatch):
    monkeypatch.setattr(plan, "BLOCK_ENDS", 2**10)
    monkeypatch.setattr(tiles, "TILE_LINKS", (2**9, 2**11))
    model = cf.Directed(GG(sigma=0.3, tau=10, eta=600), **ROLES)
    assert plan.make_plan(model, 1, float).blocks > 2 * len(SHARES)
    graphs = [cf.generate(model, seed=seed, threads=1) for seed in range(60)]
    assert_within_error(z_score([counts(graph) for graph in graphs], expected(model)))
    graph = graphs[0]
    assert cf.as_graph(graph.edges, directed=True).n_edges == graph.n_edges
    assert np.array_equal(np.unique(graph.edges), np.arange(graph.n_nodes))
    assert np.array_equal(cf.generate(model, seed=0, threads=3).edges, graph.edges)


def test_against_a_draw_for_every_pair():
    """With σ = −2 there are Poisson(η / 2τ²) atoms, whose weights are Gamma(2, τ)."""
    model = cf.Directed(GG(sigma=-2, tau=5, eta=1000), **ROLES)
    rng = np.random.default_rng(1)

    def shares(w):
        stretch = np.searchsorted(model.times, rng.exponential(1 / w))
        return model.shares[(rng.random((len(w), 1)) > model.mix.cumsum(1)[stretch]).sum(1)]

    def summary(arcs, w):
        return [
            arcs.sum(),
            (arcs * arcs.T).sum(),
            w @ arcs.sum(0),
            w @ arcs.sum(1),
            (arcs @ arcs).sum(),
        ]

    mean_out, mean_in, mean_mutual = shares(rng.gamma(3, 1 / 5, 10**6)).mean(0)  # Size-biased.
    slow, fast = [], []
    for seed in range(500):
        w = rng.gamma(2, 1 / 5, rng.poisson(20))
        o, n, r = shares(w).T * w
        forward = 2 * np.outer(o, n) / np.sqrt(mean_out * mean_in)
        rates = np.array([forward, forward.T, 2 * np.outer(r, r) / mean_mutual])
        with np.errstate(divide="ignore"):
            waits = rng.standard_exponential(rates.shape) / rates
        linked, first = np.triu(waits.min(0) < 1, 1), waits.argmin(0)
        slow.append(summary(1.0 * (linked & (first != 1)) + (linked & (first != 0)).T, w))
        graph = cf.generate(model, seed=seed, weights=True, threads=1)
        fast.append(summary(graph.to_scipy().toarray(), graph.weights))
    assert_within_error(z_between(slow, fast))


def test_a_p_sample_has_p_times_eta():
    rng = np.random.default_rng(1)
    graphs = (cf.generate(MODEL.scaled(3), seed=seed, threads=1) for seed in range(100))
    observed = [counts(induced(graph, rng.random(graph.n_nodes) < 1 / 3)) for graph in graphs]
    assert_within_error(z_score(observed, expected(MODEL)))


@pytest.mark.parametrize(
    ("shares", "rows"), [([0.5, 0.5, 0], 1), ([0, 0, 1], 2), ([0.3, 0.3, 0.4], 1.4)]
)
def test_one_even_role_leaves_the_pairs_as_they_were(shares, rows):
    measure = MGG(beta=1, c=1, eta=100)
    plain, found = cf.expect(measure), cf.expect(cf.Directed(measure, shares=shares))
    assert (found.nodes, found.edges) == pytest.approx((plain.nodes, rows * plain.edges))


def test_a_role_that_no_node_has():
    model = cf.Directed(GG(sigma=-1, tau=1, eta=9), shares=SHARES, mix=[1e-9, 1e-9, 1])
    assert cf.generate(model, seed=1).n_edges > 0
    assert cf.generate(model.scaled(1e-30), seed=1).directed


def test_resize_and_records():
    assert cf.expect(cf.resize(MODEL, edges=1e6)).edges == pytest.approx(1e6)
    assert as_record(from_record(as_record(MODEL)))["mix"] == MIX


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: cf.generate(MODEL, loops=True), "no loops"),
        (lambda: cf.generate(MODEL, method="size-biased", atoms=9), "one plain measure"),
        (lambda: cf.generate(MODEL.scaled(1e9)), "expected"),
        (lambda: cf.Directed(MODEL, shares=SHARES), "takes a measure"),
        (lambda: cf.Directed(MGG(beta=0, c=1, eta=1), shares=SHARES), "beta"),
        (lambda: cf.Directed(MODEL.measure, shares=[1, 1, 1]), "add up to 1"),
        (lambda: cf.Directed(MODEL.measure, shares=[1, 0, 0]), "both or neither"),
        (lambda: cf.Directed(MODEL.measure, shares=SHARES, mix=MIX), "one row more"),
        (lambda: cf.Directed(MODEL.measure, shares=SHARES, times=[2, 1]), "rising"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(cf.CaronFoxError, match=words):
        call()
