"""The posterior probability of an edge, from each node's posterior mean and sd."""

from typing import Any

import numpy as np

from caronfox._core.types import Floats
from caronfox.errors import CaronFoxError
from caronfox.graph import find_nodes
from caronfox.inference.posterior import Posterior
from caronfox.models.wiring import ONE_MODE

_POINTS = np.arange(-16, 6.1, 0.5)  # In about the sds of a log weight.
_CHUNK = 2048


def _chance(mean: Floats, shape: Floats, loop: Any) -> Floats:
    """E[1 − exp(−2 w v)] for independent gammas, rows 0 and 1, or E[1 − exp(−w²)] for a loop.

    v is integrated exactly. The rest is E[w] times a mean under w's size-biased law, which has
    no spike at 0, and so suits the trapezoid rule in log w.
    """
    mean, shape = mean[..., None], shape[..., None]
    biased = shape[0] + 1
    x = _POINTS / np.sqrt(biased)
    odds = np.exp(biased * (x - np.expm1(x)))
    w = mean[0] * biased / shape[0] * np.exp(x)
    with_partner = shape[1] * np.log1p(ONE_MODE.rate(w, mean[1]) / shape[1])
    rate = np.where(loop[:, None], ONE_MODE.loop_rate(w), with_partner)
    total = (odds * -np.expm1(-rate) * mean[0] / w).sum(axis=1)
    return np.asarray(np.minimum(total / odds.sum(axis=1), 1))


def edge_probability(posterior: Posterior, u: Any, v: Any) -> Any:
    """See `Fit.edge_probability`."""
    if posterior.roles:
        raise CaronFoxError("edge_probability is for undirected fits; fit with directed=False")
    first, second = find_nodes(posterior.graph, u, side=0), find_nodes(posterior.graph, v, side=1)
    try:
        first, second = np.broadcast_arrays(first, second)
    except ValueError:
        raise CaronFoxError(
            f"u and v must have matching shapes, not {first.shape} and {second.shape}"
        ) from None
    pairs, out = np.stack([first.ravel(), second.ravel()]), np.empty(first.size)
    for start in range(0, len(out), _CHUNK):
        ends = np.sort(pairs[:, start : start + _CHUNK], axis=0)
        mean, sd = posterior.weights.mean[ends], posterior.weights.sd[ends]
        shape = (mean / np.maximum(sd, 1e-6 * mean)) ** 2
        sharper = np.argsort(-shape, axis=0, kind="stable")
        mean, shape = (np.take_along_axis(values, sharper, 0) for values in (mean, shape))
        loop = ends[0] == ends[1]
        possible = ~loop | bool(posterior.graph.loops)
        if posterior.two_mode and (sides := posterior.graph.sides) is not None:
            possible = sides[ends[0]] != sides[ends[1]]
        out[start : start + _CHUNK] = _chance(mean, shape, loop) * possible
    return out.reshape(first.shape) if first.ndim else float(out[0])
