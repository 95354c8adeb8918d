"""Urns, from which compiled code draws without replacement: at random, or by name."""

from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline
from caronfox._core.types import Array, Ints
from caronfox.twins.wiring.draft import below

NOBODY = -1


class Urns(NamedTuple):
    """Urn u holds `size[u]` tokens from `start[u]` on, each the number of an item.

    An item that is taken by name leaves its token behind, to be thrown out when it is next drawn.
    So an item has `free` tokens that count, and `stale` ones that do not.
    """

    start: Ints
    size: Ints
    tokens: Ints
    free: Ints
    stale: Ints
    seen: Ints
    """The one place that was drawn last."""

    @classmethod
    def empty(cls, room: Ints, items: int) -> "Urns":
        """Urns with this much room each."""
        start = np.cumsum(room, dtype=np.int64) - room
        free, stale = np.zeros((2, items), np.int32)
        tokens, seen = np.empty(room.sum(), np.int32), np.zeros(1, np.int64)
        return cls(start, np.zeros_like(start), tokens, free, stale, seen)


@inline
def put(urns: Urns, urn: int, item: int, count: int) -> None:
    """Add an item's `count` tokens to an urn."""
    first = urns.start[urn] + urns.size[urn]
    for place in range(first, first + count):
        urns.tokens[place] = item
    urns.size[urn] += count
    urns.free[item], urns.stale[item] = count, 0


@inline
def _throw_out(urns: Urns, urn: int, place: int) -> None:
    urns.size[urn] -= 1
    urns.tokens[place] = urns.tokens[urns.start[urn] + urns.size[urn]]


@inline
def peek(rng: Array, urns: Urns, urn: int) -> int:
    """A random item of the urn, which is not taken, or `NOBODY` if it is empty."""
    while urns.size[urn]:
        place = urns.start[urn] + below(rng, urns.size[urn])
        item = urns.tokens[place]
        if not urns.stale[item]:
            urns.seen[0] = place
            return int(item)
        urns.stale[item] -= 1
        _throw_out(urns, urn, place)
    return NOBODY


@inline
def take(urns: Urns, urn: int, item: int) -> None:
    """Use up one of the tokens that an item has in this urn."""
    urns.free[item] -= 1
    place = urns.seen[0]
    if 0 <= place - urns.start[urn] < urns.size[urn] and urns.tokens[place] == item:
        _throw_out(urns, urn, place)
    else:
        urns.stale[item] += 1
