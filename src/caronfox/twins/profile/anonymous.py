"""A profile in a standard order, so that nothing is left of the order of the real nodes."""

from dataclasses import replace

import numpy as np

from caronfox._core.types import Floats, Ints
from caronfox.twins.profile.profile import Cliques, Profile

_DIGITS = 2  # Of each node's share of closed pairs, and of each kind's clustering.


def _rounded(shares: Floats) -> Floats:
    unit = 10.0 ** (_DIGITS - 1 - np.floor(np.log10(np.where(shares > 0, shares, 1))))
    return np.asarray(np.rint(shares * unit) / unit)


def seats_by_size(cliques: Cliques) -> list[Ints]:
    """For each size, rising, an array with the seats of one clique in each row."""
    seat_size = np.repeat(cliques.size, cliques.size)
    order = np.argsort(seat_size, kind="stable")
    sizes, starts = np.unique(seat_size[order], return_index=True)
    runs = np.split(cliques.seat_kind[order], starts[1:])
    return [run.reshape(-1, size) for run, size in zip(runs, sizes, strict=False)]


def from_seats(seats: list[Ints], slot_node: Ints, slot_size: Ints) -> Cliques:
    """The cliques that `seats_by_size` lists, with these slots."""
    none = np.empty(0, np.int32)
    size = np.concatenate([none, *(np.full(len(rows), rows.shape[1]) for rows in seats)])
    return Cliques(size, np.concatenate([none, *map(np.ravel, seats)]), slot_node, slot_size)


def anonymous(profile: Profile) -> Profile:
    """The same profile, with equal nodes of a kind side by side, and likewise equal cliques."""
    nodes = profile.nodes._replace(closed=_rounded(profile.nodes.closed))
    kinds = profile.kinds._replace(clustering=_rounded(profile.kinds.clustering))
    _, _, slot_node, slot_size = profile.cliques
    # Sums of logs tell nearly all sets of slots apart, which is enough to bring like ones together.
    slots = np.bincount(slot_node, np.log(slot_size + np.pi), profile.n_nodes)
    keys = nodes.closed, nodes.down, slots, nodes.up, -nodes.degree, nodes.kind
    order = np.lexsort((*nodes.arcs.T, *keys))
    profile = replace(profile, kinds=kinds, nodes=nodes).reordered(order)
    _, _, slot_node, slot_size = profile.cliques
    seats = [rows[np.lexsort(rows.T[::-1])] for rows in seats_by_size(profile.cliques)]
    return replace(profile, cliques=from_seats(seats, slot_node, slot_size))
