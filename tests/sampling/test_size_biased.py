import math

import mpmath as mp
import numpy as np
import pytest
from scipy import integrate, special, stats
from stats import LEVEL, assert_rejected, assert_within_error, z_between, z_score

import caronfox as cf
from caronfox._core import seeds
from caronfox.sampling.size_biased.arrivals import draw_index, log_inverse_psi
from caronfox.sampling.size_biased.weights import first_atoms

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
MEASURES = [
    MGG(beta=1, c=1, eta=20),
    MGG(beta=0.01, c=0.3, eta=40),
    MGG(beta=0.5, c=3, eta=9, s_min=0.2, s_max=0.6),
    MGG(beta=0, c=2, eta=5),
    MGG(beta=0, c=1, eta=5, s_min=0.4, s_max=0.9),
    GG(sigma=0.5, tau=1, eta=10),
    GG(sigma=0, tau=2, eta=30),
    GG(sigma=-1.5, tau=2, eta=300),
    cf.Blend([MGG(beta=1, c=2, eta=10), GG(sigma=-3, tau=20, eta=1e6)]),
]


@pytest.mark.parametrize(("low", "high"), [(0, 1), (0.2, 0.6), (0.5, 0.5 + 1e-9), (0, 1e-3)])
@pytest.mark.parametrize("start", [-500.0, 0.0, 500.0])
def test_newton_inverts_psi_from_any_start(low, high, start):
    for x in (-1e12, -3000, -20, -0.011, -1e-9, 1e-9, 0.009, 1, 50, 3000):
        with mp.workdps(60):
            a, b = mp.mpf(low), mp.mpf(high)
            log_y = float(mp.log((mp.exp(b * x) - mp.exp(a * x)) / ((b - a) * x)))
        found = log_inverse_psi(log_y, start, float(low), high - low + 0.0)
        assert found == pytest.approx(x, rel=1e-11, abs=1e-11)


def test_newton_agrees_with_lamberts_function():
    for y in (0.01, 0.5, 2, 1e6):
        z = -y * special.lambertw(-math.exp(-1 / y) / y, -1 if y > 1 else 0).real
        assert log_inverse_psi(math.log(y), 0.0, 0.0, 1.0) == pytest.approx(math.log(z), rel=1e-11)


@pytest.mark.parametrize(("low", "width"), [(0.0, 1.0), (0.1, 0.5)])
@pytest.mark.parametrize("x", [-40.0, -7.0, -2.9, 0.0, 4.0])
def test_the_law_of_an_index(low, width, x):
    rng = seeds.stream(1)
    drawn = [draw_index(rng, x, low, width) for _ in range(20_000)]
    s = np.linspace(low, low + width, 20_001)

    def p_value(density):
        mass = integrate.cumulative_trapezoid(density, s, initial=0)
        return stats.kstest(drawn, lambda v: np.interp(v, s, mass / mass[-1])).pvalue

    assert p_value(s * np.exp(s * x)) > LEVEL
    assert p_value(np.exp(s * x)) < LEVEL


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_the_weights_have_the_measures_intensity(measure):
    """So many atoms that those left are all under the least of these thresholds."""
    levels = measure.inverse_tail_intensity([0.5, 3, 10])
    drawn = np.array(
        [
            (first_atoms(measure, 600, seed)[0].weights[:, None] > levels).sum(axis=0)
            for seed in range(400)
        ]
    )
    assert_within_error(z_score(drawn, [0.5, 3, 10]))
    assert_rejected(z_score(drawn, measure.tail_intensity(1.5 * levels) / 1.1))


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_the_mass_left_is_the_tilted_mean_at_a_gamma_time(measure):
    """Ψ(T_n) = ξ_n is Gamma(n), and the mass left is κ(1, T_n)."""
    drawn, log_times = zip(*(first_atoms(measure, 12, seed) for seed in range(400)), strict=True)
    times = np.exp(log_times)
    left = np.exp(measure.log_tilted_moment(1, times))
    np.testing.assert_allclose([atoms.mass_left for atoms in drawn], left, rtol=1e-10)
    assert stats.kstest(measure.laplace_exponent(times), stats.gamma(12).cdf).pvalue > LEVEL
    assert stats.kstest(measure.laplace_exponent(times), stats.gamma(14).cdf).pvalue < LEVEL


