"""Swaps that join what has come loose in a wiring, so that each piece is connected again.

A wiring's connected *parts* lie within the profile's pieces. Each piece has a *main* part.
"""

import numpy as np

from caronfox._core.sorting import order_by, run_starts
from caronfox._core.types import Array, Ints
from caronfox.structure.forest import span
from caronfox.twins.profile.profile import Profile
from caronfox.twins.wiring.mending import may_link

# For so many rounds, a swap in an acyclic graph has to keep every node's out and in arcs.
_CAREFUL_ROUNDS = 24


class Joiner:
    """Joins the wirings of a profile, whose nodes have these `places` if it is acyclic."""

    def __init__(self, profile: Profile, places: Ints | None) -> None:
        self._piece, self._held = profile.pieces(), profile.of_nodes(profile.kinds.held)
        self._cell, self._places = profile.of_nodes(profile.kinds.cell), places
        self._pole, self._bipartite = profile.poles(), profile.bipartite
        self._nodes, self._all_held = np.arange(profile.n_nodes, dtype=np.int32), self._held.all()
        self._n_pieces = np.count_nonzero(np.bincount(self._piece))

    def join(self, rng: np.random.Generator, edges: Ints) -> Ints:
        """The edges, with colour 0 first, once each piece is connected and every node has one."""
        edges, careful_rounds = self._turned(edges), _CAREFUL_ROUNDS * (self._places is not None)
        while True:
            part, spare = span(edges, len(self._piece))
            if np.count_nonzero(part == self._nodes) == self._n_pieces and self._all_held:
                return edges
            in_main = self._in_main(part)
            offers, donors = self._matches(rng, edges, part, spare, in_main)
            if not len(offers):
                return np.concatenate([edges, self._turned(self._last_resort(rng, part, in_main))])
            if careful_rounds:
                kept = self._keeps_directions(edges[offers], edges[donors])
                offers, donors, careful_rounds = offers[kept], donors[kept], careful_rounds - 1
            edges[offers, 1], edges[donors, 1] = edges[donors, 1], edges[offers, 1]

    def _turned(self, edges: Ints) -> Ints:
        """The edges from their lower poles or places, so that their second ends can be swapped."""
        rank = self._pole if self._bipartite or self._places is None else self._places
        if rank.any():
            one, other = edges.T
            turn = (one ^ other) * (rank.take(one) > rank.take(other))
            one ^= turn  # Where it is not 0, this swaps the two.
            other ^= turn
        return edges

    def _keeps_directions(self, one: Ints, other: Ints) -> Array:
        """Whether each two edges point the same way, before their swap and after it."""
        assert self._places is not None
        firsts, seconds = (self._places[[one[:, end], other[:, end]]] for end in (0, 1))
        forward = firsts.max(axis=0) < seconds.min(axis=0)
        return np.asarray(forward | (firsts.min(axis=0) > seconds.max(axis=0)))

    def _in_main(self, part: Ints) -> Array:
        """For each node. The main part has an edge and most held nodes, or else is the largest."""
        sizes = np.bincount(part)
        parts = np.flatnonzero(sizes > 0)
        held = sizes if self._all_held else np.bincount(part, self._held).astype(np.int64)
        held, size = held[parts], sizes[parts]
        parts = parts[order_by(self._piece[parts], -held * (size > 1), -size)]
        is_main = np.zeros(len(sizes), bool)
        is_main[parts[run_starts(self._piece[parts])]] = True
        return is_main.take(part)

    def _matches(
        self, rng: np.random.Generator, edges: Ints, part: Ints, spare: Array, in_main: Array
    ) -> tuple[Ints, Ints]:
        """An edge that each loose part offers, and a *donor* for it: an edge of the main part.

        To swap their ends joins the two if either can spare its edge, and keeps every degree.
        """
        loose = np.zeros(len(part), bool)
        loose[part[self._held & ~in_main]] = True
        if not loose.any():
            return part[:0], part[:0]
        first = edges[:, 0].astype(np.intp)
        part, piece, in_main = (of.take(first) for of in (part, self._piece, in_main))
        can_spare = np.zeros(self._piece.max() + 1, bool)
        can_spare[piece.compress(in_main & spare)] = True
        can_spare = can_spare.take(piece)
        offers = rng.permutation(np.flatnonzero(loose.take(part) & (spare | can_spare)))
        offers = offers[order_by(part[offers], ~spare[offers])]
        offers = offers[run_starts(part[offers])]
        asked = np.bincount(piece[offers], minlength=piece.max() + 1) > 0
        donors = rng.permutation(np.flatnonzero(in_main & (spare | ~can_spare) & asked.take(piece)))
        offers, donors = (e[order_by(piece[e], self._cell[first[e]])] for e in (offers, donors))

        def runs(chosen: Ints, among: Ints) -> Ints:
            """Where the piece of each chosen edge starts and stops `among` sorted edges."""
            return np.searchsorted(piece[among], piece[chosen] + np.arange(2)[:, None])

        (start, stop), (offers_start, _) = runs(offers, donors), runs(offers, offers)
        offers = offers[np.arange(len(offers)) - offers_start < stop - start]
        # Each offer takes a donor of its own, from its cell while those last.
        homes = [piece[e].astype(np.int64) << 32 | self._cell[first[e]] for e in (donors, offers)]
        steps, most = np.arange(len(offers)), runs(offers, donors)[1] - runs(offers, offers)[1]
        skipped = np.maximum.accumulate(np.minimum(np.searchsorted(*homes) - steps, most))
        return offers, donors[skipped + steps]

    def _last_resort(self, rng: np.random.Generator, part: Ints, in_main: Array) -> Ints:
        """New edges, from the main part to what no swap could join, and to nodes with none."""
        alone = np.bincount(part, minlength=len(part)) == 1
        strays = np.unique(part[(self._held | alone) & ~in_main])
        hosts, groups = np.empty_like(strays), 3 * self._piece[strays] + self._pole[strays]
        for group in np.unique(groups):
            like = groups == group
            stray = strays[like.argmax()]
            nodes = np.flatnonzero(self._piece == self._piece[stray])
            fitting, main = may_link(self._pole[nodes], self._pole[stray]), in_main[nodes]
            # The main part has no fitting node only where the piece has no edge that fits.
            choices = fitting & main, fitting if self._bipartite else main
            hosts[like] = rng.choice(nodes[next(filter(np.any, choices))], like.sum())
        return np.column_stack([strays, hosts])
