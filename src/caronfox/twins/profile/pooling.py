"""A profile that is fit to be shared: it does not settle whether two known nodes are linked.

A node can be recognised by its degree if few others have it. Call it a *hub*. If two hubs are each
alone in their kind, the table says whether they are linked. So:

1. A kind of one node joins the nearest other kind. So does a kind with a hub, all of whose nodes
   are linked to all those of such a kind. This repeats until none is left that can.
2. The hubs of a kind are paired off by degree, and each pair shares its ends evenly. Their
   cliques and up edges are dealt out afresh, so a row tells nothing of the hub that it stood for.

Every kind keeps its sums, so the table and the cliques still fit the nodes exactly.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from caronfox._core.order import places_in
from caronfox._core.sorting import numbered_pairs, order_by, sorted_pairs
from caronfox._core.types import Array, Floats, Ints
from caronfox.twins.profile.anonymous import seats_by_size
from caronfox.twins.profile.profile import Profile, Table

CROWD = 10
"""A node is a hub if fewer nodes than this have its colour and its degree."""
# How far apart two kinds are, where a doubling of the degree counts as 1.
_OTHER_CELL = 1.5  # Over 1, so that the next degree class of its own community is nearer.
_OTHER_ROLE = 4.0  # From all ends in to all ends out, or from the first level to the last.
_NEVER = 1000.0  # Farther than any two kinds that may be pooled.
_GOLDEN = (5**0.5 - 1) / 2  # Its multiples, modulo 1, are as evenly mixed as any can be.


def hubs(profile: Profile) -> Array:
    """Whether each node is a hub."""
    group = numbered_pairs(profile.colours(), profile.nodes.degree)
    return np.asarray(np.bincount(group)[group] < CROWD)


def _sums(group: Ints, values: Array, count: int = 0) -> Ints:
    return np.bincount(group, values, count).astype(np.int64)


def _means(group: Ints, values: Array, weights: Array) -> Floats:
    """Each group's weighted mean, or 0 if it is empty. No weight is under 1."""
    whole = np.maximum(np.bincount(group, weights), 1)
    return np.asarray(np.bincount(group, values * weights) / whole)


def _dealt(totals: Ints, group: Ints, weights: Ints) -> Ints:
    """Each group's total in whole shares, in proportion to its members' weights. `group` rises."""
    whole = _sums(group, weights)
    upto = np.cumsum(weights) - (np.cumsum(whole) - whole)[group]
    before, after = (
        part * totals[group] // np.maximum(whole[group], 1) for part in (upto - weights, upto)
    )
    return np.asarray(after - before)


def full_pairs(profile: Profile) -> tuple[Ints, Ints]:
    """The pairs of kinds with hubs between which, or within which, every two nodes are linked."""
    size, has_hub = np.bincount(profile.nodes.kind), _sums(profile.nodes.kind, hubs(profile)) > 0
    entries = [tuple(profile.table)]
    for seats in seats_by_size(profile.cliques):
        seats = seats[has_hub[seats].any(axis=1)]
        one, other = (seats[:, places].ravel() for places in np.triu_indices(seats.shape[1], 1))
        entries.append((np.maximum(one, other), np.minimum(one, other), np.ones_like(one)))
    later, earlier, edges = Table.of(*map(np.concatenate, zip(*entries, strict=True)))
    room = np.where(later == earlier, (size[later] - 1) / 2, size[earlier]) * size[later]
    full = (edges >= room) & has_hub[later] & has_hub[earlier]
    return later[full], earlier[full]


def _nearest(points: Floats, kinds: Ints) -> tuple[Floats, Ints]:
    """For each of these kinds, the distance to the nearest other one, and which that is."""
    distance, found = KDTree(points).query(points[kinds], k=2, p=1)
    # Kinds can be at one point, so a kind need not be the first of its own two.
    return distance[:, 1], np.where(found[:, 0] == kinds, found[:, 1], found[:, 0])


def _partners(profile: Profile) -> tuple[Ints, Ints]:
    """The kinds that tell too much, and the kind that each is to join."""
    kinds, nodes = profile.kinds, profile.nodes
    size, has_hub = np.bincount(nodes.kind), _sums(nodes.kind, hubs(profile)) > 0
    # A small piece with no hub is one of many that are alike.
    telling = (size == 1) & np.isin(kinds.piece, [0, *kinds.piece[has_hub]])
    later, earlier = full_pairs(profile)
    telling[np.where(size[later] <= size[earlier], later, earlier)] = True
    (telling,) = np.nonzero(telling)

    shares = [
        *(nodes.arcs.T / nodes.degree / 2),
        places_in(order_by(nodes.level)) / profile.n_nodes,
    ]
    shares = shares if profile.acyclic else shares[:-1]
    traits = [np.log2(nodes.degree), *(_OTHER_ROLE * share for share in shares)]
    points = np.column_stack(
        [_NEVER * numbered_pairs(kinds.piece, kinds.colour)]
        + [_means(nodes.kind, trait, nodes.degree) for trait in traits]
    )
    inside, at_home = _nearest(np.column_stack([points, _NEVER * kinds.cell]), telling)
    outside, anywhere = _nearest(points, telling)
    outside = np.where(has_hub[telling] | (not profile.in_space), outside + _OTHER_CELL, np.inf)
    possible = np.minimum(inside, outside) < _NEVER
    return telling[possible], np.where(inside <= outside, at_home, anywhere)[possible]


