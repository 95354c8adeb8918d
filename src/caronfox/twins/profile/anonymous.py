"""A profile in a standard order, so that nothing is left of the order of the real nodes."""

from dataclasses import replace

import numpy as np

from caronfox._core.sorting import order_by, run_starts
from caronfox._core.types import Array, Floats, Ints
from caronfox.twins.profile.profile import Cliques, Profile

_DIGITS = 2  # Of each node's share of closed pairs, and of each kind's clustering.
_SORTING_UNITS = 2**20  # Fractions are sorted as whole numbers of so many parts.


def _rounded(shares: Floats) -> Floats:
    rounded, some = np.zeros(len(shares)), np.flatnonzero(shares > 0)
    unit = 10.0 ** (_DIGITS - 1 - np.floor(np.log10(shares[some])))
    rounded[some] = np.rint(shares[some] * unit) / unit
    return rounded


def seats_by_size(cliques: Cliques) -> list[Ints]:
    """For each size, rising, an array with the seats of one clique in each row."""
    seat_size = np.repeat(cliques.size, cliques.size)
    order = order_by(seat_size)
    starts = np.flatnonzero(run_starts(seat_size[order]))
    runs = np.split(cliques.seat_kind[order], starts[1:])
    return [
        run.reshape(-1, size) for run, size in zip(runs, seat_size[order[starts]], strict=False)
    ]


def from_seats(seats: list[Ints], slot_node: Ints, slot_size: Ints) -> Cliques:
    """The cliques that `seats_by_size` lists, with these slots."""
    none = np.empty(0, np.int32)
    size = np.concatenate([none, *(np.full(len(rows), rows.shape[1]) for rows in seats)])
    return Cliques(size, np.concatenate([none, *map(np.ravel, seats)]), slot_node, slot_size)


def _whole(values: Array) -> Ints:
    return (values * _SORTING_UNITS).astype(np.int64)


def anonymous(profile: Profile) -> Profile:
    """The same profile, with equal nodes of a kind side by side, and likewise equal cliques."""
    nodes = profile.nodes._replace(closed=_rounded(profile.nodes.closed))
    kinds = profile.kinds._replace(clustering=_rounded(profile.kinds.clustering))
    _, _, slot_node, slot_size = profile.cliques
    # Sums of roots tell nearly all sets of slots apart, which brings like ones together.
    slots = _whole(np.bincount(slot_node, np.sqrt(slot_size), profile.n_nodes)) % _SORTING_UNITS
    keys = nodes.kind, -nodes.degree, nodes.up, slots, nodes.down, _whole(nodes.closed)
    order = order_by(*keys, *nodes.arcs.T, nodes.level)
    profile = replace(profile, kinds=kinds, nodes=nodes).reordered(order)
    _, _, slot_node, slot_size = profile.cliques
    seats = [rows.take(order_by(*rows.T), axis=0) for rows in seats_by_size(profile.cliques)]
    return replace(profile, cliques=from_seats(seats, slot_node, slot_size))
