"""A move for the hubs most of whose links are hidden.

Such a hub's weight and its link counts each pin the other, so drawing them in turn barely moves
them. With its inner counts summed out, and m links otherwise, its weight has the density

    ρ(w) w^m exp(w² − W²) Π_j E(2 w w_j),        E(x) = (e^x − 1) / x,

over its inner neighbours j. The w² is from hidden loops; an observed loop gives E(w²) in its place.
That is nearly Gaussian in log w, so a Metropolis step from its slope and curvature is almost
always accepted, and forgets the old weight for the cost of two passes over the hub's edges.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import kernel, vector
from caronfox._core.types import Floats, Ints
from caronfox.inference.conditionals.saddle import lgamma
from caronfox.inference.conditionals.single import single_chance
from caronfox.inference.conditionals.weights import Coupling, log_coupling
from caronfox.inference.network import Network
from caronfox.measures.terms import Terms
from caronfox.models.wiring import ONE_MODE

_LINKS_PER_EDGE = 2  # With more than this, most of a node's links are hidden.
_LEAST_DEGREE = 100  # The counts of a smaller node are few enough to mix by themselves.
_DIFFERENCE = 0.3  # The step in log w of finite differences, over √degree, which is about an sd.
_WIDEST = 1.0  # The largest sd of a proposal, in log w,
_FURTHEST = 4.0  # and the most sds by which it is aimed away from the old weight.
# A proposal is correlated this much with the old weight. Below 0, it makes up for the smaller
# nodes, whose hidden links change slowly.
_CORRELATION = -0.5
_EDGES_A_LOG = 256  # So many edges share one log, or fewer once their product has overflowed.


class Hubs(NamedTuple):
    """Hub h is `nodes[h]`, whose inner edges lead to `neighbours[starts[h] : starts[h + 1]]`."""

    nodes: Ints
    starts: Ints
    neighbours: Ints


def saturated(network: Network, degrees: Ints) -> Ints:
    """The large nodes most of whose links are hidden, at these multigraph degrees."""
    large = network.degrees >= _LEAST_DEGREE
    return np.flatnonzero(large & (degrees > _LINKS_PER_EDGE * network.degrees))


@kernel
def _list_neighbours(edges: Ints, hub_of: Ints, cursor: Ints, out: Ints) -> None:
    """Advance a hub's `cursor` at each of its edges, and fill `out` there unless it is empty."""
    for e in range(len(edges)):
        for end in range(1 if edges[e, 0] == edges[e, 1] else 2):
            node = edges[e, end]
            hub = hub_of[node] if node < len(hub_of) else -1
            if hub >= 0:
                if len(out):
                    out[cursor[hub]] = edges[e, 1 - end]
                cursor[hub] += 1


def hubs_of(nodes: Ints, inner_edges: Ints) -> Hubs:
    """The `Hubs` of these nodes."""
    nodes, none = np.sort(nodes), np.empty(0, inner_edges.dtype)
    if not len(nodes):
        return Hubs(nodes, np.zeros(1, np.int64), none)
    hub_of, counts = np.full(nodes[-1] + 1, -1), np.zeros(len(nodes), np.int64)
    hub_of[nodes] = np.arange(len(nodes))
    _list_neighbours(inner_edges, hub_of, counts, none)
    starts, neighbours = np.append(0, np.cumsum(counts)), np.empty(counts.sum(), none.dtype)
    _list_neighbours(inner_edges, hub_of, starts.copy(), neighbours)
    for first, stop in pairwise(starts):
        neighbours[first:stop].sort()  # So that their weights are read in order.
    return Hubs(nodes, starts, neighbours)


class _Given(NamedTuple):
    """What a hub's density depends on, besides its neighbours."""

    terms: Terms
    log_scales: Floats
    """Each term's log η / Γ(1−σ)."""
    coupling: Coupling
    hidden_loops: bool


@vector
def _over_edges(
    node: int, w: float, neighbours: Ints, weights: Floats
) -> tuple[float, float, float, float]:
    """Σ x and Π 1 / E(−x) over some of a hub's edges, and the derivatives of Σ log E(x)."""
    total, product, slope, curvature = 0.0, 1.0, 0.0, 0.0
    for e in range(len(neighbours)):
        other = weights[np.uint64(neighbours[e])]
        looped = neighbours[e] == node
        x = (ONE_MODE.loop * w if looped else ONE_MODE.pair * other) * w
        power = 2.0 if looped else 1.0  # That of w in x.
        single = single_chance(x)
        links = x + single  # That is 1 / E(−x), the mean of the edge's count.
        total, product = total + x, product * links
        slope += power * (links - 1)
        curvature += power * power * links * (1 - single)  # The variance of the count.
    return total, product, slope, curvature


