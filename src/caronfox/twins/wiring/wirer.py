"""`Wirer`: from a profile to the edges of one graph."""

import numpy as np

from caronfox._core import seeds
from caronfox._core.sorting import order_by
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
    clique = np.repeat(np.arange(len(cliques.size)), cliques.size)
    keys, seats = np.unique(clique * n_kinds + cliques.seat_kind, return_counts=True)
    in_cliques = np.bincount(keys % n_kinds, seats * (seats - 1) / 2, n_kinds)
    in_table = np.bincount(table.later, table.edges * (table.later == table.earlier), n_kinds)
    nodes = np.bincount(profile.nodes.kind, minlength=n_kinds)
    ends = np.bincount(profile.nodes.kind, profile.nodes.degree, n_kinds)
    dense = in_cliques + in_table > _DENSE * nodes * (nodes - 1) / 2
    return np.asarray(dense | (2 * in_table > _INWARD * ends))


def _turns(profile: Profile) -> Ints:
    """The order in which nodes are wired: by kind, and within a kind mixed.

    The first of a kind get the hubs, which close most triangles, so they should not be those of
    the highest degree. A kind that leans on itself keeps the order in which its ups were counted.
    """
    kind = profile.nodes.kind
    mixed = np.arange(len(kind), dtype=np.uint32) * _GOLDEN >> 2
    return order_by(kind, mixed * ~_leans_on_itself(profile)[kind]).astype(np.int32)


class Wirer:
    """Wires any number of graphs to one profile, on several threads at once.

    `outside` and `slack` are as for a `Tightener`.
    """

    def __init__(
        self, profile: Profile, outside: Ints | None = None, slack: float = COPY_SLACK
    ) -> None:
        self.profile, self._turns, places = profile, _turns(profile), profile.places()
        self._places = None if places is None else places[self._turns]
        profile = profile.reordered(self._turns)
        self._degree, self._arcs = profile.nodes.degree, profile.nodes.arcs
        self._seating, self._order = Seating.of(profile), Order.of(profile)
        self._mender, self._joiner = Mender(profile), Joiner(profile, self._places)
        outside = np.zeros_like(self._degree) if outside is None else outside[self._turns]
        self._tightener = Tightener(profile, outside, slack)

    def wire(self, seed: int) -> Ints:
        """The edges of one graph, in which every node has one. Colour 0 is in the first column."""
        rng, stream = seeds.generator(seed, "mending"), seeds.stream(seed, "wiring")
        draft = Draft.empty(self._degree, self._places, self._arcs)
        wire_table(stream, self._order, draft, seat(stream, self._seating, draft))
        self._mender.fill(rng, stream, draft)
        self._tightener.tighten(rng, stream, draft)
        return self._turns[self._joiner.join(rng, draft.edges())]
