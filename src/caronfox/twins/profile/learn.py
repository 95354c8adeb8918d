"""From a graph to its `Profile`."""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core.order import places_in
from caronfox._core.types import Array, Floats, Ints
from caronfox.graph import Graph, arc_counts, skeleton
from caronfox.structure.forest import span
from caronfox.structure.triangles import UpLists, count_triangles, pack_cliques
from caronfox.twins.profile.anonymous import anonymous
from caronfox.twins.profile.profile import BRIDGE, Cliques, Kinds, Nodes, Profile, Table

_ROLE_LEVELS = 3
_LEAST_BRIDGES = 0.001  # The share of the edges that joins copies, even if all close triangles.


class Skeleton(NamedTuple):
    """A graph with no loop and no direction, and what each node keeps of sides and directions."""

    edges: Ints
    degree: Ints
    side: Ints
    arcs: Ints
    """As in `Nodes`."""

    @classmethod
    def of(cls, graph: Graph, *, two_mode: bool) -> "Skeleton":
        """The skeleton of a graph that has no loop. Its sides count if it is `two_mode`."""
        plain, nothing = skeleton(graph), np.zeros((graph.n_nodes, 0), np.int64)
        side = graph.sides if two_mode and graph.sides is not None else np.zeros(graph.n_nodes)
        arcs = arc_counts(graph) if graph.directed else nothing
        return cls(plain.edges, plain.degrees, side.astype(np.int8), arcs)


def _pooled(community: Ints, giant: Array, skeleton: Skeleton) -> Ints:
    """The communities, with those small pieces that have the same degrees as one.

    A graph may have thousands of lone pairs and triangles. Pooled, they take little room, and
    their number can be scaled.
    """
    count = int(community.max()) + 1
    ends = community[skeleton.edges]
    attached = np.zeros(count, bool)
    attached[ends[ends[:, 0] != ends[:, 1]]] = attached[community[giant]] = True
    degree = skeleton.degree.astype(float)
    moments = [np.bincount(community, degree**power) for power in range(4)]
    signature = np.column_stack([np.where(attached, np.arange(count), count), *moments])
    return np.unique(signature, axis=0, return_inverse=True)[1][community]


def _roles(skeleton: Skeleton) -> Ints:
    """A node's side, and its shares of out, in and mutual ends, each rounded up to a third."""
    levels = np.ceil(_ROLE_LEVELS * skeleton.arcs / skeleton.degree[:, None]).astype(np.int64)
    digits = (_ROLE_LEVELS + 1) ** np.arange(levels.shape[1])
    return np.asarray(skeleton.side + 2 * (levels @ digits))


def _ranked(skeleton: Skeleton, community: Ints, giant: Array) -> tuple[Ints, Ints, Kinds]:
    """The nodes in the order of rank, the kind at each rank, and the kinds."""
    degree_class = np.frexp(skeleton.degree)[1] - 1
    keys = _roles(skeleton), community, -degree_class
    order = np.lexsort((-skeleton.degree, *keys))
    first = np.diff(np.array(keys)[:, order], prepend=-1).any(axis=0)
    heads = order[first]
    side, clustering = skeleton.side[heads], np.zeros(len(heads))
    kinds = Kinds(community[heads], degree_class[heads], side, giant[heads], clustering)
    return order, np.cumsum(first, dtype=np.int32) - 1, kinds


def _sorted_pairs(later: Ints, earlier: Ints) -> Ints:
    """Each pair as one number, in rising order."""
    keys = later.astype(np.int64) << 32 | earlier
    keys.sort()
    return keys


def _pairs(keys: Ints) -> tuple[Ints, Ints]:
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def _bridges(edges: Ints, cost: Array, giant: Array) -> Array:
    """The edges of no `cost` that the graph can spare, and the cheapest others if those are few."""
    order = np.argsort(~cost, kind="stable")
    spare = order[span(edges[order], len(giant))[1]]
    in_giant = spare[giant[edges[spare, 0]]]
    bridge = np.zeros(len(edges), bool)
    bridge[spare[cost[spare] == 0]] = True
    bridge[in_giant[-math.ceil(_LEAST_BRIDGES * len(edges)) :]] = True
    return bridge


def pairs_within_cliques(sizes: Ints, members: Ints, n_nodes: int) -> Floats:
    """Each node's pairs of up-neighbours in one of its cliques, whose members are falling."""
    earlier = np.repeat(np.cumsum(sizes), sizes) - 1 - np.arange(len(members))
    return np.asarray(np.bincount(members, earlier * (earlier - 1) / 2, n_nodes), float)


