"""Which missing ends belong together, by the edges that each two kinds are short of.

In a graph in space, a few edges between far ends would cut all distances short. Ends that are
paired as the profile has it are always near each other.
"""

import numpy as np

from caronfox._core.order import places_in
from caronfox._core.sorting import order_by
from caronfox._core.types import Ints
from caronfox.twins.profile.anonymous import seats_by_size
from caronfox.twins.profile.profile import Profile, Table
from caronfox.twins.wiring.draft import Draft


def _with_edges(table: Table, kinds: Ints, each: int) -> Table:
    """The table with `each` more edges for each of these pairs of kinds."""
    entries = np.maximum(*kinds.T), np.minimum(*kinds.T), np.full(len(kinds), each)
    return Table.of(*map(np.concatenate, zip(table, entries, strict=True)))


class Shortfall:
    """Knows all the edges that are due between a profile's kinds, with those of its cliques."""

    def __init__(self, profile: Profile) -> None:
        in_cliques = [
            seats[:, np.column_stack(np.triu_indices(seats.shape[1], 1))].reshape(-1, 2)
            for seats in seats_by_size(profile.cliques)
        ]
        self._due = _with_edges(profile.table, np.vstack([np.empty((0, 2), int), *in_cliques]), 1)
        self._kind = profile.nodes.kind

    def pairs(self, rng: np.random.Generator, draft: Draft) -> Ints:
        """Random pairs of the draft's missing ends, one for each edge that it lacks."""
        later, earlier, edges = _with_edges(self._due, self._kind.take(draft.edges()), -1)
        wanted = np.repeat(np.column_stack([later, earlier]), edges, axis=0).ravel()
        ends = rng.permutation(draft.missing_ends())
        ends = ends[order_by(self._kind[ends])]
        # The n-th end that is wanted of a kind is the n-th that it has, if it has so many.
        nth = places_in(order_by(wanted)) - np.searchsorted(np.sort(wanted), wanted)
        first, stop = np.searchsorted(self._kind[ends], [wanted, wanted + 1])
        found = (first + nth < stop).reshape(-1, 2).all(axis=1)
        return np.asarray(ends[(first + nth).reshape(-1, 2)[found]])
