"""What the degrees do not show: triangles, mixing, communities, pieces, cores and distances.

All but `reciprocity` and `strong` are measured with directions and loops left out.
"""

import math
from typing import NamedTuple, SupportsFloat

import numpy as np

from caronfox._core import memory, seeds
from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import Graph, skeleton
from caronfox.structure import adjacency
from caronfox.structure.adjacency import SOURCES_AT_ONCE, Adjacency
from caronfox.structure.communities import find_communities
from caronfox.structure.forest import span
from caronfox.structure.space import has_even_degrees
from caronfox.structure.triangles import UpLists, count_triangles

MEASURES = (
    "transitivity",
    "clustering",
    "assortativity",
    "modularity",
    "giant",
    "core",
    "distance",
)

_MOST_STEPS = 2e8  # Triangles that would take more steps to count are sampled,
_PAIRS = 500_000  # from so many pairs of neighbours for each kind of clustering, or one a node.
# Distances take up to so many searches, and no further one once they have looked at so many ends.
_MOST_SEARCHES, _MOST_SCANNED = 8, 4_000_000
_SOURCES_ON_A_MAP = 16
_BYTES_PER_EDGE, _BYTES_PER_NODE, _LOUVAIN_BYTES_PER_EDGE = 30, 100, 60  # At the peak.
_BINS_PER_OCTAVE, _OCTAVES = 2, 32


class ByDegree(NamedTuple):
    """Means over the nodes in bins of degree that widen by √2. An empty bin has NaN."""

    degree: Floats
    clustering: Floats
    neighbours: Floats
    """The mean degree of a node's neighbours."""


class Measured(NamedTuple):
    """A graph's structure. A value is NaN where the graph does not define it.

    Attributes:
        values: By name:
            `transitivity`, the share of all paths of two edges whose ends are linked;
            `clustering`, that share through one node, averaged over those with two neighbours;
            `assortativity`, the correlation between the degrees at the two ends of an edge;
            `modularity`, that of the communities which the Louvain method finds;
            `giant`, the share of the nodes that are in the largest connected piece;
            `core`, the greatest coreness;
            `distance`, the mean length of the shortest paths within the giant;
            and with directions `reciprocity`, the share of arcs whose reverse is there, and
            `strong`, the share of the nodes in the largest strongly connected piece.
        estimated: The names of those that come from a sample, or from given communities.
        by_degree: Clustering and mixing, degree by degree.
    """

    values: dict[str, float]
    estimated: list[str]
    by_degree: ByDegree


def _ratio(part: SupportsFloat, whole: SupportsFloat) -> float:
    return float(part) / float(whole) if whole else math.nan


def _triangles(up: UpLists, lists: Adjacency, pairs: Floats, seed: int | None) -> Floats:
    """Each node's triangles: counted, or with a `seed` estimated without bias."""
    if seed is None:
        _, by_edge = count_triangles(up)
        later = np.repeat(np.arange(len(pairs)), np.diff(up.start))
        held = np.bincount(later, by_edge, len(pairs)) + np.bincount(up.above, by_edge, len(pairs))
        return held / 2  # Each of a node's triangles holds two of its edges.
    share = pairs / pairs.sum() + (pairs > 0) / np.count_nonzero(pairs)
    tries, linked = np.ceil(_PAIRS * share).astype(np.int64), np.zeros(len(pairs))
    adjacency.sample_pairs(seeds.stream(seed, "triangles"), lists, tries, linked)
    return np.asarray(pairs * linked / np.maximum(tries, 1))


def _mixing(lists: Adjacency, degrees: Floats) -> tuple[float, Floats]:
    """The assortativity, and the mean degree of each node's neighbours."""
    mean = _ratio(degrees @ degrees, degrees.sum())  # Over the ends of the edges.
    centred, around = degrees - mean, np.zeros(len(degrees))
    adjacency.sum_neighbours(lists, centred, around)
    return _ratio(centred @ around, degrees @ centred**2), mean + around / np.maximum(degrees, 1)


def _by_degree(degrees: Floats, clustering: Floats, neighbours: Floats) -> ByDegree:
    linked = degrees > 0
    bins = (_BINS_PER_OCTAVE * np.log2(degrees[linked])).astype(np.int64)
    counts = np.bincount(bins, minlength=_BINS_PER_OCTAVE * _OCTAVES)
    sums = [np.bincount(bins, of[linked], len(counts)) for of in (degrees, clustering, neighbours)]
    return ByDegree(*(sums / np.where(counts > 0, counts, np.nan)))


def _modularity(graph: Graph, communities: Ints) -> float:
    inside = np.count_nonzero(communities[graph.edges[:, 0]] == communities[graph.edges[:, 1]])
    shares = np.bincount(communities, graph.degrees) / (2 * graph.n_edges)
    return float(inside / graph.n_edges - shares @ shares)


def _largest(piece: Ints) -> Array:
    """Whether each node is in the largest piece."""
    return np.asarray(piece == np.bincount(piece).argmax())


