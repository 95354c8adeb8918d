"""Each fast step of the collapsed sampler, against a slow and obvious one."""

import numpy as np
import pytest
import wrong
from oracles import slow_moment
from stats import assert_rejected, assert_within_error, z_between, z_score

import caronfox as cf
from caronfox._core import seeds
from caronfox._core.random import positive_poisson, uniform
from caronfox.inference.collapsed import hubs, scan
from caronfox.inference.conditionals import counts
from caronfox.inference.conditionals.counts import add_links, draw_degrees
from caronfox.inference.conditionals.saddle import ROOT_TOLERANCE, Histogram, saddle, workspace
from caronfox.inference.conditionals.single import single_chance
from caronfox.inference.conditionals.weights import Conditional
from caronfox.inference.network import arrange
from caronfox.measures.base import terms_of

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
NODES = np.array([30, 7, 4, 2, 1, 3, 3, 2, 2, 2, *[1] * 14])
CORE = 5
MEASURES = [
    MGG(beta=0.5, c=0.4, eta=14),
    GG(sigma=0.7, tau=0.1, eta=2),
    GG(sigma=-3, tau=9, eta=9e4),
    cf.Blend([MGG(beta=1, c=1, eta=3, s_min=0.3), GG(sigma=-2, tau=12, eta=3000)]),
]


def conditional(measure, nodes):
    terms, histogram = terms_of(measure), Histogram(*np.unique(nodes, return_counts=True))
    work = workspace(histogram, terms)
    saddle(terms, histogram, ROOT_TOLERANCE, work)
    return Conditional(terms, histogram, work)


def slow_weights(measure, nodes, size):
    """Rows of the weights and w*, tilted by any u; and which of them exp(−(W − u/2)²) accepts."""
    u = np.sqrt(2 * nodes.sum())
    columns = [measure.draw_tilted(m, u, size=size, seed=i + 1) for i, m in enumerate(nodes)]
    rows = np.column_stack([*columns, measure.draw_total_mass(t=u, size=size, seed=0)])
    coins = np.random.default_rng(0).random(size)
    return rows, coins < np.exp(-((rows.sum(axis=1) - u / 2) ** 2))


def features(rows, centre):
    """Each weight on three scales, and the spread of their sum, which shows their dependence."""
    return np.column_stack([rows, rows**2, rows**0.1, (rows.sum(axis=1) - centre) ** 2])


@pytest.mark.parametrize("with_fringe", [False, True])
@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_weights_against_plain_rejection(measure, with_fringe):
    drawn = CORE if with_fringe else len(NODES)
    fringe = np.bincount(NODES[CORE:]) if with_fringe else None
    law, rng, ours = conditional(measure, NODES), seeds.stream(1), np.empty((5000, drawn + 1))
    for row in ours:
        row[-1] = law.draw(rng, NODES[:drawn], fringe, row[:-1])
    rows, accepted = slow_weights(measure, NODES, 30_000)
    rows = rows[:, [*range(drawn), -1]]
    centre = rows[accepted].sum(axis=1).mean()
    assert_within_error(z_between(features(ours, centre), features(rows[accepted], centre)))
    assert_rejected(z_between(features(ours, centre), features(rows, centre)))


def test_a_large_fringe_gives_the_exact_moments_of_the_core():
    measure = GG(sigma=0.5, tau=1, eta=150)
    nodes = np.repeat([9000, 400, 40, 3, 2, 1], [1, 1, 300, 1000, 2000, 9000])
    law, rng, ours = conditional(measure, nodes), seeds.stream(2), np.empty((5000, 2))
    for row in ours:
        law.draw(rng, nodes[:2], np.bincount(nodes[2:]), row)
    hub = np.arange(len(nodes)) == 0
    mean, square = (slow_moment(measure, nodes, power * hub) for power in (1, 2))
    observed = np.column_stack([ours[:, 0], (ours[:, 0] - mean) ** 2])
    assert_within_error(z_score(observed, [mean, square - mean**2]))
    # Independent tilted draws would have the variance of a gamma.
    assert_rejected(z_score(observed, [mean, mean**2 / (nodes[0] - measure.sigma)]))


@pytest.mark.parametrize("nodes", [NODES, np.array([700, 260, 5, 1, 1]), np.array([1, 1])], ids=len)
@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_moments_against_ratios_of_likelihoods(measure, nodes):
    core = nodes[:CORE]
    sums = np.ones((len(nodes), 2))
    conditional(measure, nodes).add_moments(core, sums)
    unit = np.eye(len(nodes), dtype=int)[: len(core)]
    expected = [[slow_moment(measure, nodes, power * row) for power in (1, 2)] for row in unit]
    np.testing.assert_allclose(sums[: len(core)] - 1, expected, rtol=1e-6)
    assert np.all(sums[len(core) :] == 1)


