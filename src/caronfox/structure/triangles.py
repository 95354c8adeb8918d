"""The triangles of a ranked graph, and the cliques that account for their own."""

from typing import NamedTuple

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.sorting import sorted_pairs
from caronfox._core.types import Array, Ints
from caronfox._core.workers import Workers

SMALLEST_CLIQUE = 3

_MOST_COUNTERS = 4  # Each thread that counts triangles needs a count of its own for every edge.
_BLOCK_NODES = 64  # The threads take turns at runs of so many nodes, as the first cost far more.


class UpLists(NamedTuple):
    """Edge e, from `start[v]` to `start[v + 1]`, joins v to the earlier node `above[e]`.

    Each list rises. With the highest degrees ranked first, none is much longer than √(2E).
    """

    start: Ints
    above: Ints


def up_lists(edges: Ints, n_nodes: int) -> tuple[Ints, UpLists]:
    """The lists of a simple graph whose nodes are ranks, and the later node of each listed edge."""
    later, earlier = sorted_pairs(np.maximum(*edges.T), np.minimum(*edges.T))
    start = np.zeros(n_nodes + 1, np.int64)
    np.cumsum(np.bincount(later, minlength=n_nodes), out=start[1:])
    return later, UpLists(start, earlier)


@kernel
def _count(lists: UpLists, mine: Array, edge_to: Ints, by_node: Ints, by_edge: Ints) -> None:
    start, above = lists
    for v in range(len(by_node)):
        first, stop = start[v], start[v + 1]
        if stop - first < SMALLEST_CLIQUE - 1 or not mine[v // _BLOCK_NODES]:
            continue
        edge_to[above[first]] = first
        for e in range(first + 1, stop):
            middle, found = above[e], 0
            for far in range(start[middle], start[middle + 1]):
                third = edge_to[np.uint32(above[far])]
                if third >= first:
                    by_edge[far] += 1
                    by_edge[third] += 1
                    found += 1
            by_edge[e] += found
            by_node[v] += found
            edge_to[middle] = e


def count_triangles(lists: UpLists, pool: Workers | None = None) -> tuple[Ints, Ints]:
    """How many triangles have each node as their last, and how many hold each edge."""
    n_nodes, counters = len(lists.start) - 1, min(pool.count, _MOST_COUNTERS) if pool else 1
    by_node, turn = np.zeros(n_nodes, np.int64), np.arange(n_nodes // _BLOCK_NODES + 1) % counters

    def count(_: None, counter: int) -> Ints:
        by_edge = np.zeros(len(lists.above), np.int32)
        _count(lists, turn == counter, np.full(n_nodes, -1), by_node, by_edge)
        return by_edge

    by_edge, *others = pool.map(count, None, range(counters)) if pool else [count(None, 0)]
    for other in others:
        by_edge += other
    return by_node, by_edge


class _Tally(NamedTuple):
    """For each node, of its unused edges to the members so far: their number and triangles."""

    edges: Ints
    triangles: Ints


@kernel
def _tally(lists: UpLists, node: int, support: Ints, used: Array, sign: int, tally: _Tally) -> None:
    for e in range(lists.start[node], lists.start[node + 1]):
        if not used[e]:
            tally.edges[lists.above[e]] += sign
            tally.triangles[lists.above[e]] += sign * support[e]


@kernel
def _grow_clique(
    lists: UpLists, v: int, seed: int, support: Ints, used: Array, tally: _Tally, members: Ints
) -> int:
    """Grow a clique of unused edges upwards from v's edge `seed`, and return how much to keep.

    That is the most members for which half or more of their edges' triangles lie inside. A clique
    that is moved as a whole keeps those, and loses the others.
    """
    members[0], size, triangles, kept = v, 1, 0, 0
    _tally(lists, v, support, used, 1, tally)
    for e in range(seed, lists.start[v] - 1, -1):
        node = lists.above[e]
        if tally.edges[node] == size:
            members[size], size = node, size + 1
            triangles += tally.triangles[node]
            inside = size * (size - 1) // 2 * (size - 2)
            if size >= SMALLEST_CLIQUE and 2 * inside >= triangles:
                kept = size
            _tally(lists, node, support, used, 1, tally)
    for node in members[:size]:
        _tally(lists, node, support, used, -1, tally)
    return kept


@kernel
def _use_edges(lists: UpLists, members: Ints, used: Array) -> None:
    """Mark the edges among `members`, which fall."""
    for i in range(len(members)):
        e = lists.start[members[i] + 1] - 1
        for other in members[i + 1 :]:
            while lists.above[e] != other:
                e -= 1
            used[e] = True


@kernel
def _pack(
    lists: UpLists, support: Ints, used: Array, tally: _Tally, sizes: Ints, members: Ints
) -> int:
    cliques = seats = 0
    for v in range(len(lists.start) - 2, -1, -1):
        for e in range(lists.start[v + 1] - 1, lists.start[v], -1):
            if used[e] or not support[e]:
                continue
            size = _grow_clique(lists, v, e, support, used, tally, members[seats:])
            if not size:  # One failure a node bounds the work in a dense core.
                break
            _use_edges(lists, members[seats : seats + size], used)
            sizes[cliques] = size
            cliques, seats = cliques + 1, seats + size
    return cliques


def pack_cliques(lists: UpLists, support: Ints, used: Array) -> tuple[Ints, Ints]:
    """Cliques that share no edge, found greedily from the lowest degrees up.

    Returns their sizes, and their members in falling order. `support` is each edge's number of
    triangles. Edges that are `used` are left out, and those of the cliques are marked so.
    """
    n_nodes, n_edges = len(lists.start) - 1, len(lists.above)
    tally = _Tally(np.zeros(n_nodes, np.int32), np.zeros(n_nodes, np.int64))
    sizes, members = np.empty(n_edges // 3 + 1, np.int32), np.empty(n_edges + n_nodes, np.int32)
    sizes = sizes[: _pack(lists, support, used, tally, sizes, members)].copy()
    return sizes, members[: sizes.sum()].copy()
