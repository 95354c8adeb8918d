"""The structure of a graph that is too large to measure whole, from a few passes over its edges."""

import math
from typing import Any

import numpy as np

from caronfox._core import seeds
from caronfox._core.jit import inline, kernel
from caronfox._core.types import Array, Ints
from caronfox.graph import Graph
from caronfox.structure.adjacency import neighbour_lists
from caronfox.structure.communities import merge_communities
from caronfox.structure.forest import span
from caronfox.structure.statistics import MEASURES

ESTIMATED = "transitivity", "clustering", "assortativity", "modularity"
"""The measures that come from a sample."""

_PATHS = 20_000  # So many paths of two edges give the share that is closed to an sd of 0.004.
_EDGES = 250_000  # The edges that are drawn for the mixing, and twice over for the communities.
_MOST_GUEST_DEGREE = 2  # Up to this, any one neighbour has half or more of the node's edges.
_HASH_BITS = 22  # A table of this size stays in the cache, and lets few other edges through.
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, as in Fibonacci hashing.


@kernel
def _keep_touching(edges: Ints, chosen: Array, kept: Ints) -> int:
    count = 0
    for e in range(len(edges)):
        kept[count, 0], kept[count, 1] = edges[e, 0], edges[e, 1]
        count += chosen[edges[e, 0]] | chosen[edges[e, 1]]
    return count


@inline
def _hash(one: int, other: int) -> Any:
    key = np.uint64(min(one, other)) << np.uint64(32) | np.uint64(max(one, other))
    return key * _MIXER >> np.uint64(64 - _HASH_BITS)


@kernel
def _keep_alike(edges: Ints, pairs: Ints, table: Array, kept: Ints) -> int:
    for p in range(len(pairs)):
        table[_hash(pairs[p, 0], pairs[p, 1])] = True
    count = 0
    for e in range(len(edges)):
        kept[count, 0], kept[count, 1] = edges[e, 0], edges[e, 1]
        count += table[_hash(edges[e, 0], edges[e, 1])]
    return count


def _keys(pairs: Ints) -> Ints:
    one, other = pairs.T.astype(np.int64)
    return np.asarray(np.minimum(one, other) << 32 | np.maximum(one, other))


def _closed(rng: np.random.Generator, graph: Graph, centres: Ints) -> Array:
    """For each centre, whether two of its neighbours, drawn at random, are linked."""
    chosen, kept = np.zeros(graph.n_nodes, bool), np.empty_like(graph.edges)
    chosen[centres] = True
    lists = neighbour_lists(kept[: _keep_touching(graph.edges, chosen, kept)], graph.n_nodes)
    degree = graph.degrees[centres]
    first = rng.integers(degree)
    second = (first + rng.integers(1, degree)) % degree
    pairs = lists.neighbours[lists.start[centres, None] + np.column_stack([first, second])]
    alike = kept[: _keep_alike(graph.edges, pairs, np.zeros(2**_HASH_BITS, bool), kept)]
    wanted, known = _keys(pairs), np.sort(_keys(alike))
    return np.asarray(np.searchsorted(known, wanted) < np.searchsorted(known, wanted, "right"))


def _triangles(rng: np.random.Generator, graph: Graph) -> dict[str, float]:
    nodes = np.flatnonzero(graph.degrees > 1)
    if not len(nodes):
        return {}
    degree = graph.degrees[nodes]
    paths = np.cumsum(degree * (degree - 1.0))
    by_paths = np.searchsorted(paths, paths[-1] * rng.random(_PATHS))
    centres = nodes[np.concatenate([by_paths, rng.integers(len(nodes), size=_PATHS)])]
    transitivity, clustering = _closed(rng, graph, centres).reshape(2, -1).mean(axis=1).tolist()
    return {"transitivity": transitivity, "clustering": clustering}


def _assortativity(degrees: Ints) -> float:
    """From the degrees at the two ends of some edges."""
    centred = degrees - degrees.mean()
    spread = np.mean(centred**2)
    return float(np.mean(centred[:, 0] * centred[:, 1]) / spread) if spread else math.nan


@kernel
def _find_hosts(edges: Ints, degrees: Ints, host: Ints) -> None:
    for e in range(len(edges)):
        one, other = edges[e, 0], edges[e, 1]
        guest, busier = (one, other) if degrees[one] < degrees[other] else (other, one)
        if degrees[guest] <= _MOST_GUEST_DEGREE and degrees[busier] > degrees[host[guest]]:
            host[guest] = busier


def _hosts(graph: Graph) -> Ints:
    """Each node or, if it is small, its busiest neighbour, whose community suits it best.

    Gluing puts leaves in each other's places, so their planted communities say little.
    """
    host = np.arange(graph.n_nodes, dtype=graph.edges.dtype)
    _find_hosts(graph.edges, graph.degrees, host)
    return host


def _modularity(ends: Ints, seed: int) -> float:
    """From the communities at the ends of some edges. Half merge them, and half judge that."""
    merging, judging = np.split(ends, 2)
    judging = merge_communities(merging, np.arange(ends.max() + 1), seed)[judging]
    shares = np.bincount(judging.ravel()) / judging.size
    return float(np.mean(judging[:, 0] == judging[:, 1]) - shares @ shares)


def sample_structure(graph: Graph, plain: Graph, seed: int) -> dict[str, float]:
    """The values of `measure_structure` for a graph with no loop, whose skeleton is `plain`.

    Those that need a search of the whole graph are NaN: `core`, `distance` and `strong`.
    `modularity` is that of the graph's own `communities`, with small nodes beside their
    neighbours, and merged where that raises it.
    """
    rng = seeds.generator(seed, "sampled structure")
    edges = plain.edges.take(rng.integers(plain.n_edges, size=2 * _EDGES), axis=0)
    values = dict.fromkeys(MEASURES, math.nan) | _triangles(rng, plain)
    values["assortativity"] = _assortativity(plain.degrees.take(edges[:_EDGES]))
    if graph.communities is not None:
        values["modularity"] = _modularity(graph.communities.take(_hosts(plain).take(edges)), seed)
    values["giant"] = float(np.bincount(span(plain.edges, plain.n_nodes)[0]).max() / plain.n_nodes)
    if graph.directed:
        values["reciprocity"] = 2 * (graph.n_edges - plain.n_edges) / graph.n_edges
        values["strong"] = math.nan
    return values
