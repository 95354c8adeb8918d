"""Giving a wiring's nodes their patterns, so that neighbours are as alike as the real ones.

Each trait of the real nodes is cut into classes, and the real edges between each two classes are
counted. Two nodes of like degrees trade patterns if that brings the wiring's counts nearer, and
above all two sums of them: the edges within a class, and the correlation of their ends' ranks.
"""

from typing import Any, NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.jit import inline, kernel
from caronfox._core.random import uniform
from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import IN, MUTUAL, OUT
from caronfox.twins.columns.runs import starts
from caronfox.twins.growth.plan import Wiring

_LIKE = 0.3  # Like nodes' out, in and mutual ties differ by at most this share of a degree.
_REACH = 200  # A node looks for one to trade with among the next so many, by degree.
_MOST_SWEEPS, _LEAST_SWEEPS = 200, 3
_STEPS = 3e8  # In all, as far as the sweeps allow. A step is one trait of one neighbour.
_SLACK = 5.0  # Added to a count where it weighs its own error, so that an empty one may be off.
_SUMS_WEIGHT = 300.0  # Of the two sums' squared errors, against those of the counts.


class _Counts(NamedTuple):
    """For each trait, how far the wiring is from what is due.

    Attributes:
        excess: For each two classes, the lower first, its edges less those that are due.
        weight: Of each squared excess.
        score: Each class's rank among the real ends, with mean 0 and variance 1.
        sums: The excess within classes, and that of the product of the ends' scores.
        sums_weight: Of their squares.
    """

    excess: Floats
    weight: Floats
    score: Floats
    sums: Floats
    sums_weight: float

    @classmethod
    def of(cls, have: Floats, due: Floats) -> "_Counts":
        n_edges, excess = due[0].sum(), have - due
        share = (due.sum(axis=1) + due.sum(axis=2)) / (2 * n_edges)
        score = np.cumsum(share, axis=1) - share / 2 - 0.5
        score /= np.sqrt((share * score**2).sum(axis=1, keepdims=True) + 1e-9)
        sums = np.c_[np.einsum("tii->t", excess), np.einsum("tij,ti,tj->t", excess, score, score)]
        return cls(excess, 1 / (due + _SLACK), score, sums, _SUMS_WEIGHT / n_edges)


class _Nodes(NamedTuple):
    """The places in a wiring, each of which has the `name` and the `classes` of some model node.

    Place v has the `neighbours` from `start[v]` to `start[v + 1]`, and so many `ties` of each way.
    """

    start: Ints
    neighbours: Ints
    ties: Ints
    group: Ints
    name: Ints
    classes: Array


@inline
def _shift(counts: _Counts, nodes: _Nodes, node: int, old: int, new: int, but: int) -> Any:
    """Recount a node's edges, `but` one, with the classes of `new`. Gives what that costs."""
    cost = 0.0
    for trait in range(nodes.classes.shape[1]):
        was, now = nodes.classes[old, trait], nodes.classes[new, trait]
        if was == now:
            continue
        within = scores = 0.0
        for at in range(nodes.start[node], nodes.start[node + 1]):
            if nodes.neighbours[at] == but:
                continue
            far = nodes.classes[nodes.neighbours[at], trait]
            within += (far == now) - (far == was)
            scores += counts.score[trait, far]
            for own, step in ((was, -1), (now, 1)):
                cell = trait, min(own, far), max(own, far)
                cost += counts.weight[cell] * (2 * step * counts.excess[cell] + 1)
                counts.excess[cell] += step
        scores *= counts.score[trait, now] - counts.score[trait, was]
        for which, change in enumerate((within, scores)):
            cost += counts.sums_weight * change * (2 * counts.sums[trait, which] + change)
            counts.sums[trait, which] += change
    return cost


@kernel
def _sweep(rng: Array, counts: _Counts, nodes: _Nodes, order: Ints, like: float) -> None:
    """Offer each node a trade."""
    for place, one in enumerate(order):
        other = order[min(place + int(_REACH ** uniform(rng)), len(order) - 1)]
        if one == other or nodes.group[one] != nodes.group[other]:
            continue
        apart = 0
        for way in range(3):
            for node, named in ((one, other), (other, one)):
                apart = max(apart, abs(nodes.ties[node, way] - nodes.ties[nodes.name[named], way]))
        if apart > like * (nodes.start[one + 1] - nodes.start[one]):
            continue
        cost = _shift(counts, nodes, one, one, other, other)
        if cost + _shift(counts, nodes, other, other, one, one) > 0:
            _shift(counts, nodes, one, other, one, other)
            _shift(counts, nodes, other, one, other, one)
            continue
        nodes.name[one], nodes.name[other] = nodes.name[other], nodes.name[one]
        for trait in range(nodes.classes.shape[1]):
            kept = nodes.classes[one, trait]
            nodes.classes[one, trait] = nodes.classes[other, trait]
            nodes.classes[other, trait] = kept


def _counted(pairs: Ints, classes: Array, size: int) -> Floats:
    """(traits, size, size): the edges between each two classes, the lower first."""
    ends = (trait.astype(np.int32)[pairs.T] for trait in classes.T)
    counts = [
        np.bincount(np.minimum(*own) * size + np.maximum(*own), None, size**2) for own in ends
    ]
    return np.array(counts, float).reshape(-1, size, size)


def renamed(
    wiring: Wiring,
    origin: Ints,
    group: Ints,
    real_pairs: Ints,
    classes: Array,
    *,
    exact: bool,
    effort: float,
    seed: int,
) -> Wiring:
    """The wiring with its nodes renamed within their groups, and among like or `exact` degrees.

    Model node v takes after real node `origin[v]`, whose traits are that row of `classes`.
    """
    pairs, n_nodes, size = wiring.pairs, len(origin), int(classes.max()) + 1
    due = _counted(real_pairs, classes, size) * (len(pairs) / len(real_pairs))
    counts = _Counts.of(_counted(pairs, classes[origin], size), due)
    back = np.where(wiring.ways == MUTUAL, MUTUAL, OUT + IN - wiring.ways)
    ways = np.column_stack([wiring.ways, back if wiring.ways.any() else wiring.ways])
    ends = pairs.ravel().astype(np.int64)
    ties = np.bincount(3 * ends + ways.ravel(), minlength=3 * n_nodes).reshape(-1, 3)
    neighbours = pairs[:, ::-1].ravel()[np.argsort(ends, kind="stable")].astype(np.int32)
    start, name = starts(ends, n_nodes), np.arange(n_nodes, dtype=np.int32)
    nodes = _Nodes(start, neighbours, ties, group.astype(np.int64), name, classes[origin])

    rng, stream = seeds.generator(seed, "patterns"), seeds.stream(seed, "trading")
    steps = 8 * len(pairs) * classes.shape[1] + 50 * n_nodes
    for _ in range(int(np.clip(effort * _STEPS / steps, _LEAST_SWEEPS, _MOST_SWEEPS))):
        order = np.lexsort((np.diff(start) + rng.random(n_nodes), group))
        _sweep(stream, counts, nodes, order, 0.0 if exact else _LIKE)
    return wiring._replace(pairs=name[pairs])