@kernel
def _log_repeats(
    node: int, w: float, neighbours: Ints, weights: Floats
) -> tuple[float, float, float]:
    """Σ log E(x) over a hub's edges, and its first two derivatives in log w.

    It is taken as x + log E(−x), with one log for many edges.
    """
    value, slope, curvature, first, size = 0.0, 0.0, 0.0, 0, _EDGES_A_LOG
    while first < len(neighbours):
        total, product, one, two = _over_edges(node, w, neighbours[first : first + size], weights)
        if product == math.inf and size > 1:
            size //= 2
            continue
        value += total - math.log(product)
        slope, curvature, first = slope + one, curvature + two, first + size
    return value, slope, curvature


@kernel
def _log_others(given: _Given, links: int, rest: float, log_w: float) -> float:
    """The other factors of the log density of log w, where the `rest` of the mass is drawn."""
    terms, w = given.terms, math.exp(log_w)
    top, total = -math.inf, 0.0  # w ρ(w) is total · e^top.
    for j in range(len(terms.sigma)):
        term = given.log_scales[j] - terms.sigma[j] * log_w - terms.rate[j] * w
        if term > top:
            top, total = term, total * math.exp(top - term) + 1
        else:
            total += math.exp(term - top)
    loops = ONE_MODE.loop * w * w if given.hidden_loops else 0.0
    return top + math.log(total) + links * log_w + loops + log_coupling(given.coupling, rest + w)


@kernel
def _aim(
    given: _Given, hubs: Hubs, h: int, links: int, rest: float, log_w: float, weights: Floats
) -> tuple[float, float, float]:
    """The log density of log w, and the mean and sd of a proposal from there: NaN if it is nil."""
    neighbours = hubs.neighbours[hubs.starts[h] : hubs.starts[h + 1]]
    value, slope, curvature = _log_repeats(hubs.nodes[h], math.exp(log_w), neighbours, weights)
    step = _DIFFERENCE / math.sqrt(links)
    here = _log_others(given, links, rest, log_w)
    up = _log_others(given, links, rest, log_w + step)
    down = _log_others(given, links, rest, log_w - step)
    if not math.isfinite(here + up + down):
        return math.nan, math.nan, math.nan
    slope += (up - down) / (2 * step)
    curvature += (up + down - 2 * here) / (step * step)
    sd = 1 / math.sqrt(max(-curvature, 1 / (_WIDEST * _WIDEST)))
    to_peak = sd * min(max(slope * sd, -_FURTHEST), _FURTHEST)
    spread = sd * math.sqrt(1 - _CORRELATION * _CORRELATION)
    return value + here, log_w + (1 - _CORRELATION) * to_peak, spread


@kernel
def _step(
    hubs: Hubs, given: _Given, links: Ints, noise: Floats, mass: float, weights: Floats
) -> None:
    """A Metropolis step for each hub in turn, from a normal and an exponential in `noise`."""
    for j in range(len(given.log_scales)):
        given.log_scales[j] = given.terms.log_eta[j] - lgamma(1 - given.terms.sigma[j])
    for h in range(len(hubs.nodes)):
        node, there = hubs.nodes[h], noise[0, h]
        rest, old = mass - weights[node], math.log(weights[node])
        old_value, mean, sd = _aim(given, hubs, h, links[node], rest, old, weights)
        new = mean + sd * there
        new_value, mean_back, sd_back = _aim(given, hubs, h, links[node], rest, new, weights)
        back = (old - mean_back) / sd_back
        log_odds = new_value - old_value + (there * there - back * back) / 2
        if log_odds + math.log(sd / sd_back) > -noise[1, h]:
            weights[node] = math.exp(new)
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
    """Move each hub's weight. `links` holds each node's m, and `mass` is all that is drawn of W."""
    if count := len(hubs.nodes):
        given = _Given(terms, np.empty(len(terms.sigma)), coupling, not network.loops)
        noise = np.array([rng.standard_normal(count), rng.standard_exponential(count)])
        _step(hubs, given, links, noise, mass, weights)
