"""Communities, by the Louvain method of scikit-network."""

import numpy as np

from caronfox._core.order import places_in
from caronfox._core.types import Ints
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph, skeleton

_LARGE = 10**6  # From this many edges on, the search takes seconds, and is worth shortening.
# The moves at one level end with a pass that gains less modularity than this: usually, or in haste.
_LEAST_GAIN, _LEAST_GAIN_IN_HASTE = 1e-3, 1e-2


def _louvain(edges: Ints, n_nodes: int, seed: int, least_gain: float = _LEAST_GAIN) -> Ints:
    """Each node's community. Edges may repeat, and be loops."""
    from scipy.sparse import csr_matrix
    from sknetwork.clustering import Louvain

    ones = np.ones(len(edges), np.float32)
    half = csr_matrix((ones, (edges[:, 0], edges[:, 1])), shape=(n_nodes, n_nodes))
    louvain = Louvain(
        modularity="newman",
        tol_optimization=least_gain,
        random_state=seed % 2**32,
        return_probs=False,
        return_aggregate=False,
    )
    return np.asarray(louvain.fit_predict(half + half.T), np.int32)


def _places(values: Ints) -> Ints:
    """Each value's place in rising order."""
    return places_in(np.argsort(values, kind="stable"))


def _in_haste(edges: Ints, n_nodes: int, seed: int) -> Ints:
    """A search with fewer nodes and fewer passes.

    A leaf always does best in its neighbour's community, so the two are one node. The nodes move
    in the order of their degrees, which keeps the hubs together in memory.
    """
    leaf, host = np.bincount(edges.ravel(), minlength=n_nodes) == 1, np.arange(n_nodes)
    one, other = edges[leaf[edges].any(axis=1)].T
    host[np.where(leaf[one], one, other)] = np.where(leaf[one], other, one)
    kept = host == np.arange(n_nodes)
    merged = (np.cumsum(kept, dtype=np.int32) - 1)[host]
    ordered = _places(np.bincount(merged[edges].ravel(), minlength=kept.sum()))[merged]
    community = _louvain(ordered[edges], int(kept.sum()), seed, _LEAST_GAIN_IN_HASTE)[ordered]
    return _places(-np.bincount(community))[community]


def find_communities(edges: Ints, n_nodes: int, seed: int) -> Ints:
    """Each node's community, from 0 for the largest. Every edge is listed once."""
    return (_louvain if len(edges) < _LARGE else _in_haste)(edges, n_nodes, seed)


def merge_communities(edges: Ints, communities: Ints, seed: int) -> Ints:
    """The communities, with those as one that gain modularity by it. No node moves alone."""
    return _louvain(communities[edges], int(communities.max()) + 1, seed)[communities]


def is_no_loop(graph: Graph) -> Ints:
    """For each edge. A graph of nothing but loops has no structure, and is refused."""
    kept = np.asarray(graph.edges[:, 0] != graph.edges[:, 1])
    if not kept.any():
        raise CaronFoxError("the graph has no edge between two nodes")
    return kept


def communities_of(graph: Graph, seed: int) -> Ints:
    """Each node's community, with loops and directions set aside."""
    plain = skeleton(graph)
    return find_communities(plain.edges[is_no_loop(plain)], graph.n_nodes, seed)