def slow_degrees(rng, network, weights, size, rate=2):
    """Equation 4: a positive count for each edge, and a plain one for each hidden loop."""
    degrees = np.zeros((size, len(weights)), np.int64)
    for i, j in network.edges:
        mean = weights[i] ** 2 if i == j else rate * weights[i] * weights[j]
        first = -np.log1p(rng.random(size) * np.expm1(-mean))  # A first arrival before `mean`.
        count = 1 + rng.poisson(np.maximum(mean - first, 0))
        degrees[:, i] += count
        degrees[:, j] += count
    return degrees if network.loops else degrees + 2 * rng.poisson(weights**2, degrees.shape)


def small_network(loops):
    graph = cf.generate(GG(sigma=0.1, tau=1.5, eta=11), seed=3, loops=loops)
    return arrange(graph, np.array([graph.degrees.argmin()]))


def link_features(network, degrees):
    """Each node's mean and spread, and the dependence between the ends of each edge."""
    extra = degrees - network.degrees
    ends = extra[:, network.edges[:, 0]] * extra[:, network.edges[:, 1]]
    return np.column_stack([extra, extra**2, ends.sum(axis=1), extra.sum(axis=1) ** 2])


@pytest.mark.parametrize("loops", [False, True])
@pytest.mark.parametrize(
    ("least", "most"), [(0.15, 0.49), (0.15, 0.9), (0.5, 5)], ids=["skipping", "both", "plain"]
)
def test_links_against_a_count_for_each_edge(loops, least, most):
    network, generator, rng = small_network(loops), np.random.default_rng(4), seeds.stream(4)
    assert len(network.bands) > 5
    assert np.any(network.edges[:, 0] == network.edges[:, 1]) == loops
    weights = np.exp(generator.uniform(np.log(least), np.log(most), len(network.degrees)))
    ours = np.array([draw_degrees(rng, network, weights) for _ in range(15_000)])
    ours, slow, halved = (
        link_features(network, degrees)
        for degrees in (
            ours,
            *(slow_degrees(generator, network, weights, 15_000, r) for r in (2, 1)),
        )
    )
    assert_within_error(z_between(ours, slow))
    assert_rejected(z_between(ours, halved))


@pytest.mark.parametrize("loops", [False, True])
def test_core_and_fringe_links_add_up_to_all(loops):
    network, generator, rng = small_network(loops), np.random.default_rng(5), seeds.stream(5)
    weights, cut = generator.uniform(0.2, 0.6, len(network.degrees)), 3
    ours = np.tile(network.degrees.astype(np.int64), (10_000, 1))
    for degrees in ours:
        add_links(rng, network, range(cut), weights, degrees)
    core_only, outside = ours.copy(), slice(network.bands[cut], None)
    assert np.all(core_only[:, outside] == network.degrees[outside])
    for degrees in ours:
        add_links(rng, network, range(cut, len(network.bands) - 1), weights, degrees)
    slow = link_features(network, slow_degrees(generator, network, weights, len(ours)))
    assert_within_error(z_between(link_features(network, ours), slow))
    assert_rejected(z_between(link_features(network, core_only), slow))


def scanned(network, weights, sweeps, size):
    """Multigraph degrees, with the outer counts from this many sweeps of a `Scan`."""
    outer, rng = scan.divide(network, 4), seeds.stream(7, sweeps)
    assert 4 <= outer.inner < len(weights) / 2
    found = np.tile(network.degrees.astype(np.int64), (size, 1))
    for degrees in found:
        pairs = scan.Scan(network, outer, rng)
        pairs.draw_all(weights, degrees)
        for _ in range(sweeps):
            known, nodes = np.full(len(weights), np.nan), pairs.choose()
            known[: outer.inner], known[nodes] = weights[: outer.inner], weights[nodes]
            pairs.redraw(known, degrees)
        add_links(rng, network, range(outer.inner_bands), weights, degrees)
    return link_features(network, found)


