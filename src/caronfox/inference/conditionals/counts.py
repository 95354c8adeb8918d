"""The latent link counts given the weights (equation 4 of the paper).

Only their sums by node matter, so the state is each node's multigraph degree.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import kernel, vector
from caronfox._core.random import exponential, poisson, positive_poisson, uniform
from caronfox._core.types import Array, Floats, Ints
from caronfox.inference.conditionals.single import single_chance
from caronfox.inference.network import Network
from caronfox.models.wiring import ONE_MODE

_CHUNK = 256  # Edges are tried this many at a time, which stay in the nearest cache.
_OFTEN_REPEATED = 0.4  # From this chance of a repeat on, to try each edge is faster than to skip.
_OFTEN_LOOPED = 0.25  # Likewise for the rate of loops.
_FEW = 8  # Under this rate, and this many repeats, an edge's count is found with SIMD.


class _Chunk(NamedTuple):
    """Room for the edges that are tried together."""

    edges: Ints
    """Those that skipping has reached."""
    places: Ints
    """Which of the edges may repeat. The other fields are for those alone."""
    rates: Floats
    uniforms: Floats
    repeats: Floats


@vector
def _count_repeats(chunk: _Chunk, count: int) -> None:
    """The search of `positive_poisson`, for `_FEW` steps."""
    for k in range(count):
        rate, left, repeats = chunk.rates[k], 1 - chunk.uniforms[k], 0.0
        mass = single_chance(rate)
        for links in range(1, _FEW + 1):
            left -= mass
            repeats += 1.0 if left > 0 else 0.0
            mass *= rate * (1 / (links + 1))
        chunk.repeats[k] = repeats


@kernel
def _try_edges(
    rng: Array, edges: Ints, bound: float, weights: Floats, chunk: _Chunk, degrees: Ints
) -> None:
    """Draw the repeats of up to `_CHUNK` edges, whose uniforms are known to be under `bound`."""
    count = np.uint64(0)
    for e in range(len(edges)):
        i, j = np.uint64(edges[e, 0]), np.uint64(edges[e, 1])
        rate = (ONE_MODE.loop if i == j else ONE_MODE.pair) * weights[i] * weights[j]
        u = uniform(rng) * bound
        chunk.places[count], chunk.rates[count], chunk.uniforms[count] = e, rate, u
        count += np.uint64(u < rate / 2)  # Arithmetic, as a branch here is a coin toss.
    _count_repeats(chunk, int(count))
    for k in range(int(count)):
        repeats, place = int(chunk.repeats[k]), np.uint64(chunk.places[k])
        if max(repeats, chunk.rates[k]) >= _FEW:
            repeats = positive_poisson(rng, chunk.rates[k], chunk.uniforms[k]) - 1
        degrees[np.uint64(edges[place, 0])] += repeats
        degrees[np.uint64(edges[place, 1])] += repeats


@kernel
def _add_repeats(
    rng: Array, edges: Ints, bound: float, weights: Floats, chunk: _Chunk, degrees: Ints
) -> None:
    """An edge repeats only if its uniform is under half its rate, which is at most `bound`.

    So skip to those under `bound`. They are gathered in chunks, so that cache misses overlap.
    """
    if bound == 0:
        return
    if bound >= _OFTEN_REPEATED:
        for first in range(0, len(edges), _CHUNK):
            _try_edges(rng, edges[first : first + _CHUNK], 1.0, weights, chunk, degrees)
        return
    mean_gap, e, filled = -1 / math.log1p(-bound), 0, 0
    while True:
        gap = exponential(rng) * mean_gap
        if not gap < len(edges) - e:
            break
        e += int(gap)
        chunk.edges[filled, 0], chunk.edges[filled, 1] = edges[e, 0], edges[e, 1]
        e, filled = e + 1, filled + 1
        if filled == _CHUNK:
            _try_edges(rng, chunk.edges, bound, weights, chunk, degrees)
            filled = 0
    _try_edges(rng, chunk.edges[:filled], bound, weights, chunk, degrees)


@kernel
def _add_links(
    rng: Array,
    network: Network,
    first: int,
    stop: int,
    weights: Floats,
    tops: Floats,
    chunk: _Chunk,
    out: Ints,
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
            _add_repeats(rng, edges, ONE_MODE.pair / 2 * tops[a] * tops[b], weights, chunk, out)
        if not network.loops:
            bound = ONE_MODE.loop * tops[b] ** 2
            _add_loops(rng, network.bands[b], network.bands[b + 1], bound, weights, out)


@kernel
def _add_loops(rng: Array, i: int, stop: int, bound: float, weights: Floats, out: Ints) -> None:
    """Unobserved loops are Poisson(w²): those of rate `bound`, thinned, where that is rare."""
    if bound > _OFTEN_LOOPED:
        for node in range(i, stop):
            out[node] += 2 * poisson(rng, ONE_MODE.loop * weights[node] ** 2)
        return
    for _ in range(poisson(rng, bound * (stop - i))):
        node = i + int(uniform(rng) * (stop - i))
        if uniform(rng) * bound < ONE_MODE.loop * weights[node] ** 2:
            out[node] += 2


def add_links(rng: Array, network: Network, bands: range, weights: Floats, degrees: Ints) -> None:
    """Add the links that the graph does not show, and whose lower end is in `bands`."""
    edges, places = np.empty((_CHUNK, 2), network.edges.dtype), np.empty(_CHUNK, np.int64)
    tops, chunk = np.empty(bands.stop), _Chunk(edges, places, *np.empty((3, _CHUNK)))
    _add_links(rng, network, bands.start, bands.stop, weights, tops, chunk, degrees)


def draw_degrees(rng: Array, network: Network, weights: Floats) -> Ints:
    """Every node's multigraph degree, given every weight."""
    degrees = network.degrees.astype(np.int64)
    add_links(rng, network, range(len(network.bands) - 1), weights, degrees)
    return degrees
