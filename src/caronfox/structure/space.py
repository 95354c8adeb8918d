"""Graphs in space, such as road maps, grids and power lines: even degrees, and long distances."""

import math

import numpy as np

from caronfox._core.types import Array, Ints
from caronfox.structure.adjacency import neighbour_lists, total_distance

_MOST_DISPERSION = 1.25  # The degrees' variance over their mean. Links by pure chance give 1.
_LEAST_STRETCH = 1.6  # How many times longer distances are in space than in a random wiring.
_LEAST_BRANCHING = 1.5  # Nearer to 1 a random wiring is itself a chain, and is no yardstick.
_SOURCES = 4


def has_even_degrees(degrees: Ints) -> bool:
    """Whether they vary little more than they would if all pairs were equally likely to link."""
    return bool(degrees.var() < _MOST_DISPERSION * degrees.mean())


def is_in_space(edges: Ints, degrees: Ints, in_giant: Array) -> bool:
    """Whether a simple graph, with these nodes in its largest piece, lies in space.

    A random wiring of n nodes has distances of about log n / log b, where the branching b is the
    mean number of further edges at the end of an edge.
    """
    if not has_even_degrees(degrees):
        return False
    giant = np.flatnonzero(in_giant)
    sources = np.unique(giant[np.arange(_SOURCES) * len(giant) // _SOURCES])
    total, _ = total_distance(neighbour_lists(edges, len(degrees)), sources)
    branching = max(np.average(degrees - 1, weights=degrees), _LEAST_BRANCHING)
    by_chance = max(math.log(len(giant), branching), 1)
    return bool(total / (len(sources) * (len(giant) - 1)) > _LEAST_STRETCH * by_chance)


def cells(edges: Ints, degrees: Ints, community: Ints) -> Ints:
    """Each node's cell."""
    return community
