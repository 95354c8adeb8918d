"""How well the links among a graph's hubs can be guessed from its twin.

A guess gives each pair of hubs a score. Its worth is the AUC: how often a linked pair scores above
one that is not linked. Degrees alone score a pair by the product of its two degrees.
"""

from typing import NamedTuple

import numpy as np

from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import Graph, skeleton

_HUBS = 30  # Of each side.
_TRUSTS = np.linspace(0, 1, 5)  # A guesser tries these weights on the twin, against the degrees.


class Guesses(NamedTuple):
    """AUCs over some `pairs` of `hubs`. They are NaN if all of those are `linked`, or none.

    Attributes:
        by_rank: With the twin, whose nodes are matched to the hubs by degree.
        by_pattern: With the twin, and knowing whom each node takes after. NaN if it has no rows.
    """

    hubs: int
    pairs: int
    linked: int
    by_degrees: float
    by_rank: float
    by_pattern: float


def _auc(scores: Floats, linked: Array) -> float:
    if linked.all() or not linked.any():
        return np.nan
    return float(np.sign(scores[linked, None] - scores[~linked]).mean() + 1) / 2


def _standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() or 1))


def _by_degree(graph: Graph) -> list[Ints]:
    """The nodes of each side, the highest degree first."""
    order = np.argsort(-graph.degrees, kind="stable")
    return [order] if graph.sides is None else [order[graph.sides[order] == own] for own in (0, 1)]


def _matched(real: Graph, twin: Graph, real_order: list[Ints]) -> Ints:
    """For each of the twin's nodes, the real one that has its place when both line up by degree.

    Each node is as wide as its share of the degrees, so a hub is matched with all of its copies.
    """
    match = np.empty(twin.n_nodes, np.int64)
    for seen, made in zip(real_order, _by_degree(twin), strict=True):
        ends, widths = np.cumsum(real.degrees[seen]), twin.degrees[made]
        middles = (np.cumsum(widths) - widths / 2) / widths.sum()
        match[made] = seen[np.searchsorted(ends / ends[-1], middles)]
    return match


def guesses(real: Graph, twin: Graph, pattern: Ints | None = None) -> Guesses:
    """Directions are set aside. `pattern` is the real node that each of the twin's takes after."""
    real, twin = skeleton(real), skeleton(twin)
    order = _by_degree(real)
    hubs = np.concatenate([own[:_HUBS] for own in order])
    one, other = np.triu_indices(len(hubs), 1)
    if real.sides is not None:
        across = real.sides[hubs[one]] != real.sides[hubs[other]]
        one, other = one[across], other[across]
    place = np.full(real.n_nodes, -1, np.int8)
    place[hubs] = np.arange(len(hubs))

    def links(graph: Graph, hub_of: Array) -> Floats:
        ends, counts = hub_of[graph.edges], np.zeros((len(hubs), len(hubs)))
        np.add.at(counts, tuple(ends[(ends[:, 0] >= 0) & (ends[:, 1] >= 0)].T), 1)
        return np.asarray((counts + counts.T)[one, other])

    linked = links(real, place) > 0
    product = _standard(np.log(real.degrees[hubs[one]] * real.degrees[hubs[other]].astype(float)))

    def best(match: Ints) -> float:
        seen = _standard(links(twin, place[match]))
        return max(_auc(trust * seen + (1 - trust) * product, linked) for trust in _TRUSTS)

    by_rank, by_pattern = best(_matched(real, twin, order)), np.nan
    if pattern is not None:
        by_pattern = best(pattern)
    return Guesses(len(hubs), len(one), linked.sum(), _auc(product, linked), by_rank, by_pattern)
