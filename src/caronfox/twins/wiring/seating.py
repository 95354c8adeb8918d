"""Cliques and bridges: each seat takes a random slot of its size and kind."""

from typing import NamedTuple

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.sorting import order_by, run_starts
from caronfox._core.types import Array, Floats, Ints
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.draft import Draft, below, clash, fits, link

_TRIES = 8  # After this many slots that would repeat an edge, the last one is seated without it.


class Seating(NamedTuple):
    """Cliques of these sizes, whose seat i draws on the slots of `pool[i]`."""

    size: Ints
    pool: Ints
    pool_start: Ints
    slot_node: Ints

    @classmethod
    def of(cls, profile: Profile) -> "Seating":
        """The profile's cliques, with a pool for each size and kind."""
        size, seat_kind, slot_node, slot_size = profile.cliques
        n_kinds = np.int64(len(profile.kinds.side))
        slots = slot_size * n_kinds + profile.nodes.kind[slot_node]
        order = order_by(slots)
        starts = np.flatnonzero(run_starts(slots[order]))
        # Every size and kind has as many seats as slots, so the seats fall into the same runs.
        pool = np.empty(len(seat_kind), np.int32)
        pool[order_by(np.repeat(size, size), seat_kind)] = np.repeat(
            np.arange(len(starts)), np.diff(starts, append=len(slots))
        )
        return cls(
            size.astype(np.int32),
            pool,
            np.append(starts, len(slots)),
            slot_node[order].astype(np.int32),
        )


@kernel
def _clashes(draft: Draft, node: int, members: Ints) -> bool:
    for other in members:  # noqa: SIM110 (Numba compiles no generator expression.)
        if clash(draft, node, other) or not fits(draft, node, other):
            return True
    return False


@kernel
def _seat(
    rng: Array, seating: Seating, left: Ints, members: Ints, draft: Draft, in_cliques: Floats
) -> None:
    slots, first = seating.slot_node, 0
    for size in seating.size:
        for i in range(size):
            pool = seating.pool[first + i]
            start = place = seating.pool_start[pool]
            for _ in range(min(_TRIES, 2 * left[pool] - 1)):
                place = start + below(rng, left[pool])
                if not _clashes(draft, slots[place], members[:i]):
                    break
            node = members[i] = slots[place]
            left[pool] -= 1
            slots[place] = slots[start + left[pool]]
            for other in members[:i]:
                if not clash(draft, node, other) and fits(draft, node, other):
                    link(draft, node, other)
        for node in members[:size]:
            earlier = 0
            for other in members[:size]:
                earlier += other < node
            in_cliques[node] += earlier * (earlier - 1) / 2
        first += size


def seat(rng: Array, seating: Seating, draft: Draft) -> Floats:
    """Link the cliques, and return each node's pairs of up-neighbours within one of them."""
    in_cliques, members = np.zeros(len(draft.ups)), np.empty(seating.size.max(initial=0), np.int32)
    fresh = seating._replace(slot_node=seating.slot_node.copy())
    _seat(rng, fresh, np.diff(seating.pool_start), members, draft, in_cliques)
    return in_cliques