def _from_one_end(lists: Adjacency, node: int) -> Ints:
    """The nodes of this one's piece, by their distance from a node that is far out."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    matrix = csr_array((np.ones(len(lists.neighbours)), lists.neighbours, lists.start))
    far = breadth_first_order(matrix, node, return_predecessors=False)[-1]
    return np.asarray(breadth_first_order(matrix, far, return_predecessors=False))


def _distance(lists: Adjacency, giant: Ints, searches: int, seed: int) -> tuple[float, int]:
    """The mean distance within the giant, and the number of sources that it was taken from.

    Sources are spread over the ranks, as nodes of like degree are alike in how central they are.
    A large graph with even degrees may be a map, where searches share no work. It gets fewer
    sources, spread from one end to the other.
    """
    width = SOURCES_AT_ONCE
    if width * len(lists.neighbours) > _MOST_SCANNED and has_even_degrees(np.diff(lists.start)):
        width, giant = _SOURCES_ON_A_MAP, _from_one_end(lists, giant[0])
    count, rng = min(len(giant), searches * width), seeds.generator(seed, "distance")
    sources = giant[(rng.integers(len(giant)) + len(giant) * np.arange(count)) // count]
    batches, total, scanned, used = math.ceil(count / width), 0, 0, 0
    for first in rng.permutation(batches):
        batch = sources[first::batches]
        distances, ends = adjacency.total_distance(lists, batch)
        total, scanned, used = total + distances, scanned + ends, used + len(batch)
        if scanned > _MOST_SCANNED:
            break
    return _ratio(total, used * (len(giant) - 1)), used


def _without_loops(graph: Graph) -> Graph:
    if not graph.loops:
        return graph
    edges = graph.edges[graph.edges[:, 0] != graph.edges[:, 1]]
    return Graph(edges, graph.n_nodes, directed=graph.directed)


def _directions(graph: Graph, linked_pairs: int) -> dict[str, float]:
    from scipy.sparse.csgraph import connected_components

    _, piece = connected_components(graph.to_scipy(), connection="strong")
    return {
        "reciprocity": _ratio(2 * (graph.n_edges - linked_pairs), graph.n_edges),
        "strong": _ratio(np.bincount(piece).max(initial=0), graph.n_nodes),
    }


def measure_structure(
    graph: Graph,
    *,
    seed: int,
    communities: Ints | None = None,
    quick: bool = False,
    most_steps: float = _MOST_STEPS,
) -> Measured:
    """Measure a graph.

    Args:
        graph: The graph.
        seed: Fixes the estimates.
        communities: Each node's, from 0. Scoring them saves the search for communities, which
            takes most of the time and memory.
        quick: Search for no communities, and take distances from the fewest sources.
        most_steps: Triangles that would take more to count are sampled.
    """
    per_edge = _LOUVAIN_BYTES_PER_EDGE if communities is None and not quick else _BYTES_PER_EDGE
    memory.require(
        per_edge * graph.n_edges + _BYTES_PER_NODE * graph.n_nodes,
        f"measuring the structure of {graph.n_edges:,} edges",
        "measure a smaller graph",
    )
    values = dict.fromkeys(MEASURES, math.nan)
    estimated: list[str] = []
    arcs = _without_loops(graph)
    graph = skeleton(arcs)
    if arcs.directed:
        values |= _directions(arcs, graph.n_edges)
    if not graph.n_edges:
        return Measured(values, estimated, _by_degree(*np.empty((3, 0))))

    if communities is not None:
        values["modularity"] = _modularity(graph, communities)
        estimated.append("modularity")
    elif not quick:
        found = find_communities(graph.edges, graph.n_nodes, seed)
        values["modularity"] = _modularity(graph, found)

    rank, up, lists = adjacency.ranked_lists(graph)
    degrees, ups = np.diff(lists.start).astype(float), np.diff(up.start)
    pairs = degrees * (degrees - 1) / 2
    if sampled := ups @ (degrees - ups) > most_steps:
        estimated += ["transitivity", "clustering"]
    triangles = _triangles(up, lists, pairs, seed if sampled else None)
    local = triangles / np.where(pairs > 0, pairs, np.nan)
    values["transitivity"] = _ratio(triangles.sum(), pairs.sum())
    values["clustering"] = _ratio(np.nansum(local), np.count_nonzero(pairs))
    values["assortativity"], neighbours = _mixing(lists, degrees)
    values["core"] = adjacency.greatest_core(lists)

    giant = np.sort(rank[_largest(span(graph.edges, graph.n_nodes)[0])])
    values["giant"] = len(giant) / graph.n_nodes
    values["distance"], sources = _distance(lists, giant, 1 if quick else _MOST_SEARCHES, seed)
    if sources < len(giant):
        estimated.append("distance")
    estimated.sort(key=MEASURES.index)
    return Measured(values, estimated, _by_degree(degrees, local, neighbours))


def degree_distance(one: Ints, other: Ints) -> float:
    """The Kolmogorov-Smirnov distance between two graphs' degrees, given one for each node."""
    if not (len(one) and len(other)):
        return float(len(one) != len(other))
    size = max(one.max(), other.max()) + 1
    below = [np.bincount(of, minlength=size).cumsum() / len(of) for of in (one, other)]
    return float(np.abs(below[0] - below[1]).max())
