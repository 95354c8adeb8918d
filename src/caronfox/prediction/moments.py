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

from caronfox._core.types import Array, Floats
from caronfox.errors import CaronFoxError
from caronfox.measures.terms import Terms, log_sum
from caronfox.models.wiring import ONE_MODE, Wiring
from caronfox.prediction.grid import Grid
from caronfox.prediction.seen import GROUP_SPAN, SLICES, Seen

_DUST = 1e-5  # Atoms with fewer neighbours than this matter only by their total mass.
_FREAK = 1e-3  # Hubs that fewer graphs than this have can hardly move a 95% interval.
_UNLIKELY = 1e-4  # The ranges of degrees leave out hubs that fewer graphs than this have,
_DEGREE_SDS = 6  # and reach this many Poisson sds beyond the largest of the others.
_MOST_CELLS = 4000  # Their table of links then takes 128 MB.
_MOST_LOG_DAMPING = 80  # Beyond this, a count or its square could overflow.
_LOG_NIL = 40  # A chance under e^−this is taken as 0.
_TAIL_SHAPES = 3  # A term is nil from the weight (`_LOG_NIL` + this (1 − σ)) / r on.
_SHARPEST = 2.5  # Cells that are s apart resolve a gamma law whose shape is this over s².
_TINY = 1e-300  # Stands for 0 in a log or a divisor.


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
    x = np.maximum(gained * stretch, _TINY)
    # Far from the step, the chance is 0 or 1. Chernoff's bound says how far.
    chance, slope = ((x > shape) | (needed < 1)).astype(float), np.zeros(x.shape)
    log_rarity = shape * np.log(shape / x) + x - shape
    # However rare a first link is, there may be enough light atoms to make up for it.
    near = (needed == 1) | ((needed > 1) & (log_rarity < _LOG_NIL))
    x, shape = x[near], shape[near]
    chance[near] = special.gammainc(shape, x)
    slope[near] = stretch[near] * np.exp((shape - 1) * np.log(x) - x - special.gammaln(shape))
    return chance, slope


class _Gains(NamedTuple):
    """The expected new neighbours of an atom in each cell, or of a seen node in each slice."""

    new: Floats
    unseen: Floats
    seen: Floats


def _grid(measures: list[Terms], growth: float, wiring: Wiring) -> tuple[Floats, Floats, float]:
    """The cells' weights and steps in log w, and the fastest rate at which anything varies in w."""
    heaviest = max(
        float(((_LOG_NIL + _TAIL_SHAPES * (1 - terms.sigma)) / terms.rate).max())
        for terms in measures
    )
    log_mass = max(float(log_sum(terms.log_mean_by_term())) for terms in measures)
    rate = max(float(terms.rate.max()) for terms in measures)
    log_links_a_weight = math.log(wiring.pair * (1 + growth)) + log_mass
    log_damping = max(log_links_a_weight, math.log(max(rate, heaviest, 1)))
    grid = Grid(measures)
    log_w = grid.points(math.log(_DUST) - log_damping, math.log(heaviest), _MOST_CELLS)
    if log_damping > _MOST_LOG_DAMPING or log_w is None:
        raise CaronFoxError(
            "this forecast is out of reach: the size is too large, or the fit leaves the "
            "weights all but unbounded, as on a tiny or nearly complete graph"
        )
    return np.exp(log_w), grid.step(log_w), math.exp(log_damping)


