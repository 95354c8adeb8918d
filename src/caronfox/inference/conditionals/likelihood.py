"""The likelihood of a degree histogram, with every weight integrated out.

With n_k nodes of multigraph degree m_k, and t = u + iy for any u > 0,

    L = 1/(2√π) ∫ exp F(t) dy,        F(t) = t²/4 − Ψ(t) + Σ n_k log κ(m_k, t).

At the real root u of F′ the integrand is nearly Gaussian, and the trapezoid rule is good to 1e-9.
The cost depends on the number of distinct degrees, not on the size of the graph.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel, vector
from caronfox._core.types import Array, Floats, Ints
from caronfox.measures.terms import Terms

ROOT_TOLERANCE = 0.1
Y_MAX = 10.0  # The integrand is under exp(F(u) − y²/4).
NEGLIGIBLE = 1e-11
_LONGEST_RECURRENCE = 200


class Histogram(NamedTuple):
    """`counts[k]` nodes have the multigraph degree `degrees[k]`, which rises with k."""

    degrees: Ints
    counts: Ints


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
    by_part: Floats
    """(6, P): for `_at`."""
    rotation: Floats
    """(2, J): for `transform`."""
    power: Array
    """(2, P), complex: for `transform`."""
    root: Floats
    """u, F″(u) and the trapezoid rule's step."""


def workspace(histogram: Histogram, terms: Terms) -> Work:
    """Room to evaluate measures shaped like `terms` on `histogram`."""
    k, j, p = len(histogram.degrees), terms.sigma.shape[-1], len(terms.starts) - 1
    shapes = ((k, j), (k, p), j, (k, p), (6, p), (2, j))
    rising, log_rising, tilt, share, by_part, rotation = map(np.empty, shapes)
    power = np.empty((2, p), complex)
    return Work(rising, log_rising, tilt, share, by_part, rotation, power, np.empty(3))


@kernel
def lgamma(x: float) -> float:
    """log Γ(x) by Stirling's series. The C library's writes to a global, which stalls threads."""
    shift = 1.0
    while x < 16:
        shift *= x
        x += 1
    y = 1 / (x * x)
    series = (1 / 12 - y * (1 / 360 - y * (1 / 1260 - y * (1 / 1680 - y / 1188)))) / x
    value = (x - 0.5) * math.log(x) - x + 0.9189385332046728 + series
    return value if shift == 1 else value - math.log(shift)


@kernel
def _tabulate(terms: Terms, degrees: Ints, work: Work) -> None:
    """Fill `rising` and `log_rising`, which do not depend on t."""
    for p in range(len(terms.starts) - 1):
        first, stop = terms.starts[p], terms.starts[p + 1]
        sigma = terms.sigma[first:stop]
        lowest = lgamma(1 - sigma[0])
        for k in range(len(degrees)):
            m, row = degrees[k], work.rising[k, first:stop]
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
    parts, table = len(terms.starts) - 1, work.by_part
    log_z, top, log_scale, totals = table[0], table[1], table[2], table[3]
    means, squares = table[4], table[5]
    for p in range(parts):
        first, stop = terms.starts[p], terms.starts[p + 1]
        rate = terms.rate[first]
        z = rate + u
        log_z[p], top[p] = math.log(z), -math.inf
        log_rate, growth = math.log(rate), math.log1p(u / rate)
        for j in range(first, stop):
            top[p] = max(top[p], terms.log_eta[j] + terms.sigma[j] * log_z[p])
        scale = math.exp(top[p])
        for j in range(first, stop):
            sigma = terms.sigma[j]
            work.tilt[j] = math.exp(terms.log_eta[j] + sigma * log_z[p] - top[p])
            size = work.tilt[j] * scale
            slope -= size / z
            curvature += size * (1 - sigma) / (z * z)
            if sigma < 0:
                size = math.exp(terms.log_eta[j] + sigma * log_rate)
            index = max(abs(sigma), 1e-100)
            value += size * math.expm1(-index * growth) / index
    for k in range(len(histogram.degrees)):
        m, n = histogram.degrees[k], histogram.counts[k]
        largest = -math.inf
        for p in range(parts):
            first, stop = terms.starts[p], terms.starts[p + 1]
            if stop - first == 1:
                totals[p], sigma, spread = 1.0, terms.sigma[first], 0.0
            else:
                totals[p], one, two = index_moments(
                    work.rising[k, first:stop], work.tilt[first:stop], terms.sigma[first:stop]
                )
                sigma = one / totals[p]
                spread = two / totals[p] - sigma * sigma
            scale = 1 / (terms.rate[first] + u)
            means[p] = (m - sigma) * scale
            squares[p] = means[p] ** 2 + (m - sigma + spread) * scale * scale
            log_scale[p] = work.log_rising[k, p] + top[p] - m * log_z[p]
            largest = max(largest, log_scale[p])
        total = mean = square = 0.0
        for p in range(parts):
            gap = log_scale[p] - largest
            work.share[k, p] = 1.0 if gap == 0 else (0.0 if gap < -300 else math.exp(gap))
            odds = work.share[k, p] * totals[p]
            total += odds
            mean += odds * means[p]
            square += odds * squares[p]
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
def saddle(terms: Terms, histogram: Histogram, tolerance: float, work: Work) -> tuple[float, float]:
    """Find the root of F′ to within `tolerance` times the integrand's width.

    Returns the saddle-point value of log L, and F(u). Both are −∞ for a measure so far from
    the data that there is no root within reach.
    """
    _tabulate(terms, histogram.degrees, work)
    u, low, high = rough_root(histogram), 0.0, math.inf
    for _ in range(200):
        value, slope, curvature = _at(terms, histogram, u, work)
        if not math.isfinite(value + slope + curvature):
            break
        if slope * slope < tolerance * tolerance * curvature:
            # The rule adds up the density of W at this period, so it has to clear the tails.
            tail = 0.0
            for j in range(len(terms.sigma)):
                tail = max(tail, (30 + 3 * max(0.0, -terms.sigma[j])) / (terms.rate[j] + u))
            period = 10 * math.sqrt(max(1.0, curvature)) + tail
            if period > 1e4:
                break
            work.root[0], work.root[1], work.root[2] = u, curvature, 2 * math.pi / period
            return value - slope * slope / (2 * curvature) - math.log(2 * curvature) / 2, value
        low, high = (u, high) if slope < 0 else (low, u)
        u -= slope / curvature
        if not low < u < high:
            u = max(high / 4, (low + high) / 2 if low else 0.0)
    return -math.inf, -math.inf


