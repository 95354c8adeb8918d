"""The likelihood of a degree histogram, with every weight integrated out.

With n_k nodes of multigraph degree m_k, and t = u + iy for any u > 0,

    L = 1/(2√π) ∫ exp F(t) dy,        F(t) = t²/4 − Ψ(t) + Σ n_k log κ(m_k, t).

The t²/4 comes from exp(−W²), the chance that one-mode wiring makes no other link.
At the real root u of F′ the integrand is nearly Gaussian, and the trapezoid rule is good to 1e-9.
The cost depends on the number of distinct degrees, not on the size of the graph.
"""

import math

from caronfox._core.jit import inline, kernel, vector
from caronfox._core.types import Floats
from caronfox.inference.conditionals.saddle import (
    ROOT_TOLERANCE,
    Histogram,
    Work,
    saddle,
    workspace,
)
from caronfox.measures.terms import NEAR_ZERO, Terms

Y_MAX = 10.0  # The integrand is under exp(F(u) − y²/4).
NEGLIGIBLE = 1e-11  # The rule stops where the integrand falls to this share of its peak.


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
    """Move `work` to t = u + iy, with each `power` at m = 0, and return Ψ(u) − Ψ(t)."""
    difference = 0j
    for p in range(len(work.parts)):
        part, z = work.parts[p], terms.rate[terms.starts[p]] + work.root[0].u
        stretch, angle = math.log1p((y / z) ** 2) / 2, math.atan(y / z)
        part.ratio, part.power = complex(z, -y) * (z / (z * z + y * y)), 1
        scale = math.exp(part.top)
        for j in range(terms.starts[p], terms.starts[p + 1]):
            sigma = terms.sigma[j] if terms.sigma[j] else NEAR_ZERO
            # (1 + iy/z)^σ − 1, in half angles so that nothing cancels at a small σ.
            sine, cosine = math.sin(sigma * angle / 2), math.cos(sigma * angle / 2)
            grown = math.expm1(sigma * stretch)
            change = grown + 2 * (1 + grown) * sine * complex(-sine, cosine)
            difference -= work.tilt[j] * scale / sigma * change
            work.real[j] = work.tilt[j] * (1 + change.real)
            work.imaginary[j] = work.tilt[j] * change.imag
    return difference


@kernel
def transform(terms: Terms, histogram: Histogram, y: float, unseen: bool, work: Work) -> complex:
    """exp(−y²/4) E exp(−iy(M − u/2)), for independent weights tilted by e^(−uw).

    M is the mass of the nodes in `histogram` and, if `unseen`, of the atoms with no link. The
    degrees are those of the last `saddle`, or the first few of them.
    """
    of_unseen, exponent = rotate(terms, y, work), complex(-y * y / 4, work.root[0].u * y / 2)
    if unseen:
        exponent += of_unseen
    result = math.exp(exponent.real) * complex(math.cos(exponent.imag), math.sin(exponent.imag))
    last = 0
    for k in range(len(histogram.counts)):
        of_node = 0j  # κ(m, t) / κ(m, u)
        for p in range(len(work.parts)):
            part, first, stop = work.parts[p], terms.starts[p], terms.starts[p + 1]
            part.power *= raised(part.ratio, histogram.degrees[k] - last)
            if stop - first == 1:
                mixed = complex(work.real[first], work.imaginary[first])
            else:
                real, imaginary = work.real[first:stop], work.imaginary[first:stop]
                mixed = _dot(work.rising[k, first:stop], real, imaginary)
            of_node += work.share[k, p] * part.power * mixed
        last = histogram.degrees[k]
        result *= raised(of_node, histogram.counts[k])
    return result


@kernel
def log_integral(terms: Terms, histogram: Histogram, work: Work) -> float:
    """log L − F(u), at the root of the last `saddle`."""
    step, total = work.root[0].step, 1.0
    for g in range(1, int(Y_MAX / step) + 1):
        point = transform(terms, histogram, g * step, True, work)
        total += 2 * point.real
        if abs(point.real) + abs(point.imag) < NEGLIGIBLE:
            break
    return math.log(total * step / (2 * math.sqrt(math.pi)))


@kernel
def evaluate(terms: Terms, histogram: Histogram, work: Work) -> float:
    """log L for one measure. `work` is left at its root."""
    _, value = saddle(terms, histogram, ROOT_TOLERANCE, work)
    return value + log_integral(terms, histogram, work) if value > -math.inf else value


def log_likelihood(terms: Terms, histogram: Histogram) -> float:
    """log L for one measure."""
    return evaluate(terms, histogram, workspace(histogram, terms))
