"""`Wirer`: from a profile to the edges of one graph."""

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Array, Ints
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.closing import Order, wire_table
from caronfox.twins.wiring.draft import Draft
from caronfox.twins.wiring.mending import Mender
from caronfox.twins.wiring.seating import Seating, seat
from caronfox.twins.wiring.tightening import COPY_SLACK, Tightener

_GOLDEN = (5**0.5 - 1) / 2  # Its multiples, modulo 1, are as evenly mixed as any can be.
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
    mixed = np.where(_leans_on_itself(profile)[kind], 0, np.arange(len(kind)) * _GOLDEN % 1)
    return np.lexsort((mixed, kind)).astype(np.int32)


class Wirer:
    """Wires any number of graphs to one profile, on several threads at once.

    `outside` and `slack` are as for a `Tightener`.
    """

    def __init__(
        self, profile: Profile, outside: Ints | None = None, slack: float = COPY_SLACK
    ) -> None:
        self.profile, self._turns = profile, _turns(profile)
        profile = profile.reordered(self._turns)
        kinds, self._degree = profile.kinds, profile.nodes.degree
        self._seating, self._order = Seating.of(profile), Order.of(profile)
        community, giant = map(profile.of_nodes, (kinds.community, kinds.giant))
        self._mender = Mender(community, profile.poles(), giant, two_mode=profile.two_mode)
        outside = np.zeros_like(self._degree) if outside is None else outside[self._turns]
        self._tightener = Tightener(profile, outside, slack)

    def wire(self, seed: int) -> Ints:
        """The edges of one graph, in which every node has one. Side 0 is in the first column."""
        rng, stream = seeds.generator(seed, "mending"), seeds.stream(seed, "wiring")
        draft = Draft.empty(self._degree)
        own = seat(stream, self._seating, draft)
        wire_table(stream, self._order, draft, own)
        self._mender.fill(rng, stream, draft)
        self._tightener.tighten(rng, stream, draft)
        return self._turns[self._mender.finish(rng, draft)]
