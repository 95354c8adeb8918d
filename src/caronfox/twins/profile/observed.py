"""The profile of a user's graph, which may have loops and directions."""

from dataclasses import replace

import numpy as np

from caronfox._core.types import Ints
from caronfox._core.workers import workers
from caronfox.graph import Graph, with_edges
from caronfox.structure.communities import is_no_loop
from caronfox.structure.space import cells, is_in_space
from caronfox.twins.profile.learn import learn, learn_degrees
from caronfox.twins.profile.profile import Profile
from caronfox.twins.profile.skeleton import Skeleton


def profile_of(
    graph: Graph, communities: Ints | None, *, two_mode: bool, threads: int | None = None
) -> Profile:
    """The profile of a graph with these communities or, with none, of its degrees alone."""
    linked = np.arange(graph.n_nodes, dtype=np.int32)  # The nodes that have more than a loop.
    if graph.loops or not graph.n_edges:
        kept = is_no_loop(graph)
        linked, graph = np.unique(graph.edges[kept]), with_edges(graph, kept)
    plain = Skeleton.of(graph, two_mode=two_mode)
    in_space = is_in_space(plain.edges, plain.degree, plain.piece == 0)
    if communities is None:
        profile = learn_degrees(plain)
    else:
        community = communities.take(linked)
        cell = cells(plain.edges, plain.piece, community) if in_space else community
        with workers(threads) as pool:
            profile = learn(plain.coloured().levelled(graph), community, cell, pool)
    assert profile.origin is not None
    return replace(profile, origin=linked.take(profile.origin), in_space=in_space)
