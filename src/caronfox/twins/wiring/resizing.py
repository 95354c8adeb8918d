"""A profile with other nodes and degrees: each new node takes after a real one, its *pattern*."""

from dataclasses import replace

import numpy as np

from caronfox._core.order import places_in
from caronfox._core.types import Array, Floats, Ints
from caronfox.twins.profile.profile import BRIDGE, Cliques, Kinds, Nodes, Profile, Table
from caronfox.twins.wiring.directions import resized_arcs

_MINOR_PIECE = 0.01  # A piece with less than this share of the edges is minor.
_BALANCING_STEPS = 60
_SHIFTING_STEPS = 12
_LEAST_SHARE = 0.01  # No node's share of up ends is quite 0 or 1, so that its odds can be shifted.


def whole(rng: np.random.Generator, values: Floats) -> Ints:
    """Whole numbers with these means, whose running sum stays within 1 of the values'."""
    return np.diff(np.floor(np.cumsum(values) + rng.random()), prepend=0).astype(np.int64)


def evenly(rng: np.random.Generator, among: int, count: int) -> Ints:
    """`count` rising indices below `among`, evenly spaced from a random start."""
    return ((np.arange(count) + rng.random()) * among / max(count, 1)).astype(np.int64)


def with_ends(rng: np.random.Generator, degree: Ints, ends: int, limit: int) -> Ints:
    """Degrees near these, from 1 to `limit`, that add up to `ends` if any can.

    A hub is a large share of the ends to take or leave, so the hubs make up the difference.
    """
    degree = np.minimum(degree, limit)
    while short := ends - degree.sum():
        give = np.where(degree < limit if short > 0 else degree > 1, degree**2.0, 0)
        if not give.any():
            break
        degree = np.clip(degree + whole(rng, short * give / give.sum()), 1, limit)
    return degree


def _loosened(profile: Profile, lasting: Array) -> Profile:
    """The profile with the pieces that are not `lasting` put into piece 0, and not held there."""
    kinds = profile.kinds
    kept = lasting[kinds.piece] | (kinds.piece == 0)
    return replace(profile, kinds=kinds._replace(piece=kinds.piece * kept, held=kinds.held & kept))


def loosened(profile: Profile) -> Profile:
    """The profile with its minor pieces free to link to each other, and to the largest.

    A sample cuts small pieces and trees off a graph. Any other piece is one in the whole too.
    """
    piece = profile.pieces()
    nodes, edges = np.bincount(piece), np.bincount(piece, profile.nodes.degree) / 2
    lasting = np.zeros(profile.kinds.piece.max() + 1, bool)
    lasting[: len(nodes)] = (edges >= nodes) & (edges >= _MINOR_PIECE * profile.n_edges)
    return _loosened(profile, lasting)


def by_standing(
    rng: np.random.Generator, profile: Profile, degrees: list[Ints]
) -> tuple[Ints, Ints]:
    """Patterns for the `degrees` of each side, and those degrees, in the order of rank.

    A node's pattern is the real one at the same place in the running sum of the degrees, so every
    kind keeps its share of the ends.
    """
    patterns, ordered = [], []
    for nodes, side_degrees in zip(profile.sides(), degrees, strict=True):
        nodes = rng.permutation(nodes)
        nodes = nodes[np.argsort(profile.nodes.degree[nodes], kind="stable")]
        real, rising = np.cumsum(profile.nodes.degree[nodes]), np.sort(side_degrees)
        places = (np.cumsum(rising) - rising / 2) * (real[-1] / rising.sum())
        patterns.append(nodes[np.searchsorted(real, places)])
        ordered.append(rising)
    order = np.argsort(np.concatenate(patterns), kind="stable")
    return np.concatenate(patterns)[order], np.concatenate(ordered)[order]


def _slots(
    rng: np.random.Generator, profile: Profile, pattern: Ints, growth: Floats, room: Ints
) -> tuple[Ints, Ints]:
    """Each node's slots: those of its pattern `growth` times over, as far as it has `room`."""
    cliques = profile.cliques
    start = np.searchsorted(cliques.slot_node, np.arange(profile.n_nodes + 1))
    count = np.diff(start)[pattern]
    node = np.repeat(np.arange(len(pattern)), count)
    slot = np.arange(len(node)) + (start[pattern] - np.cumsum(count) + count)[node]
    repeats = whole(rng, growth[node])
    node, size = np.repeat(node, repeats), np.repeat(cliques.slot_size[slot], repeats)
    ends = np.cumsum(size - 1)
    before = (ends - (size - 1))[np.searchsorted(node, node)]
    # Bridges may lead to other copies, so a node keeps one end for its own.
    fits = ends - before <= room[node] - (size == BRIDGE)
    return node[fits], size[fits]


