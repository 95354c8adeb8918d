import math

import numpy as np
import pytest
from scipy.integrate import quad
from stats import assert_rejected, assert_within_error, z_between, z_score

import caronfox as cf
from caronfox.sampling.exact import plan, tiles

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
PAIR = cf.TwoMode(MGG(beta=1, c=1, eta=300), GG(sigma=0.2, tau=1, eta=60))
DEGREES = [1, 2, 5]


def counts(graph):
    row = [graph.n_edges]
    for side in 0, 1:
        degrees = graph.degrees[graph.sides == side]
        row += [len(degrees), *np.bincount(degrees, minlength=6)[DEGREES]]
    return row


def expected(pair):
    found = cf.expect(pair)
    sides = [[side.nodes, *(side.degree_counts[j] for j in DEGREES)] for side in found.by_side]
    return [found.edges, *sides[0], *sides[1]]


def assert_two_mode(graph):
    assert np.all(graph.sides[graph.edges] == [0, 1])
    assert len(np.unique(graph.edges, axis=0)) == graph.n_edges
    assert np.array_equal(np.unique(graph.edges), np.arange(graph.n_nodes))


def test_expectations_against_quadrature():
    own, other = GG(sigma=0.3, tau=2, eta=40), GG(sigma=-1, tau=0.5, eta=3)

    def integral(function):
        def integrand(x):
            w = math.exp(x)
            return function(other.laplace_exponent(2 * w)) * own.density(w) * w

        return quad(integrand, -80, 6, limit=200)[0]

    whole = cf.expect(cf.TwoMode(own, other))
    first, second = whole.by_side
    assert first.nodes == pytest.approx(integral(lambda mean: -math.expm1(-mean)))
    assert first.degree_counts[2] == pytest.approx(integral(lambda m: m * m * math.exp(-m) / 2))
    assert [whole.edges, second.edges] == pytest.approx([integral(float)] * 2)
    assert whole.nodes == first.nodes + second.nodes


@pytest.mark.parametrize("factor", [1e-9, 1e9])
def test_only_the_product_of_the_scales_counts(factor):
    moved = cf.TwoMode(
        MGG(beta=1, c=factor, eta=300), GG(sigma=0.2, tau=factor, eta=60 / factor**0.2)
    )
    assert expected(moved) == pytest.approx(expected(PAIR))
    observed = [counts(cf.generate(moved, seed=seed, threads=1)) for seed in range(100)]
    assert_within_error(z_score(observed, expected(PAIR)))


@pytest.mark.parametrize(
    ("pair", "graphs"),
    [
        (cf.TwoMode(GG(sigma=-1, tau=1, eta=3), MGG(beta=1, c=1, eta=4)), 1000),
        (PAIR, 200),
        (PAIR.scaled((30, 0.2)), 200),
        (
            cf.TwoMode(
                cf.Blend([MGG(beta=1, c=1, eta=40), GG(sigma=-3, tau=20, eta=1e7)]), PAIR.sides[1]
            ),
            200,
        ),
    ],
    ids=["tiny", "even", "lopsided", "blend"],
)
def test_means_match_the_expectations(pair, graphs):
    observed = [counts(cf.generate(pair, seed=seed, threads=1)) for seed in range(graphs)]
    assert_within_error(z_score(observed, expected(pair)))
    assert_rejected(z_score(observed, expected(pair.scaled((2, 1)))))
    assert_rejected(z_score(observed, expected(cf.TwoMode(*pair.sides[::-1]))))


def test_many_blocks_give_simple_graphs_with_the_right_means(monkeypatch):
    monkeypatch.setattr(plan, "BLOCK_ENDS", 2**10)
    monkeypatch.setattr(tiles, "TILE_LINKS", (2**9, 2**11))
    pair = PAIR.scaled((1, 3))
    assert all(len(side.blocks) > 2 for side in plan.make_plan(pair, 1, float).sides)
    graphs = [cf.generate(pair, seed=seed, threads=1) for seed in range(100)]
    assert_within_error(z_score([counts(graph) for graph in graphs], expected(pair)))
    for graph in graphs[:5]:
        assert_two_mode(graph)
    assert np.array_equal(cf.generate(pair, seed=0, threads=3).edges, graphs[0].edges)


def test_against_a_coin_for_every_pair():
    """With σ = −2 a side has Poisson(η / 2τ²) atoms, whose weights are Gamma(2, τ)."""
    pair = cf.TwoMode(GG(sigma=-2, tau=1, eta=12), GG(sigma=-2, tau=10, eta=3000))
    rng = np.random.default_rng(1)

    def summary(adjacency, w, v):
        shared = adjacency @ adjacency.T
        squares = (np.triu(shared * (shared - 1), 1) / 2).sum()
        return [adjacency.sum(), squares, w @ adjacency @ v, w[adjacency.any(axis=1)].sum()]

    slow, fast = [], []
    for seed in range(1000):
        w, v = rng.gamma(2, 1, rng.poisson(6)), rng.gamma(2, 0.1, rng.poisson(15))
        slow.append(summary(1.0 * (rng.poisson(2 * np.outer(w, v)) > 0), w, v))
        graph = cf.generate(pair, seed=seed, weights=True, threads=1)
        left, right = graph.sides == 0, graph.sides == 1
        adjacency = graph.to_scipy().toarray()[left][:, right]
        fast.append(summary(adjacency, graph.weights[left], graph.weights[right]))
    assert_within_error(z_between(slow, fast))


def test_resize_scales_both_sides_alike():
    larger = cf.resize(PAIR, edges=1e6)
    assert cf.expect(larger).edges == pytest.approx(1e6)
    assert larger.sides[0].eta / larger.sides[1].eta == pytest.approx(5)
    assert cf.expect(cf.resize(PAIR, nodes=500)).nodes == pytest.approx(500)


def test_an_empty_graph_still_has_sides():
    assert cf.generate(PAIR.scaled((1, 1e-30)), seed=1).sides.shape == (0,)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: cf.generate(PAIR, loops=True), "no loops"),
        (lambda: cf.expect(PAIR, loops=True), "no loops"),
        (lambda: cf.generate(PAIR, method="size-biased", atoms=9), "one plain measure"),
        (lambda: PAIR.scaled((1, 2, 3)), "one for each side"),
        (lambda: PAIR.scaled((1, 0)), "above 0"),
        (lambda: cf.TwoMode(PAIR, PAIR), "two measures"),
        (lambda: cf.generate(PAIR.scaled(1e9)), "expected"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(cf.CaronFoxError, match=words):
        call()
