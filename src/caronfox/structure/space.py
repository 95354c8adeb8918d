"""Graphs in space, such as road maps, grids and power lines: even degrees, and long distances."""

import math

import numpy as np

from caronfox._core import seeds
from caronfox._core.sorting import numbered_pairs, order_by, run_starts
from caronfox._core.types import Array, Ints
from caronfox.structure.adjacency import neighbour_lists, total_distance
from caronfox.structure.forest import span

_MOST_DISPERSION = 1.25  # The degrees' variance over their mean. Links by pure chance give 1.
_LEAST_STRETCH = 1.6  # How many times longer distances are in space than in a random wiring.
_LEAST_BRANCHING = 1.5  # Nearer to 1 a random wiring is itself a chain, and is no yardstick.
_SOURCES = 4
_MOST_SHRINKING = 0.85  # Communities need bands if without them distances fall below this share.
_LEAST_CELL = 4  # Cells have so many nodes on average, so that a twin is no copy of its graph.


def has_even_degrees(degrees: Ints) -> bool:
    """Whether they vary little more than they would if all pairs were equally likely to link."""
    return bool(degrees.var() < _MOST_DISPERSION * degrees.mean())


def _distance(edges: Ints, in_giant: Array) -> float:
    """Roughly, the mean distance among these connected nodes."""
    giant = np.flatnonzero(in_giant)
    sources = np.unique(giant[np.arange(_SOURCES) * len(giant) // _SOURCES])
    total, _ = total_distance(neighbour_lists(edges, len(in_giant)), sources)
    return total / (len(sources) * max(len(giant) - 1, 1))


def is_in_space(edges: Ints, degrees: Ints, in_giant: Array) -> bool:
    """Whether a simple graph, with these nodes in its largest piece, lies in space.

    A random wiring of n nodes has distances of about log n / log b, where the branching b is the
    mean number of further edges at the end of an edge.
    """
    if not has_even_degrees(degrees):
        return False
    branching = max(np.average(degrees - 1, weights=degrees), _LEAST_BRANCHING)
    by_chance = max(math.log(np.count_nonzero(in_giant), branching), 1)
    return _distance(edges, in_giant) > _LEAST_STRETCH * by_chance


def _needs_bands(edges: Ints, in_giant: Array, community: Ints) -> bool:
    """Whether distances shrink if the ends are dealt out anew within each community."""
    ends = edges.compress(in_giant.take(edges[:, 0]), axis=0).ravel()
    mixed, dealt = seeds.generator(0, "dealing").permutation(ends), np.empty_like(ends)
    dealt[order_by(community.take(ends))] = mixed[order_by(community.take(mixed))]
    piece, _ = span(dealt.reshape(-1, 2), len(community))
    shrunk = _distance(dealt.reshape(-1, 2), piece == np.bincount(piece).argmax())
    return shrunk < _MOST_SHRINKING * _distance(edges, in_giant)


def _depths(edges: Ints, piece: Ints) -> Ints:
    """Each node's distance from one far end of its piece."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    graph = csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(len(piece),) * 2)
    depth = np.zeros(len(piece), np.int32)
    for _ in range(2):  # The node that is furthest from any one is at an end.
        order = order_by(piece, -depth)
        furthest = order[run_starts(piece[order])]
        depth = dijkstra(graph, directed=False, indices=furthest, min_only=True).astype(np.int32)
    return depth


def cells(edges: Ints, piece: Ints, community: Ints) -> Ints:
    """Each node's cell: the part of its community in one band of depth. Deeper cells are later.

    An edge joins one depth to the same or the next. A wiring that keeps the edges between cells
    therefore takes as many steps as the graph to go from one end to the other.
    """
    if not _needs_bands(edges, piece == 0, community):
        return community
    depth, width = _depths(edges, piece), 1
    while True:
        cell = numbered_pairs(depth // width, community)
        if _LEAST_CELL * (cell.max() + 1) <= len(cell) or width > depth.max():
            return cell
        width += 1
