"""The special functions against mpmath, from the models' definitions and not their terms."""

import itertools

import mpmath as mp
import numpy as np
import pytest

import caronfox as cf

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
RANGES = [(0, 1), (0.3, 0.7), (0.9, 1), (0, 0.01)]
MIXED = [
    MGG(beta=beta, c=c, eta=3, s_min=low, s_max=high)
    for (beta, c), (low, high) in zip(
        itertools.product([0, 1e-12, 1e-3, 1, 1e12], [1e-12, 0.5, 1e12]), itertools.cycle(RANGES)
    )
] + [MGG(beta=1, c=1, eta=1), MGG(beta=1e-12, c=1e-12, eta=1), MGG(beta=1e12, c=1e12, eta=1)]
PLAIN = [
    GG(sigma=sigma, tau=tau, log_eta=1 - sigma * np.log(tau))
    for sigma in (-999, -3, -1e-9, 0, 1e-9, 0.5, 0.999999)
    for tau in (1e-12, 1, 1e12)
]
PGG = cf.ParetoGeneralizedGamma
TAILED = [
    PGG(sigma=sigma, tau=tau, tail=tail, eta=3)
    for sigma, tau, tail in [(-3, 1e12, 1.01), (0, 1, 2), (0.5, 1e-12, 1.5), (0.999999, 40, 10)]
]
TIMES = [1e-15, 1e-3, 1, 1e7, 3 + 11j, 2000 + 0.5j]


@pytest.fixture(autouse=True)
def _precision():
    with mp.workdps(25):
        yield


def over_s(measure, function):
    cuts = mp.linspace(measure.s_min, measure.s_max, 5)
    scale = max(abs(function(s)) for s in cuts[1:-1])
    total = mp.quad(lambda s: function(s) / scale, cuts, method="gauss-legendre") * scale
    return measure.eta * total / (mp.mpf(measure.s_max) - measure.s_min)


def over_rates(measure, function):
    """The weighted mean of `function` over the GGs that a pGG is made of."""
    odds = [mp.mpf(3) ** (k * (mp.mpf(measure.sigma) - measure.tail)) for k in range(12)]
    parts = (GG(sigma=measure.sigma, tau=measure.tau / 3**k, eta=measure.eta) for k in range(12))
    return mp.fdot(odds, map(function, parts)) / mp.fsum(odds)


@mp.workdps(120)
def psi(measure, t):
    if isinstance(measure, PGG):
        return over_rates(measure, lambda part: psi(part, t))
    if isinstance(measure, GG):
        s, tau, eta = mp.mpf(measure.sigma), mp.mpf(measure.tau), mp.exp(measure.log_eta)
        return eta * (((tau + t) ** s - tau**s) / s if s else mp.log(1 + t / tau))
    low, high = mp.mpf(measure.s_min), mp.mpf(measure.s_max)

    def base(z):
        return z if z in (0, 1) else (z**high - z**low) / ((high - low) * mp.log(z))

    beta = mp.mpf(measure.beta)
    return measure.eta * (base(beta + mp.mpf(measure.c) * t) - base(beta))


def log_kappa(measure, m, t):
    if isinstance(measure, PGG):
        return mp.log(over_rates(measure, lambda part: mp.exp(log_kappa(part, m, t))))
    if isinstance(measure, GG):
        s = mp.mpf(measure.sigma)
        decay = (s - m) * mp.log(mp.mpf(measure.tau) + t)
        return measure.log_eta + mp.loggamma(m - s) - mp.loggamma(1 - s) + decay
    z = measure.beta + mp.mpf(measure.c) * t
    mixed = over_s(measure, lambda s: s * z**s * mp.rf(1 - s, m - 1))
    return mp.log(mixed) + m * mp.log(measure.c / z)


@pytest.mark.parametrize("measure", MIXED + PLAIN + TAILED, ids=repr)
def test_laplace_exponent_and_its_inverse(measure):
    for t in TIMES:
        expected = complex(psi(measure, t))
        assert measure.laplace_exponent(t) == pytest.approx(expected, rel=1e-10, abs=0)
    values = measure.laplace_exponent([1e-15, 1e-3, 1, 1e7]) * 0.999
    back = measure.laplace_exponent(measure.inverse_laplace_exponent(values))
    assert back == pytest.approx(values, rel=1e-9, abs=0)


@pytest.mark.parametrize("measure", MIXED + PLAIN + TAILED, ids=repr)
def test_tilted_moments(measure):
    for m, t in [(1, 1e-3), (1, 1e7), (2, 3 + 11j), (40, 1), (1_000_000, 2000 + 0.5j)]:
        expected = complex(log_kappa(measure, m, t))
        ratio = np.exp(measure.log_tilted_moment(m, t) - expected)
        assert abs(ratio - 1) < 1e-11 + 1e-14 * (abs(expected) + 20 * m + abs(measure.log_eta))


@pytest.mark.parametrize("measure", MIXED, ids=repr)
def test_mgg_density(measure):
    scale = measure.c / (measure.beta or 1)
    for w in (mp.mpf(scale * x) for x in (1e-100, 1e-6, 3)):
        mixed = over_s(measure, lambda s, w=w: s * (measure.c / w) ** s * mp.rgamma(1 - s))
        expected = mixed / w * mp.exp(-measure.beta * w / measure.c)
        assert measure.density(float(w)) == pytest.approx(float(expected), rel=1e-10, abs=0)


def test_gg_density_integrates_to_its_laplace_exponent():
    measure = GG(sigma=-0.7, tau=2, eta=5)
    total = mp.quad(lambda w: -mp.expm1(-3 * w) * float(measure.density(float(w))), [0, 1, 40])
    assert float(total) == pytest.approx(measure.laplace_exponent(3))


def test_a_bounded_exponent_has_no_inverse_past_its_bound():
    inverse = GG(sigma=-1, tau=1, eta=4).inverse_laplace_exponent([0, 2, 5])
    assert inverse == pytest.approx([0, 1, np.inf])


def test_a_blend_adds_its_components():
    parts = [MGG(beta=1, c=2, eta=3), GG(sigma=-2, tau=5, eta=40)]
    blend = cf.Blend(parts).scaled(2)
    assert blend.laplace_exponent(7) == pytest.approx(2 * sum(p.laplace_exponent(7) for p in parts))
    assert blend.density(0.1) == pytest.approx(2 * sum(p.density(0.1) for p in parts))


@pytest.mark.parametrize(
    ("family", "arguments", "cause"),
    [
        (MGG, {"beta": -1, "c": 1, "eta": 1}, "beta must be 0 or more"),
        (MGG, {"beta": 1, "c": np.nan, "eta": 1}, "c must be a finite number"),
        (MGG, {"beta": 1, "c": 1, "eta": 0}, "eta must be above 0"),
        (MGG, {"beta": 1, "c": 1}, "one of eta and log_eta"),
        (MGG, {"beta": 1, "c": 1, "eta": 1, "s_min": 0.5, "s_max": 0.5}, "s_min < s_max"),
        (PGG, {"sigma": 0, "tau": 1, "tail": 1, "eta": 1}, "tail must be above 1"),
        (PGG, {"sigma": 1, "tau": 1, "tail": 2, "eta": 1}, "sigma must be below 1"),
        (GG, {"sigma": 1, "tau": 1, "eta": 1}, "sigma must be below 1"),
        (GG, {"sigma": 0, "tau": "x", "eta": 1}, "tau must be a finite number"),
    ],
)
def test_bad_parameters(family, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        family(**arguments)
