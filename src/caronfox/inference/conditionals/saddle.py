"""The real root of F′, and the saddle-point value of the likelihood, for F as in `likelihood`."""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel, vector
from caronfox._core.types import Array, Floats, Ints
from caronfox.measures.terms import NEAR_ZERO, Terms

ROOT_TOLERANCE = 0.1  # In widths of the integrand. The integral is exact on a line this near.
_SMOOTH_SHARE = 0.02  # This share of a screen's tolerance leaves errors under 1e-6 in log L.
_MOST_STEPS = 200  # Of Newton's method.
_LONGEST_PERIOD = 1e4  # A measure that needs a finer trapezoid rule is too far from the data.
_LONGEST_RECURRENCE = 200  # Across a wider gap between degrees, `lgamma` is faster.
_LOG_NIL = -300  # A share under this is 0, which keeps slow subnormal floats out.
_LOG_ROOT_TAU = 0.9189385332046728  # log √(2π)


class Histogram(NamedTuple):
    """`counts[k]` nodes have the multigraph degree `degrees[k]`, which rises with k."""

    degrees: Ints
    counts: Ints


_PART = [
    ("log_z", float),  # log z, for z = r + u.
    ("top", float),  # The log of the largest η z^σ among the part's terms.
    # For the degree m at hand:
    ("log_scale", float),  # log κ(m, u) is this plus the log of `total`.
    ("total", float),  # Σ rising · tilt.
    ("first_moment", float),  # E w, for a node of this part,
    ("second_moment", float),  # and E w².
    # At t = u + iy:
    ("ratio", complex),  # z / (r + t).
    ("power", complex),  # `ratio` to the power m.
]
_ROOT = [
    ("u", float),  # Where F′ is about 0.
    ("step", float),  # The trapezoid rule's, in y.
]
_PART_RECORD, _ROOT_RECORD = (
    np.dtype((np.record, fields), align=True) for fields in (_PART, _ROOT)
)


class Work(NamedTuple):
    """Scratch space for K degrees, J terms and P parts, which describes the last root found.

    A node of degree m_k belongs to term j of part p with the probability
    `share[k, p] * rising[k, j] * tilt[j]`, and then has a Gamma(m_k − σ_j, r_j + u) weight.
    """

    rising: Floats
    """(K, J): Γ(m−σ)/Γ(1−σ), over the same for the first term of its part."""
    log_rising: Floats
    """(K, P): the log of that divisor."""
    tilt: Floats
    """(J,): η (r + u)^σ, over the largest in its part."""
    share: Floats
    """(K, P): the part's exp(`log_scale`), over κ(m, u)."""
    real: Floats
    """(J,): the real part of η (r + t)^σ, on the scale of `tilt`."""
    imaginary: Floats
    parts: Array
    """P records of `_PART`."""
    root: Array
    """One record of `_ROOT`."""


def workspace(histogram: Histogram, terms: Terms) -> Work:
    """Room to evaluate measures shaped like `terms` on `histogram`."""
    k, j, p = len(histogram.degrees), terms.sigma.shape[-1], len(terms.starts) - 1
    floats = map(np.empty, ((k, j), (k, p), j, (k, p), j, j))
    return Work._make([*floats, np.empty(p, _PART_RECORD), np.empty(1, _ROOT_RECORD)])


@kernel
def lgamma(x: float) -> float:
    """log Γ(x) by Stirling's series. The C library's writes to a global, which stalls threads."""
    shift = 1.0
    while x < 16:
        shift *= x
        x += 1
    y = 1 / (x * x)
    series = (1 / 12 - y * (1 / 360 - y * (1 / 1260 - y * (1 / 1680 - y / 1188)))) / x
    value = (x - 0.5) * math.log(x) - x + _LOG_ROOT_TAU + series
    return value if shift == 1 else value - math.log(shift)


