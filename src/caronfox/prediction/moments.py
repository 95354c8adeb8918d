"""The mean and covariance of a graph's counts, at any scale and with no simulation.

Atoms are grouped in cells of log w. A *new* atom, of the measure that growth adds, may link to
any other. An *old* atom, seen in the observed graph or not, gains links from new atoms only. With
no observed graph all atoms are new, and the means are those of `expect`. With two modes, each
side has its own cells, which link only to those of the other.

Each count is a sum over atoms of some f(degree), and an atom gains Poisson(λ) neighbours. With
p the chance of a link, g = E[f(degree + 1) − f(degree)] and h(x) = Σ_y p(x, y) g(y), which is
what an atom x adds to the count through its neighbours,

    Var = Σ_x (E f + h)² + Σ_x Var f + Σ_x Σ_y p(x, y) g(x) g(y).

That is exact for the edges of a new graph. For counts of nodes it leaves out the higher powers
of the number of neighbours that two nodes share, which is small unless the graph is near complete.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from caronfox._core.types import Array, Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.measures.terms import Terms, log_sum
from caronfox.models.wiring import ONE_MODE, Wiring
from caronfox.prediction.grid import Grid

_DUST = 1e-5  # Atoms with fewer neighbours than this matter only by their total mass.
_FREAK = 1e-3  # Hubs that fewer graphs than this have can hardly move a 95% interval.
_MOST_CELLS = 4000
_SLICES = 8


class Seen(NamedTuple):
    """Observed nodes, in groups of like degree. A group's weights are cut into equal slices."""

    degrees: Floats
    counts: Floats
    weights: Floats
    """(groups, slices)."""
    sides: Ints

    @classmethod
    def none(cls) -> "Seen":
        """No node."""
        return cls(np.empty(0), np.empty(0), np.empty((0, _SLICES)), np.empty(0, np.int64))

    @classmethod
    def of(cls, degrees: Ints, mean: Floats, sd: Floats, sides: Array | int = 0) -> "Seen":
        """Groups within an eighth of an octave, each with a gamma law of matching moments."""
        keys = 2 * (8 * np.log2(degrees)).astype(int) + sides
        keys, group = np.unique(keys, return_inverse=True)
        counts = np.bincount(group)
        degree, first, second = (
            np.bincount(group, values) / counts for values in (degrees, mean, mean**2 + sd**2)
        )
        shape = (first**2 / np.maximum(second - first**2, 1e-12 * first**2))[:, None]
        cuts = special.gammaincinv(shape, np.linspace(0, 1, _SLICES + 1))
        shares = np.diff(special.gammainc(shape + 1, cuts))
        weights = first[:, None] * shares * _SLICES
        return cls(np.floor(degree), counts.astype(float), weights, keys % 2)


class Atoms(NamedTuple):
    """The expected atoms in each cell: new ones at a growth of 1, and unseen old ones."""

    new: Floats
    unseen: Floats


def _reach(gained: Floats, needed: Floats, sharpest: Floats) -> tuple[Floats, Floats]:
    """P(Poisson(`gained`) ≥ `needed`), and its slope in `gained`.

    The step in log w is blurred to the width that the cells can resolve.
    """
    gained, needed = np.broadcast_arrays(gained, needed)
    shape = np.clip(needed, 1, sharpest)
    stretch = shape / np.maximum(needed, 1)
    x = np.maximum(gained * stretch, 1e-300)
    chance, slope = ((x > shape) | (needed < 1)).astype(float), np.zeros(x.shape)
    # However rare a first link is, there may be enough light atoms to make up for it.
    near = (needed == 1) | ((needed > 1) & (shape * np.log(shape / x) + x - shape < 40))
    x, shape = x[near], shape[near]
    chance[near] = special.gammainc(shape, x)
    slope[near] = stretch[near] * np.exp((shape - 1) * np.log(x) - x - special.gammaln(shape))
    return chance, slope