@pytest.mark.parametrize("loops", [False, True])
@pytest.mark.parametrize("most", [0.6, 4])
def test_the_scan_against_a_count_for_each_edge(loops, most, monkeypatch):
    monkeypatch.setattr(scan, "LEAST_OUTER", 1)
    monkeypatch.setattr(scan, "VISIT_COST", 0)
    network, generator = small_network(loops), np.random.default_rng(7)
    weights = generator.uniform(0.2, most, len(network.degrees))
    slow = link_features(network, slow_degrees(generator, network, weights, 15_000))
    for sweeps in (0, 3):
        assert_within_error(z_between(scanned(network, weights, sweeps, 4000), slow))
    if most < 1:  # At large weights every pair is held, and so visited whatever its chance.
        wrong.forgotten_visits(monkeypatch)
        assert_rejected(z_between(scanned(network, weights, 3, 500), slow))


@pytest.mark.parametrize(("loops", "looped"), [(False, False), (True, False), (True, True)])
def test_a_hubs_move_against_the_graphs_own_likelihood(loops, looped, monkeypatch):
    measure, rng, unlinked = GG(sigma=0.3, tau=0.5, eta=5), np.random.default_rng(8), 0.8
    edges = np.array([(0, j) for j in range(0 if looped else 1, 13)])
    network = arrange(cf.Graph(edges, 13, loops=loops), np.array([0]))
    weights, law = np.append(1.0, rng.uniform(0.05, 0.6, 12)), conditional(measure, NODES)
    hub, rest = hubs.hubs_of(np.array([0]), network.edges), weights[1:].sum() + unlinked

    w = np.geomspace(0.01, 40, 4000)
    odds = w**-0.3 * np.exp(-(0.5 + 2 * unlinked) * w)
    odds *= (1 - np.exp(-2 * np.outer(w, weights[1:]))).prod(axis=1)
    odds *= 1 - np.exp(-w * w) if looped else np.exp(-w * w) if loops else 1
    expected = np.array([w, np.log(w) ** 2]) @ odds / odds.sum()

    def moved():
        starts = rng.choice(w, 1500, p=odds / odds.sum())
        ends, given = (
            starts.copy(),
            (network, hub, terms_of(measure), network.degrees, law.coupling),
        )
        for k in np.tile(np.arange(len(ends)), 2):
            weights[0] = ends[k]
            hubs.move(rng, *given, rest + ends[k], weights)
            ends[k] = weights[0]
        assert np.mean(ends != starts) > 0.2
        return z_score(np.column_stack([ends, np.log(ends) ** 2]), expected)

    assert_within_error(moved())
    wrong.forgotten_repeats(monkeypatch)
    assert_rejected(moved())


def test_a_hubs_repeats_against_a_log_for_each_edge():
    weights, others = np.geomspace(1e-12, 1e3, 3000), np.arange(1, 3000)

    def slow(log_w):
        x = 2 * np.exp(log_w) * np.append(weights[others], np.exp(log_w) / 2)
        return np.sum(x + np.log(-np.expm1(-x) / x))

    down, here, up = (slow(np.log(5.0) + step) for step in (-1e-3, 0, 1e-3))
    value, *derivatives = hubs._log_repeats(0, 5.0, np.append(others, 0), weights)
    assert value == pytest.approx(here, abs=1e-7)
    assert derivatives == pytest.approx([(up - down) / 2e-3, (up + down - 2 * here) / 1e-6])


def test_weights_of_zero_give_single_links():
    network = small_network(loops=False)
    for weight in (0.0, 1e-170):
        weights = np.full(len(network.degrees), weight)
        assert np.array_equal(draw_degrees(seeds.stream(6), network, weights), network.degrees)


def test_the_chance_of_a_single_link_against_its_formula():
    rates = np.geomspace(1e-12, 500, 2000)
    errors = np.array([single_chance(rate) for rate in rates]) - rates / np.expm1(rates)
    assert np.all(np.abs(errors) < 1e-15 * (1 + rates))
    assert single_chance(0.0) == 1


def test_counts_in_a_chunk_are_those_of_one_search_for_each_edge():
    # Under a rate of 10, a count is a function of its one uniform.
    weights, edges = np.geomspace(1e-3, 2.2, 400), np.arange(400, dtype=np.int32).reshape(-1, 2)
    chunk = counts._Chunk(edges, np.empty(200, np.int64), *np.empty((3, 200)))
    for seed in range(20):
        degrees, rng = np.ones(400, np.int64), seeds.stream(seed)
        counts._try_edges(seeds.stream(seed), edges, 1.0, weights, chunk, degrees)
        rates = 2 * weights[edges].prod(axis=1)
        slow = [positive_poisson(rng, rate, uniform(rng)) for rate in rates]
        assert np.array_equal(degrees, np.repeat(slow, 2))
    assert max(slow) > counts._FEW + 1
