"""From a graph to its `Profile`."""

import math

import numpy as np

from caronfox._core.order import places_in
from caronfox._core.sorting import numbered_pairs, order_by, run_starts, sorted_pairs
from caronfox._core.types import Array, Floats, Ints
from caronfox._core.workers import Workers
from caronfox.structure.forest import span
from caronfox.structure.triangles import UpLists, count_triangles, pack_cliques
from caronfox.twins.profile.anonymous import anonymous
from caronfox.twins.profile.profile import BRIDGE, Cliques, Kinds, Nodes, Profile, Table
from caronfox.twins.profile.skeleton import Skeleton

_ROLE_LEVELS = 3
_LEAST_BRIDGES = 0.001  # The share of the edges that joins copies, even if all close triangles.


def _roles(skeleton: Skeleton) -> Ints:
    """A node's colour, and its shares of out, in and mutual ends, each rounded up to a third."""
    if not skeleton.arcs.size:
        return skeleton.colour
    thirds = np.ceil(_ROLE_LEVELS * skeleton.arcs / skeleton.degree[:, None]).astype(np.int64)
    digits = (_ROLE_LEVELS + 1) ** np.arange(thirds.shape[1])
    return np.asarray(skeleton.colour + 2 * (thirds @ digits))


def _ranked(skeleton: Skeleton, community: Ints, cell: Ints) -> tuple[Ints, Ints, Kinds]:
    """The nodes in the order of rank, the kind at each rank, and the kinds."""
    degree_class = (np.frexp(skeleton.degree)[1] - 1).astype(np.int8)
    keys = -degree_class, skeleton.piece, cell, _roles(skeleton)
    order = order_by(*keys, -skeleton.degree).astype(np.int32)
    first = run_starts(*(key[order] for key in keys if key.any()), np.zeros(len(order), bool))
    heads = order[first]
    kinds = Kinds(
        community=numbered_pairs(skeleton.piece[heads], community[heads]),
        degree_class=degree_class[heads].astype(np.int32),
        side=skeleton.side[heads],
        clustering=np.zeros(len(heads)),
        piece=skeleton.piece[heads],
        held=np.ones(len(heads), bool),
        colour=skeleton.colour[heads],
        cell=numbered_pairs(skeleton.piece[heads], cell[heads]),
    )
    return order, np.cumsum(first, dtype=np.int32) - 1, kinds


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


def learn_degrees(skeleton: Skeleton) -> Profile:
    """A profile of the degrees alone, and of whether the graph is connected. It counts no edge."""
    zeros, none = np.zeros(len(skeleton.degree), np.int32), np.empty(0, np.int32)
    order, kind, kinds = _ranked(skeleton._replace(piece=zeros), zeros, zeros)
    kinds = kinds._replace(held=kinds.held & (not skeleton.piece.any()))
    degree = skeleton.degree[order]
    nodes = Nodes(kind, degree, zeros, degree, zeros.astype(float), skeleton.arcs[order], zeros)
    return anonymous(Profile(kinds, nodes, Table(none, none, none), Cliques(*[none] * 4), order))


def _table(later: Ints, earlier: Ints) -> Table:
    """That of edges between these kinds."""
    later, earlier = sorted_pairs(later, earlier)
    starts = np.flatnonzero(run_starts(later, earlier))
    return Table(later[starts], earlier[starts], np.diff(starts, append=len(later)))


def learn(skeleton: Skeleton, community: Ints | None, cell: Ints, pool: Workers) -> Profile:
    """The profile of a graph with these communities and cells.

    With no communities, it is that of a uniformly wired graph: no triangle is kept, and every edge
    that can be spared is a bridge.
    """
    n_nodes = len(skeleton.degree)
    order, kind, kinds = _ranked(skeleton, cell if community is None else community, cell)

    ends = places_in(order)[skeleton.edges]
    later, earlier = sorted_pairs(np.maximum(*ends.T), np.minimum(*ends.T))
    ups = np.bincount(later, minlength=n_nodes)
    lists = UpLists(np.concatenate([[0], np.cumsum(ups)]), earlier)

    if community is None:
        triangles, support = np.zeros(n_nodes, np.int64), np.zeros(len(later), np.int32)
        inside = np.zeros(len(later), bool)
    else:
        triangles, support = count_triangles(lists)
        home = kinds.community[kind]
        inside = home[later] == home[earlier]
    edges, degree = np.column_stack([later, earlier]), skeleton.degree[order]
    kinds = _with_clustering(kinds, kind, degree, edges, support)
    # A byte sorts fast, and holds all of the cost that matters.
    cost = np.minimum(2 * support + inside, 255).astype(np.uint8)
    bridge = _bridges(edges, cost, kinds.giant[kind])
    taken = bridge.copy()
    sizes, members = pack_cliques(lists, support, taken)
    within = pairs_within_cliques(sizes, members, n_nodes)
    closed = closed_shares(triangles - within, ups * (ups - 1) / 2 - within, kind, kinds)

    sizes = np.concatenate([np.full(bridge.sum(), BRIDGE, np.int32), sizes])
    members = np.concatenate([edges[bridge].ravel(), members])
    cliques = Cliques(sizes, kind[members], *sorted_pairs(members, np.repeat(sizes, sizes)))

    later, earlier = later[~taken], earlier[~taken]
    up, down = (np.bincount(ends, minlength=n_nodes) for ends in (later, earlier))
    nodes = Nodes(kind, degree, up, down, closed, skeleton.arcs[order], skeleton.level[order])
    return anonymous(Profile(kinds, nodes, _table(kind[later], kind[earlier]), cliques, order))
