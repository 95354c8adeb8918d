"""The exact expected counts of a directed graph.

A node of role k and weight w has Poisson(Ψ_l(2 a_kl w)) neighbours of role l, where a_kl is the sum
of their `tie_rates`. Each is tied with the odds of those rates. So its numbers of out, in and
mutual neighbours are three independent Poissons.
"""

import math
from typing import Any

import numpy as np

from caronfox._core.types import Floats
from caronfox.graph import IN, MUTUAL, OUT
from caronfox.models.directed import Directed, Part, roles_of, tie_rates
from caronfox.models.integral import Integral
from caronfox.models.wiring import ONE_MODE

_STEP = 0.05  # Between the knots of a spline, whose error is about the fourth power over 400.
_TINY = 1e-300


def _neighbours(roles: list[Part], rates: Floats, w: Floats) -> Floats:
    """[tie, role, weight]: the expected neighbours of a node.

    Each Ψ_l(x) / x is read off a spline in logs. It is level below the least weight.
    """
    from scipy.interpolate import CubicSpline

    affinity = rates.sum(axis=2)
    knots = np.arange(math.log(w[0]), math.log(ONE_MODE.rate(affinity.max(), w[-1])) + 1, _STEP)
    x = np.exp(knots)[:, None]
    slopes = roles[0].terms.tilted(roles[0].starts).psi(x) / x
    means = np.zeros((3, len(roles), len(w)))
    for partner, part in enumerate(roles):
        log_slope = CubicSpline(knots, np.log(np.maximum(part.total(slopes), _TINY)))
        at = np.maximum(ONE_MODE.rate(affinity[:, partner, None], w), w[0])
        means += ONE_MODE.rate(rates[:, partner].T[..., None], w) * np.exp(log_slope(np.log(at)))
    return means


def _poisson(means: Floats, most: int) -> list[Floats]:
    """The chances of 0 to `most`."""
    from scipy.special import xlogy

    return [np.exp(xlogy(j, means) - means - math.lgamma(j + 1)) for j in range(most + 1)]


def directed_counts(model: Directed, max_degree: int) -> dict[str, Any]:
    """The fields of a `DirectedExpectation`."""
    integral = Integral(model.measure, model.measure, ONE_MODE.pair, max_degree)
    roles = roles_of(model, integral.partner_terms)
    past = np.exp(-np.outer(integral.w, roles[0].starts))
    chances = np.array([part.total(past) for part in roles])
    means = _neighbours(roles, tie_rates(model), integral.w)

    def count(values: Floats) -> float:
        return integral.of((chances * values).sum(axis=0))

    def one_way(tie: int, other: int) -> dict[int, float]:
        found = _poisson(means[tie] + means[MUTUAL], max_degree)
        found[0] *= -np.expm1(-means[other])  # Without an arc this way, a node needs another.
        return dict(enumerate(map(count, found)))

    single = _poisson(means[OUT] + means[IN], max_degree)
    double = _poisson(means[MUTUAL], max_degree // 2)
    degree_counts = {
        j: sum(count(single[j - 2 * pairs] * double[pairs]) for pairs in range(j // 2 + 1))
        for j in range(1, max_degree + 1)
    }
    arcs = count(means[OUT] + means[MUTUAL])
    return {
        "nodes": count(-np.expm1(-means.sum(axis=0))),
        "edges": arcs,
        "degree_counts": degree_counts,
        "in_degree_counts": one_way(IN, OUT),
        "out_degree_counts": one_way(OUT, IN),
        "reciprocity": count(means[MUTUAL]) / arcs if arcs else 0.0,
    }
