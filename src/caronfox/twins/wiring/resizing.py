"""A profile with other nodes and degrees: each new node takes after a real one, its *pattern*."""

from dataclasses import replace

import numpy as np

from caronfox._core.order import places_in
from caronfox._core.types import Array, Floats, Ints
from caronfox._core.words import plural
from caronfox.errors import CaronFoxError
from caronfox.twins.profile.profile import BRIDGE, Cliques, Nodes, Profile, Table
from caronfox.twins.wiring.directions import resized_arcs

_SAMPLES = 8  # A sample's ends turn on whether it catches the top hubs, so several are tried.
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


def _even_sample(rng: np.random.Generator, degree: Ints, count: int, ends: int) -> Ints:
    """Of a few even samples of `count` nodes, that whose degrees come nearest to `ends`."""
    samples = (evenly(rng, len(degree), count) for _ in range(_SAMPLES))
    return min(samples, key=lambda sample: abs(int(degree[sample].sum()) - ends))


def resampled(rng: np.random.Generator, profile: Profile, factor: float) -> tuple[Ints, Ints]:
    """Patterns and degrees for `factor` times the nodes and the edges.

    Each pole has its own sample, so that the ends of the two still meet.
    """
    poles, degree = profile.poles(), profile.nodes.degree
    groups = [np.flatnonzero(poles == pole) for pole in (-1, 1, 0)]
    counts = np.diff(np.rint(factor * np.cumsum([0, *map(len, groups)]))).astype(int).tolist()
    ends = [round(factor * degree[nodes].sum()) for nodes in groups[:2]]
    ends.append(2 * round(factor * profile.n_edges) - sum(ends))
    limits = [counts[1] + counts[2], counts[0] + counts[2], sum(counts) - 1]
    if not 0 < sum(ends) <= np.dot(counts, limits):
        raise CaronFoxError(
            f"{plural(sum(counts), 'node')} cannot hold a twin of this graph; ask for a larger one"
        )
    patterns, degrees = [], []
    for nodes, count, due, limit in zip(groups, counts, ends, limits, strict=True):
        pattern = nodes[_even_sample(rng, np.minimum(degree[nodes], limit), count, due)]
        patterns.append(pattern)
        degrees.append(with_ends(rng, degree[pattern], due, max(limit, 1)))
    order = np.argsort(np.concatenate(patterns), kind="stable")
    return np.concatenate(patterns)[order], np.concatenate(degrees)[order]


def by_standing(
    rng: np.random.Generator, profile: Profile, degrees: list[Ints]
) -> tuple[Ints, Ints]:
    """Patterns for the `degrees` of each side, and those degrees, in the order of rank.

    A node's pattern is the real one at the same place in the running sum of the degrees, so every
    kind keeps its share of the ends.
    """
    patterns, ordered = [], []
    for nodes, own in zip(profile.sides(), degrees, strict=True):
        nodes = rng.permutation(nodes)
        nodes = nodes[np.argsort(profile.nodes.degree[nodes], kind="stable")]
        real, own = np.cumsum(profile.nodes.degree[nodes]), np.sort(own)
        places = (np.cumsum(own) - own / 2) * (real[-1] / own.sum())
        patterns.append(nodes[np.searchsorted(real, places)])
        ordered.append(own)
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
    nearness = places_in(np.lexsort((kinds.community, kinds.giant, kind_pole)))
    first_seat = np.cumsum(real.size) - real.size
    sizes, seats, kept = [real.size[:0]], [real.seat_kind[:0]], np.zeros(len(slot_node), bool)
    for size in np.unique(slot_size):
        slots = rng.permutation(np.flatnonzero(slot_size == size))
        if two_poles:  # There are only bridges, and each takes a slot from either pole.
            halves = [slots[kind_pole[kind[slot_node[slots]]] == pole] for pole in (-1, 1)]
            slots = np.concatenate([half[: min(map(len, halves))] for half in halves])
        count, firsts = len(slots) // size, first_seat[real.size == size]
        slots = slots[: count * size]
        firsts = firsts[evenly(rng, len(firsts), count)]
        own = real.seat_kind[(firsts[:, None] + np.arange(size)).ravel()]
        offered = kind[slot_node[slots]]
        own[np.argsort(nearness[own], kind="stable")] = offered[np.argsort(nearness[offered])]
        sizes.append(np.full(count, size, np.int32))
        seats.append(own)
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


def resized(rng: np.random.Generator, profile: Profile, pattern: Ints, degree: Ints) -> Profile:
    """The profile of nodes with these rising patterns and these degrees."""
    real = profile.nodes.at(pattern)
    slots = _slots(rng, profile, pattern, degree / real.degree, degree)
    cliques = _cliques(rng, profile, real.kind, *slots)
    ends = degree - cliques.ends(len(pattern))
    n_kinds = len(profile.kinds.side)
    table = _balanced(rng, profile.table, np.bincount(real.kind, ends, n_kinds))
    share = (real.up + _LEAST_SHARE) / (real.up + real.down + 2 * _LEAST_SHARE)
    up = _ups(rng, real.kind, ends, share, np.bincount(table.later, table.edges, n_kinds))
    arcs = resized_arcs(rng, real.arcs, degree)
    nodes = Nodes(real.kind, degree, up, ends - up, real.closed, arcs)
    origin = profile.origin_of(pattern)
    return replace(profile, nodes=nodes, table=table, cliques=cliques, origin=origin)
