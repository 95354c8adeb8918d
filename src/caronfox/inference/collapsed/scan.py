"""Link counts outside the top bands, redrawn while few of the weights there are known.

A *pair* is an edge, or a node's hidden loop. Few outer pairs have a link that the graph does not
show. A sweep *visits* those that have, and each other one with a small chance p. Which pairs are
visited is an auxiliary variable. Given it, the others keep their counts, so only the ends of the
visited pairs need weights; and a visited pair's odds of having no hidden link are p times the
usual. The move is exact for any p, and mixes well if p is well over the chance of a hidden link.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.random import exponential, positive_poisson, uniform
from caronfox._core.types import Array, Floats, Ints
from caronfox.inference.network import Network
from caronfox.models.wiring import ONE_MODE

VISITS_PER_LINK = 8.0  # p is this many times the usual chance of a hidden link.
VISIT_COST = 2.0  # A visit takes about as long as to draw this many weights.
LEAST_OUTER = 2000  # Fewer nodes than this are not worth leaving out.
_SPARE_SDS = 10  # There is room for this many sds more visits than are expected.
_PAIR, _SPAN, _HIDDEN = range(3)  # The columns of a table of visits.


class Outer(NamedTuple):
    """The pairs with an end below the inner bands: edges by number, and after them the loops."""

    inner_bands: int
    inner: int
    """The number of nodes in the inner bands."""
    starts: Ints
    """Span s holds the pairs from `starts[s]` to `starts[s + 1]`,"""
    between: Ints
    """which join the two bands `between[:, s]`,"""
    chances: Floats
    """and whose p is `chances[s]`."""


def _spans(network: Network, inner_bands: int) -> tuple[Ints, Ints]:
    """The `starts` and `between` of an `Outer`."""
    first = inner_bands * (inner_bands + 1) // 2
    starts = network.groups[first:]
    between = np.array(np.tril_indices(len(network.bands) - 1))[:, first:]
    if network.loops:
        return starts, between
    nodes = network.bands[inner_bands + 1 :] - network.bands[inner_bands]
    own = np.arange(inner_bands, len(network.bands) - 1)
    return np.append(starts, starts[-1] + nodes), np.hstack([between, [own, own]])


def outer_pairs(network: Network, inner_bands: int) -> Outer:
    """The pairs that this many inner bands leave."""
    ends = np.add.reduceat(network.degrees, network.bands[:-1], dtype=np.int64)
    # A weight is about its node's degree over 2√edges, and an edge has about w_i w_j repeats.
    typical = ends / np.maximum(np.diff(network.bands), 1) / (2 * math.sqrt(len(network.edges)))
    starts, between = _spans(network, inner_bands)
    chances = np.minimum(VISITS_PER_LINK * typical[between].prod(axis=0), 1)
    return Outer(inner_bands, int(network.bands[inner_bands]), starts, between, chances)


def divide(network: Network, least_inner: int) -> Outer:
    """The division that makes a sweep cheapest, with at least this many inner nodes."""

    def cost(option: Outer) -> float:
        return option.inner + VISIT_COST * float((np.diff(option.starts) * option.chances).sum())

    most_inner = len(network.degrees) - LEAST_OUTER
    allowed = [b for b, size in enumerate(network.bands) if least_inner <= size <= most_inner]
    return min((outer_pairs(network, b) for b in [len(network.bands) - 1, *allowed]), key=cost)


@inline
def _ends(edges: Ints, inner: int, pair: int) -> tuple[int, int]:
    if pair < len(edges):
        return np.int64(edges[pair, 0]), np.int64(edges[pair, 1])  # type: ignore[return-value]
    return inner + pair - len(edges), inner + pair - len(edges)


@kernel
def _choose(rng: Array, starts: Ints, chances: Floats, held: Ints, out: Ints) -> int:
    """List in order the pairs of `held`, and others by their `chances`. Returns how many."""
    count = taken = 0
    for span in range(len(chances)):
        mean_gap, pair = -1 / math.log1p(-chances[span]), starts[span]
        while count < len(out):
            # The gaps are geometric, so one that passes a held pair may start afresh from there.
            gap = exponential(rng) * mean_gap
            pair += int(gap) if gap < starts[span + 1] - pair else starts[span + 1] - pair
            hidden = 0
            if taken < len(held) and held[taken, _SPAN] == span and held[taken, _PAIR] <= pair:
                pair, hidden = held[taken, _PAIR], held[taken, _HIDDEN]
                taken += 1
            if pair == starts[span + 1]:
                break
            out[count, _PAIR], out[count, _SPAN], out[count, _HIDDEN] = pair, span, hidden
            count, pair = count + 1, pair + 1
    return count


@kernel
def _list_nodes(edges: Ints, inner: int, visits: Ints, listed: Array, out: Ints) -> int:
    """List the visits' outer ends, each once, and return how many. `listed` is left all False."""
    count = 0
    for v in range(len(visits)):
        for node in _ends(edges, inner, visits[v, _PAIR]):
            if node >= inner and not listed[node]:
                out[count], listed[node] = node, True
                count += 1
    for k in range(count):
        listed[out[k]] = False
    return count


