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


@inline
def _root_and_colour(parent: Ints, unlike_parent: Array, node: int) -> tuple[int, int]:
    colour = 0
    while parent[node] != node:
        unlike_parent[node] ^= unlike_parent[parent[node]]
        parent[node] = parent[parent[node]]
        colour ^= unlike_parent[node]
        node = parent[node]
    return node, colour


@kernel
def _colour(edges: Ints, parent: Ints, unlike_parent: Array) -> bool:
    for e in range(len(edges)):
        a, colour_a = _root_and_colour(parent, unlike_parent, edges[e, 0])
        b, colour_b = _root_and_colour(parent, unlike_parent, edges[e, 1])
        if a != b:
            parent[max(a, b)], unlike_parent[max(a, b)] = min(a, b), colour_a == colour_b
        elif colour_a == colour_b:
            return False
    for node in range(len(parent)):  # A parent is earlier, so it has its colour already.
        unlike_parent[node] ^= unlike_parent[parent[node]]
    return True


def two_colours(edges: Ints, n_nodes: int) -> Array | None:
    """0 or 1 for each node, so that every edge joins the two, or None if a cycle is odd."""
    colour = np.zeros(n_nodes, np.int8)
    return colour if _colour(edges, np.arange(n_nodes, dtype=np.int32), colour) else None