def _joined(profile: Profile, pool: Ints) -> Profile:
    """With one kind for each pool, in the rank and community of its member with most ends."""
    kinds, nodes, (later, earlier, edges) = profile.kinds, profile.nodes, profile.table
    by_ends = order_by(pool, -_sums(nodes.kind, nodes.degree))
    heads = by_ends[np.unique(pool[by_ends], return_index=True)[1]]
    new = places_in(order_by(heads))[pool]

    # The edges between two kinds that change places go up from the other end.
    turned, n_kinds = edges * (new[later] < new[earlier]), len(pool)
    rise = _dealt(_sums(earlier, turned, n_kinds), nodes.kind, nodes.down)
    rise -= _dealt(_sums(later, turned, n_kinds), nodes.kind, nodes.up)
    table = Table.of(
        np.maximum(new[later], new[earlier]), np.minimum(new[later], new[earlier]), edges
    )
    clustering = _means(new, kinds.clustering, np.bincount(nodes.kind))
    kinds = kinds.at(np.sort(heads))._replace(clustering=clustering)
    nodes = nodes._replace(kind=new[nodes.kind], up=nodes.up + rise, down=nodes.down - rise)
    seats = new[profile.cliques.seat_kind]
    clique = np.repeat(np.arange(len(profile.cliques.size)), profile.cliques.size)
    cliques = profile.cliques._replace(seat_kind=seats[order_by(clique, -seats)])
    joined = replace(profile, kinds=kinds, nodes=nodes, table=table, cliques=cliques)
    return joined.reordered(order_by(nodes.kind, -nodes.degree))


def _to_blur(profile: Profile) -> tuple[Ints, Ints]:
    """The nodes of each kind down to its last hub, at least two; and the pair that each is in.

    A node that is left over makes a third in the last pair.
    """
    kind, size = profile.nodes.kind, np.bincount(profile.nodes.kind)
    place, depth = np.arange(len(kind)) - (np.cumsum(size) - size)[kind], np.zeros_like(size)
    np.maximum.at(depth, kind, np.maximum(place + 1, 2) * hubs(profile))
    depth = (np.minimum(depth, size) * (size > 1))[kind]
    (chosen,) = np.nonzero(place < depth)
    return chosen, numbered_pairs(kind[chosen], np.minimum(place // 2, depth // 2 - 1)[chosen])


def _dealt_slots(kind: Ints, degree: Ints, slot_kind: Ints, size: Ints) -> tuple[Ints, Ints]:
    """Each slot's new node and its size. Nodes get their kind's, in proportion to their degrees."""
    order = order_by(slot_kind, size)
    order = order[np.lexsort((np.arange(len(order)) * _GOLDEN % 1, slot_kind[order]))]
    ends = size[order] - 1
    due = _dealt(_sums(slot_kind, size - 1, kind[-1] + 1), kind, degree)
    return np.searchsorted(np.cumsum(due), np.cumsum(ends) - ends / 2), size[order]


def _blurred(profile: Profile) -> Profile:
    """With the hubs' ends shared out."""
    chosen, pair = _to_blur(profile)
    if not len(chosen):
        return profile
    real, cliques = profile.nodes.at(chosen), profile.cliques
    kind, even = real.kind, _dealt(_sums(pair, real.degree), pair, np.ones_like(pair))

    moved = np.isin(cliques.slot_node, chosen)
    slot_kind = profile.nodes.kind[cliques.slot_node[moved]]
    taker, sizes = _dealt_slots(kind, even, slot_kind, cliques.slot_size[moved])
    slot_node, slot_size = cliques.slot_node.copy(), cliques.slot_size.copy()
    slot_node[moved], slot_size[moved] = chosen[taker], sizes
    # A large clique can take a node past its share. The others then have a little less.
    in_cliques = _sums(taker, sizes - 1, len(chosen))
    in_table = _dealt(_sums(kind, real.up + real.down), kind, np.maximum(even - in_cliques, 0))
    degree, up = in_cliques + in_table, _dealt(_sums(kind, real.up), kind, in_table)

    arcs, left = np.zeros_like(real.arcs), degree
    for way, ends in enumerate(real.arcs.T):
        arcs[:, way] = _dealt(_sums(kind, ends), kind, left)
        left = left - arcs[:, way]
    closed = _means(kind, real.closed, real.up**2.0 + 1)[kind]
    level = np.rint(_means(pair, real.level, real.degree))[pair]
    new = real._replace(
        degree=degree, up=up, down=in_table - up, closed=closed, arcs=arcs, level=level
    )
    nodes = profile.nodes.at(np.arange(profile.n_nodes))
    for column, values in zip(nodes, new, strict=True):
        column[chosen] = values
    slot_node, slot_size = sorted_pairs(slot_node, slot_size)
    cliques = cliques._replace(slot_node=slot_node, slot_size=slot_size)
    return replace(profile, nodes=nodes, cliques=cliques)


def pooled(profile: Profile) -> Profile:
    """The profile with its telling kinds pooled, and its hubs blurred."""
    profile = replace(profile, origin=None)
    while len((joining := _partners(profile))[0]):
        n_kinds = len(profile.kinds.piece)
        joins = coo_array((np.ones(len(joining[0])), joining), shape=(n_kinds, n_kinds))
        profile = _joined(profile, connected_components(joins, directed=False)[1])
    return _blurred(profile)