def test_the_weights_and_the_mass_left_add_up_to_the_mean_mass():
    measure = MGG(beta=1, c=2, eta=50)
    drawn = [cf.size_biased(measure, 100, seed=seed) for seed in range(1000)]
    assert_within_error(z_score([d.weights.sum() + d.mass_left for d in drawn], 50))
    assert_rejected(z_score([d.weights.sum() for d in drawn], 50))


def test_each_index_goes_with_its_weight():
    """The sum of S w over all atoms has the mean η c ∫ s² β^(s−1) ds."""
    measure = MGG(beta=1, c=1, eta=30, s_min=0, s_max=0.3)
    drawn = [cf.size_biased(measure, 1000, seed=seed) for seed in range(600)]
    assert_within_error(z_score([d.indices @ d.weights for d in drawn], 30 * 0.3**2 / 3))
    assert_rejected(z_score([d.indices[::-1] @ d.weights for d in drawn], 30 * 0.3**2 / 3))


def test_the_order_is_that_of_picking_by_size():
    measure, rng = GG(sigma=-0.5, tau=1, eta=15), np.random.default_rng(1)
    ours = [cf.size_biased(measure, 5, seed=seed).weights for seed in range(1500)]
    pools = [rng.gamma(0.5, size=rng.poisson(30)) for _ in range(1500)]
    picked = [rng.choice(w, 5, replace=False, p=w / w.sum()) for w in pools]
    assert_within_error(z_between(ours, picked))
    assert_rejected(z_between(ours, [w[:5] for w in pools]))


def test_a_huge_blend_still_takes_its_components_in_turn():
    blend = cf.Blend([MGG(beta=1, c=1, eta=2e30), GG(sigma=-1, tau=1, eta=1e30)])
    from_gg = cf.size_biased(blend, 4000, seed=1).indices == -1
    assert_within_error(z_score(from_gg, 0.5))  # Their mean masses are equal.
    assert_rejected(z_score(from_gg, 1 / 3))


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
def test_more_atoms_continue_the_sequence(measure):
    few = cf.size_biased(measure, 10, seed=3)
    more = cf.size_biased(measure, 5e1, seed=few.seed)
    assert np.array_equal(few.weights, more.weights[:10])
    assert np.array_equal(few.indices, more.indices[:10])
    assert more.mass_left < few.mass_left


def test_finitely_many_atoms_run_out():
    drawn = [cf.size_biased(GG(sigma=-2, tau=1, eta=4), 100, seed=seed) for seed in range(500)]
    assert {atoms.mass_left for atoms in drawn} == {0}
    assert_within_error(z_score([len(atoms.weights) for atoms in drawn], 2))
    assert_rejected(z_score([len(atoms.weights) for atoms in drawn], 3))


def test_weights_that_overflow_are_reported():
    with pytest.warns(cf.CaronFoxWarning, match="too large for a floating-point"):
        drawn = cf.size_biased(MGG(beta=0, c=1, eta=1e4), 100_000, seed=1)
    assert np.isinf(drawn.weights[0])
    assert np.isfinite(drawn.weights[100:]).all()
    assert 0 < drawn.mass_left < 1e4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("mgg", 10), "expected a measure"),
        ((MEASURES[0], 0), "atoms must be"),
        ((MEASURES[0], 2.5), "atoms must be"),
        ((MEASURES[0], 1e15), "memory"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(cf.CaronFoxError, match=message):
        cf.size_biased(*arguments)
