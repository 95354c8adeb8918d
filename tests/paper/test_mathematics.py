import math

import mpmath as mp
import numpy as np
import pytest

import caronfox as cf
from caronfox.paper import bins, process, theorems

MGG = cf.MixedGeneralizedGamma


def mean_over_s(function):
    return mp.quad(function, [0, 0.9, 0.99, 1], method="gauss-legendre")


@pytest.mark.parametrize(("beta", "c"), [(1, 1), (0.05, 3)])
@pytest.mark.parametrize("eta", [1e16, 1e50, 1e138])
def test_expect_is_accurate_at_huge_eta(beta, c, eta):
    """With mean mass M, a node's neighbours are Poisson(2Mw) but for a relative error of 1/η."""
    found = cf.expect(MGG(beta=beta, c=c, eta=eta))
    with mp.workdps(20):
        ends = 2 * eta * c * mean_over_s(lambda s: s * mp.mpf(beta) ** (s - 1))
        z = beta + c * ends
        nodes = eta * z / mp.log(z)
        assert found.nodes == pytest.approx(float(nodes), rel=1e-9)
        for j in (1, 2, 10):
            moment = mean_over_s(lambda s, j=j: s * z ** (s - 1) * mp.rf(1 - s, j - 1))
            count = eta * z * moment / mp.factorial(j)
            assert found.degree_counts[j] == pytest.approx(float(count), rel=1e-9)
    unit = cf.expect(MGG(beta=beta, c=c, eta=1))
    assert found.edges == pytest.approx(eta**2 * unit.edges, rel=1e-9)


@pytest.mark.parametrize(("beta", "c"), [(1, 1), (0.05, 3), (4, 0.2)])
def test_the_theorems_constants(beta, c):
    """At these sizes N is C η² / log(Cη), to rounding."""
    constant, limit = theorems.constants(MGG(beta=beta, c=c, eta=7))
    for eta in (1e20, 1e60, 1e138):
        found = cf.expect(MGG(beta=beta, c=c, eta=eta))
        assert found.nodes == pytest.approx(constant * eta**2 / math.log(constant * eta), rel=1e-9)
        log_nodes = math.log(found.nodes)
        vanishing = math.log(constant * math.log(constant * eta)) / log_nodes
        ratio = found.edges / (found.nodes * log_nodes)
        assert ratio == pytest.approx(limit * (1 + vanishing), rel=1e-9)


@pytest.mark.parametrize(
    "measure", [MGG(beta=1, c=1, eta=6000), cf.GeneralizedGamma(sigma=0.5, tau=1, eta=50)], ids=repr
)
def test_expected_bins_against_a_sum_over_degrees(measure):
    found = cf.expect(measure, max_degree=bins.LIMITS[14] - 1)
    plain = np.add.reduceat(list(found.degree_counts.values()), bins.LIMITS[:14] - 1)
    np.testing.assert_allclose(bins.expected(measure)[:14], plain, rtol=1e-8)
    assert bins.expected(measure).sum() == pytest.approx(found.nodes, rel=1e-8)


def test_counted_bins_against_a_histogram():
    degrees = np.random.default_rng(1).integers(1, 300, 5000)
    assert np.array_equal(bins.counted(degrees), np.histogram(degrees, bins.LIMITS)[0])


def test_the_layout_of_a_ring_is_round():
    ring = np.column_stack([np.arange(12), np.roll(np.arange(12), 1)])
    places = process.layout(ring, 12)
    radii = np.linalg.norm(places - places.mean(axis=0), axis=1)
    np.testing.assert_allclose(radii, radii.mean(), rtol=1e-3)