@kernel
def _tabulate(terms: Terms, degrees: Ints, work: Work) -> None:
    """Fill `rising` and `log_rising`, which do not depend on t."""
    for p in range(len(terms.starts) - 1):
        first, stop = terms.starts[p], terms.starts[p + 1]
        sigma = terms.sigma[first:stop]
        lowest = lgamma(1 - sigma[0])
        same = p > 0 and sigma[0] == terms.sigma[terms.starts[p - 1]]  # As in a Pareto tail.
        for k in range(len(degrees)):
            m, row = degrees[k], work.rising[k, first:stop]
            if same:
                work.log_rising[k, p] = work.log_rising[k, p - 1]
            else:
                work.log_rising[k, p] = lgamma(m - sigma[0]) - lowest
            last = degrees[k - 1] if k else 1
            if len(row) == 1:
                row[0] = 1.0
            elif m - last > _LONGEST_RECURRENCE:
                for j in range(len(row)):
                    own = lgamma(m - sigma[j]) - lgamma(1 - sigma[j])
                    row[j] = math.exp(own - work.log_rising[k, p])
            else:
                above = work.rising[k - 1, first:stop]
                for j in range(len(row)):
                    row[j] = above[j] if k else 1.0
                for step in range(last, m):
                    scale = 1 / (step - sigma[0])
                    for j in range(len(row)):
                        row[j] *= (step - sigma[j]) * scale


@vector
def index_moments(row: Floats, tilt: Floats, sigma: Floats) -> tuple[float, float, float]:
    """Σ row · tilt · σ^n, for n = 0, 1 and 2."""
    total = first = second = 0.0
    for j in range(len(row)):
        odds = row[j] * tilt[j]
        total += odds
        first += odds * sigma[j]
        second += odds * sigma[j] * sigma[j]
    return total, first, second


@kernel
def _at(terms: Terms, histogram: Histogram, u: float, work: Work) -> tuple[float, float, float]:
    """F(u), F′(u) and F″(u). Fills `tilt` and `share`."""
    value, slope, curvature = u * u / 4, u / 2, 0.5
    parts = len(work.parts)
    for p in range(parts):
        part, first, stop = work.parts[p], terms.starts[p], terms.starts[p + 1]
        rate = terms.rate[first]
        z = rate + u
        part.log_z, part.top = math.log(z), -math.inf
        log_rate, growth = math.log(rate), math.log1p(u / rate)
        for j in range(first, stop):
            part.top = max(part.top, terms.log_eta[j] + terms.sigma[j] * part.log_z)
        scale = math.exp(part.top)
        for j in range(first, stop):
            sigma = terms.sigma[j]
            work.tilt[j] = math.exp(terms.log_eta[j] + sigma * part.log_z - part.top)
            size = work.tilt[j] * scale
            slope -= size / z
            curvature += size * (1 - sigma) / (z * z)
            if sigma < 0:
                size = math.exp(terms.log_eta[j] + sigma * log_rate)
            index = max(abs(sigma), NEAR_ZERO)
            value += size * math.expm1(-index * growth) / index
    for k in range(len(histogram.degrees)):
        m, n = histogram.degrees[k], histogram.counts[k]
        largest = -math.inf
        for p in range(parts):
            part, first, stop = work.parts[p], terms.starts[p], terms.starts[p + 1]
            if stop - first == 1:
                part.total, sigma, spread = 1.0, terms.sigma[first], 0.0
            else:
                part.total, one, two = index_moments(
                    work.rising[k, first:stop], work.tilt[first:stop], terms.sigma[first:stop]
                )
                sigma = one / part.total
                spread = two / part.total - sigma * sigma
            scale = 1 / (terms.rate[first] + u)
            part.first_moment = (m - sigma) * scale
            part.second_moment = part.first_moment**2 + (m - sigma + spread) * scale * scale
            part.log_scale = work.log_rising[k, p] + part.top - m * part.log_z
            largest = max(largest, part.log_scale)
        total = mean = square = 0.0
        for p in range(parts):
            part = work.parts[p]
            gap = part.log_scale - largest
            work.share[k, p] = 1.0 if gap == 0 else 0.0 if gap < _LOG_NIL else math.exp(gap)
            odds = work.share[k, p] * part.total
            total += odds
            mean += odds * part.first_moment
            square += odds * part.second_moment
        scale = 1 / total
        for p in range(parts):
            work.share[k, p] *= scale
        value += n * (largest + math.log(total))
        slope -= n * mean * scale
        curvature += n * (square - mean * mean * scale) * scale
    return value, slope, curvature


