"""What the degrees do not show: triangles, who links to whom, and connectedness.

Loops play no part in any of these.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core import random, seeds
from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import Graph

_MOST_STEPS = 2e8


class Structure(NamedTuple):
    """Each is NaN where the graph does not define it.

    Attributes:
        transitivity: The share of all paths of two edges whose ends are linked.
        clustering: That share among the paths through one node, averaged over the nodes that
            have at least two neighbours.
        assortativity: The correlation between the degrees at the two ends of an edge.
        largest_component: The share of the nodes that are in the largest connected piece.
    """

    transitivity: float
    clustering: float
    assortativity: float
    largest_component: float


@inline
def _upwards(a: int, b: int, degrees: Ints) -> tuple[int, int]:
    return (a, b) if (degrees[a], a) < (degrees[b], b) else (b, a)


@kernel
def _orient(edges: Ints, degrees: Ints, start: Ints, above: Ints) -> None:
    """List each node's neighbours of higher degree, of which even a hub has under √(2E)."""
    for e in range(len(edges)):
        start[_upwards(edges[e, 0], edges[e, 1], degrees)[0]] += 1
    for node in range(1, len(start)):
        start[node] += start[node - 1]
    for e in range(len(edges)):
        low, high = _upwards(edges[e, 0], edges[e, 1], degrees)
        start[low] -= 1
        above[start[low]] = high


@kernel
def _add_triangles(
    rng: Array, share: float, start: Ints, above: Ints, marks: Ints, triangles: Floats
) -> None:
    """Find each triangle from the edge between its two lowest nodes, for a `share` of edges."""
    for low in range(len(marks)):
        if start[low + 1] - start[low] < 2:
            continue
        for i in range(start[low], start[low + 1]):
            marks[above[i]] = low
        for i in range(start[low], start[low + 1]):
            if random.uniform(rng) < share:
                middle, found = above[i], 0
                for j in range(start[middle], start[middle + 1]):
                    if marks[above[j]] == low:
                        triangles[above[j]] += 1
                        found += 1
                triangles[low] += found
                triangles[middle] += found


@kernel
def _sum_products(edges: Ints, values: Floats) -> float:
    total = 0.0
    for e in range(len(edges)):
        total += values[edges[e, 0]] * values[edges[e, 1]]
    return total


def _triangles(graph: Graph, seed: int, most_steps: float) -> Floats:
    start, above = np.zeros(graph.n_nodes + 1, np.int64), np.empty(graph.n_edges, graph.edges.dtype)
    _orient(graph.edges, graph.degrees, start, above)
    higher = np.diff(start)
    steps = float((higher * (graph.degrees - higher)).sum())
    share = min(1.0, most_steps / max(steps, 1.0))
    marks, triangles = np.full(graph.n_nodes, -1, above.dtype), np.zeros(graph.n_nodes)
    _add_triangles(seeds.stream(seed, "triangles"), share, start, above, marks, triangles)
    return triangles / share


def _assortativity(graph: Graph) -> float:
    degrees = graph.degrees.astype(float)
    if degrees[degrees > 0].min() == degrees.max():
        return math.nan
    centred = degrees - (degrees**2).sum() / degrees.sum()
    return float(2 * _sum_products(graph.edges, centred) / (degrees * centred**2).sum())


def _largest_component(graph: Graph) -> float:
    from scipy.sparse import coo_array, csgraph

    matrix = coo_array((np.ones(graph.n_edges), graph.edges.T), shape=(graph.n_nodes,) * 2)
    _, component = csgraph.connected_components(matrix, directed=False)
    return float(np.bincount(component).max() / graph.n_nodes)


def structure(graph: Graph, *, seed: int, most_steps: float = _MOST_STEPS) -> Structure:
    """Measure a graph. Triangles that would take over `most_steps` to count are sampled."""
    if graph.loops:
        graph = Graph(graph.edges[graph.edges[:, 0] != graph.edges[:, 1]], graph.n_nodes)
    if not graph.n_edges:
        return Structure(math.nan, math.nan, math.nan, math.nan)
    paths = graph.degrees * (graph.degrees - 1.0) / 2
    transitivity = clustering = math.nan
    if paths.any():
        triangles = _triangles(graph, seed, most_steps)
        transitivity = min(1.0, float(triangles.sum() / paths.sum()))
        clustering = min(1.0, float((triangles[paths > 0] / paths[paths > 0]).mean()))
    return Structure(transitivity, clustering, _assortativity(graph), _largest_component(graph))
