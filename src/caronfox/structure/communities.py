"""A graph's communities, as a function of its edges and a seed."""

import numpy as np

from caronfox._core import seeds
from caronfox._core.jit import kernel
from caronfox._core.order import places_in
from caronfox._core.types import Array, Ints
from caronfox._core.workers import workers
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph, skeleton
from caronfox.structure.adjacency import neighbour_lists, renamed
from caronfox.structure.louvain import Level, Louvain


@kernel
def _find_hosts(edges: Ints, leaf: Array, host: Ints) -> None:
    for e in range(len(edges)):
        one, other = edges[e, 0], edges[e, 1]
        if leaf[one]:
            host[one] = other
        elif leaf[other]:
            host[other] = one


def _search(
    graph: Graph, group: Ints, threads: int | None, *, polish: bool, start: Ints | None = None
) -> Ints:
    """Each node's community. The nodes of a `group` move as one, in the order of the groups."""
    volume = np.bincount(group, graph.degrees).astype(np.int64)
    with workers(threads) as pool:
        lists = neighbour_lists(renamed(graph.edges, group, pool), len(volume))
        level = Level(*lists, group[:0], volume)
        community = Louvain(len(volume), pool).search(level, polish=polish, start=start).take(group)
    return places_in(np.argsort(-np.bincount(community), kind="stable")).take(community)


def find_communities(
    edges: Ints, n_nodes: int, seed: int, threads: int | None = None, *, polish: bool = True
) -> Ints:
    """Each node's community, from 0 for the largest. Every edge is listed once.

    A leaf always does best in its neighbour's community, so the two move as one. The nodes move by
    rising class of degree, which keeps the hubs together in memory, and within a class at random:
    in the order of a path, each would follow the last.
    """
    graph, host = Graph(edges, n_nodes), np.arange(n_nodes, dtype=np.int32)
    _find_hosts(graph.edges, graph.degrees == 1, host)
    movers = np.flatnonzero(host == np.arange(n_nodes))
    movers = seeds.generator(seed, "communities").permutation(movers)
    degree_class = np.frexp(graph.degrees[movers])[1].astype(np.int8)
    movers = movers[np.argsort(degree_class, kind="stable")]
    turn = np.empty(n_nodes, np.int32)
    turn[movers] = np.arange(len(movers))
    return _search(graph, turn.take(host), threads, polish=polish)


def merge_communities(edges: Ints, communities: Ints, seed: int) -> Ints:
    """The communities, with those as one that gain modularity by it. No node moves alone."""
    turn = seeds.generator(seed, "merging").permutation(communities.max() + 1).astype(np.int32)
    return _search(Graph(edges, len(communities)), turn[communities], 1, polish=True)


def improve_communities(graph: Graph, communities: Ints) -> Ints:
    """These communities of a simple graph, after the moves and merges that gain modularity."""
    nodes = np.arange(graph.n_nodes, dtype=np.int32)
    return _search(graph, nodes, 1, polish=False, start=communities.astype(np.int32))


def is_no_loop(graph: Graph) -> Ints:
    """For each edge. A graph of nothing but loops has no structure, and is refused."""
    kept = np.asarray(graph.edges[:, 0] != graph.edges[:, 1])
    if not kept.any():
        raise CaronFoxError("the graph has no edge between two nodes")
    return kept


def communities_of(graph: Graph, seed: int, threads: int | None = None) -> Ints:
    """Each node's community, with loops and directions set aside, for a twin to be wired to.

    They are not polished. That would fit them to what is chance in the graph, and a twin adds
    chance structure of its own, so its modularity would be too high.
    """
    plain = skeleton(graph)
    edges = plain.edges[is_no_loop(plain)] if plain.loops or not plain.n_edges else plain.edges
    return find_communities(edges, graph.n_nodes, seed, threads, polish=False)
