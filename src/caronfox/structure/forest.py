"""A spanning forest that prefers the first edges, which tells the edges that a graph can spare."""

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Ints


@inline
def _root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _grow(edges: Ints, parent: Ints, spare: Array) -> None:
    for e in range(len(edges)):
        a, b = _root(parent, edges[e, 0]), _root(parent, edges[e, 1])
        parent[max(a, b)] = min(a, b)
        spare[e] = a == b
    for node in range(len(parent)):
        parent[node] = parent[parent[node]]


def span(edges: Ints, n_nodes: int) -> tuple[Ints, Array]:
    """Each node's piece, named by its first node, and whether each edge is outside the forest.

    All those edges can be removed at once, and every piece stays whole.
    """
    piece, spare = np.arange(n_nodes, dtype=np.int32), np.empty(len(edges), bool)
    _grow(edges, piece, spare)
    return piece, spare
