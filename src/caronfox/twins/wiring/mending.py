"""What is left after the table: ends with no partner, and pieces that have come loose."""

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.order import places_in
from caronfox._core.types import Array, Ints
from caronfox.structure.forest import span
from caronfox.twins.wiring.draft import Draft, below, clash, link, neighbour, unlink

_SWITCHES = 96  # Tries at finding an edge to switch with,
_WIDEN_EVERY = 4  # in a window of nodes that doubles this often, and so can reach 16 million.
# Leftover ends are paired up to this often, since in a dense graph most pairs clash. The first half
# of the rounds keep to the poles.
_PAIRINGS = 16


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


def _may_link(one: Ints, two: Ints) -> Array:
    """Whether nodes of these poles may be linked: they are not both at −1, or both at 1."""
    return np.asarray(one * two < 1)


def _pairs(rng: np.random.Generator, ends: Ints, within: Ints, pole: Ints) -> Ints:
    """Random pairs of ends with the same value of `within`, from opposite poles if there are."""
    nodes = rng.permutation(np.repeat(np.arange(len(ends), dtype=np.int32), ends))
    nodes = nodes[np.lexsort((pole[nodes], within[nodes]))]
    home, first = within[nodes], np.arange(len(nodes))
    # In each run, the first end takes the last, and so on inwards.
    second = np.searchsorted(home, home) + np.searchsorted(home, home, "right") - 1 - first
    kept = first < second
    return np.column_stack([nodes[kept], nodes[second[kept]]])


class Mender:
    """Mends drafts whose nodes have these communities and poles, and are in the giant or not.

    With `two_mode`, no edge may stay at one pole. Without, that is the last resort.
    """

    def __init__(self, community: Ints, pole: Ints, giant: Array, *, two_mode: bool) -> None:
        self._community, self._pole, self._giant, self._two_mode = community, pole, giant, two_mode
        self._group = (2 * pole + giant).astype(np.int32)
        self._row = np.lexsort((community, self._group)).astype(np.int32)
        self._place = places_in(self._row)

    def link(self, stream: Array, draft: Draft, pairs: Ints) -> None:
        """Give each node of these pairs one more edge, to the other if that is possible."""
        _pair(stream, draft, pairs, self._row, self._place, self._group)

    def fill(self, rng: np.random.Generator, stream: Array, draft: Draft) -> None:
        """Pair the missing ends, within their community as far as that goes."""
        for step in range(_PAIRINGS):
            missing = draft.missing()
            if missing.sum() < 2:
                return
            pairs = _pairs(rng, missing, self._giant if step else self._community, self._pole)
            if self._two_mode or step < _PAIRINGS // 2:
                pairs = pairs[_may_link(*self._pole[pairs].T)]
            self.link(stream, draft, pairs)

    def finish(self, rng: np.random.Generator, draft: Draft) -> Ints:
        """The edges, each from its lower pole, once the giant is one piece."""
        edges = self._turned(draft.edges())
        while self._rejoin(rng, edges):
            pass
        return np.concatenate([edges, self._turned(self._last_resort(rng, edges))])

    def _turned(self, edges: Ints) -> Ints:
        turned = self._pole[edges[:, 0]] > self._pole[edges[:, 1]]
        edges[turned] = edges[turned, ::-1]
        return edges

    def _main_piece(self, piece: Ints) -> int:
        """Of the pieces with an edge, that with most of the giant's nodes, or else the largest."""
        sizes = np.bincount(piece)
        in_giant = np.bincount(piece[self._giant], minlength=len(sizes)) * (sizes > 1)
        return int((in_giant if in_giant.any() else sizes).argmax())

    def _rejoin(self, rng: np.random.Generator, edges: Ints) -> bool:
        """Swap an end of each loose piece with one of the main piece. Says whether any was.

        That joins the two if either can spare its edge, and keeps every degree.
        """
        piece, spare = span(edges, len(self._giant))
        main = self._main_piece(piece)
        loose = np.zeros(len(piece), bool)
        loose[piece[self._giant]] = True
        loose[main] = False
        if not loose.any():
            return False
        piece = piece[edges[:, 0]]
        offers = np.flatnonzero(loose[piece])
        offers = offers[np.argsort(~spare[offers], kind="stable")]
        offers = offers[np.unique(piece[offers], return_index=True)[1]]
        donors = np.flatnonzero((piece == main) & spare)
        if not len(donors):
            offers, donors = offers[spare[offers]], np.flatnonzero(piece == main)
        offers, home = offers[: len(donors)], self._community[edges[:, 0]]
        # Each offer takes a donor of its own, from its community while those last.
        donors = rng.permutation(donors)
        offers, donors = (e[np.argsort(home[e], kind="stable")] for e in (offers, donors))
        steps = np.arange(len(offers))
        skipped = np.maximum.accumulate(np.searchsorted(home[donors], home[offers]) - steps)
        donors = donors[np.minimum(skipped, len(donors) - len(offers)) + steps]
        edges[offers, 1], edges[donors, 1] = edges[donors, 1], edges[offers, 1]
        return bool(len(offers))

    def _last_resort(self, rng: np.random.Generator, edges: Ints) -> Ints:
        """New edges, from the main piece to what no swap could join, and to nodes with none."""
        n_nodes = len(self._giant)
        piece, _ = span(edges, n_nodes)
        main = self._main_piece(piece)
        alone = np.bincount(piece, minlength=n_nodes) == 1
        strays = np.unique(piece[(self._giant | alone) & (piece != main)])
        hosts = np.empty_like(strays)
        for pole in np.unique(self._pole[strays]):
            own, fitting = self._pole[strays] == pole, _may_link(self._pole, pole)
            # The main piece has no fitting node only where the draft has no edge that fits.
            choices = [fitting & (piece == main), fitting if self._two_mode else piece == main]
            hosts[own] = rng.choice(np.flatnonzero(next(filter(np.any, choices))), own.sum())
        return np.column_stack([strays, hosts])
