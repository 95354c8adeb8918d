"""Directions for a wired twin, so that each node has its out, in and mutual neighbours.

Kinds tell sources from sinks, so the wiring has not linked two nodes that cannot share an arc.
That leaves a choice for each edge. It is drawn from the ends that both nodes still lack, and then
improved. An error costs less where a node has many ends, so errors drift to the hubs, and cancel.
"""

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.random import uniform
from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import IN, MUTUAL, OUT

_SWEEPS = 12
_TIE = 1e-9  # This much noise settles a tie at random.
_FEW = 0.1  # An error costs 1 / (ends + this), so it is dearest where a node should have none.
_FLOOR = 1e-3  # Added to the ends that a node lacks, so that some way is always possible.
_FIRST_COST = 0.01  # The last changes are made at up to this cost, and then at ever higher ones.


@inline
def _mirror(way: int) -> int:
    return MUTUAL if way == MUTUAL else OUT + IN - way


@inline
def _give(lacking: Ints, u: int, v: int, way: int, count: int) -> None:
    lacking[u, way] -= count
    lacking[v, _mirror(way)] -= count


@inline
def _odds(lacking: Ints, u: int, v: int, way: int) -> float:
    return float((max(lacking[u, way], 0) + _FLOOR) * (max(lacking[v, _mirror(way)], 0) + _FLOOR))


@inline
def _gain(lacking: Ints, price: Floats, u: int, v: int, way: int) -> float:
    """Half the fall in Σ price · lacking², if an edge that has no way is given this one."""
    at_u, at_v = lacking[u, way] - 0.5, lacking[v, _mirror(way)] - 0.5
    return float(price[u, way] * at_u + price[v, _mirror(way)] * at_v)


@kernel
def _even_out(edges: Ints, price: Floats, lacking: Ints, ways: Array, short: int) -> None:
    """Make `short` more edges mutual, or fewer if it is below 0, where that costs least."""
    most_cost = _FIRST_COST
    while short:
        for e in range(len(edges)):
            if not short or (ways[e] == MUTUAL) == (short > 0):
                continue
            u, v, way = edges[e, 0], edges[e, 1], MUTUAL
            _give(lacking, u, v, ways[e], -1)
            if short < 0:
                out = _gain(lacking, price, u, v, OUT) > _gain(lacking, price, u, v, IN)
                way = OUT if out else IN
            if _gain(lacking, price, u, v, ways[e]) - _gain(lacking, price, u, v, way) < most_cost:
                ways[e], short = way, short - np.sign(short)
            _give(lacking, u, v, ways[e], 1)
        most_cost *= 4


@kernel
def _orient(
    rng: Array, edges: Ints, allowed: Ints, price: Floats, lacking: Ints, ways: Array
) -> None:
    for e in range(len(edges)):
        u, v, total = edges[e, 0], edges[e, 1], 0.0
        for way in allowed:
            odds = _odds(lacking, u, v, way)
            total += odds
            if uniform(rng) * total < odds:
                ways[e] = way
        _give(lacking, u, v, ways[e], 1)
    for _ in range(_SWEEPS):
        for e in range(len(edges)):
            u, v = edges[e, 0], edges[e, 1]
            if lacking[u, ways[e]] >= 0 and lacking[v, _mirror(ways[e])] >= 0:
                continue
            _give(lacking, u, v, ways[e], -1)
            top = -np.inf
            for way in allowed:
                gain = _gain(lacking, price, u, v, way) + _TIE * uniform(rng)
                if gain > top:
                    top, ways[e] = gain, way
            _give(lacking, u, v, ways[e], 1)


def orient(
    rng: Array, edges: Ints, arcs: Ints, places: Ints | None = None, *, whole: bool = True
) -> tuple[Array, Ints]:
    """Each edge's way, and what is left of `arcs`, the ends of each way that nodes should have.

    In an acyclic graph the nodes' `places` leave no choice. If the edges are the `whole` graph,
    just as many are mutual as should be, so that no arc is lost.
    """
    lacking, ways = arcs.astype(np.int32), np.empty(len(edges), np.int8)
    if places is not None:
        ways[:] = np.where(places[edges[:, 0]] < places[edges[:, 1]], OUT, IN)
        for way, ends in zip((OUT, IN), as_arcs(edges, ways).T, strict=True):
            lacking[:, way] -= np.bincount(ends, minlength=len(arcs))
        return ways, lacking
    allowed = np.array([OUT, IN, MUTUAL] if arcs[:, MUTUAL].any() else [OUT, IN])
    price = 1 / (arcs + _FEW)
    _orient(rng, edges, allowed, price, lacking, ways)
    if whole:
        due = min(int(arcs[:, MUTUAL].sum()) // 2, len(edges))
        _even_out(edges, price, lacking, ways, due - int(np.count_nonzero(ways == MUTUAL)))
    return ways, lacking


def _in_proportion(rng: np.random.Generator, arcs: Ints, degree: Ints) -> Ints:
    """`degree` ends for each node, shared out as its row of `arcs` is, up to rounding."""
    shares = np.cumsum(arcs, axis=1) / np.maximum(arcs.sum(axis=1), 1)[:, None]
    cuts = np.floor(shares * degree[:, None] + rng.random((len(degree), 1)))
    return np.asarray(np.diff(cuts, prepend=0), np.int64)


def _prior(arcs: Ints) -> Floats:
    """For each node, a Dirichlet law of the shares of those in its class of degree, by moments.

    With mean m and strength α, two ends of a node differ with the chance (1 − Σm²) α / (α + 1).
    """
    ends = arcs.sum(axis=1)
    degree_class = np.frexp(ends)[1]
    by_class = np.column_stack([np.bincount(degree_class, column) for column in arcs.T])
    mean = (by_class / np.maximum(by_class.sum(axis=1), 1)[:, None])[degree_class]
    several = ends > 1
    differ = 1 - (arcs * (arcs - 1.0)).sum(axis=1)[several] / (ends * (ends - 1.0))[several]
    by_chance = 1 - (mean[several] ** 2).sum(axis=1)
    # One more node, whose ends agree, keeps the strength finite.
    excess = max(by_chance.sum() - differ.sum(), 0) + 1
    return np.asarray(mean * differ.sum() / excess)


def resized_arcs(rng: np.random.Generator, arcs: Ints, degree: Ints) -> Ints:
    """The ends of each way for nodes with these degrees, which take after the rows of `arcs`.

    A few ends say little of a node's shares: one that has received once may yet send. So further
    ends are drawn from the posterior of its shares.
    """
    ends = arcs.sum(axis=1)
    resized, grown = _in_proportion(rng, arcs, degree), (ends > 0) & (degree > ends)
    if grown.any():
        odds = rng.standard_gamma((_prior(arcs) + arcs)[grown])
        shares = odds / odds.sum(axis=1, keepdims=True)
        resized[grown] = arcs[grown] + rng.multinomial((degree - ends)[grown], shares)
    return resized


def as_arcs(edges: Ints, ways: Array) -> Ints:
    """One row for each arc, from its source to its target."""
    return np.concatenate([edges[ways != IN], edges[ways != OUT, ::-1]])
