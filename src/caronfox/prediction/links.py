"""The chance of an edge when the links are drawn again, and every node must have one.

A node of weight w has Poisson(u w) ends. Given that it has any, it expects u x of them, where
x = w / (1 − exp(−u w)) is its *pull*, and u is twice the pull of all its possible partners.
Two nodes then expect 2 x x′ links. Their number is taken as negative binomial, or binomial, with
the right mean and variance. That allows for unknown weights, and for a leaf having just one end.
Communities multiply the mean by the pair's affinity, draw by draw.
"""

from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np

from caronfox._core.types import Array, Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.graph import IN, MUTUAL, OUT, arc_counts, find_nodes
from caronfox.inference.posterior import Posterior
from caronfox.inference.roles import role_chances
from caronfox.models.directed import Directed, tie_rates
from caronfox.models.wiring import ONE_MODE
from caronfox.prediction.affinity import Affinities

_CHUNK = 2**12  # This many pairs' arrays fit in the cache, even with a row for each draw.
_LEAST_SD = 1e-6  # Relative to the mean. It keeps a gamma's shape finite.
_ROLE_DRAWS = 8  # The posterior draws over which a directed graph's roles are averaged.
_MOST_STEPS, _TOLERANCE = 60, 1e-6  # Of the search for u, each of whose steps halves its error.
_SERIES_BELOW = 1e-4  # Under this rate, `_further_ends` would cancel, and its series is exact.
_POISSON = 1e-12  # An excess of variance this near to 0 is taken at this, so as to divide by it.


class Pulls(NamedTuple):
    """For each node, what the chances of its edges follow from."""

    mean: Floats
    """E x."""
    paired: Floats
    """E[w x]. The node expects u² times this many ordered pairs of ends."""
    shape: Floats
    """That of the gamma law that stands for its weight's posterior."""

    @classmethod
    def unconditioned(cls, mean: Floats, sd: Floats) -> "Pulls":
        """For further links of nodes that have an edge already, whose pull is their weight."""
        shape = (mean / np.maximum(sd, _LEAST_SD * mean)) ** 2
        return cls(mean, mean**2 * (1 + 1 / shape), shape)

    @classmethod
    def of(cls, mean: Floats, sd: Floats, sides: Array | None) -> "Pulls":
        """From the weights' moments. With `sides`, a node's partners are on the other side."""
        shape = cls.unconditioned(mean, sd).shape
        # Gauss's rule of two points, for each weight's size-biased law, which has no spike at 0.
        offsets = np.array([[-1.0], [1.0]]) / np.sqrt(shape + 2)
        points, odds = mean / shape * (shape + 2) * (1 + offsets), (1 - offsets) / 2
        side = np.zeros(len(mean), int) if sides is None else sides
        u = ONE_MODE.pair * np.sqrt(np.bincount(side, mean)[::-1] ** 2 + len(mean) / 2)
        for _ in range(_MOST_STEPS):
            further = odds * _further_ends(u[side] * points)
            pull = 1 / u[side] + mean * further.sum(axis=0)
            gap = ONE_MODE.pair * np.bincount(side, pull)[::-1] / u
            if np.abs(gap - 1).max() < _TOLERANCE:
                break
            u *= np.sqrt(gap)
        return cls(pull, mean * (1 / u[side] + (further * points).sum(axis=0)), shape)

    def links(self, pairs: Ints) -> tuple[Floats, Floats]:
        """For each column of `pairs`: its links' mean m, and the c of their variance m + c m²."""
        mean, paired, shape = self.mean[pairs], self.paired[pairs], self.shape[pairs[0]]
        rate, spread = ONE_MODE.pair * mean.prod(axis=0), (paired / mean**2).prod(axis=0)
        loop, loop_spread = pairs[0] == pairs[1], (shape + 2) * (shape + 3) / shape / (shape + 1)
        rate = np.where(loop, ONE_MODE.loop * paired[0], rate)
        return rate, np.where(loop, loop_spread, spread) - 1


def _further_ends(rate: Floats) -> Floats:
    """(E[n | n > 0] − 1) / rate, for a Poisson n. It rises smoothly from 1/2 to 1."""
    safe = np.maximum(rate, _SERIES_BELOW)
    return np.where(rate < _SERIES_BELOW, 1 / 2 + rate / 12, -1 / np.expm1(-safe) - 1 / safe)