class Cells:
    """One grid of weights for many measures, at growths up to `growth`, beside the `seen` nodes."""

    def __init__(
        self,
        measures: list[Terms],
        growth: float,
        seen: Seen,
        loops: bool,
        wiring: Wiring = ONE_MODE,
    ) -> None:
        top = max(float(((40 + 3 * (1 - t.sigma)) / t.rate).max()) for t in measures)
        log_mass = max(float(log_sum(terms.log_mean_by_term())) for terms in measures)
        rate = max(float(terms.rate.max()) for terms in measures)
        log_slope = math.log(wiring.pair * (1 + growth)) + log_mass
        log_damping = max(log_slope, math.log(max(rate, top, 1)))
        grid = Grid(measures)
        log_w = grid.points(math.log(_DUST) - log_damping, math.log(top), _MOST_CELLS)
        if log_damping > 80 or log_w is None:
            raise CaronFoxError(
                "this forecast is out of reach: the size is too large, or the fit leaves the "
                "weights all but unbounded, as on a tiny or nearly complete graph"
            )
        self._damping = math.exp(log_damping)
        self._wiring, self._grid, self._step = wiring, np.exp(log_w), grid.step(log_w)
        sides = len(wiring.partners)
        self._w, steps = np.tile(self._grid, sides), np.tile(self._step, sides)
        at_seen = np.interp(seen.weights.ravel(), self._grid, self._step)
        self._sharpest = 2.5 / np.concatenate([steps, steps, at_seen])[:, None] ** 2
        side, self._side_seen = np.arange(sides).repeat(len(log_w)), seen.sides.repeat(_SLICES)
        self._sides = np.concatenate([side, side, self._side_seen])[:, None]
        self._partners = list(wiring.partners)
        self._seen = seen
        self._counts = np.repeat(seen.counts / _SLICES, _SLICES)
        self._link = wiring.chance(self._grid, self._grid)
        self._link_seen = wiring.chance(seen.weights, self._w)
        self._link_seen *= np.equal.outer(self._side_seen, np.take(self._partners, side))
        self._from_seen = _dot(self._counts, self._link_seen)
        self._loop = -np.expm1(-wiring.loop_rate(self._w)) if loops else 0.0

    def atoms(
        self, sides: Sequence[Terms], unseen_masses: Sequence[float], pace: Sequence[float] = (1, 1)
    ) -> Atoms:
        """The atoms of each side's measure. Side s grows by `pace[s]` times the growth."""
        seen = self._counts * self._seen.weights.ravel()
        old = np.bincount(self._side_seen, seen, len(sides)) + unseen_masses
        parts = list(map(self._side, sides, unseen_masses, old[self._partners]))
        new = [part.new * own for part, own in zip(parts, pace, strict=False)]
        return Atoms(np.concatenate(new), np.concatenate([part.unseen for part in parts]))

    def _side(self, terms: Terms, unseen_mass: float, partners_mass: float) -> Atoms:
        """A measure's atoms. The unseen ones are those that missed every node, scaled to a mass."""
        w = self._grid
        new = np.exp(terms.log_density(w) + np.log(w * self._step))
        # No grid reaches the mGG's lightest atoms, so the first cell takes the mass that is left.
        damped = w * np.exp(-self._damping * w)
        left = math.exp(terms.log_kappa(1, self._damping)) - float((new * damped).sum())
        new[0] += max(left, 0.0) / damped[0]
        unseen = new * np.exp(-self._wiring.rate(w, partners_mass))
        return Atoms(new, unseen * (unseen_mass / max((unseen * w).sum(), 1e-300)))

    def _linked(self, values: Floats) -> Floats:
        """Σ_y p(x, y) values(y), for each cell x. Most values are 0, and their rows are skipped."""
        sums = []
        for own in values.reshape(len(self._partners), -1)[self._partners]:
            (cells,) = own.nonzero()
            span = slice(cells[0], cells[-1] + 1) if len(cells) else slice(0)
            sums.append(_dot(own[span], self._link[span]))
        return np.concatenate(sums)

    def _gains(self, atoms: Atoms, growth: float) -> tuple[Floats, Floats, Floats]:
        """The expected new neighbours of a new, an unseen and a seen atom."""
        from_new = growth * self._linked(atoms.new)
        from_old = self._linked(atoms.unseen) + self._from_seen
        return from_new + from_old, from_new, growth * _dot(self._link_seen, atoms.new)

    def added(self, atoms: Atoms, growth: float) -> tuple[float, float]:
        """The expected numbers of edges and of nodes that the growth adds."""
        new, unseen, _ = self._gains(atoms, growth)
        edges = growth * _dot(atoms.new, new - unseen / 2 + self._loop)
        nodes = -growth * _dot(atoms.new, np.expm1(-new)) - _dot(atoms.unseen, np.expm1(-unseen))
        return float(edges), float(nodes)

    def _as_heavy(self, atoms: Atoms, growth: float) -> Floats:
        """For each cell, the expected new atoms of its side that are at least as heavy."""
        falling = atoms.new.reshape(-1, len(self._grid))[:, ::-1]
        return np.asarray(falling.cumsum(axis=1)[:, ::-1].ravel() * growth)

    def without_freaks(self, atoms: Atoms, growth: float) -> Atoms:
        """Less the hubs that hardly any graph has. Under a Pareto tail they swamp the variance."""
        return atoms._replace(new=atoms.new * (self._as_heavy(atoms, growth) > _FREAK))

    def highest_degree(self, atoms: Atoms, growth: float) -> float:
        """A degree that no node is likely to reach."""
        new, _, seen = self._gains(atoms, growth)
        likely = self._as_heavy(atoms, growth) > 1e-4
        old = seen + np.repeat(self._seen.degrees * 1.1, _SLICES)
        most = max(new[likely].max(initial=0), old.max(initial=0))
        return float(most + 6 * math.sqrt(most) + 6)

    def moments(
        self, atoms: Atoms, growth: float, bounds: Floats, side: int | None = None
    ) -> tuple[Floats, Floats]:
        """The mean and covariance of the added edges, then of the nodes of degree ≥ each bound.

        If a `side` is given, only its nodes count.
        """
        size, gains = len(self._w), np.concatenate(self._gains(atoms, growth))[:, None]
        counts = np.concatenate([growth * atoms.new, atoms.unseen, self._counts])[:, None]
        held = np.concatenate([np.zeros(2 * size), np.repeat(self._seen.degrees, _SLICES)])
        live = counts[:, 0] > 0  # The grid serves many measures, so one may use few of its cells.
        chance, slope = np.zeros((2, len(counts), len(bounds)))
        needed = bounds - held[live, None]
        chance[live], slope[live] = _reach(gains[live], needed, self._sharpest[live])
        if side is not None:
            chance, slope = chance * (self._sides == side), slope * (self._sides == side)
        f = np.hstack([gains / 2, chance])
        f[:size, 0] += self._loop
        g = np.hstack([np.full_like(gains, 0.5), slope])

        new, unseen, seen = np.split(counts * g, [size, 2 * size])
        through_new = np.column_stack([self._linked(column) for column in new.T])
        through_old = np.column_stack([self._linked(column) for column in unseen.T])
        through_old += _dot(self._link_seen.T, seen)
        own = f.copy()
        own[:size] += through_new + through_old
        own[size : 2 * size] += through_new
        # The seen nodes are certain to exist; only which of a group gains the most is not.
        grouped = own[2 * size :].reshape(-1, _SLICES, own.shape[1])
        grouped -= grouped.mean(axis=1, keepdims=True)
        own[2 * size :, 0] = 0
        pairs = _cross(new, through_new / 2 + through_old)
        covariance = _cross(counts * own, own) + pairs + pairs.T

        mean = (counts * f).sum(axis=0)
        higher = np.maximum.outer(np.arange(len(bounds)), np.arange(len(bounds)))
        covariance[1:, 1:] += mean[1:][higher] - _cross(counts * chance, chance)
        with_edges = (counts * gains * g).sum(axis=0) / 2
        covariance[0] += with_edges
        covariance[1:, 0] += with_edges[1:]
        return mean, covariance


def _cross(left: Floats, right: Floats) -> Floats:
    """leftᵀ right, without the rows and columns in which `left` is all 0."""
    rows, columns = left.any(axis=1), left.any(axis=0)
    product = np.zeros((left.shape[1], right.shape[1]))
    product[columns] = _dot(left[rows][:, columns].T, right[rows])
    return product


def _dot(left: Array, right: Array) -> Array:
    """A matrix product whose rounding, unlike that of BLAS, does not depend on the threads."""
    first, second = "ij"[2 - left.ndim :], "jk"[: right.ndim]
    return np.asarray(np.einsum(f"{first},{second}->{first[:-1]}{second[1:]}", left, right))
