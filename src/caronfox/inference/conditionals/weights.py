"""The weights given the parameters and the multigraph degrees: exact draws and exact moments."""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.random import gamma, uniform
from caronfox._core.types import Array, Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.inference.conditionals.likelihood import NEGLIGIBLE, Y_MAX, raised, rotate, transform
from caronfox.inference.conditionals.saddle import Histogram, Work, index_moments
from caronfox.measures.mass import total_mass
from caronfox.measures.terms import Terms

_MOST_TRIES = 100_000  # A measure that suits the graph needs one or two.
_LEAST_CHANCE = 1e-8  # The trapezoid rule cannot tell a smaller one from 0.


@kernel
def _fill_chances(terms: Terms, work: Work, out: Floats) -> None:
    """For each degree, the probability of each term."""
    for k in range(len(out)):
        for p in range(len(terms.starts) - 1):
            for j in range(terms.starts[p], terms.starts[p + 1]):
                out[k, j] = work.share[k, p] * work.rising[k, j] * work.tilt[j]


@kernel
def _make_aliases(table: Floats, alias: Ints, stack: Ints) -> None:
    """Turn each row of probabilities into Walker's alias table, in place."""
    size = table.shape[1]
    for k in range(len(table)):
        row, under, over = table[k], 0, size  # The two ends of `stack` hold the two kinds.
        for j in range(size):
            row[j] *= size
            alias[k, j] = j
            if row[j] < 1:
                stack[under], under = j, under + 1
            else:
                stack[over - 1], over = j, over - 1
        while under and over < size:
            short, tall = stack[under - 1], stack[over]
            alias[k, short] = tall
            row[tall] -= 1 - row[short]
            if row[tall] < 1:
                stack[under - 1], over = tall, over + 1
            else:
                under -= 1


@kernel
def _mean_mass(tilted: Terms, histogram: Histogram, chances: Floats) -> float:
    mass = 0.0
    for k in range(len(histogram.degrees)):
        for j in range(len(tilted.sigma)):
            mean = (histogram.degrees[k] - tilted.sigma[j]) / tilted.rate[j]
            mass += histogram.counts[k] * chances[k, j] * mean
    return mass


class Coupling(NamedTuple):
    """What exp(−W²) asks of the weights that are drawn, with a fringe's integrated out."""

    u: float
    step: float
    grid: Array
    """The fringe's `transform` at multiples of `step`, or empty if there is no fringe."""
    centre: float
    """The drawn mass that suits the fringe best."""


@kernel
def _chance(coupling: Coupling, mass: float) -> float:
    """E exp(−(mass + M − u/2)²), where M is the mass of the fringe."""
    u, step, grid, centre = coupling
    if not len(grid):
        return math.exp(-((mass - u / 2) ** 2))
    if abs(mass - centre) * step >= math.pi:
        return 0.0  # The rule is periodic in the mass. Beyond half a period the true value is nil.
    total = 1.0
    for g in range(1, len(grid)):
        angle = g * step * mass
        total += 2 * (grid[g].real * math.cos(angle) + grid[g].imag * math.sin(angle))
    return total * step / (2 * math.sqrt(math.pi))


@kernel
def log_coupling(coupling: Coupling, mass: float) -> float:
    """log E exp(−(mass + M)²), up to a constant."""
    if not len(coupling.grid):
        return -mass * mass
    chance = _chance(coupling, mass)
    return math.log(chance) - coupling.u * mass if chance > _LEAST_CHANCE else -math.inf


@kernel
def _draw(
    rng: Array, tilted: Terms, table: Floats, alias: Ints, row: Ints, degrees: Ints, out: Floats
) -> tuple[float, float, float]:
    """Independent tilted draws. Returns their sum, a draw of the unseen mass, and a uniform."""
    total, size = 0.0, table.shape[1]
    for i in range(len(degrees)):
        m, j = degrees[i], np.uint64(0)
        if size > 1:
            k, place = np.uint64(row[np.uint64(m)]), uniform(rng) * size
            slot = np.int64(place)
            other = alias[k, np.uint64(slot)]  # Arithmetic, as a branch here is a coin toss.
            j = np.uint64(other + (slot - other) * (place - slot < table[k, np.uint64(slot)]))
        out[i] = gamma(rng, m - tilted.sigma[j]) / tilted.rate[j]
        total += out[i]
    return total, total_mass(rng, tilted), uniform(rng)


