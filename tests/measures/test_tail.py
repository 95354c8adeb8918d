import mpmath as mp
import numpy as np
import pytest
from stats import assert_rejected, assert_within_error, z_score

import caronfox as cf

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
MEASURES = [
    *(GG(sigma=s, tau=2.5, eta=7) for s in (-3.3, -1, -0.4, -1e-9, 0, 1e-9, 0.5, 1 - 1e-6)),
    GG(sigma=-300, tau=900, log_eta=2050),
    MGG(beta=1, c=1, eta=10),
    MGG(beta=0.002, c=0.00018, eta=1.72e6),
    MGG(beta=0.5, c=3, eta=4, s_min=0.2, s_max=0.6),
    MGG(beta=0, c=2, eta=3),
    cf.ParetoGeneralizedGamma(sigma=0.3, tau=40, tail=1.5, eta=7),
]


def exact_tail(measure, w):
    w, eta = mp.mpf(w), mp.exp(measure.log_eta)

    def term(sigma, rate):
        sigma = mp.mpf(sigma)
        integral = rate**sigma * mp.gammainc(-sigma, rate * w) if rate else w**-sigma / sigma
        return integral * mp.rgamma(1 - sigma)

    if isinstance(measure, GG):
        return eta * term(measure.sigma, mp.mpf(measure.tau))
    if isinstance(measure, cf.ParetoGeneralizedGamma):
        odds = [mp.mpf(3) ** (k * (measure.sigma - measure.tail)) for k in range(12)]
        terms = [term(measure.sigma, mp.mpf(measure.tau) / 3**k) for k in range(12)]
        return eta * mp.fdot(odds, terms) / mp.fsum(odds)
    low, high, c = measure.s_min, measure.s_max, mp.mpf(measure.c)

    def integrand(s):
        return s * c**s * term(s, measure.beta / c)

    # Far from 1, w^−s piles up at one end. The quadrature's tolerance is absolute, so rescale.
    cuts = [0, 0.01, 0.1, 0.9, 0.99, 1] if abs(mp.log(w)) > 30 else [0, 1]
    cuts = [low + (high - low) * cut for cut in cuts]
    scale = max(integrand(low + 1e-3), integrand(high - 1e-3))
    total = mp.quad(lambda s: integrand(s) / scale, cuts, method="gauss-legendre", maxdegree=4)
    return eta * scale * total / (high - low)


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_the_tail_and_its_inverse_against_mpmath(measure):
    w = np.array([1e-250, 1e-9, 0.05, 0.33, 0.41, 1.1, 3.0])
    if getattr(measure, "beta", 1) == 0:
        w = np.append(w, [1e20, 1e300])
    with mp.workdps(20):
        exact = np.array([float(exact_tail(measure, value)) for value in w])
    np.testing.assert_allclose(measure.tail_intensity(w), exact, rtol=1e-10)
    # Where ρ̄ is flat or underflows, a float of it no longer says what w was.
    telling = (exact > 1e-300) & (exact < measure.tail_intensity(w / 2) * (1 - 1e-4))
    assert telling.any()
    np.testing.assert_allclose(
        measure.inverse_tail_intensity(exact[telling]), w[telling], rtol=1e-7
    )


def test_the_slow_tail_of_the_mgg():
    """ρ̄(w) w log²w tends to η c, so slowly that it is still 0.1% off at the least float."""
    w = np.array([1e-10, 1e-100, 1e-300])
    miss = np.abs(MGG(beta=1, c=1, eta=1).tail_intensity(w) * w * np.log(w) ** 2 - 1)
    assert np.all(np.diff(miss) < 0)
    assert 1e-3 < miss[-1] < 1e-2


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_the_inverse_over_the_whole_range(measure):
    x = np.random.default_rng(0).permutation(np.geomspace(1e-290, 1e290, 300))
    w = measure.inverse_tail_intensity(x)
    assert np.all(w[np.argsort(x)][1:] <= w[np.argsort(x)][:-1])
    inside = (w > 1e-300) & np.isfinite(w)
    assert inside.sum() > 10
    np.testing.assert_allclose(measure.tail_intensity(w[inside]), x[inside], rtol=1e-9)


def test_the_ends_of_the_inverse():
    finite = GG(sigma=-2, tau=1, eta=10)  # It has 5 atoms on average.
    assert finite.inverse_tail_intensity(0) == np.inf
    assert finite.inverse_tail_intensity(4.999) > 0
    assert finite.inverse_tail_intensity(5.001) == 0
    assert finite.graphex(0, [1, 6]).tolist() == [1, 0]
    assert finite.tail_intensity(1e300) == 0


def test_a_blend_adds_its_tails():
    parts, w = [MEASURES[0], MEASURES[9]], np.array([[1e-3, 1], [2, 5]])
    total = cf.Blend(parts).tail_intensity(w)
    np.testing.assert_allclose(total, sum(part.tail_intensity(w) for part in parts))
    np.testing.assert_allclose(cf.Blend(parts).inverse_tail_intensity(total), w)


def test_the_graphex_of_a_measure_with_a_known_inverse():
    measure = GG(sigma=-1, tau=2, eta=10)  # ρ̄(w) = 5 exp(−2w)
    x = np.array([0.5, 1, 4])
    w = np.log(5 / x) / 2
    expected = -np.expm1(-np.outer(w, w) * (2 - np.eye(3)))
    np.testing.assert_allclose(measure.graphex(x[:, None], x), expected)


def test_the_graphex_process_has_the_expected_size():
    measure, rng = GG(sigma=-0.4, tau=1, eta=6), np.random.default_rng(1)
    right, wrong = [], []
    for _ in range(600):
        marks = rng.uniform(0, 16, rng.poisson(16))  # ρ̄ never passes 15.
        chance, coins = measure.graphex(marks[:, None], marks), rng.random((len(marks),) * 2)
        right.append(np.triu(coins < chance).sum())
        wrong.append(np.triu(coins < 1 - np.sqrt(1 - chance)).sum())  # A rate of w_i w_j.
    expected = cf.expect(measure, loops=True).edges
    assert_within_error(z_score(right, expected))
    assert_rejected(z_score(wrong, expected))


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("tail_intensity", [0], "w must be"),
        ("tail_intensity", [1 + 1j], "w must be real"),
        ("inverse_tail_intensity", [-1], "x must be"),
        ("graphex", [1, np.nan], "y must be"),
        ("graphex", [[1, 2], [1, 2, 3]], "do not broadcast"),
    ],
)
def test_bad_input(method, arguments, message):
    with pytest.raises(cf.CaronFoxError, match=message):
        getattr(MEASURES[0], method)(*arguments)
