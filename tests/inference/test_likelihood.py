import math
from collections import Counter

import mpmath as mp
import numpy as np
import pytest
from oracles import slow_log_likelihood
from scipy import integrate, special, stats
from stats import assert_rejected, assert_within_error, z_score

import caronfox as cf
from caronfox.inference.conditionals.likelihood import log_likelihood
from caronfox.inference.conditionals.saddle import Histogram
from caronfox.measures.base import terms_of

MGG, GG = cf.MixedGeneralizedGamma, cf.GeneralizedGamma
TINY = [[2], [1, 1], [2, 1, 1], [3, 3], [5, 2, 2, 1]]
"""The degrees of a loop, an edge, a path, a triple edge, and a multigraph with five links."""
# Its untilted weights are far too large for an average over them.
TAILED = cf.ParetoGeneralizedGamma(sigma=0.3, tau=4, tail=2.5, eta=4)
SMALL_MEASURES = [
    MGG(beta=1, c=1, eta=2),
    MGG(beta=0.3, c=0.1, eta=12, s_min=0.2, s_max=0.7),
    GG(sigma=0.8, tau=2, eta=1.5),
    cf.Blend([MGG(beta=2, c=1, eta=1), GG(sigma=-2, tau=5, eta=90)]),
]


def fast(measure, nodes):
    return log_likelihood(terms_of(measure), Histogram(*np.unique(nodes, return_counts=True)))


def unseen_average(measure, shape):
    """E exp(−(S + w*)²) for S ~ Gamma(shape, τ), where the law of w* has a closed form."""
    sigma, tau, eta = measure.sigma, measure.tau, measure.eta

    def given(shape, extra=0.0):
        def integrand(s):
            return math.exp((shape - 1) * math.log(s) - tau * s - (s + extra) ** 2)

        value = integrate.quad(integrand, 0, 12, epsabs=0, epsrel=1e-11)[0]
        return value * math.exp(shape * math.log(tau) - math.lgamma(shape))

    if sigma == 0:  # A gamma.
        return given(shape + eta)
    if sigma < 0:  # A Poisson number of gammas.
        atoms = np.arange(60)
        chances = stats.poisson.pmf(atoms, eta * tau**sigma / -sigma)
        return chances @ [given(shape - k * sigma) for k in atoms]
    assert sigma == 0.5  # An inverse Gaussian.

    def weighted(x):
        exponent = 2 * eta * math.sqrt(tau) - tau * x - eta**2 / x
        return eta / math.sqrt(math.pi * x**3) * math.exp(exponent) * given(shape, x)

    return integrate.quad(weighted, 0, 8, epsabs=0, epsrel=1e-10)[0]


@pytest.mark.parametrize("nodes", TINY, ids=str)
@pytest.mark.parametrize(
    ("sigma", "tau", "eta"), [(-1.5, 2, 9), (0, 0.05, 0.7), (0, 8, 20), (0.5, 0.3, 1.2)]
)
def test_tiny_multigraphs_against_an_integral_over_the_masses(nodes, sigma, tau, eta):
    measure, shapes = GG(sigma=sigma, tau=tau, eta=eta), np.array(nodes) - sigma
    moments = eta * special.gamma(shapes) / special.gamma(1 - sigma) / tau**shapes
    expected = np.log(moments).sum() + math.log(unseen_average(measure, shapes.sum()))
    assert fast(measure, nodes) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("measure", SMALL_MEASURES, ids=repr)
def test_tiny_multigraphs_against_an_average_over_the_weights(measure):
    size = 40_000
    unseen = measure.draw_total_mass(size=size, seed=0)
    for nodes in TINY[:-1]:  # For the last, too few draws have a small mass for a normal error.
        seen = sum(measure.draw_tilted(m, 0, size=size, seed=i + 1) for i, m in enumerate(nodes))
        expected = math.exp(fast(measure, nodes) - measure.log_tilted_moment(nodes, 0).sum())
        assert_within_error(z_score(np.exp(-((seen + unseen) ** 2)), expected))
        assert_rejected(z_score(np.exp(-((seen + unseen) ** 2) / 2), expected))


def partitions(total, largest):
    if not total:
        yield []
    for first in range(min(total, largest), 0, -1):
        yield from ([first, *rest] for rest in partitions(total - first, first))


