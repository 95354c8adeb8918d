"""The weights given the parameters and the multigraph degrees: exact draws and exact moments."""

import math

import numpy as np

from caronfox._jit import inline, kernel
from caronfox._random import gamma, uniform
from caronfox._types import Array, Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.inference.likelihood import (
    NEGLIGIBLE,
    Y_MAX,
    Histogram,
    Work,
    index_moments,
    raised,
    rotate,
    transform,
)
from caronfox.measures.mass import total_mass
from caronfox.measures.terms import Terms


@kernel
def _cumulate(terms: Terms, work: Work, out: Floats) -> None:
    """For each degree, the cumulative probabilities of the terms."""
    for k in range(len(out)):
        total = 0.0
        for p in range(len(terms.starts) - 1):
            for j in range(terms.starts[p], terms.starts[p + 1]):
                total += work.share[k, p] * work.rising[k, j] * work.tilt[j]
                out[k, j] = total


@inline
def _pick(rng: Array, cumulative: Floats) -> int:
    """Count the entries under a uniform, which takes SIMD and no branch."""
    if len(cumulative) == 1:
        return 0
    u, j = uniform(rng), 0
    for entry in range(len(cumulative)):
        j += cumulative[entry] < u
    return min(j, len(cumulative) - 1)


@kernel
def _mean_mass(tilted: Terms, histogram: Histogram, cumulative: Floats) -> float:
    mass = 0.0
    for k in range(len(histogram.degrees)):
        for j in range(len(tilted.sigma)):
            chance = cumulative[k, j] - (cumulative[k, j - 1] if j else 0.0)
            mean = (histogram.degrees[k] - tilted.sigma[j]) / tilted.rate[j]
            mass += histogram.counts[k] * chance * mean
    return mass


@kernel
def _invert(grid: Array, step: float, mass: float) -> float:
    """E exp(−(mass + M − u/2)²), from the `transform` of M on a grid."""
    total = 1.0
    for g in range(1, len(grid)):
        angle = g * step * mass
        total += 2 * (grid[g].real * math.cos(angle) + grid[g].imag * math.sin(angle))
    return total * step / (2 * math.sqrt(math.pi))


@kernel
def _draw(
    rng: Array, tilted: Terms, cumulative: Floats, row: Ints, degrees: Ints, out: Floats
) -> tuple[float, float, float]:
    """Independent tilted draws. Returns their sum, a draw of the unseen mass, and a uniform."""
    total = 0.0
    for i in range(len(degrees)):
        m = degrees[i]
        j = np.uint64(_pick(rng, cumulative[np.uint64(row[np.uint64(m)])]))
        out[i] = gamma(rng, m - tilted.sigma[j]) / tilted.rate[j]
        total += out[i]
    return total, total_mass(rng, tilted), uniform(rng)


@kernel
def _fill_grid(terms: Terms, histogram: Histogram, unseen: bool, work: Work, out: Array) -> None:
    for g in range(len(out)):
        out[g] = transform(terms, histogram, g * work.root[2], unseen, work)


@kernel
def _fill_moments(terms: Terms, degrees: Ints, grid: Array, work: Work, out: Floats) -> None:
    """Average κ(m + 1, t) / κ(m, t) and κ(m + 2, t) / κ(m, t) under the likelihood's integrand."""
    total = 0.0
    for g in range(len(grid)):
        if abs(grid[g].real) + abs(grid[g].imag) < NEGLIGIBLE:
            break
        y, point = g * work.root[2], grid[g] * (2 if g else 1)
        total += point.real
        rotate(terms, y, work)
        for k in range(len(degrees)):
            zero = one = two = 0j
            for p in range(len(terms.starts) - 1):
                first, stop = terms.starts[p], terms.starts[p + 1]
                gap = degrees[k] - (degrees[k - 1] if k else 0)
                work.power[1, p] *= raised(work.power[0, p], gap)
                row, sigma = work.rising[k, first:stop], terms.sigma[first:stop]
                a, b, c = index_moments(row, work.rotation[0, first:stop], sigma)
                d, e, f = index_moments(row, work.rotation[1, first:stop], sigma)
                m, plain, index, square = degrees[k], complex(a, d), complex(b, e), complex(c, f)
                factor = work.share[k, p] * work.power[1, p]
                scale = work.power[0, p] * (1 / (terms.rate[first] + work.root[0]))
                zero += factor * plain
                one += factor * scale * (m * plain - index)
                two += (
                    factor * scale * scale * (m * (m + 1.0) * plain - (2 * m + 1) * index + square)
                )
            weight = point * zero.conjugate() * (1 / max(zero.real**2 + zero.imag**2, 1e-300))
            out[k, 0] += (weight * one).real
            out[k, 1] += (weight * two).real
    for k in range(len(degrees)):
        out[k, 0] /= total
        out[k, 1] /= total


@kernel
def _add_rows(table: Floats, row: Ints, degrees: Ints, sums: Floats) -> None:
    for i in range(len(degrees)):
        k = row[degrees[i]]
        sums[i, 0] += table[k, 0]
        sums[i, 1] += table[k, 1]


class Conditional:
    """The law of the weights, for the measure and histogram of the last `saddle` in `work`."""

    def __init__(self, terms: Terms, histogram: Histogram, work: Work) -> None:
        self._terms, self._histogram, self._work = terms, histogram, work
        self._row = np.empty(histogram.degrees[-1] + 1, np.int64)
        self._row[histogram.degrees] = np.arange(len(histogram.degrees))

    def _grid(self, histogram: Histogram, unseen: bool) -> Array:
        grid = np.empty(int(Y_MAX / self._work.root[2]) + 1, complex)
        _fill_grid(self._terms, histogram, unseen, self._work, grid)
        return grid

    def draw(self, rng: Array, degrees: Ints, fringe: Ints | None, out: Floats) -> float:
        """Fill `out` with the weights of nodes of these `degrees`, and return the unseen mass.

        `fringe[m]` more nodes have degree m, and are integrated out. Independent tilted draws
        are accepted with probability E exp(−(W − u/2)²): about 3 times in 4, at any size.
        """
        u, _, step = self._work.root
        tilted = self._terms.tilted(u)
        cumulative = np.empty_like(self._work.rising)
        _cumulate(self._terms, self._work, cumulative)
        if fringe is not None:
            present = self._histogram.degrees[: self._row[len(fringe) - 1] + 1]
            others = Histogram(present, fringe[present])
            grid = self._grid(others, unseen=False)
            # The rule is periodic in the mass. Beyond half a period the true value is nil.
            centre = u / 2 - _mean_mass(tilted, others, cumulative)
        for _ in range(100_000):
            seen, unseen, coin = _draw(rng, tilted, cumulative, self._row, degrees, out)
            if fringe is None:
                chance = math.exp(-((seen + unseen - u / 2) ** 2))
            elif abs(seen + unseen - centre) * step < math.pi:
                chance = _invert(grid, step, seen + unseen)
            else:
                continue
            if coin < chance:
                return unseen
        raise CaronFoxError("the fixed parameters or the priors are too far from the data")

    def add_moments(self, degrees: Ints, sums: Floats) -> None:
        """Add E w and E w² for nodes of these `degrees` to the first rows of `sums`."""
        table = np.zeros((len(self._histogram.degrees), 2))
        grid = self._grid(self._histogram, unseen=True)
        _fill_moments(self._terms, self._histogram.degrees, grid, self._work, table)
        _add_rows(table, self._row, degrees, sums)