def _cliques(
    rng: np.random.Generator, profile: Profile, kind: Ints, slot_node: Ints, slot_size: Ints
) -> Cliques:
    """Cliques for these slots: a sample of the real ones, whose seats take the nearest kinds."""
    kinds, real = profile.kinds, profile.cliques
    poles, kind_pole = profile.poles(), np.zeros(len(kinds.side), np.int8)
    kind_pole[profile.nodes.kind] = poles
    two_poles = poles.all()
    nearness = places_in(np.lexsort((kinds.cell, kinds.held, kind_pole)))
    first_seat = np.cumsum(real.size) - real.size
    real_piece, slot_piece = kinds.piece[real.seat_kind[first_seat]], kinds.piece[kind[slot_node]]
    sizes, seats, kept = [real.size[:0]], [real.seat_kind[:0]], np.zeros(len(slot_node), bool)
    for size, piece in np.unique(np.column_stack([real.size, real_piece]), axis=0):
        slots = rng.permutation(np.flatnonzero((slot_size == size) & (slot_piece == piece)))
        if two_poles:  # There are only bridges, and each takes a slot from either pole.
            halves = [slots[kind_pole[kind[slot_node[slots]]] == pole] for pole in (-1, 1)]
            slots = np.concatenate([half[: min(map(len, halves))] for half in halves])
        count, firsts = len(slots) // size, first_seat[(real.size == size) & (real_piece == piece)]
        slots = slots[: count * size]
        firsts = firsts[evenly(rng, len(firsts), count)]
        seated = real.seat_kind[(firsts[:, None] + np.arange(size)).ravel()]
        offered = kind[slot_node[slots]]
        seated[np.argsort(nearness[seated], kind="stable")] = offered[np.argsort(nearness[offered])]
        sizes.append(np.full(count, size, np.int32))
        seats.append(seated)
        kept[slots] = True
    return Cliques(np.concatenate(sizes), np.concatenate(seats), slot_node[kept], slot_size[kept])


def _balanced(rng: np.random.Generator, table: Table, ends: Array) -> Table:
    """The table as r_a T_ab r_b, with r such that each kind has these `ends` (Sinkhorn)."""
    later, earlier, count = table.later, table.earlier, table.edges.astype(float)
    for _ in range(_BALANCING_STEPS):
        now = np.bincount(later, count, len(ends)) + np.bincount(earlier, count, len(ends))
        step = np.sqrt(np.divide(ends, now, out=np.zeros(len(ends)), where=now > 0))
        count *= step[later] * step[earlier]
    edges = whole(rng, count)
    return Table(later[edges > 0], earlier[edges > 0], edges[edges > 0])


def _ups(rng: np.random.Generator, kind: Ints, ends: Ints, share: Floats, rows: Array) -> Ints:
    """Each node's up ends, with the odds of its `share` shifted until each kind has its `rows`."""
    share = np.clip(share, _LEAST_SHARE, 1 - _LEAST_SHARE)
    total = np.bincount(kind, ends, len(rows))
    wanted = (rows + _LEAST_SHARE) / (np.maximum(total - rows, 0) + _LEAST_SHARE)
    odds = share / (1 - share)
    for _ in range(_SHIFTING_STEPS):
        now = np.bincount(kind, ends * odds / (1 + odds), len(rows))
        odds *= (wanted * (total - now + _LEAST_SHARE) / (now + _LEAST_SHARE))[kind]
    return np.clip(whole(rng, ends * odds / (1 + odds)), 0, ends)


def _with_room(profile: Profile, kind: Ints) -> Profile:
    """The profile without the pieces and colours of which nodes of these kinds are too few."""
    kinds = profile.kinds
    by_colour = np.zeros((kinds.piece.max() + 1, 2), np.int64)
    np.add.at(by_colour, (kinds.piece[kind], kinds.colour[kind]), 1)
    has_room = by_colour.min(axis=1) > 0 if profile.bipartite else by_colour.sum(axis=1) > 1
    if has_room[0]:
        return _loosened(profile, has_room)
    if not by_colour.any(axis=0).all():
        profile = replace(profile, kinds=kinds._replace(colour=kinds.side))
    return _loosened(profile, np.zeros_like(has_room))


def _evened(rng: np.random.Generator, kinds: Kinds, kind: Ints, degree: Ints) -> Ints:
    """The degrees of nodes of these kinds, with as many ends for both colours of each piece."""
    degree, group = degree.copy(), (2 * kinds.piece + kinds.colour)[kind]
    for piece in np.unique(group // 2):
        colours = [np.flatnonzero(group == 2 * piece + colour) for colour in (0, 1)]
        ends = max(int(degree[group // 2 == piece].sum()) // 2, *map(len, colours))
        for nodes, partners in zip(colours, colours[::-1], strict=True):
            degree[nodes] = with_ends(rng, degree[nodes], ends, len(partners))
    return degree


def resized(rng: np.random.Generator, profile: Profile, pattern: Ints, degree: Ints) -> Profile:
    """The profile of nodes with these rising patterns and these degrees."""
    real = profile.nodes.at(pattern)
    profile = _with_room(loosened(profile), real.kind)
    if profile.bipartite and not profile.two_mode:  # The degrees were drawn for one mode.
        degree = _evened(rng, profile.kinds, real.kind, degree)
    slots = _slots(rng, profile, pattern, degree / real.degree, degree)
    cliques = _cliques(rng, profile, real.kind, *slots)
    ends = degree - cliques.ends(len(pattern))
    n_kinds = len(profile.kinds.side)
    table = _balanced(rng, profile.table, np.bincount(real.kind, ends, n_kinds))
    share = (real.up + _LEAST_SHARE) / (real.up + real.down + 2 * _LEAST_SHARE)
    up = _ups(rng, real.kind, ends, share, np.bincount(table.later, table.edges, n_kinds))
    arcs = resized_arcs(rng, real.arcs, degree)
    nodes = Nodes(real.kind, degree, up, ends - up, real.closed, arcs, real.level)
    origin = profile.origin_of(pattern)
    return replace(profile, nodes=nodes, table=table, cliques=cliques, origin=origin)