class Cells:
    """One grid of weights for many measures, at growths up to `growth`, beside the `seen` nodes.

    The *rows* of its sums are the cells of new atoms, side by side; the same cells for unseen
    atoms; and the slices of the seen nodes.
    """

    def __init__(
        self,
        measures: list[Terms],
        growth: float,
        seen: Seen,
        loops: bool,
        wiring: Wiring = ONE_MODE,
    ) -> None:
        self._wiring, self._partners, self._seen = wiring, list(wiring.partners), seen
        self._grid, self._step, self._damping = _grid(measures, growth, wiring)
        sides = len(wiring.partners)

        # By cell, over all the sides.
        self._w, steps = np.tile(self._grid, sides), np.tile(self._step, sides)
        side = np.arange(sides).repeat(len(self._grid))
        self._loop = -np.expm1(-wiring.loop_rate(self._w)) if loops else 0.0

        # By slice of the seen nodes.
        self._side_seen = seen.sides.repeat(SLICES)
        self._counts = np.repeat(seen.counts / SLICES, SLICES)
        steps_seen = np.interp(seen.weights.ravel(), self._grid, self._step)

        # By row.
        self._sharpest = _SHARPEST / np.concatenate([steps, steps, steps_seen])[:, None] ** 2
        self._sides = np.concatenate([side, side, self._side_seen])[:, None]

        # The chance of an edge: by [cell of a side, cell of its partner], and by [slice, cell].
        self._link = wiring.chance(self._grid, self._grid)
        self._link_seen = wiring.chance(seen.weights, self._w)
        self._link_seen *= np.equal.outer(self._side_seen, np.take(self._partners, side))
        self._from_seen = _dot(self._counts, self._link_seen)

    def atoms(
        self, sides: Sequence[Terms], unseen_masses: Sequence[float], pace: Sequence[float] = (1, 1)
    ) -> Atoms:
        """The atoms of each side's measure. Side s grows by `pace[s]` times the growth."""
        seen_masses = self._counts * self._seen.weights.ravel()
        old_masses = np.bincount(self._side_seen, seen_masses, len(sides)) + unseen_masses
        parts = list(map(self._side, sides, unseen_masses, old_masses[self._partners]))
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
        return Atoms(new, unseen * (unseen_mass / max((unseen * w).sum(), _TINY)))

    def _linked(self, values: Floats) -> Floats:
        """Σ_y p(x, y) values(y), for each cell x. Most values are 0, and their rows are skipped."""
        sums = []
        for own in values.reshape(len(self._partners), -1)[self._partners]:
            (cells,) = own.nonzero()
            span = slice(cells[0], cells[-1] + 1) if len(cells) else slice(0)
            sums.append(_dot(own[span], self._link[span]))
        return np.concatenate(sums)

    def _gains(self, atoms: Atoms, growth: float) -> _Gains:
        from_new = growth * self._linked(atoms.new)
        from_old = self._linked(atoms.unseen) + self._from_seen
        return _Gains(from_new + from_old, from_new, growth * _dot(self._link_seen, atoms.new))

    def added(self, atoms: Atoms, growth: float) -> tuple[float, float]:
        """The expected numbers of edges and of nodes that the growth adds."""
        gains = self._gains(atoms, growth)
        # An unseen atom gains only new neighbours. Between new atoms, an edge is counted twice.
        edges = growth * _dot(atoms.new, gains.new - gains.unseen / 2 + self._loop)
        new_nodes = -growth * _dot(atoms.new, np.expm1(-gains.new))
        unseen_nodes = -_dot(atoms.unseen, np.expm1(-gains.unseen))
        return float(edges), float(new_nodes + unseen_nodes)

    def _as_heavy(self, atoms: Atoms, growth: float) -> Floats:
        """For each cell, the expected new atoms of its side that are at least as heavy."""
        falling = atoms.new.reshape(-1, len(self._grid))[:, ::-1]
        return np.asarray(falling.cumsum(axis=1)[:, ::-1].ravel() * growth)

    def without_freaks(self, atoms: Atoms, growth: float) -> Atoms:
        """Less the hubs that hardly any graph has. Under a Pareto tail they swamp the variance."""
        return atoms._replace(new=atoms.new * (self._as_heavy(atoms, growth) > _FREAK))

    def highest_degree(self, atoms: Atoms, growth: float) -> float:
        """A degree that no node is likely to reach."""
        gains = self._gains(atoms, growth)
        likely = self._as_heavy(atoms, growth) > _UNLIKELY
        of_seen = gains.seen + np.repeat(self._seen.degrees * GROUP_SPAN, SLICES)
        most = max(gains.new[likely].max(initial=0), of_seen.max(initial=0))
        return float(most + _DEGREE_SDS * math.sqrt(most) + _DEGREE_SDS)

    def _chances(
        self, counts: Floats, gains: Floats, bounds: Floats, side: int | None
    ) -> tuple[Floats, Floats]:
        """By [row, bound], `_reach` for an atom's final degree. It is 0 off a given `side`."""
        degrees = np.concatenate([np.zeros(2 * len(self._w)), self._seen.degrees.repeat(SLICES)])
        live = counts[:, 0] > 0  # The grid serves many measures, so one may use few of its cells.
        chance, slope = np.zeros((2, len(counts), len(bounds)))
        needed = bounds - degrees[live, None]
        chance[live], slope[live] = _reach(gains[live], needed, self._sharpest[live])
        if side is None:
            return chance, slope
        return chance * (self._sides == side), slope * (self._sides == side)

    def _covariance_of_atoms(self, counts: Floats, f: Floats, g: Floats) -> Floats:
        """Σ_x (E f + h)² + Σ_x Σ_y p(x, y) g(x) g(y), from E f and g by [row, count]."""
        size = len(self._w)
        new, unseen, seen = slice(size), slice(size, 2 * size), slice(2 * size, None)
        all_g = counts * g
        h_from_new = np.column_stack([self._linked(column) for column in all_g[new].T])
        h_from_old = np.column_stack([self._linked(column) for column in all_g[unseen].T])
        h_from_old += _dot(self._link_seen.T, all_g[seen])

        effect = f.copy()  # E f + h: all that an atom adds to each count.
        effect[new] += h_from_new + h_from_old
        effect[unseen] += h_from_new
        # The seen nodes are certain to exist; only which of a group gains the most is not.
        by_group = effect[seen].reshape(-1, SLICES, effect.shape[1])
        by_group -= by_group.mean(axis=1, keepdims=True)
        effect[seen, 0] = 0  # And that does not change the edges.

        pairs = _cross(all_g[new], h_from_new / 2 + h_from_old)
        return np.asarray(_cross(counts * effect, effect) + pairs + pairs.T)

    def moments(
        self, atoms: Atoms, growth: float, bounds: Floats, side: int | None = None
    ) -> tuple[Floats, Floats]:
        """The mean and covariance of the added edges, then of the nodes of degree ≥ each bound.

        If a `side` is given, only its nodes count.
        """
        gains = np.concatenate(self._gains(atoms, growth))[:, None]
        counts = np.concatenate([growth * atoms.new, atoms.unseen, self._counts])[:, None]
        chance, slope = self._chances(counts, gains, bounds, side)
        # For the edges, f is half the neighbours that an atom gains, plus a new one's loop.
        f = np.hstack([gains / 2, chance])
        f[: len(self._w), 0] += self._loop
        g = np.hstack([np.full_like(gains, 1 / 2), slope])
        mean, covariance = (counts * f).sum(axis=0), self._covariance_of_atoms(counts, f, g)

        # Σ_x Var f. A degree reaches two bounds if it reaches the higher.
        higher = np.maximum.outer(np.arange(len(bounds)), np.arange(len(bounds)))
        covariance[1:, 1:] += mean[1:][higher] - _cross(counts * chance, chance)
        with_edges = (counts * gains * g).sum(axis=0) / 2  # Cov(N, f(N)) = λ g, for a Poisson N.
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
    rows, columns = "i" if left.ndim == 2 else "", "k" if right.ndim == 2 else ""
    return np.asarray(np.einsum(f"{rows}j,j{columns}->{rows}{columns}", left, right))
