"""The posterior probability of an edge, from each node's posterior mean and sd."""

from typing import Any, cast

import numpy as np

from caronfox._core.types import Array, Floats, Ints
from caronfox.errors import CaronFoxError
from caronfox.graph import IN, MUTUAL, OUT, arc_counts, find_nodes
from caronfox.inference.posterior import Posterior
from caronfox.inference.roles import role_chances
from caronfox.models.directed import Directed, tie_rates
from caronfox.models.wiring import ONE_MODE

_POINTS = np.arange(-16, 6.1, 0.5)  # In about the sds of a log weight, whose left tail is long.
_CHUNK = 2048  # This many pairs' points fit in the cache.
_LEAST_SD = 1e-6  # Relative to the mean. It keeps a gamma's shape finite.
_ROLE_DRAWS = 8  # The posterior draws over which a directed graph's roles are averaged.


def _chance(mean: Floats, shape: Floats, loop: Array) -> Floats:
    """E[1 − exp(−2 w v)] for independent gammas, rows 0 and 1, or E[1 − exp(−w²)] for a loop.

    v is integrated exactly. The rest is E[w] times a mean under w's size-biased law, which has
    no spike at 0, and so suits the trapezoid rule in log w.
    """
    (mean_w, mean_v), (shape_w, shape_v) = mean[..., None], shape[..., None]
    biased_shape = shape_w + 1
    x = _POINTS / np.sqrt(biased_shape)  # The log of w over its size-biased mean.
    odds = np.exp(biased_shape * (x - np.expm1(x)))
    w = mean_w * biased_shape / shape_w * np.exp(x)
    # Given w, there is no link with the probability exp(−exponent).
    with_partner = shape_v * np.log1p(ONE_MODE.rate(w, mean_v) / shape_v)
    exponent = np.where(loop[:, None], ONE_MODE.loop_rate(w), with_partner)
    total = (odds * -np.expm1(-exponent) * mean_w / w).sum(axis=1)
    return np.asarray(np.minimum(total / odds.sum(axis=1), 1))


def _linked(posterior: Posterior, pairs: Ints, affinity: Floats | float = 1.0) -> Floats:
    """The chance that each column of `pairs` has a link, at `affinity` times the usual rate."""
    ends = np.sort(pairs, axis=0)  # So that a pair and its reverse round alike.
    mean, sd = posterior.weights.mean[ends], posterior.weights.sd[ends]
    shape = (mean / np.maximum(sd, _LEAST_SD * mean)) ** 2
    sharper_first = np.argsort(-shape, axis=0, kind="stable")
    mean, shape = (np.take_along_axis(values, sharper_first, 0) for values in (mean, shape))
    mean[1] *= affinity
    loop, sides = ends[0] == ends[1], posterior.graph.sides
    if posterior.two_mode and sides is not None:
        possible = sides[ends[0]] != sides[ends[1]]
    else:
        possible = ~loop | bool(posterior.graph.loops)
    return np.asarray(_chance(mean, shape, loop) * possible)


class _Arcs:
    """The chance of an arc, with each pair's rates of ties averaged over its nodes' roles."""

    def __init__(self, posterior: Posterior) -> None:
        draws = np.linspace(0, posterior.n_draws - 1, _ROLE_DRAWS, dtype=int)
        models = [cast(Directed, posterior.measure_at(draw)) for draw in draws]
        self._models = [(model, tie_rates(model)) for model in models]
        self._posterior, self._counts = posterior, arc_counts(posterior.graph)

    def chance(self, pairs: Ints) -> Floats:
        """That of an arc from the first node of each column to the second."""
        weights, rates = self._posterior.weights.mean, np.zeros((pairs.shape[1], 3))
        for model, by_role in self._models:
            source, target = (role_chances(model, weights[n], self._counts[n]) for n in pairs)
            rates += np.einsum("pk,klt,pl->pt", source, by_role, target) / len(self._models)
        forwards = rates[:, OUT] + rates[:, MUTUAL]
        total = forwards + rates[:, IN]
        # A linked pair is tied as the first of its links is.
        share = np.divide(forwards, total, out=np.zeros_like(total), where=total > 0)
        return np.asarray(share * _linked(self._posterior, pairs, total))


def edge_probability(posterior: Posterior, u: Any, v: Any) -> Any:
    """See `Fit.edge_probability`."""
    first, second = find_nodes(posterior.graph, u, side=0), find_nodes(posterior.graph, v, side=1)
    try:
        first, second = np.broadcast_arrays(first, second)
    except ValueError:
        raise CaronFoxError(
            f"u and v must have matching shapes, not {first.shape} and {second.shape}"
        ) from None
    pairs, out = np.stack([first.ravel(), second.ravel()]), np.empty(first.size)
    arcs = _Arcs(posterior) if posterior.roles else None
    for start in range(0, len(out), _CHUNK):
        chunk = pairs[:, start : start + _CHUNK]
        out[start : start + _CHUNK] = arcs.chance(chunk) if arcs else _linked(posterior, chunk)
    return out.reshape(first.shape) if first.ndim else float(out[0])
