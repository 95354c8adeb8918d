import numba
import numpy as np
import pytest
from scipy import stats
from stats import LEVEL

from caronfox._core import random, seeds

N = 400_000


@numba.njit
def _normals(rng, n):
    return np.array([random.normal(rng) for _ in range(n)])


@numba.njit
def _exponentials(rng, n):
    return np.array([random.exponential(rng) for _ in range(n)])


@numba.njit
def _gammas(rng, shape):
    return np.array([random.gamma(rng, shape) for _ in range(N)])


@numba.njit
def _poissons(rng, mean, positive):
    if positive:
        return np.array([random.positive_poisson(rng, mean, random.uniform(rng)) for _ in range(N)])
    return np.array([random.poisson(rng, mean) for _ in range(N)])


def poisson_p_value(draws, mean, least=0):
    """A KS test of counts, each spread evenly over its step of the distribution function."""
    law = stats.poisson(mean)
    spread = np.random.default_rng(0).random(len(draws))
    above = law.sf(draws) + spread * (law.sf(draws - 1) - law.sf(draws))
    return stats.kstest(above / law.sf(least - 1), "uniform").pvalue


def test_bits_are_numpys_sfc64():
    state = seeds.stream(7, "a", 1)
    expected = seeds.generator(7, "a", 1).bit_generator.random_raw(100)
    assert [random.bits(state) for _ in range(100)] == expected.tolist()


def test_normal_in_the_bulk_and_the_tail():
    draws = _normals(seeds.stream(1), 10_000_000)
    assert stats.kstest(draws[:N], "norm").pvalue > LEVEL
    cuts = np.array([0, 0.1, 0.5, 1, 2, 3, 3.5, 3.7, 4, 4.4, np.inf])
    expected = 2 * len(draws) * np.diff(stats.norm.cdf(cuts))
    assert stats.chisquare(np.histogram(np.abs(draws), cuts)[0], expected).pvalue > LEVEL
    assert stats.kstest(1.03 * draws[:N], "norm").pvalue < LEVEL


def test_exponential_in_the_bulk_and_the_tail():
    draws = _exponentials(seeds.stream(5), 10_000_000)
    cuts = np.array([0, 0.01, 0.05, 0.1, 0.5, 1, 2, 4, 7, 7.7, 9, 11, np.inf])
    expected = len(draws) * np.diff(stats.expon.cdf(cuts))
    assert stats.chisquare(np.histogram(draws, cuts)[0], expected).pvalue > LEVEL
    assert stats.chisquare(np.histogram(1.01 * draws, cuts)[0], expected).pvalue < LEVEL


@pytest.mark.parametrize("shape", [0.05, 0.7, 1.0, 3.5, 1e9])
def test_gamma(shape):
    draws = _gammas(seeds.stream(2), shape)
    assert stats.kstest(draws, stats.gamma(shape).cdf).pvalue > LEVEL
    assert stats.kstest(draws, stats.gamma(shape + 0.03 * shape**0.5).cdf).pvalue < LEVEL


@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("mean", [0.02, 0.9, 3.0, 9.9, 10.0, 250.0, 3e5])
def test_poisson(mean, positive):
    draws = _poissons(seeds.stream(3), mean, positive)
    assert draws.min() >= positive
    assert poisson_p_value(draws, mean, int(positive)) > LEVEL
    assert poisson_p_value(draws, mean + 0.2 * mean**0.5, int(positive)) < LEVEL


def test_poisson_with_a_huge_mean():
    draws = _poissons(seeds.stream(4), 1e14, False)
    assert stats.kstest((draws - 1e14) / 1e7, "norm").pvalue > LEVEL
