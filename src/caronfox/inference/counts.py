"""The latent link counts given the weights (equation 4 of the paper).

Only their sums by node matter, so the state is each node's multigraph degree.
"""

import math

import numpy as np

from caronfox._jit import kernel
from caronfox._random import exponential, poisson, positive_poisson, uniform
from caronfox._types import Array, Floats, Ints
from caronfox.inference.network import Network


@kernel
def _add_repeats(rng: Array, edges: Ints, bound: float, weights: Floats, degrees: Ints) -> None:
    """An edge repeats only if its uniform is under w_i w_j ≤ `bound`, so skip to those that are."""
    skipping = bound < 0.25
    mean_gap = -1 / math.log1p(-bound) if skipping else 0.0
    e = 0
    while e < len(edges):
        if skipping:
            gap = exponential(rng) * mean_gap
            if not 0 <= gap < len(edges) - e:
                break
            e += int(gap)
        i, j = edges[e, 0], edges[e, 1]
        mean = (1 if i == j else 2) * weights[i] * weights[j]
        extra = positive_poisson(rng, mean, uniform(rng) * (bound if skipping else 1.0)) - 1
        if extra:
            degrees[i] += extra
            degrees[j] += extra
        e += 1


@kernel
def _add_links(
    rng: Array, network: Network, first: int, stop: int, weights: Floats, tops: Floats, out: Ints
) -> None:
    for b in range(stop):
        top = 0.0
        for i in range(network.bands[b], network.bands[b + 1]):
            top = max(top, weights[i])
        tops[b] = top
    for b in range(first, stop):
        for a in range(b + 1):
            group = b * (b + 1) // 2 + a
            edges = network.edges[network.groups[group] : network.groups[group + 1]]
            _add_repeats(rng, edges, tops[a] * tops[b], weights, out)
        if not network.loops:
            _add_loops(rng, network.bands[b], network.bands[b + 1], tops[b] ** 2, weights, out)


@kernel
def _add_loops(rng: Array, i: int, stop: int, bound: float, weights: Floats, out: Ints) -> None:
    """Unobserved loops are Poisson(w²): those of rate `bound`, thinned, where that is rare."""
    if bound > 0.25:
        for node in range(i, stop):
            out[node] += 2 * poisson(rng, weights[node] ** 2)
        return
    for _ in range(poisson(rng, bound * (stop - i))):
        node = i + int(uniform(rng) * (stop - i))
        out[node] += 2 * (uniform(rng) * bound < weights[node] ** 2)


def add_links(rng: Array, network: Network, bands: range, weights: Floats, degrees: Ints) -> None:
    """Add the links that the graph does not show, and whose lower end is in `bands`."""
    _add_links(rng, network, bands.start, bands.stop, weights, np.empty(bands.stop), degrees)


def draw_degrees(rng: Array, network: Network, weights: Floats) -> Ints:
    """Every node's multigraph degree, given every weight."""
    degrees = network.degrees.astype(np.int64)
    add_links(rng, network, range(len(network.bands) - 1), weights, degrees)
    return degrees