@kernel
def _fill_grid(terms: Terms, histogram: Histogram, unseen: bool, work: Work, out: Array) -> None:
    for g in range(len(out)):
        out[g] = transform(terms, histogram, g * work.root[0].step, unseen, work)


@kernel
def _fill_moments(terms: Terms, degrees: Ints, grid: Array, work: Work, out: Floats) -> None:
    """Average κ(m + 1, t) / κ(m, t) and κ(m + 2, t) / κ(m, t) under the likelihood's integrand."""
    total = 0.0
    for g in range(len(grid)):
        if abs(grid[g].real) + abs(grid[g].imag) < NEGLIGIBLE:
            break
        y, point = g * work.root[0].step, grid[g] * (2 if g else 1)
        total += point.real
        rotate(terms, y, work)
        for k in range(len(degrees)):
            m, gap = degrees[k], degrees[k] - (degrees[k - 1] if k else 0)
            zero = one = two = 0j  # κ(m, t), κ(m + 1, t) and κ(m + 2, t), each over κ(m, u).
            for p in range(len(work.parts)):
                part, first, stop = work.parts[p], terms.starts[p], terms.starts[p + 1]
                part.power *= raised(part.ratio, gap)
                row, sigma = work.rising[k, first:stop], terms.sigma[first:stop]
                re = index_moments(row, work.real[first:stop], sigma)
                im = index_moments(row, work.imaginary[first:stop], sigma)
                plain, index = complex(re[0], im[0]), complex(re[1], im[1])
                square = complex(re[2], im[2])
                factor = work.share[k, p] * part.power
                scale = part.ratio * (1 / (terms.rate[first] + work.root[0].u))  # 1 / (r + t)
                # A term's κ gains (m − σ) / (r + t), and then (m + 1 − σ) / (r + t).
                zero += factor * plain
                one += factor * scale * (m * plain - index)
                twice = m * (m + 1.0) * plain - (2 * m + 1) * index + square
                two += factor * scale * scale * twice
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
        self._u, self._step = work.root.item()
        self._no_fringe = Coupling(self._u, self._step, np.empty(0, complex), self._u / 2)
        self.coupling = self._no_fringe  # That of the last `draw`.
        self._row = np.empty(histogram.degrees[-1] + 1, np.int64)
        self._row[histogram.degrees] = np.arange(len(histogram.degrees))

    def _grid(self, histogram: Histogram, unseen: bool) -> Array:
        grid = np.empty(int(Y_MAX / self._step) + 1, complex)
        _fill_grid(self._terms, histogram, unseen, self._work, grid)
        return grid

    def draw(self, rng: Array, degrees: Ints, fringe: Ints | None, out: Floats) -> float:
        """Fill `out` with the weights of nodes of these `degrees`, and return the unseen mass.

        `fringe[m]` more nodes have degree m, and are integrated out. Independent tilted draws
        are accepted with probability E exp(−(W − u/2)²): about 3 times in 4, at any size.
        """
        u, self.coupling = self._u, self._no_fringe
        tilted = self._terms.tilted(u)
        table = np.empty_like(self._work.rising)
        _fill_chances(self._terms, self._work, table)
        if fringe is not None:
            present = self._histogram.degrees[self._histogram.degrees < len(fringe)]
            others = Histogram(present, fringe[present])
            centre = u / 2 - _mean_mass(tilted, others, table)
            self.coupling = Coupling(u, self._step, self._grid(others, unseen=False), centre)
        alias = np.empty(table.shape, np.int32)
        _make_aliases(table, alias, np.empty(table.shape[1], np.int32))
        for _ in range(_MOST_TRIES):
            seen, unseen, coin = _draw(rng, tilted, table, alias, self._row, degrees, out)
            if coin < _chance(self.coupling, seen + unseen):
                return unseen
        raise CaronFoxError("the fixed parameters or the priors are too far from the data")

    def add_moments(self, degrees: Ints, sums: Floats) -> None:
        """Add E w and E w² for nodes of these `degrees` to the first rows of `sums`."""
        table = np.zeros((len(self._histogram.degrees), 2))
        grid = self._grid(self._histogram, unseen=True)
        _fill_moments(self._terms, self._histogram.degrees, grid, self._work, table)
        _add_rows(table, self._row, degrees, sums)
