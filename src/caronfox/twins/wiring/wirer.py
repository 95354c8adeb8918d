"""`Wirer`: from a profile to the edges of one graph."""

from dataclasses import replace

import numpy as np

from caronfox._core import seeds
from caronfox._core.sorting import order_by, run_starts, sums_between
from caronfox._core.types import Array, Ints
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.closing import Order, wire_table
from caronfox.twins.wiring.draft import Draft
from caronfox.twins.wiring.joining import Joiner
from caronfox.twins.wiring.mending import Mender
from caronfox.twins.wiring.seating import Seating, seat
from caronfox.twins.wiring.tightening import COPY_SLACK, Tightener

_GOLDEN = np.uint32(2**31 * (5**0.5 - 1))  # Its multiples, modulo 2³², are very evenly mixed.
_DENSE = 0.1  # A kind leans on itself if this share of its own pairs are linked,
_INWARD = 0.2  # or if this share of its ends meet each other in the table.


def _leans_on_itself(profile: Profile) -> Array:
    """For each kind, whether the edges among its own nodes are many."""
    table, cliques, n_kinds = profile.table, profile.cliques, len(profile.kinds.side)
    size, seat_kind, *_ = cliques
    # A clique's seats are in the order of rank, or nearly, so those of one kind stand together.
    starts = np.flatnonzero(run_starts(np.repeat(np.arange(len(size)), size), seat_kind))
    seats = np.diff(starts, append=len(seat_kind))
    in_cliques = np.bincount(seat_kind.take(starts), seats * (seats - 1) / 2, n_kinds)
    in_table = np.bincount(table.later, table.edges * (table.later == table.earlier), n_kinds)
    first = profile.first_nodes
    nodes, ends = np.diff(first), sums_between(profile.nodes.degree, first)
    dense = in_cliques + in_table > _DENSE * nodes * (nodes - 1) / 2
    return np.asarray(dense | (2 * in_table > _INWARD * ends))


def _turns(profile: Profile) -> Ints:
    """The order in which nodes are wired: by kind, and within a kind mixed.

    The first of a kind get the hubs, which close most triangles, so they should not be those of
    the highest degree. A kind that leans on itself keeps the order in which its ups were counted.
    """
    kind, turns = profile.nodes.kind, np.arange(profile.n_nodes)
    # Leaves stand last and are all alike, so they need no mixing.
    count = profile.n_nodes - int((profile.nodes.degree[::-1] > 1).argmax())
    mixed = np.arange(count, dtype=np.uint32) * _GOLDEN >> 2
    mixed *= profile.of_nodes(~_leans_on_itself(profile))[:count]
    turns[:count] = order_by(kind[:count], mixed)
    return turns


class Wirer:
    """Wires any number of graphs to one profile, on several threads at once.

    `outside` and `slack` are as for a `Tightener`.
    """

    def __init__(
        self, profile: Profile, outside: Ints | None = None, slack: float = COPY_SLACK
    ) -> None:
        self.profile, turns, places = profile, _turns(profile), profile.places()
        self._turns = turns.astype(np.int32)
        self._places = None if places is None else places[turns]
        profile = replace(profile, origin=None).reordered(turns)
        self._degree, self._arcs = profile.nodes.degree, profile.nodes.arcs
        self._seating, self._order = Seating.of(profile), Order.of(profile)
        self._mender, self._joiner = Mender(profile), Joiner(profile, self._places)
        outside = np.zeros_like(self._degree) if outside is None else outside[turns]
        self._tightener = Tightener(profile, outside, slack)

    def wire(self, seed: int) -> Ints:
        """The edges of one graph, in which every node has one. Colour 0 is in the first column."""
        rng, stream = seeds.generator(seed, "mending"), seeds.stream(seed, "wiring")
        draft = Draft.empty(self._degree, self._places, self._arcs)
        wire_table(stream, self._order, draft, seat(stream, self._seating, draft))
        self._mender.fill(rng, stream, draft)
        self._tightener.tighten(rng, stream, draft)
        return self._turns.take(self._joiner.join(rng, draft.edges()))
