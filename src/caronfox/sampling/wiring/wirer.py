"""`Wirer`: from a profile to the edges of one graph."""

import numpy as np

from caronfox._core import seeds
from caronfox._core.types import Floats, Ints
from caronfox.sampling.wiring.closing import Order, wire_table
from caronfox.sampling.wiring.draft import Draft
from caronfox.sampling.wiring.mending import Mender
from caronfox.sampling.wiring.seating import Seating, seat
from caronfox.structure.profile import Profile

_GOLDEN = (5**0.5 - 1) / 2  # Its multiples, modulo 1, are as evenly mixed as any can be.
_DENSE = 0.1  # A kind is dense if this share of its own pairs are linked.


def _edges_within_kinds(profile: Profile) -> Floats:
    """For each kind, the edges between two of its nodes, in the table and in cliques."""
    table, cliques, n_kinds = profile.table, profile.cliques, len(profile.kinds.side)
    clique = np.repeat(np.arange(len(cliques.size)), cliques.size)
    keys, seats = np.unique(clique * n_kinds + cliques.seat_kind, return_counts=True)
    in_cliques = np.bincount(keys % n_kinds, seats * (seats - 1) / 2, n_kinds)
    in_table = np.bincount(table.later, table.edges * (table.later == table.earlier), n_kinds)
    return np.asarray(in_cliques + in_table, float)


def _turns(profile: Profile) -> Ints:
    """The order in which nodes are wired: by kind, and within a kind mixed.

    The first of a kind get the hubs, which close most triangles, so they should not be those of
    the highest degree. A dense kind keeps its order, as its last nodes' ups need all the others.
    """
    kind = profile.nodes.kind
    sizes = np.bincount(kind, minlength=len(profile.kinds.side))
    dense = _edges_within_kinds(profile) > _DENSE * sizes * (sizes - 1) / 2
    mixed = np.where(dense[kind], 0, np.arange(len(kind)) * _GOLDEN % 1)
    return np.lexsort((mixed, kind)).astype(np.int32)


class Wirer:
    """Wires any number of graphs to one profile, on several threads at once."""

    def __init__(self, profile: Profile) -> None:
        self.profile, self._turns = profile, _turns(profile)
        profile = profile.reordered(self._turns)
        kinds, self._degree = profile.kinds, profile.nodes.degree
        self._seating, self._order = Seating.of(profile), Order.of(profile)
        self._mender = Mender(*map(profile.of_nodes, (kinds.community, kinds.side, kinds.giant)))

    def wire(self, seed: int) -> Ints:
        """The edges of one graph, in which every node has one. Side 0 is in the first column."""
        rng, stream = seeds.generator(seed, "mending"), seeds.stream(seed, "wiring")
        draft = Draft.empty(self._degree)
        own = seat(stream, self._seating, draft)
        wire_table(stream, self._order, draft, own)
        return self._turns[self._mender.finish(rng, stream, draft)]
