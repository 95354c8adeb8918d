"""A move for the hubs most of whose links are hidden.

Such a hub's weight and its link counts each pin the other, so drawing them in turn barely moves
them. With its inner counts summed out, and m links otherwise, its weight has the density

    ρ(w) w^m exp(w² − W²) Π_j E(2 w w_j),        E(x) = (e^x − 1) / x,

over its inner neighbours j. The w² is from hidden loops; an observed loop gives E(w²) in its place.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.types import Floats, Ints
from caronfox.inference.conditionals.weights import Coupling, log_coupling
from caronfox.inference.network import Network
from caronfox.measures.terms import Terms
from caronfox.models.wiring import ONE_MODE

_LINKS_PER_EDGE = 2  # With more than this, most of a node's links are hidden.
_LEAST_DEGREE = 100  # The counts of a smaller node are few enough to mix by themselves.
_POINTS = 5  # A move chooses among this many weights, evenly spaced in logs,
_SPACING = 1.0, 3.0  # and from this far to this far apart, over √degree.
_SMALL = 1e-4  # Under this x, four terms of its series give E(−x) to rounding.
_LARGE = 37.0  # Over this x, e^−x is lost beside 1.
_LEAST_PRODUCT = 1e-200  # A product is moved into its log before it can underflow.


class Hubs(NamedTuple):
    """Hub h is `nodes[h]`, whose inner edges lead to `neighbours[starts[h] : starts[h + 1]]`."""

    nodes: Ints
    starts: Ints
    neighbours: Ints


def saturated(network: Network, degrees: Ints) -> Ints:
    """The large nodes most of whose links are hidden, at these multigraph degrees."""
    large = network.degrees >= _LEAST_DEGREE
    return np.flatnonzero(large & (degrees > _LINKS_PER_EDGE * network.degrees))


def hubs_of(nodes: Ints, inner_edges: Ints) -> Hubs:
    """The `Hubs` of these nodes."""
    nodes = np.sort(nodes)
    inner_edges = inner_edges if len(nodes) else inner_edges[:0]
    forward, backward = (inner_edges[np.isin(end, nodes)] for end in inner_edges.T)
    arcs = np.concatenate([forward, backward[backward[:, 0] != backward[:, 1], ::-1]])
    own, other = arcs[np.lexsort(arcs.T[::-1])].T
    return Hubs(nodes, np.append(np.searchsorted(own, nodes), len(own)), other.copy())


@kernel
def _log_repeats(node: int, w: float, neighbours: Ints, weights: Floats) -> float:
    """Σ log E(x) over a hub's edges, as x + log E(−x), with one log for many edges."""
    total, product = 0.0, 1.0
    for j in neighbours:
        x = ONE_MODE.loop * w * w if j == node else ONE_MODE.pair * w * weights[np.uint64(j)]
        total += x
        if x < _SMALL:
            product *= 1 - x * (1 / 2 - x * (1 / 6 - x * (1 / 24)))
        else:
            product *= (1 - math.exp(-x) if x < _LARGE else 1.0) / x
        if product < _LEAST_PRODUCT:
            total, product = total + math.log(product), 1.0
    return total + math.log(product)


@kernel
def _pick(
    hubs: Hubs, grids: Floats, scores: Floats, coupling: Coupling, mass: float, weights: Floats
) -> None:
    """Give each hub in turn the best point of its grid, once the scores allow for the others."""
    for h in range(len(hubs.nodes)):
        node, neighbours = hubs.nodes[h], hubs.neighbours[hubs.starts[h] : hubs.starts[h + 1]]
        if log_coupling(coupling, mass) == -math.inf:
            return  # No move could lead back here.
        rest, best = mass - weights[node], -math.inf
        for k in range(_POINTS):
            w = grids[h, k]
            score = scores[h, k] + log_coupling(coupling, rest + w)
            score += _log_repeats(node, w, neighbours, weights)
            if score > best:
                best, weights[node] = score, w
        mass = rest + weights[node]


def move(
    rng: np.random.Generator,
    network: Network,
    hubs: Hubs,
    terms: Terms,
    links: Ints,
    coupling: Coupling,
    mass: float,
    weights: Floats,
) -> None:
    """Redraw each hub's weight, by a Gibbs step on a grid placed at random over the old one.

    `links` holds each node's m, and `mass` is all that is drawn of W.
    """
    if not len(hubs.nodes):
        return
    nodes = hubs.nodes[:, None]
    spacing = rng.uniform(*_SPACING, nodes.shape) / np.sqrt(network.degrees[nodes])
    places = np.arange(_POINTS) - rng.integers(_POINTS, size=nodes.shape)
    grids = weights[nodes] * np.exp(spacing * places)
    # The largest of the log densities plus Gumbel noise is a draw in proportion to the densities.
    scores: Floats = terms.log_density(grids) + (links[nodes] + 1) * np.log(grids)
    scores += rng.gumbel(size=grids.shape)
    if not network.loops:
        scores += ONE_MODE.loop_rate(grids)
    _pick(hubs, grids, scores, coupling, mass, weights)
