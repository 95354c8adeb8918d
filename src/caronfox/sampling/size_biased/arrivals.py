"""The atoms of one family in size-biased order: the order in which they are first hit.

Times and rates are kept as logs, since β = 0 or a small η takes them far outside a float.
"""

import math
from dataclasses import dataclass

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.random import exponential, log_gamma, uniform
from caronfox._core.types import Array, Floats
from caronfox.measures.terms import NEAR_ZERO


@inline
def _log_psi(x: float, low: float, width: float) -> tuple[float, float]:
    """log ψ(z) and its slope in x = log z, where ψ is the mean of z^s over `width` from `low`."""
    k = width * x
    if abs(k) < 1e-2:  # The series of log((e^k − 1) / k), whose closed form cancels here.
        value = k / 2 + k**2 / 24 - k**4 / 2880
        slope = 0.5 + k / 12 - k**3 / 720
    else:
        gap = -math.expm1(-abs(k))
        value = max(k, 0.0) + math.log(gap / abs(k))
        slope = (1 if k > 0 else gap - 1) / gap - 1 / k
    return low * x + value, low + width * slope


@kernel
def log_inverse_psi(log_y: float, x: float, low: float, width: float) -> float:
    """log ψ⁻¹(y), by Newton's method from `x`. As log ψ is convex in log z, any start will do."""
    for _ in range(1000):
        value, slope = _log_psi(x, low, width)
        x -= (value - log_y) / slope
        if not abs(value - log_y) > 1e-9 or x < -1e300:  # The step just taken squared that error.
            break
    return max(x, -1e300)


@kernel
def draw_index(rng: Array, x: float, low: float, width: float) -> float:
    """A draw of s ∝ s z^s over `width` from `low`, with x = log z. Over a quarter of tries pass."""
    k = width * x
    while True:
        if k < -3:  # (low + width u) e^(ku) is a mixture of gammas of shapes 1 and 2.
            u = exponential(rng) / -k
            if uniform(rng) * (width - k * low) < width:
                u += exponential(rng) / -k
            if u < 1:
                return low + width * u
        else:
            u = uniform(rng)
            if abs(k) > NEAR_ZERO:
                u = 1 + math.log1p(u * math.expm1(-k)) / k
            s = low + width * u
            if uniform(rng) * (low + width) < s:
                return min(s, 1 - 2.0**-53)


@inline
def _log_add(a: float, b: float) -> float:
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))


@kernel
def _fill_mixed(
    rng: Array, log_eta: float, log_beta: float, log_c: float, low: float, width: float, out: Floats
) -> None:
    tilted = log_beta > -math.inf
    x = log_beta if tilted else 0.0
    at_beta, slope = _log_psi(x, low, width)
    xi = 0.0
    for j in range(out.shape[1]):
        xi += exponential(rng)
        log_step = math.log(xi) - log_eta
        x = log_inverse_psi(_log_add(log_step, at_beta) if tilted else log_step, x, low, width)
        if not tilted:
            log_time = x
        elif log_step - at_beta < -17:  # T = z − β cancels, but ψ is straight this close to β.
            log_time = log_beta + log_step - at_beta - math.log(slope)
        else:
            log_time = x + math.log(-math.expm1(log_beta - x))
        s = draw_index(rng, x, low, width)
        out[0, j], out[1, j], out[2, j] = log_time - log_c, s, log_c + log_gamma(rng, 1 - s) - x


@kernel
def _fill_single(rng: Array, log_eta: float, sigma: float, log_rate: float, out: Floats) -> int:
    size = max(abs(sigma), NEAR_ZERO)
    xi = 0.0
    for j in range(out.shape[1]):
        xi += exponential(rng)
        log_step = math.log(size * xi) - log_eta - sigma * log_rate
        if sigma >= 0:
            growth = _log_add(0.0, log_step) / size
        elif log_step < 0:
            growth = -math.log1p(-math.exp(log_step)) / size
        else:
            return j
        x = log_rate + growth
        out[0, j], out[1, j] = x + math.log(-math.expm1(-growth)), sigma
        out[2, j] = log_gamma(rng, 1 - sigma) - x
    return int(out.shape[1])


@dataclass(frozen=True)
class Mixed:
    """The mGG, by Proposition 1 of the paper. With ξ_j the points of a unit Poisson process,

    z_j = β + T_j = ψ⁻¹(ξ_j / η + ψ(β)),    S_j ∝ s z_j^s,    W_j ~ c Gamma(1 − S_j, rate z_j).
    """

    log_eta: float
    log_beta: float
    log_c: float
    low: float
    width: float

    def first(self, rng: Array, atoms: int) -> Floats:
        """Three rows: the logs of the times T_j / c, the indices, and the logs of the weights."""
        out = np.empty((3, atoms))
        _fill_mixed(rng, self.log_eta, self.log_beta, self.log_c, self.low, self.width, out)
        return out

    def log_mass_left(self, log_time: float) -> float:
        """log κ(1, t) = log η c ψ′(β + ct)."""
        x = float(np.logaddexp(self.log_beta, self.log_c + log_time))
        value, slope = _log_psi(x, self.low, self.width)
        return self.log_eta + self.log_c + (value - x) + math.log(slope)


@dataclass(frozen=True)
class Single:
    """The GG: z_j^σ = τ^σ + σ ξ_j / η and W_j ~ Gamma(1 − σ, rate z_j). It runs out if σ < 0."""

    log_eta: float
    sigma: float
    log_rate: float

    def first(self, rng: Array, atoms: int) -> Floats:
        """Three rows: the logs of the times z_j − τ, the indices, and the logs of the weights."""
        out = np.empty((3, atoms))
        return out[:, : _fill_single(rng, self.log_eta, self.sigma, self.log_rate, out)]

    def log_mass_left(self, log_time: float) -> float:
        """log κ(1, t) = log η (τ + t)^(σ−1)."""
        return self.log_eta + (self.sigma - 1) * float(np.logaddexp(self.log_rate, log_time))
