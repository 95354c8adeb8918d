"""The ends that the table leaves with no partner."""

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.order import places_in
from caronfox._core.sorting import numbered_pairs, order_by
from caronfox._core.types import Array, Ints
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.augmenting import augment
from caronfox.twins.wiring.draft import Draft, below, clash, link, neighbour, unlink
from caronfox.twins.wiring.shortfall import Shortfall
from caronfox.twins.wiring.sweeping import complete_arcs

_SWITCHES = 96  # Tries at finding an edge to switch with,
_WIDEN_EVERY = 4  # in a window of nodes that doubles this often, and so can reach 16 million.
_PAIRINGS = 6  # Ends are paired at random up to this often, since in a dense graph most clash.


@kernel
def _pair(rng: Array, draft: Draft, pairs: Ints, row: Ints, place: Ints, group: Ints) -> None:
    """Link each pair (u, v). If they clash, an edge (a, b) gives way to (u, a) and (v, b).

    b is near u in `row`, where like nodes stand together, and in the same `group`. So the kinds
    that are linked hardly change.
    """
    for p in range(len(pairs)):
        u, v = pairs[p, 0], pairs[p, 1]
        if not clash(draft, u, v):
            link(draft, u, v)
            continue
        for attempt in range(_SWITCHES):
            u, v, reach = v, u, 2 << attempt // _WIDEN_EVERY
            low, high = max(0, place[u] - reach), min(len(row), place[u] + reach + 1)
            b = row[low + below(rng, high - low)]
            degree = draft.ups[b] + draft.downs[b]
            if group[b] != group[u] or not degree or clash(draft, v, b):
                continue
            a = neighbour(draft, b, below(rng, degree))
            if not clash(draft, u, a):
                unlink(draft, a, b)
                link(draft, u, a)
                link(draft, v, b)
                break


def may_link(one: Ints, two: Ints) -> Array:
    """Whether nodes of these poles may be linked: they are not both at −1, or both at 1."""
    return np.asarray(one * two < 1)


def _pairs(rng: np.random.Generator, ends: Ints, within: Ints, pole: Ints) -> Ints:
    """Random pairs of these `ends`, with the same value of `within` and poles that may link."""
    nodes = rng.permutation(ends)
    nodes = nodes[order_by(within[nodes], pole[nodes])]
    home, first = within[nodes], np.arange(len(nodes))
    # In each run, the first end takes the last, and so on inwards.
    second = np.searchsorted(home, home) + np.searchsorted(home, home, "right") - 1 - first
    kept = (first < second) & may_link(pole[nodes], pole[nodes[second]])
    return np.column_stack([nodes[kept], nodes[second[kept]]])


def _by_home(profile: Profile, lot: Ints, pole: Ints) -> Ints:
    """The nodes by their kinds' `lot`, pole, community and cell."""
    kinds, first, sizes = profile.kinds, profile.first_nodes[:-1], np.diff(profile.first_nodes)
    order = order_by(lot, pole.take(first, mode="clip"), kinds.community, kinds.cell)
    shift = first[order] - (np.cumsum(sizes[order]) - sizes[order])
    return np.asarray(np.repeat(shift, sizes[order]) + np.arange(len(pole)), np.int32)


class Mender:
    """Gives the nodes of a profile's drafts all their ends, if a simple graph can.

    An end finds its partner in its *lot*: the nodes of one piece that are held, or that are not.
    """

    def __init__(self, profile: Profile) -> None:
        kinds, self._pole, self._bipartite = profile.kinds, profile.poles(), profile.bipartite
        lot = 2 * kinds.piece + kinds.held
        self._lot, self._colour = profile.of_nodes(lot.astype(np.int32)), profile.colours()
        self._group = 3 * self._lot + self._pole + 1
        self._cell = profile.of_nodes(kinds.cell)
        self._community = profile.of_nodes(numbered_pairs(lot, kinds.community))
        self._shortfall = Shortfall(profile) if profile.has_bands else None
        self._row = _by_home(profile, lot, self._pole)
        self._place = places_in(self._row)

    def link(self, stream: Array, draft: Draft, pairs: Ints) -> None:
        """Give each node of these pairs one more edge, to the other if that is possible."""
        _pair(stream, draft, pairs, self._row, self._place, self._group)

    def _fill_by(self, rng: np.random.Generator, stream: Array, draft: Draft, pole: Ints) -> None:
        ends = draft.missing_ends()
        for within in self._community, *[self._lot] * _PAIRINGS:
            self.link(stream, draft, _pairs(rng, ends, within, pole))
            ends = draft.missing_ends(np.unique(ends))
            if len(ends) < 2:
                return
        lots, counts = np.unique(self._lot[ends], return_counts=True)
        bounds = np.searchsorted(self._lot.take(self._row), lots[counts > 1, None] + np.arange(2))
        augment(stream, draft, [self._row[first:stop] for first, stop in bounds], pole)

    def fill(self, rng: np.random.Generator, stream: Array, draft: Draft) -> None:
        """Pair the missing ends, each as near to home as it can be.

        Colours are always kept. A node's numbers of out and in arcs give way before its degree.
        """
        if len(draft.place):
            complete_arcs(stream, draft, self._lot, self._colour, self._cell)
        if self._shortfall:
            at_home = 3 * self._community + self._pole + 1
            _pair(stream, draft, self._shortfall.pairs(rng, draft), self._row, self._place, at_home)
        self._fill_by(rng, stream, draft, self._pole)
        if self._pole.any() and not self._bipartite:
            self._fill_by(rng, stream, draft, np.zeros_like(self._pole))
