"""The communities and the profile of a user's graph, which may have loops and directions."""

import numpy as np

from caronfox._core.types import Ints
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph, skeleton, with_edges
from caronfox.structure.communities import find_communities
from caronfox.structure.learn import Skeleton, learn, learn_degrees
from caronfox.structure.profile import Profile


def _is_no_loop(graph: Graph) -> Ints:
    """For each edge. A graph of nothing but loops has no structure, and is refused."""
    kept = np.asarray(graph.edges[:, 0] != graph.edges[:, 1])
    if not kept.any():
        raise CaronFoxError("the graph has no edge between two nodes")
    return kept


def communities_of(graph: Graph, seed: int) -> Ints:
    """Each node's community, with loops and directions set aside."""
    plain = skeleton(graph)
    return find_communities(plain.edges[_is_no_loop(plain)], graph.n_nodes, seed)


def profile_of(graph: Graph, communities: Ints | None, *, two_mode: bool) -> Profile:
    """The profile of a graph with these communities or, with none, of its degrees alone."""
    if graph.loops or not graph.n_edges:
        kept = _is_no_loop(graph)
        if communities is not None:
            communities = communities[np.unique(graph.edges[kept])]
        graph = with_edges(graph, kept)
    plain = Skeleton.of(graph, two_mode=two_mode)
    return learn_degrees(plain) if communities is None else learn(plain, communities)
