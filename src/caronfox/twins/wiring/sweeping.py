"""The arcs that an acyclic draft still lacks, added in one sweep along the nodes' places.

A node takes its missing in arcs from the free out ends of earlier nodes, as in Karrer and Newman's
random acyclic graphs. If there is none, some arc must jump over it. It takes that arc, whose target
then lacks one when its own turn comes.
"""

from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.sorting import order_by
from caronfox._core.types import Array, Ints
from caronfox.graph import IN, OUT
from caronfox.twins.wiring.draft import Draft, below, clash, lacks, link, neighbour, unlink
from caronfox.twins.wiring.urns import NOBODY

_DRAWS = 32  # How many offers a node looks at, for one from its own cell.
_FREE, _JUMPING = 0, 1


class _Offers(NamedTuple):
    """For `_FREE` and `_JUMPING`, and each colour of source: the out ends of the nodes so far."""

    ends: Ints
    """Each is a source and its target, which is `NOBODY` for a free end."""
    size: Ints


@inline
def _offer(offers: _Offers, pile: int, source: int, target: int) -> None:
    offers.ends[pile, offers.size[pile], 0] = source
    offers.ends[pile, offers.size[pile], 1] = target
    offers.size[pile] += 1


@inline
def _remove(offers: _Offers, pile: int, index: int) -> tuple[int, int]:
    ends = offers.ends[pile]
    source, target, last = ends[index, 0], ends[index, 1], offers.size[pile] - 1
    ends[index, 0], ends[index, 1], offers.size[pile] = ends[last, 0], ends[last, 1], last
    return source, target


@kernel
def _take(rng: Array, draft: Draft, offers: _Offers, pile: int, v: int, cell: Ints) -> bool:
    """Give v an in arc from this pile, and say whether it had one."""
    draws = 0
    while offers.size[pile] and draws < 2 * _DRAWS:
        index = below(rng, offers.size[pile])
        source, target = offers.ends[pile, index, 0], offers.ends[pile, index, 1]
        if target != NOBODY and draft.place[target] <= draft.place[v]:
            _remove(offers, pile, index)  # The sweep has passed it.
            continue
        draws += 1
        if (cell[source] == cell[v] or draws > _DRAWS) and not clash(draft, source, v):
            _remove(offers, pile, index)
            if target != NOBODY:
                unlink(draft, source, target)
            link(draft, source, v)
            return True
    return False


@kernel
def _sweep(
    rng: Array, draft: Draft, order: Ints, lot: Ints, colours: Ints, cell: Ints, offers: _Offers
) -> None:
    for turn in range(len(order)):
        v = order[turn]
        if turn and lot[v] != lot[order[turn - 1]]:
            offers.size[:] = 0
        colour, partners = 2 * colours[0, v], 2 * colours[1, v]
        for pile in partners + _FREE, partners + _JUMPING:
            while min(draft.arcs_left[v, IN], lacks(draft, v)) > 0:
                if not _take(rng, draft, offers, pile, v, cell):
                    break
        for _ in range(min(draft.arcs_left[v, OUT], lacks(draft, v))):
            _offer(offers, colour + _FREE, v, NOBODY)
        for index in range(draft.ups[v] + draft.downs[v]):
            other = neighbour(draft, v, index)
            if draft.place[other] > draft.place[v]:
                _offer(offers, colour + _JUMPING, v, other)


def complete_arcs(rng: Array, draft: Draft, lot: Ints, colour: Ints, cell: Ints) -> None:
    """Give the nodes their missing arcs, within each `lot` and between the colours, if any."""
    colours = np.array([colour, colour ^ colour.any()], np.int32)  # Its own, and its partners'.
    offers = _Offers(np.empty((4, len(draft.neighbours), 2), np.int32), np.zeros(4, np.int64))
    _sweep(rng, draft, order_by(lot, draft.place), lot, colours, cell, offers)
