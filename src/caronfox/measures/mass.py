"""Exact draws of a measure's total mass, term by term."""

import math

from caronfox._core.jit import inline, kernel
from caronfox._core.random import exponential, gamma, normal, poisson, uniform
from caronfox._core.types import Array, Floats
from caronfox.measures.terms import Terms

_CERTAIN = 1e18  # With more atoms than this, the mass has a relative spread under 1e-9.
_FLAT = 0.16  # Under this precision, a uniform is a closer envelope than a half-normal.
_LEAST_DROP = 0.7  # The flat envelope reaches to where the density has halved.


@kernel
def _log_zeta(alpha: float, u: float) -> float:
    """The log of Zolotarev's function sinc(αu)^α sinc((1−α)u)^(1−α) / sinc(u)."""
    a = min(alpha, 1 - alpha)
    small = math.log(math.sin(a * u) / (a * math.sin(u)))
    large = math.log1p(-2 * math.sin(a * u / 2) ** 2 - math.sin(a * u) / math.tan(u))
    return a * small + (1 - a) * (large - math.log1p(-a))


@inline
def _excess(alpha: float, d: float) -> float:
    """h(1 + d) − 1, for the convex h(x) = (1−α) x + α x^(−(1−α)/α), which is least at 1."""
    return (1 - alpha) * d + alpha * math.expm1((alpha - 1) / alpha * math.log1p(d))


@kernel
def _tilted_stable(rng: Array, alpha: float, size: float) -> float:
    """The variable with Laplace exponent Λ ((1 + t)^α − 1), where Λ = `size` is at least 2.

    By Zolotarev's representation it is α Λ ζ(u) x^(−(1−α)/α), where (u, x) has a density
    ∝ ζ(u) exp(−Λ ζ(u) h(x)) on (0, π) × (0, ∞). As log ζ ≥ α (1−α) u²/2 and h ≥ 1, that density
    is under a half-normal in u times the log-concave exp(−Λ h(x)), at a cost bounded in Λ and α.
    """
    precision = (size - 1) * alpha * (1 - alpha)
    if precision < _FLAT:
        precision = 0.0
    # The envelope in d = x − 1 is flat from −left to right, and follows the chords beyond.
    right = math.sqrt(2 * alpha / (size * (1 - alpha)))
    left = min(right, 1.0)
    while size * _excess(alpha, right) < _LEAST_DROP:
        right *= 2
    drop_right = size * _excess(alpha, right)
    drop_left = size * _excess(alpha, -left) if left < 1 else math.inf
    tail_right = math.exp(-drop_right) * right / drop_right
    tail_left = math.exp(-drop_left) * left / drop_left
    while True:
        u = abs(normal(rng)) / math.sqrt(precision) if precision else math.pi * uniform(rng)
        d = uniform(rng) * (left + right + tail_right + tail_left) - left
        drop = 0.0
        if d > right + tail_right:
            drop = drop_left + exponential(rng)
            d = -left * drop / drop_left
        elif d > right:
            drop = drop_right + exponential(rng)
            d = right * drop / drop_right
        if 0 < u < math.pi and d > -1:
            log_zeta = _log_zeta(alpha, u)
            above = math.expm1(log_zeta)
            target = log_zeta - size * (above + (1 + above) * _excess(alpha, d))
            if target + precision * u * u / 2 + drop > -exponential(rng):
                return alpha * size * math.exp(log_zeta + (alpha - 1) / alpha * math.log1p(d))


@kernel
def _log_stable(rng: Array, alpha: float, log_scale: float) -> float:
    """The log of the variable with Laplace exponent exp(`log_scale`) t^α, by Kanter's formula."""
    inner = log_scale + _log_zeta(alpha, math.pi * uniform(rng))
    inner += (1 - alpha) * math.log((1 - alpha) / exponential(rng))
    return math.log(alpha) + inner / alpha


@kernel
def _term_mass(rng: Array, log_eta: float, sigma: float, rate: float) -> float:
    shape = math.exp(log_eta + sigma * math.log(rate))  # The mean is shape / rate.
    if shape > _CERTAIN * (1 - sigma):
        return shape / rate
    if abs(sigma) < 1e-15 or shape > _CERTAIN * -sigma > 0:
        return gamma(rng, shape) / rate
    if sigma < 0:
        atoms = poisson(rng, shape / -sigma)
        return gamma(rng, atoms * -sigma) / rate if atoms else 0.0
    if shape >= 2 * sigma:
        return _tilted_stable(rng, sigma, shape / sigma) / rate
    while True:
        mass = math.exp(_log_stable(rng, sigma, log_eta - math.log(sigma)))
        if rate == 0 or rate * mass < exponential(rng):
            return mass


@kernel
def total_mass(rng: Array, terms: Terms) -> float:
    """The sum of all the weights, whose Laplace transform is exp(−Ψ)."""
    mass = 0.0
    for j in range(len(terms.sigma)):
        mass += _term_mass(rng, terms.log_eta[j], terms.sigma[j], terms.rate[j])
    return mass


@kernel
def fill_total_mass(rng: Array, terms: Terms, out: Floats) -> None:
    """Fill `out` with independent draws of `total_mass`."""
    for i in range(len(out)):
        out[i] = total_mass(rng, terms)
