"""A move for the hubs most of whose links are hidden.

Such a hub's weight and its link counts each pin the other, so drawing them in turn barely moves
them. With its inner counts summed out, and m links otherwise, its weight has the density

    ρ(w) w^m exp(w² − W²) Π_j E(2 w w_j),        E(x) = (e^x − 1) / x,

over its inner neighbours j. The w² is from hidden loops; an observed loop gives E(w²) in its place.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.types import Floats, Ints
from caronfox.inference.conditionals.weights import Conditional
from caronfox.inference.network import Network
from caronfox.measures.terms import Terms
from caronfox.models.wiring import ONE_MODE

_LINKS_PER_EDGE = 2  # With more than this, most of a node's links are hidden.
_LEAST_DEGREE = 100  # The counts of a smaller node are few enough to mix by themselves.
_MOST_HUBS = 8
_POINTS = 5  # A move chooses among this many weights, evenly spaced in logs,
_SPACING = 1.0, 3.0  # and from this far to this far apart, over √degree.
_TINY = 1e-200  # Stands for a neighbour's weight that has underflowed.


class Hub(NamedTuple):
    """A node, the other ends of its inner edges, and whether it has an observed loop."""

    node: int
    neighbours: Ints
    looped: bool


def saturated(network: Network, degrees: Ints) -> Ints:
    """The highest nodes most of whose links are hidden, at these multigraph degrees."""
    large = network.degrees >= _LEAST_DEGREE
    (nodes,) = np.nonzero(large & (degrees > _LINKS_PER_EDGE * network.degrees))
    return nodes[np.argsort(-degrees[nodes], kind="stable")[:_MOST_HUBS]]


def hub_of(node: int, inner_edges: Ints) -> Hub:
    """The `Hub` of a node."""
    others = inner_edges[(inner_edges == node).any(axis=1)].sum(axis=1, dtype=np.int64) - node
    return Hub(node, others[others != node], bool(np.any(others == node)))


def _log_e(scales: Floats, values: Floats) -> Floats:
    """Σ log E(scale · value) over the values, for each scale, up to a constant."""
    values = np.maximum(values, _TINY)
    lost = np.outer(-scales, values)
    np.expm1(lost, out=lost)
    np.log(np.negative(lost, out=lost), out=lost)
    return np.asarray(lost.sum(axis=1) + scales * values.sum() - len(values) * np.log(scales))


def move(
    rng: np.random.Generator,
    network: Network,
    hub: Hub,
    terms: Terms,
    links: int,
    conditional: Conditional,
    rest: float,
    weights: Floats,
) -> float:
    """A new weight for the hub, by a Gibbs step on a grid placed at random over the old one.

    `links` is m, and `rest` is all the other mass of the last draw from `conditional`.
    """
    old, place = weights[hub.node], rng.integers(_POINTS)
    spacing = rng.uniform(*_SPACING) / math.sqrt(network.degrees[hub.node])
    w = old * np.exp(spacing * (np.arange(_POINTS) - place))
    logs = terms.log_density(w) + (links + 1) * np.log(w) + conditional.log_coupling(rest + w)
    logs += _log_e(ONE_MODE.pair * w, weights[hub.neighbours])
    if hub.looped:
        logs += _log_e(ONE_MODE.loop_rate(w), np.ones(1))
    elif not network.loops:
        logs += ONE_MODE.loop_rate(w)
    if not np.isfinite(logs[place]):
        return float(old)
    return float(w[np.argmax(logs + rng.gumbel(size=_POINTS))])
