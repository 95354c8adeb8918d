"""The forecast's formulas against exact expectations and against simulated graphs."""

import numpy as np
import pytest
from stats import assert_rejected, assert_within_error, z_score

import caronfox as cf
from caronfox.measures.base import terms_of
from caronfox.prediction.moments import Cells, Seen

BOUNDS = np.array([1.0, 2, 3, 4, 8, 16, 64])
MEASURES = {
    "mgg": cf.MixedGeneralizedGamma(beta=1, c=0.3, eta=200),
    "pairs": cf.MixedGeneralizedGamma(beta=3, c=0.003, eta=30000),
    "sparse": cf.GeneralizedGamma(sigma=0.4, tau=3, eta=100),
    "dense": cf.GeneralizedGamma(sigma=-1, tau=12, eta=6000),
}


def moments(measure, scale=1.0, bounds=BOUNDS, loops=False):
    terms = terms_of(measure)
    cells = Cells([terms], scale, Seen.none(), loops)
    return cells.moments(cells.atoms([terms], [0.0]), scale, bounds)


@pytest.mark.parametrize("scale", [0.1, 1, 1e4, 1e12])
@pytest.mark.parametrize("name", MEASURES)
def test_means_are_the_exact_expectations(name, scale):
    mean, _ = moments(MEASURES[name], scale)
    exact = cf.expect(MEASURES[name].scaled(scale), max_degree=3)
    np.testing.assert_allclose(mean[:2], [exact.edges, exact.nodes], rtol=1e-4)
    counts = list(exact.degree_counts.values())
    np.testing.assert_allclose(-np.diff(mean[1:5]), counts, rtol=1e-3, atol=1e-4 * exact.nodes)


def test_high_degrees_survive_the_blur():
    measure = cf.GeneralizedGamma(sigma=0.4, tau=3, eta=5000)
    mean, _ = moments(measure, bounds=np.array([512.0, 1024, 2048]))
    counts = np.array([0, *cf.expect(measure, max_degree=2047).degree_counts.values()])
    np.testing.assert_allclose(
        -np.diff(mean[1:]), [counts[512:1024].sum(), counts[1024:].sum()], rtol=0.003
    )


def test_a_grid_stretched_by_another_measure_keeps_the_lightest_atoms():
    terms, far = (
        terms_of(MEASURES["mgg"]),
        terms_of(cf.GeneralizedGamma(sigma=0.5, tau=1e20, eta=1)),
    )
    cells = Cells([terms, far], 1.0, Seen.none(), False)
    mean, covariance = cells.moments(cells.atoms([terms], [0.0]), 1.0, BOUNDS)
    alone = moments(MEASURES["mgg"])
    np.testing.assert_allclose(mean, alone[0], rtol=1e-4)
    np.testing.assert_allclose(covariance, alone[1], rtol=1e-3)


@pytest.mark.parametrize("sigma", [-60, -1e4, -9e5])
def test_a_component_of_nearly_equal_weights_is_resolved(sigma):
    def blend(weight):
        spike = cf.GeneralizedGamma(sigma=sigma, tau=-sigma / weight, eta=1)
        return cf.Blend([MEASURES["sparse"], cf.resize(spike, nodes=500)])

    measures = [blend(weight) for weight in (0.05, 0.0501, 0.053, 0.2)]
    cells = Cells([terms_of(measure) for measure in measures], 1.0, Seen.none(), False)
    for measure in measures:
        mean, _ = cells.moments(cells.atoms([terms_of(measure)], [0.0]), 1.0, BOUNDS)
        exact = cf.expect(measure, max_degree=63)
        below = np.cumsum([0, *exact.degree_counts.values()])[BOUNDS.astype(int) - 1]
        np.testing.assert_allclose(mean[:2], [exact.edges, exact.nodes], rtol=1e-4)
        np.testing.assert_allclose(mean[1:], exact.nodes - below, rtol=1e-3)


def test_loops_count_as_edges():
    measure = cf.GeneralizedGamma(sigma=0.2, tau=1, eta=30)
    mean, _ = moments(measure, loops=True)
    assert mean[0] == pytest.approx(cf.expect(measure, loops=True).edges, rel=1e-4)


@pytest.mark.parametrize("name", MEASURES)
def test_covariance_is_that_of_simulated_graphs(name):
    mean, covariance = moments(MEASURES[name])
    graphs = (cf.generate(MEASURES[name], seed=seed, threads=1) for seed in range(800))
    counts = np.array([[g.n_edges, *(g.degrees[:, None] >= BOUNDS).sum(axis=0)] for g in graphs])
    (common,) = np.nonzero(mean > 5)
    i, j = common[np.array(np.triu_indices(len(common)))]
    products = (counts - mean)[:, i] * (counts - mean)[:, j]
    assert_within_error(z_score(counts[:, common], mean[common]))
    assert_within_error(z_score(products, covariance[i, j]))
    # Edges and nodes that came and went independently would have Poisson counts.
    assert_rejected(z_score((counts - mean)[:, :2] ** 2, mean[:2]))


def test_groups_keep_the_nodes_and_their_mass():
    degrees = np.repeat([1, 2, 15, 16, 100, 101, 5000], [500, 90, 3, 2, 1, 1, 1])
    mean = (degrees - 0.6) / 300
    seen = Seen.of(degrees, mean, np.sqrt(mean / 300))
    assert seen.counts.tolist() == [500, 90, 3, 2, 2, 1]
    assert seen.degrees.tolist() == [1, 2, 15, 16, 100, 5000]
    assert seen.counts @ seen.weights.mean(axis=1) == pytest.approx(mean.sum())