@inline
def raised(base: complex, exponent: int) -> complex:
    """A whole power, by squaring."""
    result = base if exponent & 1 else 1 + 0j
    while exponent > 1:
        base *= base
        exponent >>= 1
        if exponent & 1:
            result *= base
    return result


@vector
def _dot(row: Floats, real: Floats, imaginary: Floats) -> complex:
    x = y = 0.0
    for j in range(len(row)):
        x += row[j] * real[j]
        y += row[j] * imaginary[j]
    return complex(x, y)


@kernel
def rotate(terms: Terms, y: float, work: Work) -> complex:
    """Set `rotation` to `tilt` times (z_t / z_u)^σ, and return Ψ(u) − Ψ(t), at t = u + iy."""
    difference = 0j
    for p in range(len(terms.starts) - 1):
        z = terms.rate[terms.starts[p]] + work.root[0]
        stretch, angle = math.log1p((y / z) ** 2) / 2, math.atan(y / z)
        work.power[0, p], work.power[1, p] = complex(z, -y) * (z / (z * z + y * y)), 1
        scale = math.exp(work.by_part[1, p])
        for j in range(terms.starts[p], terms.starts[p + 1]):
            sigma = terms.sigma[j] if terms.sigma[j] else 1e-100
            sine, cosine = math.sin(sigma * angle / 2), math.cos(sigma * angle / 2)
            grown = math.expm1(sigma * stretch)
            change = grown + 2 * (1 + grown) * sine * complex(-sine, cosine)
            difference -= work.tilt[j] * scale / sigma * change
            work.rotation[0, j] = work.tilt[j] * (1 + change.real)
            work.rotation[1, j] = work.tilt[j] * change.imag
    return difference


@kernel
def transform(terms: Terms, histogram: Histogram, y: float, unseen: bool, work: Work) -> complex:
    """exp(−y²/4) E exp(−iy(M − u/2)), for independent weights tilted by e^(−uw).

    M is the mass of the nodes in `histogram` and, if `unseen`, of the atoms with no link. The
    degrees are those of the last `saddle`, or the first few of them.
    """
    exponent = rotate(terms, y, work) * unseen + complex(-y * y / 4, work.root[0] * y / 2)
    result = math.exp(exponent.real) * complex(math.cos(exponent.imag), math.sin(exponent.imag))
    last = 0
    for k in range(len(histogram.counts)):
        ratio = 0j
        for p in range(len(terms.starts) - 1):
            first, stop = terms.starts[p], terms.starts[p + 1]
            work.power[1, p] *= raised(work.power[0, p], histogram.degrees[k] - last)
            if stop - first == 1:
                mixed = complex(work.rotation[0, first], work.rotation[1, first])
            else:
                real, imaginary = work.rotation[0, first:stop], work.rotation[1, first:stop]
                mixed = _dot(work.rising[k, first:stop], real, imaginary)
            ratio += work.share[k, p] * work.power[1, p] * mixed
        last = histogram.degrees[k]
        result *= raised(ratio, histogram.counts[k])
    return result


@kernel
def log_integral(terms: Terms, histogram: Histogram, work: Work) -> float:
    """log L − F(u), at the root of the last `saddle`."""
    step, total = work.root[2], 1.0
    for g in range(1, int(Y_MAX / step) + 1):
        point = transform(terms, histogram, g * step, True, work)
        total += 2 * point.real
        if abs(point.real) + abs(point.imag) < NEGLIGIBLE:
            break
    return math.log(total * step / (2 * math.sqrt(math.pi)))


@inline
def one_of(batch: Terms, i: int) -> Terms:
    """Measure i of a batch."""
    return Terms(batch.log_eta[i], batch.sigma[i], batch.rate[i], batch.starts)


@kernel
def _add_saddles(batch: Terms, histogram: Histogram, work: Work, out: Floats) -> None:
    for i in range(len(out)):
        if out[i] > -math.inf:
            out[i] += saddle(one_of(batch, i), histogram, 1e-3, work)[0]


def approximate_log_posterior(batch: Terms, log_prior: Floats, histogram: Histogram) -> Floats:
    """The log prior plus the saddle-point log L, for a batch: enough to search for a mode."""
    out = log_prior.copy()
    _add_saddles(batch, histogram, workspace(histogram, batch), out)
    return out


def log_likelihood(terms: Terms, histogram: Histogram) -> float:
    """log L for one measure."""
    work = workspace(histogram, terms)
    _, value = saddle(terms, histogram, 0.1, work)
    return value + log_integral(terms, histogram, work) if value > -math.inf else value
