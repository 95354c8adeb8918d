"""A graph as lists of neighbours, and the measures that walk along them."""

from typing import Any, NamedTuple

import numpy as np

from caronfox._core import random
from caronfox._core.jit import inline, kernel
from caronfox._core.order import places_in
from caronfox._core.sorting import order_by
from caronfox._core.types import Array, Floats, Ints
from caronfox._core.workers import Workers
from caronfox.graph import Graph
from caronfox.structure.triangles import UpLists, up_lists

SOURCES_AT_ONCE = 64
"""A search from many nodes keeps one bit of a word for each."""

_BLOCK_EDGES = 2**16  # NumPy widens its indices, and those of so many edges stay in the cache.


class Adjacency(NamedTuple):
    """Node v's neighbours are `neighbours[start[v] : start[v + 1]]`."""

    start: Ints
    neighbours: Ints


def renamed(edges: Ints, names: Ints, pool: Workers) -> Ints:
    """`names[edges]`, on all threads."""
    out = np.empty(edges.shape, names.dtype)

    def rename(_: None, first: int) -> None:
        block = slice(first, first + _BLOCK_EDGES)
        out[block] = names.take(edges[block])

    list(pool.map(rename, None, range(0, len(edges), _BLOCK_EDGES)))
    return out


@kernel
def _count_neighbours(edges: Ints, counts: Ints) -> None:
    for e in range(len(edges)):
        one, other = edges[e, 0], edges[e, 1]
        if one != other:
            counts[one] += 1
            counts[other] += 1


@kernel
def _list_neighbours(edges: Ints, place: Ints, neighbours: Ints) -> None:
    for e in range(len(edges)):
        one, other = edges[e, 0], edges[e, 1]
        if one != other:
            neighbours[place[one]], neighbours[place[other]] = other, one
            place[one] += 1
            place[other] += 1


def neighbour_lists(edges: Ints, n_nodes: int) -> Adjacency:
    """The lists of these edges, in the edges' order. Loops are left out, and repeats are kept."""
    counts = np.zeros(n_nodes, np.int32)
    _count_neighbours(edges, counts)
    start = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
    neighbours = np.empty(start[-1], np.int32)
    _list_neighbours(edges, start.copy(), neighbours)
    return Adjacency(start, neighbours)


def ranked_lists(graph: Graph) -> tuple[Ints, UpLists, Adjacency]:
    """Each node's rank by falling degree, and the lists of a simple graph with ranks for nodes.

    Each list rises.
    """
    rank = places_in(order_by(-graph.degrees))
    later, up = up_lists(rank.take(graph.edges), graph.n_nodes)
    return rank, up, neighbour_lists(np.column_stack([later, up.above]), graph.n_nodes)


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


@inline
def _set_bits(word: Any) -> int:
    count = 0
    while word:  # The compiler turns this loop into one instruction.
        word &= word - np.uint64(1)
        count += 1
    return count


@inline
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


@kernel
def _run(lists: Adjacency, search: _Search, size: int) -> tuple[int, int]:
    total = scanned = distance = 0
    while size:
        for place in range(size):
            v = search.frontier[place]
            total += distance * _set_bits(search.carried[place])
            scanned += lists.start[v + 1] - lists.start[v]
        size, distance = _step(lists, search, size), distance + 1
    return total, scanned


def total_distance(lists: Adjacency, sources: Ints) -> tuple[int, int]:
    """The sum of the distances from up to `SOURCES_AT_ONCE` nodes to all that they reach.

    The number of ends that the search looked at comes with it.
    """
    n_nodes, size = len(lists.start) - 1, len(sources)
    seen, fresh, carried = np.zeros((3, n_nodes), np.uint64)
    frontier, following = np.empty((2, n_nodes), lists.neighbours.dtype)
    frontier[:size] = sources
    seen[sources] = carried[:size] = 2 ** np.arange(size, dtype=np.uint64)
    return _run(lists, _Search(seen, fresh, frontier, carried, following), size)