@kernel
def _redraw(
    rng: Array,
    edges: Ints,
    inner: int,
    visits: Ints,
    chances: Floats,
    thinned: bool,
    weights: Floats,
    degrees: Ints,
) -> int:
    """Redraw the visits' hidden links. Moves those that have any to the top, and counts them.

    `thinned` says that `chances` bound those of a hidden link, and that no pair was held.
    """
    count = 0
    for v in range(len(visits)):
        pair, span = visits[v, _PAIR], visits[v, _SPAN]
        i, j = _ends(edges, inner, pair)
        mean = (ONE_MODE.loop if i == j else ONE_MODE.pair) * weights[i] * weights[j]
        shown = pair < len(edges)
        coin, hidden = uniform(rng), 0
        # This bounds `some` from above and `total` from below, and so settles most visits.
        if coin * chances[span] < (mean / 2 if shown else mean):
            some = 1 - mean / math.expm1(mean) if shown else -math.expm1(-mean)
            total = chances[span] if thinned else some + chances[span] * (1 - some)
            while coin * total < some and not hidden:
                # An edge's count is over 1 where its uniform is under `some`.
                u = uniform(rng) * (some if shown else 1.0)
                hidden = positive_poisson(rng, mean, u) - int(shown)
        change = hidden - visits[v, _HIDDEN]
        if change:
            degrees[i] += change
            degrees[j] += change
        if hidden:
            visits[count, _PAIR], visits[count, _SPAN], visits[count, _HIDDEN] = pair, span, hidden
            count += 1
    return count


class Scan:
    """One chain's outer pairs. After `draw_all`, each `choose` is followed by a `redraw`."""

    def __init__(self, network: Network, outer: Outer, rng: Array) -> None:
        self._network, self._outer, self._rng = network, outer, rng
        self._sizes = np.diff(outer.starts)
        self._listed = np.zeros(len(network.degrees), bool)
        self._visits = np.empty((0, 3), np.int64)

    def _visit(self, chances: Floats, held: Ints) -> None:
        expected = float((self._sizes * chances).sum())
        room = len(held) + int(expected + _SPARE_SDS * (math.sqrt(expected) + _SPARE_SDS))
        visits = np.empty((room, 3), np.int64)
        self._visits = visits[: _choose(self._rng, self._outer.starts, chances, held, visits)]

    def _draw(self, chances: Floats, thinned: bool, weights: Floats, degrees: Ints) -> None:
        edges, inner, visits = self._network.edges, self._outer.inner, self._visits
        count = _redraw(self._rng, edges, inner, visits, chances, thinned, weights, degrees)
        self._visits = visits[:count]

    def draw_all(self, weights: Floats, degrees: Ints) -> None:
        """Given every weight, add the hidden links of every outer pair to `degrees`."""
        tops = np.maximum.reduceat(weights, self._network.bands[:-1])
        bounds = np.minimum(ONE_MODE.pair / 2 * tops[self._outer.between].prod(axis=0), 1)
        self._visit(bounds, self._visits[:0])
        self._draw(bounds, True, weights, degrees)

    def choose(self) -> Ints:
        """Choose the pairs to visit, and return the outer nodes whose weights they need."""
        self._visit(self._outer.chances, self._visits)
        nodes, edges = np.empty(2 * len(self._visits), np.int64), self._network.edges
        return nodes[: _list_nodes(edges, self._outer.inner, self._visits, self._listed, nodes)]

    def redraw(self, weights: Floats, degrees: Ints) -> None:
        """Change `degrees` by a new draw of the chosen pairs' hidden links."""
        self._draw(self._outer.chances, False, weights, degrees)
