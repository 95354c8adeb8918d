"""The profile of a user's graph, which may have loops and directions."""

from dataclasses import replace

import numpy as np

from caronfox._core.types import Ints
from caronfox.graph import Graph, with_edges
from caronfox.structure.communities import is_no_loop
from caronfox.twins.profile.learn import Skeleton, learn, learn_degrees
from caronfox.twins.profile.profile import Profile


def profile_of(graph: Graph, communities: Ints | None, *, two_mode: bool) -> Profile:
    """The profile of a graph with these communities or, with none, of its degrees alone."""
    linked = np.arange(graph.n_nodes)  # The nodes that have more than a loop.
    if graph.loops or not graph.n_edges:
        kept = is_no_loop(graph)
        linked, graph = np.unique(graph.edges[kept]), with_edges(graph, kept)
    plain = Skeleton.of(graph, two_mode=two_mode)
    profile = learn_degrees(plain) if communities is None else learn(plain, communities[linked])
    return replace(profile, origin=linked[profile.origin])
