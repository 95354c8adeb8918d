"""The tail intensity ρ̄(w), the expected number of weights over w, and its inverse.

A term has ρ̄(w) = η r^σ Γ(−σ, rw) / Γ(1−σ). SciPy's incomplete gamma function takes no negative
shape, and the recurrence that would reach one cancels near σ = 0 and at large rw.
"""

import math

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.types import Array, Floats
from caronfox.measures.terms import NEAR_ZERO, Terms

LOG_RANGE = 746.0
"""A weight whose log is further than this from 0 is 0 or infinite as a float."""


@kernel
def _fraction(a: float, y: float) -> float:
    """Γ(a, y) e^y y^(−a) for y ≥ max(1, a), by Legendre's continued fraction and Lentz's method."""
    b = y + 1 - a
    value, upper, lower = b, b, math.inf
    for k in range(1, 10**8):
        b += 2
        upper, lower = b - k * (k - a) / upper, b - k * (k - a) / lower
        value *= upper / lower
        if abs(upper / lower - 1) < 1e-15:
            break
    return 1 / value


@kernel
def _log_upper_gamma(a: float, log_y: float, at_one: float) -> float:
    """log Γ(a, y) for a > −1. Where a < 1, `at_one` is Γ(a, 1)."""
    y = math.exp(log_y)
    if y > 1e300:
        return -math.inf
    if y >= max(1.0, a):
        return a * log_y - y + math.log(_fraction(a, y))
    if a >= 1:  # The lower function's series, which is under 2/3 of the whole here.
        total, term, k = 1.0, 1.0, 0
        while term > 1e-17 * total:
            k += 1
            term *= y / (a + k)
            total += term
        return math.lgamma(a) + math.log1p(-total * math.exp(a * log_y - y - math.lgamma(a + 1)))
    # Add ∫ t^(a−1) e^(−t) dt from y to 1, term by term. Only the first term can overflow.
    scale = max(0.0, a * log_y)
    size = max(abs(a), NEAR_ZERO)
    first = -math.expm1(size * log_y) / size
    rest = at_one + math.expm1((a + 1) * log_y) / (a + 1)
    power, factor = math.exp((a + 1) * log_y), -1.0
    for k in range(2, 20):
        power *= y
        factor /= -k
        rest += factor * (1 - power) / (a + k)
    return scale + math.log(first + rest * math.exp(-scale))


@kernel
def _log_tail(terms: Terms, at_one: Floats, log_w: float) -> tuple[float, float]:
    """log ρ̄(w), and its slope in log w, which is −w ρ(w) / ρ̄(w)."""
    top, total, falling = -1e300, 0.0, 0.0
    for j in range(len(terms.sigma)):
        sigma, log_rate = terms.sigma[j], math.log(terms.rate[j])
        front = terms.log_eta[j] - math.lgamma(1 - sigma)
        if terms.rate[j] > 0:
            part = front + sigma * log_rate + _log_upper_gamma(-sigma, log_rate + log_w, at_one[j])
        else:
            part = front - sigma * log_w - math.log(sigma)
        if part > top:
            shrink = math.exp(top - part)
            top, total, falling = part, total * shrink, falling * shrink
        total += math.exp(part - top)
        falling += math.exp(front - sigma * log_w - math.exp(log_rate + log_w) - top)
    return top + math.log(total), -falling / total


@kernel
def _invert(terms: Terms, at_one: Floats, log_x: float, log_w: float) -> float:
    """Newton's method from `log_w`, which bisects when a step is wild or gains too little."""
    low, high, last = -LOG_RANGE, LOG_RANGE, math.inf
    while high - low > 1e-15 * max(1.0, abs(log_w)):
        value, slope = _log_tail(terms, at_one, log_w)
        low, high = (log_w, high) if value > log_x else (low, log_w)
        step = (log_x - value) / slope
        if abs(step) < 1e-10 and abs(log_x - value) < 1e-6:
            return log_w + step
        if not (low < log_w + step < high and abs(step) < last / 2):
            step = (low + high) / 2 - log_w
        log_w, last = log_w + step, abs(step)
    return log_w


@kernel
def _fill(terms: Terms, at_one: Floats, inverse: bool, logs: Floats) -> None:
    for j in range(len(at_one)):
        at_one[j] = _fraction(-terms.sigma[j], 1.0) / math.e if terms.sigma[j] > -1 else 0.0
    most, least = _log_tail(terms, at_one, -LOG_RANGE)[0], _log_tail(terms, at_one, LOG_RANGE)[0]
    start = 0.0
    for i in range(len(logs)):
        if not inverse:
            logs[i] = _log_tail(terms, at_one, logs[i])[0]
        elif logs[i] >= most:
            logs[i] = -math.inf
        elif logs[i] <= least:
            logs[i] = math.inf
        else:
            start = logs[i] = _invert(terms, at_one, logs[i], start)


def _apply(terms: Terms, values: Array, inverse: bool) -> Array:
    with np.errstate(divide="ignore"):
        logs = np.log(values.ravel().astype(float))
    _fill(terms, np.empty(len(terms.sigma)), inverse, logs)
    return np.asarray(logs.reshape(values.shape))


def tail(terms: Terms, w: Array) -> Array:
    """ρ̄(w), for w > 0."""
    with np.errstate(over="ignore"):
        return np.asarray(np.exp(_apply(terms, w, inverse=False)))


def inverse_tail(terms: Terms, x: Array) -> Array:
    """The least w with ρ̄(w) ≤ x, for terms that reach `LOG_RANGE`."""
    with np.errstate(over="ignore"):
        return np.asarray(np.exp(_apply(terms, x, inverse=True)))


def graphex(terms: Terms, x: Array, y: Array) -> Array:
    """1 − exp(−2 ρ̄⁻¹(x) ρ̄⁻¹(y)), without the 2 where x = y."""
    with np.errstate(over="ignore", invalid="ignore"):
        product = np.exp(_apply(terms, x, inverse=True) + _apply(terms, y, inverse=True))
        # Beyond the last of finitely many atoms there is no node, even for an infinite partner.
        return np.asarray(np.nan_to_num(-np.expm1(-np.where(x == y, 1, 2) * product)))
