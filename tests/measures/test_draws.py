import numpy as np
import pytest
from scipy import stats
from stats import LEVEL, assert_rejected, assert_within_error, z_score

import caronfox as cf

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
MEASURES = [
    *(
        GG(sigma=sigma, tau=1, eta=eta)
        for sigma in (-40, -0.5, 0, 1e-9, 0.02, 0.5, 0.9, 0.9986)
        for eta in (0.3, 2.1, 30, 1e6)
    ),
    cf.ParetoGeneralizedGamma(sigma=0.3, tau=2, tail=2.5, eta=30),
    MGG(beta=1, c=1, eta=2),
    MGG(beta=0.002, c=0.00018, eta=1.7e6),
    MGG(beta=0.1, c=3, eta=50, s_min=0.2, s_max=0.6),
    cf.Blend([MGG(beta=1, c=1, eta=20), GG(sigma=-2, tau=1, eta=9)]),
]


def transform_scores(measure, draws, t=0.0):
    """E exp(−λW) against exp(−Ψ), at slopes that see both the spread and the left tail."""
    mean, variance = np.exp(measure.log_tilted_moment([1, 2], t))
    slopes = np.array([0.1, 0.5, 1.5]) / variance**0.5
    exponent = measure.laplace_exponent(t + slopes) - measure.laplace_exponent(t)
    return z_score(np.exp(exponent - np.outer(draws, slopes)), 1), mean, variance


@pytest.mark.parametrize("t", [0, 5])
@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_total_mass_has_its_laplace_transform(measure, t):
    if measure.laplace_exponent(1e9) - measure.laplace_exponent(t) < 1e-3:
        assert measure.draw_total_mass(t=t, size=100, seed=1).max() == 0
        return
    draws = measure.draw_total_mass(t=t, size=40_000, seed=1)
    scores, _, variance = transform_scores(measure, draws, t)
    assert_within_error(scores)
    assert_rejected(transform_scores(measure, draws + 0.06 * variance**0.5, t)[0])


@pytest.mark.parametrize("eta", [0.5, 1.01, 4, 1000])
def test_total_mass_at_one_half_is_inverse_gaussian(eta):
    draws = GG(sigma=0.5, tau=1, eta=eta).draw_total_mass(size=200_000, seed=2)
    law = stats.invgauss(1 / (2 * eta), scale=2 * eta**2)
    assert stats.kstest(draws, law.cdf).pvalue > LEVEL
    same_moments = stats.gamma(2 * eta, scale=0.5)
    assert eta > 100 or stats.kstest(draws, same_moments.cdf).pvalue < LEVEL


def test_total_mass_with_no_cut_off():
    measure = MGG(beta=0, c=1, eta=2)
    slopes = np.array([1e-8, 0.01, 1])
    draws = measure.draw_total_mass(size=40_000, seed=3)
    with np.errstate(over="ignore"):
        observed = np.exp(-np.outer(draws, slopes))
    assert_within_error(z_score(observed, np.exp(-measure.laplace_exponent(slopes))))


@pytest.mark.parametrize("m", [1, 2, 30])
@pytest.mark.parametrize("measure", MEASURES[-5:] + MEASURES[4:5], ids=repr)
def test_tilted_draws(measure, m):
    t, slopes = 4.0, np.array([0.1, 1.0]) * 4 / m
    observed = np.exp(-np.outer(measure.draw_tilted(m, t, size=50_000, seed=4), slopes))

    def transform(m):
        return np.exp(measure.log_tilted_moment(m, t + slopes) - measure.log_tilted_moment(m, t))

    assert_within_error(z_score(observed, transform(m)))
    assert_rejected(z_score(observed, transform(m + 1)))