def chance_of_links(measure, links):
    """The sum of L / links! over all ways to group the ends of the links into nodes."""
    total = 0.0
    for nodes in partitions(2 * links, 2 * links):
        symmetries = math.prod(map(math.factorial, [*nodes, *Counter(nodes).values()]))
        total += math.factorial(2 * links) / symmetries * math.exp(fast(measure, nodes))
    return total / math.factorial(links)


@pytest.mark.parametrize("measure", [*SMALL_MEASURES, TAILED], ids=repr)
def test_all_multigraphs_add_up_to_a_poisson_number_of_links(measure):
    links = np.arange(1, 6)
    expected = [chance_of_links(measure, int(count)) for count in links]
    mass = measure.draw_total_mass(size=40_000, seed=1)[:, None]
    assert_within_error(z_score(stats.poisson.pmf(links, mass**2), expected))
    assert_rejected(z_score(stats.poisson.pmf(links, mass**2 / 2), expected))


def random_histogram(rng):
    """From 3 to a million nodes, with a power law of degrees and gaps of every length."""
    nodes, top = 10 ** rng.uniform(0.5, 6), 10 ** rng.uniform(0.5, 5)
    degrees = np.unique(np.exp(rng.uniform(0, math.log(top), 25)).astype(np.int64))
    return Histogram(degrees, np.ceil(nodes * (degrees / degrees[0]) ** -2.2 / 2).astype(np.int64))


def random_component(rng, family, u):
    rate = u * 10 ** rng.uniform(-6, 1)
    if family == "gg":
        sigma = 1 - 10 ** rng.uniform(-4, 2)
        return GG(sigma=sigma, tau=max(rate, -sigma * u / 30), eta=1)
    c = 10 ** rng.uniform(-12, 8)
    low, high = np.sort(rng.random(2)) if family == "range" else (0, 1)
    return MGG(beta=rate * c, c=c, eta=1, s_min=low, s_max=high)


@pytest.mark.parametrize("families", ["gg", "mgg", "range", "gg gg gg", "mgg gg range"])
def test_against_the_slow_version_over_wide_ranges(families):
    rng = np.random.default_rng(list(families.encode()))
    for _ in range(25):
        histogram = random_histogram(rng)
        u, parts = math.sqrt(2 * histogram.degrees @ histogram.counts), []
        for family in families.split():
            unit = random_component(rng, family, u)
            wanted = math.log(histogram.counts.sum()) + rng.uniform(-2, 1)
            log_eta = wanted - float(terms_of(unit).log_psi(u))
            parts.append(type(unit)(**unit.parameters | {"log_eta": log_eta}))
        measure = cf.Blend(parts)
        expected = slow_log_likelihood(measure, *histogram)
        found = log_likelihood(terms_of(measure), histogram)
        assert found == pytest.approx(expected, abs=1e-6, rel=1e-12), (measure, histogram)


@pytest.mark.parametrize(
    ("sigma", "tau", "log_eta"), [(0.7, 0.01, 6.5), (-400, 9e4, 4578), (1 - 1e-6, 3, 5.0)]
)
def test_a_large_graph_against_mpmath(sigma, tau, log_eta):
    degrees, counts = [1, 2, 3, 9, 250, 251, 4000, 90_000], [70_000, 9000, 800, 60, 2, 1, 1, 1]
    with mp.workdps(30):
        s, eta = mp.mpf(sigma), mp.exp(log_eta)
        shapes = [(m - s, n) for m, n in zip(degrees, counts, strict=True)]
        constant = sum(n * (log_eta + mp.loggamma(a) - mp.loggamma(1 - s)) for a, n in shapes)
        total = sum(a * n for a, n in shapes)

        def exponent(t):
            psi = eta * ((tau + t) ** s - mp.mpf(tau) ** s) / s
            return t * t / 4 - psi + constant - total * mp.log(tau + t)

        u = mp.findroot(lambda t: mp.diff(exponent, t), (1, 1e5), solver="illinois", verify=False)
        area = mp.quad(lambda y: mp.exp(exponent(u + 1j * y) - exponent(u)).real, [0, 3, 6, 14])
        expected = float(exponent(u) + mp.log(area / mp.sqrt(mp.pi)))
    measure = GG(sigma=sigma, tau=tau, log_eta=log_eta)
    found = log_likelihood(terms_of(measure), Histogram(np.array(degrees), np.array(counts)))
    assert found == pytest.approx(expected, abs=1e-6, rel=0)
