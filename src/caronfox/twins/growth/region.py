"""Orders in which a wiring's nodes arrive, so that the first of them are a smaller graph."""

import numpy as np

from caronfox._core.order import places_in
from caronfox._core.types import Floats, Ints
from caronfox.structure.forest import span
from caronfox.twins.growth.plan import Wiring
from caronfox.twins.profile.profile import Profile

_GOLDEN = (5**0.5 - 1) / 2  # Its multiples, modulo 1, are as evenly mixed as any can be.
_LARGE_PIECE = 0.01  # Of the nodes. Smaller pieces are many, so a share of them makes a region.


def evenly_by_degree(degree: Ints) -> Floats:
    """Times from 0 to 1 that make a p-sample with its share of each degree, and the top hub."""
    return np.asarray(places_in(np.argsort(-degree, kind="stable")) * _GOLDEN % 1)


def outwards(rng: np.random.Generator, wiring: Wiring, profile: Profile) -> Floats:
    """Times from 0 to 1 that make a region. It cuts few edges, so its nodes keep their degrees.

    A large piece spreads from its first node, a cell at a time. A small one comes at once.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    n_nodes, (one, other) = profile.n_nodes, wiring.pairs.T
    cell = profile.of_nodes(profile.kinds.cell)
    # No way through one cell is as long as a step between two.
    length = np.where(cell[one] == cell[other], 1 / n_nodes, 1 + rng.random(len(one)))
    piece, _ = span(wiring.pairs, n_nodes)
    graph = csr_array((length, (one, other)), shape=(n_nodes, n_nodes))
    distance = dijkstra(graph, directed=False, indices=np.unique(piece), min_only=True)
    sizes = np.bincount(piece, minlength=n_nodes)
    place = places_in(np.lexsort((distance, piece))) - (np.cumsum(sizes) - sizes)[piece]
    within = place / sizes[piece]
    at_once = rng.random(n_nodes)[piece] + within / n_nodes**2
    return np.where(sizes[piece] > _LARGE_PIECE * n_nodes, within, at_once)


def first_pairs(wiring: Wiring, arrival: Floats, due: float) -> Ints:
    """The places of the first pairs to have both their nodes, as many as weigh `due`."""
    one, other = arrival[wiring.pairs].T
    order = np.lexsort((np.minimum(one, other), np.maximum(one, other)))
    weights = wiring.weights[order]
    count = np.searchsorted(np.cumsum(weights) - weights / 2, due, "right")
    return np.sort(order[:count])