def any_link(mean: Floats, excess: Floats) -> Floats:
    """The chance that a count of this mean m, and of the variance m + `excess` m², is not 0."""
    excess = np.where(np.abs(excess) < _POISSON, _POISSON, excess)
    with np.errstate(divide="ignore"):  # A binomial count may be sure to be positive.
        return np.asarray(-np.expm1(-np.log1p(np.maximum(excess * mean, -1)) / excess))


class _Arcs:
    """The chance of an arc, with each pair's rates of ties averaged over its nodes' roles."""

    def __init__(self, posterior: Posterior) -> None:
        draws = np.linspace(0, posterior.n_draws - 1, _ROLE_DRAWS, dtype=int)
        models = [cast(Directed, posterior.measure_at(draw)) for draw in draws]
        self._models = [(model, tie_rates(model)) for model in models]
        self._weights, self._counts = posterior.weights.mean, arc_counts(posterior.graph)

    def chance(self, pairs: Ints, mean: Floats, excess: Floats) -> Floats:
        """That of an arc from the first node of each column to the second."""
        rates = np.zeros((pairs.shape[1], 3))
        for model, by_role in self._models:
            source, target = (role_chances(model, self._weights[n], self._counts[n]) for n in pairs)
            rates += np.einsum("pk,klt,pl->pt", source, by_role, target) / len(self._models)
        forwards = rates[:, OUT] + rates[:, MUTUAL]
        total = forwards + rates[:, IN]
        # A linked pair is tied as the first of its links is.
        share = np.divide(forwards, total, out=np.zeros_like(total), where=total > 0)
        return np.asarray(share * any_link(mean * total, excess))


class Chances:
    """The chances of edges between the nodes of one fit.

    With `further`, they are those of edges beside the graph's own, which need no condition.
    """

    def __init__(self, posterior: Posterior, *, further: bool = False) -> None:
        overlap = posterior.overlap
        weights = overlap or posterior.weights
        self._loops = bool(posterior.graph.loops)
        self._sides = posterior.graph.sides if posterior.two_mode else None
        if further:
            self.pulls = Pulls.unconditioned(weights.mean, weights.sd)
        else:
            self.pulls = Pulls.of(weights.mean, weights.sd, self._sides)
        self.affinities = Affinities.of(overlap, self.pulls.mean) if overlap else None
        self._arcs = _Arcs(posterior) if posterior.roles else None

    def _of_chunk(self, pairs: Ints) -> Floats:
        mean, excess = self.pulls.links(pairs)
        if self._sides is None:
            mean *= (pairs[0] != pairs[1]) | self._loops
        else:
            mean *= self._sides[pairs[0]] != self._sides[pairs[1]]
        if self.affinities:
            by_draw = any_link(mean[:, None] * self.affinities.between(pairs), excess[:, None])
            return np.asarray(by_draw.mean(axis=1))
        return self._arcs.chance(pairs, mean, excess) if self._arcs else any_link(mean, excess)

    def of(self, pairs: Ints) -> Floats:
        """For each column of `pairs`, which holds two nodes' indices."""
        chances = np.empty(pairs.shape[1])
        for start in range(0, len(chances), _CHUNK):
            chances[start : start + _CHUNK] = self._of_chunk(pairs[:, start : start + _CHUNK])
        return chances


_known: WeakKeyDictionary[Posterior, Chances] = WeakKeyDictionary()


def chances_of(posterior: Posterior) -> Chances:
    """The fit's `Chances`. They are kept, as users ask for one pair after another."""
    if posterior not in _known:
        _known[posterior] = Chances(posterior)
    return _known[posterior]


def edge_probability(posterior: Posterior, u: Any, v: Any) -> Any:
    """See `Fit.edge_probability`."""
    first, second = find_nodes(posterior.graph, u, side=0), find_nodes(posterior.graph, v, side=1)
    try:
        first, second = np.broadcast_arrays(first, second)
    except ValueError:
        raise CaronFoxError(
            f"u and v must have matching shapes, not {first.shape} and {second.shape}"
        ) from None
    chances = chances_of(posterior).of(np.stack([first.ravel(), second.ravel()]))
    return chances.reshape(first.shape) if first.ndim else float(chances[0])
