"""From a graph to its `Profile`."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from caronfox._core.order import places_in
from caronfox._core.sorting import numbered_pairs, order_by, run_starts, sorted_pairs, sums_between
from caronfox._core.types import Array, Floats, Ints
from caronfox._core.workers import Workers
from caronfox.structure.adjacency import renamed
from caronfox.structure.forest import span
from caronfox.structure.triangles import count_triangles, pack_cliques, up_lists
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
    order = order_by(*keys, -skeleton.degree)
    first = run_starts(*(key.take(order) for key in keys if key.any()), np.zeros(len(order), bool))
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
    spare = order.compress(span(edges.take(order, axis=0), len(giant))[1])
    in_giant = spare.compress(giant.take(edges[spare, 0]))
    bridge = np.zeros(len(edges), bool)
    bridge[spare] = cost.take(spare) == 0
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
    first = np.searchsorted(kind, np.arange(len(kinds.side) + 1, dtype=kind.dtype))
    linked, total = sums_between(triangles, first), sums_between(pairs, first)
    by_kind = kinds.clustering.copy()
    for group in kinds.degree_class, np.arange(len(by_kind)):
        in_all = np.bincount(group, total)[group]
        np.divide(np.bincount(group, linked)[group], in_all, out=by_kind, where=in_all > 0)
    return np.divide(triangles, pairs, out=by_kind.take(kind), where=pairs > 0)


def _with_clustering(kinds: Kinds, kind: Ints, degree: Ints, edges: Ints, support: Ints) -> Kinds:
    """The kinds with their `clustering`, given how many triangles hold each edge."""
    edges, support = edges.compress(support > 0, axis=0), support.compress(support > 0)
    total, sizes = np.zeros(len(kinds.side)), np.bincount(kind)
    for ends in edges.T:  # Each of a node's triangles holds two of its edges.
        own = degree.take(ends)
        total += np.bincount(kind.take(ends), support / (own * (own - 1.0)), len(total))
    clustering, next_class = np.minimum(total / sizes, 1), kinds.degree_class == 1
    clustering[kinds.degree_class == 0] = total[next_class].sum() / max(sizes[next_class].sum(), 1)
    return kinds._replace(clustering=clustering)


def learn_degrees(skeleton: Skeleton) -> Profile:
    """A profile of the degrees alone, and of whether the graph is connected. It counts no edge."""
    zeros, none = np.zeros(len(skeleton.degree), np.int32), np.empty(0, np.int32)
    order, kind, kinds = _ranked(skeleton._replace(piece=zeros), zeros, zeros)
    kinds = kinds._replace(held=kinds.held & (not skeleton.piece.any()))
    degree = skeleton.degree[order]
    nodes = Nodes(kind, degree, zeros, degree, zeros.astype(float), skeleton.arcs[order], zeros)
    return Profile(kinds, nodes, Table(none, none, none), Cliques(*[none] * 4), order)


def _table(later: Ints, earlier: Ints) -> Table:
    """That of edges between these kinds."""
    later, earlier = sorted_pairs(later, earlier)
    starts = np.flatnonzero(run_starts(later, earlier))
    return Table(later[starts], earlier[starts], np.diff(starts, append=len(later)))


def _at_once(pool: Workers, *jobs: Callable[[], Any]) -> list[Any]:
    return list(pool.map(lambda _, job: job(), None, jobs))


def learn(skeleton: Skeleton, community: Ints | None, cell: Ints, pool: Workers) -> Profile:
    """The profile of a graph with these communities and cells.

    With no communities, it is that of a uniformly wired graph: no triangle is planned, and every
    edge that can be spared is a bridge.
    """
    n_nodes = len(skeleton.degree)
    order, kind, kinds = _ranked(skeleton, cell if community is None else community, cell)
    later, lists = up_lists(renamed(skeleton.edges, places_in(order), pool), n_nodes)
    edges, degree = np.column_stack([later, lists.above]), skeleton.degree.take(order)
    triangles, counted = count_triangles(lists, pool)
    support, inside = counted, np.equal(*renamed(edges, kinds.community.take(kind), pool).T)
    if community is None:
        triangles, support, inside = map(np.zeros_like, (triangles, support, inside))
    # A byte sorts fast, and holds all of the cost that matters.
    cost = np.minimum(2 * support + inside, 255).astype(np.uint8)
    bridge, kinds = _at_once(
        pool,
        lambda: _bridges(edges, cost, kinds.giant.take(kind)),
        lambda: _with_clustering(kinds, kind, degree, edges, counted),
    )
    taken = bridge.copy()
    sizes, members = pack_cliques(lists, support, taken)
    others = edges.compress(~taken, axis=0)

    def cliques() -> Cliques:
        size = np.concatenate([np.full(np.count_nonzero(bridge), BRIDGE, np.int32), sizes])
        seated = np.concatenate([edges.compress(bridge, axis=0).ravel(), members])
        return Cliques(size, kind.take(seated), *sorted_pairs(seated, np.repeat(size, size)))

    def nodes() -> Nodes:
        up, down = (np.bincount(ends, minlength=n_nodes) for ends in others.T)
        within, ups = pairs_within_cliques(sizes, members, n_nodes), np.diff(lists.start)
        closed = closed_shares(triangles - within, ups * (ups - 1) / 2 - within, kind, kinds)
        return Nodes(kind, degree, up, down, closed, skeleton.arcs[order], skeleton.level[order])

    by_node, table, packed = _at_once(pool, nodes, lambda: _table(*kind.take(others).T), cliques)
    return Profile(kinds, by_node, table, packed, order.astype(np.int32))