@inline
def rough_root(histogram: Histogram) -> float:
    """2√links, near which the root lies for any measure that suits the graph."""
    ends = 0.0
    for k in range(len(histogram.degrees)):
        ends += histogram.degrees[k] * histogram.counts[k]
    return math.sqrt(2 * ends)


@kernel
def _saddle_from(
    u: float, terms: Terms, histogram: Histogram, tolerance: float, work: Work
) -> tuple[float, float]:
    """`saddle`, by Newton's method from this u."""
    _tabulate(terms, histogram.degrees, work)
    low, high = 0.0, math.inf
    for _ in range(_MOST_STEPS):
        value, slope, curvature = _at(terms, histogram, u, work)
        if not math.isfinite(value + slope + curvature):
            break
        if slope * slope < tolerance * tolerance * curvature:
            # The rule adds up the density of W at this period, so it has to clear the tails:
            # ten sds of the bulk, and then the reach of the widest gamma weight, to about e^−30.
            tail = 0.0
            for j in range(len(terms.sigma)):
                tail = max(tail, (30 + 3 * max(0.0, -terms.sigma[j])) / (terms.rate[j] + u))
            period = 10 * math.sqrt(max(1.0, curvature)) + tail
            if period > _LONGEST_PERIOD:
                break
            work.root[0].u, work.root[0].step = u, 2 * math.pi / period
            return value - slope * slope / (2 * curvature) - math.log(2 * curvature) / 2, value
        low, high = (u, high) if slope < 0 else (low, u)
        u -= slope / curvature
        if not low < u < high:
            u = max(high / 4, (low + high) / 2 if low else 0.0)
    return -math.inf, -math.inf


@kernel
def saddle(terms: Terms, histogram: Histogram, tolerance: float, work: Work) -> tuple[float, float]:
    """Find the root of F′ to within `tolerance` times the integrand's width.

    Returns the saddle-point value of log L, and F(u). Both are −∞ for a measure so far from
    the data that there is no root within reach.
    """
    return _saddle_from(rough_root(histogram), terms, histogram, tolerance, work)


@inline
def screening_tolerance(histogram: Histogram) -> float:
    """F is quadratic to about |step|³/u, so a rough value for a large graph needs no close root."""
    return float((rough_root(histogram) / 20) ** (1 / 3))


@inline
def one_of(batch: Terms, i: int) -> Terms:
    """Measure i of a batch."""
    return Terms(batch.log_eta[i], batch.sigma[i], batch.rate[i], batch.starts)


@kernel
def _add_saddles(batch: Terms, histogram: Histogram, smooth: bool, work: Work, out: Floats) -> None:
    tolerance = screening_tolerance(histogram) * (_SMOOTH_SHARE if smooth else 1.0)
    u = rough_root(histogram)
    for i in range(len(out)):
        if out[i] > -math.inf:
            value, _ = _saddle_from(u, one_of(batch, i), histogram, tolerance, work)
            out[i] += value
            # The points of a stencil are so close that the root of one nearly serves the next.
            u = work.root[0].u if smooth and value > -math.inf else rough_root(histogram)


def approximate_log_posterior(
    batch: Terms, log_prior: Floats, histogram: Histogram, *, smooth: bool = True
) -> Floats:
    """The log prior plus the saddle-point log L, for a batch: enough to search for a mode.

    Unless it is to be `smooth`, for finite differences, it is as rough as a Metropolis screen.
    """
    out = log_prior.copy()
    _add_saddles(batch, histogram, smooth, workspace(histogram, batch), out)
    return out