def closed_shares(triangles: Floats, pairs: Floats, kind: Ints, kinds: Kinds) -> Floats:
    """Each node's share of linked pairs. One with no pair takes that of its kind or its class.

    If a node of degree 1 grows, all its edges go up. So its share is its kind's `clustering`.
    """
    closed = kinds.clustering[kind]
    for group in kinds.degree_class[kind], kind, np.arange(len(kind)):
        linked, total = np.bincount(group, triangles)[group], np.bincount(group, pairs)[group]
        np.divide(linked, total, out=closed, where=total > 0)
    return closed


def _with_clustering(kinds: Kinds, kind: Ints, degree: Ints, edges: Ints, support: Ints) -> Kinds:
    """The kinds with their `clustering`, given how many triangles hold each edge."""
    twice_triangles = sum(np.bincount(ends, support, len(kind)) for ends in edges.T)
    local = twice_triangles / np.maximum(degree * (degree - 1.0), 1)
    next_class = local[kinds.degree_class[kind] == 1]
    local[degree == 1] = next_class.sum() / max(len(next_class), 1)
    return kinds._replace(clustering=np.bincount(kind, local) / np.bincount(kind))


def _giant(skeleton: Skeleton) -> Array:
    piece, _ = span(skeleton.edges, len(skeleton.degree))
    return np.asarray(piece == np.bincount(piece).argmax())


def learn_degrees(skeleton: Skeleton) -> Profile:
    """A profile of the degrees alone, and of whether the graph is connected. It counts no edge."""
    zeros, none = np.zeros(len(skeleton.degree), np.int32), np.empty(0, np.int32)
    order, kind, kinds = _ranked(skeleton, zeros, np.full(len(zeros), _giant(skeleton).all()))
    degree = skeleton.degree[order]
    nodes = Nodes(kind, degree, zeros, degree, zeros.astype(float), skeleton.arcs[order])
    return anonymous(Profile(kinds, nodes, Table(none, none, none), Cliques(*[none] * 4), order))


def learn(skeleton: Skeleton, community: Ints | None) -> Profile:
    """The profile of a graph with these communities.

    With none, it is that of a uniformly wired graph: no triangle is kept, and every edge that can
    be spared is a bridge.
    """
    n_nodes, uniform = len(skeleton.degree), community is None
    giant = _giant(skeleton)
    # Louvain never joins two pieces, so a community is in the giant or outside it.
    community = (~giant).astype(np.int32) if community is None else community
    order, kind, kinds = _ranked(skeleton, _pooled(community, giant, skeleton), giant)

    rank = places_in(order)
    one, other = rank[skeleton.edges[:, 0]], rank[skeleton.edges[:, 1]]
    later, earlier = _pairs(_sorted_pairs(np.maximum(one, other), np.minimum(one, other)))
    ups = np.bincount(later, minlength=n_nodes)
    lists = UpLists(np.concatenate([[0], np.cumsum(ups)]), earlier)

    if uniform:
        triangles, support = np.zeros(n_nodes, np.int64), np.zeros(len(later), np.int32)
        inside = np.zeros(len(later), bool)
    else:
        triangles, support = count_triangles(lists)
        home = kinds.community[kind]
        inside = home[later] == home[earlier]
    edges, degree = np.column_stack([later, earlier]), skeleton.degree[order]
    kinds = _with_clustering(kinds, kind, degree, edges, support)
    # A byte sorts fast, and holds all of the cost that matters.
    bridge = _bridges(edges, np.minimum(2 * support + inside, 255).astype(np.uint8), giant[order])
    taken = bridge.copy()
    sizes, members = pack_cliques(lists, support, taken)
    within = pairs_within_cliques(sizes, members, n_nodes)
    closed = closed_shares(triangles - within, ups * (ups - 1) / 2 - within, kind, kinds)

    sizes = np.concatenate([np.full(bridge.sum(), BRIDGE, np.int32), sizes])
    members = np.concatenate([edges[bridge].ravel(), members])
    slot_node, slot_size = _pairs(_sorted_pairs(members, np.repeat(sizes, sizes)))

    later, earlier = later[~taken], earlier[~taken]
    keys, count = np.unique(_sorted_pairs(kind[later], kind[earlier]), return_counts=True)
    up, down = (np.bincount(ends, minlength=n_nodes) for ends in (later, earlier))
    nodes = Nodes(kind, degree, up, down, closed, skeleton.arcs[order])
    cliques = Cliques(sizes, kind[members], slot_node, slot_size)
    return anonymous(Profile(kinds, nodes, Table(*_pairs(keys), count), cliques, order))
