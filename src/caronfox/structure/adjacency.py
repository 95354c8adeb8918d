"""A graph as lists of neighbours, and the measures that walk along them."""

from typing import NamedTuple

import numpy as np

from caronfox._core import random
from caronfox._core.jit import inline, kernel
from caronfox._core.order import places_in
from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import Graph
from caronfox.structure.triangles import UpLists

SOURCES_AT_ONCE = 64
"""A search from many nodes keeps one bit of a word for each."""


class Adjacency(NamedTuple):
    """Node v's neighbours are `neighbours[start[v] : start[v + 1]]`, in rising order."""

    start: Ints
    neighbours: Ints


def ranked_lists(graph: Graph) -> tuple[Ints, UpLists, Adjacency]:
    """Each node's rank by falling degree, and the lists of a simple graph with ranks for nodes."""
    from scipy.sparse import csr_array

    rank = places_in(np.argsort(-graph.degrees, kind="stable"), graph.edges.dtype)
    earlier, later = np.sort(rank[graph.edges], axis=1).T
    up = csr_array((np.ones(graph.n_edges, bool), (later, earlier)), shape=(graph.n_nodes,) * 2)
    del earlier, later
    both = up + up.T
    lists = UpLists(up.indptr.astype(np.int64), up.indices)
    return rank, lists, Adjacency(both.indptr.astype(np.int64), both.indices)


@kernel
def sum_neighbours(lists: Adjacency, values: Floats, sums: Floats) -> None:
    """Add to each node's sum the values of its neighbours."""
    for v in range(len(sums)):
        for e in range(lists.start[v], lists.start[v + 1]):
            sums[v] += values[lists.neighbours[e]]


@inline
def _linked(lists: Adjacency, a: int, b: int) -> bool:
    """By bisection in the list of the later node, which is the shorter."""
    earlier, later = min(a, b), max(a, b)
    low, high = lists.start[later], lists.start[later + 1] - 1
    while low < high:
        middle = (low + high) // 2
        if lists.neighbours[middle] < earlier:
            low = middle + 1
        else:
            high = middle
    return bool(lists.neighbours[low] == earlier)


@kernel
def sample_pairs(rng: Array, lists: Adjacency, tries: Ints, linked: Floats) -> None:
    """Draw `tries[v]` pairs of each node's neighbours, and count those that are linked."""
    for v in range(len(tries)):
        first, degree = lists.start[v], lists.start[v + 1] - lists.start[v]
        for _ in range(tries[v]):
            i = int(random.uniform(rng) * degree)
            j = (i + 1 + int(random.uniform(rng) * (degree - 1))) % degree
            linked[v] += _linked(lists, lists.neighbours[first + i], lists.neighbours[first + j])


@kernel
def _peel(lists: Adjacency, left: Ints, queue: Ints) -> int:
    """For k = 0, 1, 2..., remove nodes with k neighbours or fewer `left`, until all are gone."""
    removed = queued = 0
    present, k = len(left), -1
    while removed < len(left):
        k += 1
        while lists.start[present] - lists.start[present - 1] < k:
            present -= 1  # The last ranks had too low a degree to have lasted until now.
        for v in range(present):
            if left[v] == k:
                queue[queued], queued = v, queued + 1
        while removed < queued:
            v, removed = queue[removed], removed + 1
            for e in range(lists.start[v], lists.start[v + 1]):
                other = lists.neighbours[e]
                left[other] -= 1
                if left[other] == k:
                    queue[queued], queued = other, queued + 1
    return k


def greatest_core(lists: Adjacency) -> int:
    """The greatest k for which some nodes each have k neighbours or more among themselves."""
    degrees = np.diff(lists.start).astype(lists.neighbours.dtype)
    return _peel(lists, degrees, np.empty_like(degrees))


class _Search(NamedTuple):
    """Breadth-first searches in step. Bit s of a node's word stands for source s."""

    seen: Array
    """The sources that have reached each node."""
    fresh: Array
    """Those that reach it for the first time in this step."""
    frontier: Ints
    """The nodes that some source first reached in the last step."""
    carried: Array
    """Those sources, for each place in `frontier`."""
    following: Ints


@kernel
def _step(lists: Adjacency, search: _Search, size: int) -> int:
    """Advance a frontier of `size` nodes by one edge, and return its new size."""
    seen, fresh, frontier, carried, following = search
    reached = 0
    for place in range(size):
        v, sources = frontier[place], carried[place]
        for e in range(lists.start[v], lists.start[v + 1]):
            other = lists.neighbours[e]
            new = sources & ~seen[other]
            if new:
                if not fresh[other]:
                    following[reached], reached = other, reached + 1
                fresh[other] |= new
                seen[other] |= new
    for place in range(reached):
        v = following[place]
        frontier[place], carried[place], fresh[v] = v, fresh[v], 0
    return reached


def total_distance(lists: Adjacency, sources: Ints) -> int:
    """The sum of the distances from up to `SOURCES_AT_ONCE` nodes to all that they reach."""
    n_nodes, size = len(lists.start) - 1, len(sources)
    seen, fresh, carried = np.zeros((3, n_nodes), np.uint64)
    frontier, following = np.empty((2, n_nodes), lists.neighbours.dtype)
    frontier[:size] = sources
    seen[sources] = carried[:size] = 2 ** np.arange(size, dtype=np.uint64)
    search = _Search(seen, fresh, frontier, carried, following)
    total = distance = 0
    while size := _step(lists, search, size):
        distance += 1
        total += distance * int(np.bitwise_count(carried[:size]).sum())
    return total
