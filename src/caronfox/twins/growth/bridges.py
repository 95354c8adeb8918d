"""The bridges that link the copies of a profile.

They are drawn once, as pairs (u, v) of model nodes, each with a random shift s. Each then joins u
in every copy c to v in copy c + s. So a copy's edges are a pure function of the seed and its
number, and no edge can repeat. A copy's giant is one piece without the bridges, and one shift is 1,
which makes all the giants one piece.

Bridges like those would be short cuts across a graph in space. Its copies are laid out as tiles
instead, and two *seams* join the far ends of each to the next in its row and in its column.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Ints
from caronfox.twins.growth.plan import Wiring
from caronfox.twins.profile.profile import BRIDGE, Profile
from caronfox.twins.wiring.directions import orient
from caronfox.twins.wiring.draft import Draft
from caronfox.twins.wiring.seating import Seating, seat
from caronfox.twins.wiring.wirer import Wirer

# Tiles meet side to side, and their farthest nodes are corners. So seams stop at this quantile.
_SEAM_QUANTILE = 0.9


class Bridges(NamedTuple):
    """The bridges of one copy, and what is left of the profile without them."""

    wiring: Wiring
    shifts: Ints
    extra: int
    """How many of them the graph has not. They stand first, and do not lead back to copy 0."""
    ends: Ints
    """Each model node's ends in the others."""
    inner: Profile

    def leaving(self, copy: int, copies: int) -> Array:
        """Whether each bridge starts in this one of so many copies. So a tree stays one."""
        return np.asarray(
            (np.arange(len(self.shifts)) >= self.extra) | (copy + self.shifts < copies)
        )


def _draw_pairs(profile: Profile, seed: int) -> Ints:
    """Distinct pairs of nodes. The first pair is in the giant."""
    bridges = replace(profile, cliques=profile.cliques.of_sizes(BRIDGE, BRIDGE))
    draft = Draft.empty(bridges.cliques.ends(profile.n_nodes))
    seat(seeds.stream(seed, "bridges"), Seating.of(bridges), draft)
    pairs = draft.edges()
    giant = profile.of_nodes(profile.kinds.giant)
    return pairs[np.argsort(~giant[pairs].all(axis=1), kind="stable")]


def _extra_pair(profile: Profile) -> Ints:
    """For a giant that can spare no edge: its first nodes, which gain one.

    There is none if the graph is mostly other pieces, as its copies then need not hold together.
    """
    giant = profile.of_nodes(profile.kinds.giant)
    first = int(np.argmax(giant))
    partners = np.flatnonzero(giant & _may_link(profile, first) & (giant.mean() > 1 / 2))
    return np.array([(first, node) for node in partners[:1]], np.int32).reshape(-1, 2)


def _may_link(profile: Profile, node: int) -> Array:
    """Whether an edge from this node to each would be no loop, and keep the colours apart."""
    label = profile.colours() if profile.bipartite else np.arange(profile.n_nodes)
    return np.asarray(label != label[node])


def _seams(profile: Profile, seed: int) -> Ints:
    """Two pairs of nodes at opposite ends of the giant: east and west, and north and south."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    pairs = Wirer(profile).wire(seed)
    graph = csr_array((np.ones(len(pairs)), pairs.T), shape=2 * (profile.n_nodes,))

    def farthest(start: list[int], among: Array | bool = True) -> int:
        distance = dijkstra(graph, directed=False, indices=start, min_only=True)
        nodes = np.flatnonzero(np.isfinite(distance) & among)
        share = 1 if profile.forest else _SEAM_QUANTILE
        return int(nodes[np.argsort(distance[nodes], kind="stable")[int(share * (len(nodes) - 1))]])

    west = farthest([int(np.argmax(profile.of_nodes(profile.kinds.giant)))])
    east = farthest([west], _may_link(profile, west))
    south = farthest([west, east])
    north = farthest([south], _may_link(profile, south))
    return np.array([[east, west], [north, south]], np.int32)


def draw_bridges(profile: Profile, copies: int, seed: int) -> Bridges:
    """The bridges among so many copies. One copy has none."""
    pairs = extra = np.empty((0, 2), np.int32)
    cliques, first_shifts = profile.cliques, [1]
    if copies > 1 and profile.in_space:
        first_shifts = [1] if profile.forest else [1, math.isqrt(copies - 1) + 1]
        extra = _seams(profile, seed)[: len(first_shifts)]
    elif copies > 1:
        pairs, cliques = _draw_pairs(profile, seed), cliques.of_sizes(BRIDGE + 1, np.inf)
        if not (len(pairs) and profile.of_nodes(profile.kinds.giant)[pairs[0]].all()):
            extra = _extra_pair(profile)
    ends = np.bincount(pairs.ravel(), minlength=profile.n_nodes)
    nodes = profile.nodes._replace(degree=profile.nodes.degree - ends)
    pairs = np.vstack([extra, pairs])
    pairs = np.where(profile.colours()[pairs[:, :1]] == 1, pairs[:, ::-1], pairs)
    ways = np.zeros(len(pairs), np.int8)
    if profile.directed:
        ways, arcs = orient(
            seeds.stream(seed, "ways"), pairs, nodes.arcs, profile.places(), whole=False
        )
        nodes = nodes._replace(arcs=np.maximum(arcs, 0))
    shifts = seeds.generator(seed, "shifts").integers(1, max(copies, 2), len(pairs))
    shifts[: len(first_shifts)] = first_shifts
    inner = replace(profile, nodes=nodes, cliques=cliques)
    return Bridges(Wiring.of(pairs, ways), shifts, len(extra), ends, inner)
