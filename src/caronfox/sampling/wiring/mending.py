"""What is left after the table: ends with no partner, and pieces that have come loose."""

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.order import places_in
from caronfox._core.types import Array, Ints
from caronfox.sampling.wiring.draft import Draft, below, clash, link, neighbour, unlink
from caronfox.structure.forest import span

_SWITCHES = 96  # Tries at finding an edge to switch with,
_WIDEN_EVERY = 4  # in a window of nodes that doubles this often, and so can reach 16 million.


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


def _places_in_runs(values: Ints) -> Ints:
    """For sorted values, how many equal ones stand before each."""
    return np.arange(len(values)) - np.searchsorted(values, values)


def _pairs(rng: np.random.Generator, ends: Ints, within: Ints, side: Ints) -> Ints:
    """Random pairs of ends with the same value of `within`, from opposite sides if there are."""
    nodes = rng.permutation(np.repeat(np.arange(len(ends), dtype=np.int32), ends))
    halves = 2 * within[nodes].astype(np.int64) + side[nodes]
    order = np.argsort(halves, kind="stable")
    nodes, halves = nodes[order], halves[order]
    place = _places_in_runs(halves)
    if side.any():
        first = np.flatnonzero(halves % 2 == 0)
        second = np.searchsorted(halves, halves[first] + 1) + place[first]
    else:
        first = np.flatnonzero(place % 2 == 0)
        second = first + 1
    home = np.append(halves // 2, -1)
    found = home[np.minimum(second, len(nodes))] == home[first]
    return np.column_stack([nodes[first[found]], nodes[second[found]]])


class Mender:
    """Mends drafts whose nodes have these communities and sides, and are in the giant or not."""

    def __init__(self, community: Ints, side: Ints, giant: Array) -> None:
        self._community, self._side, self._giant = community, side, giant
        self._group = (2 * side + giant).astype(np.int32)
        self._row = np.lexsort((community, self._group)).astype(np.int32)
        self._place = places_in(self._row)

    def link(self, stream: Array, draft: Draft, pairs: Ints) -> None:
        """Give each node of these pairs one more edge, to the other if that is possible."""
        _pair(stream, draft, pairs, self._row, self._place, self._group)

    def fill(self, rng: np.random.Generator, stream: Array, draft: Draft) -> None:
        """Pair the missing ends, within their community as far as that goes."""
        for within in self._community, self._giant:
            self.link(stream, draft, _pairs(rng, draft.missing(), within, self._side))

    def finish(self, rng: np.random.Generator, draft: Draft) -> Ints:
        """The edges, once the giant is one piece."""
        edges = draft.edges()
        turned = self._side[edges[:, 0]] == 1
        edges[turned] = edges[turned, ::-1]
        while self._rejoin(rng, edges):
            pass
        return np.concatenate([edges, self._last_resort(rng, edges)])

    def _main_piece(self, piece: Ints) -> int:
        """The piece with most of the giant's nodes, or else the largest."""
        return int(np.bincount(piece[self._giant] if self._giant.any() else piece).argmax())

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
        for side in np.unique(self._side[strays]):
            own = self._side[strays] == side
            fitting = (piece == main) & (self._side == (1 - side if self._side.any() else 0))
            hosts[own] = rng.choice(np.flatnonzero(fitting), own.sum())
        added = np.column_stack([strays, hosts])
        return np.where(self._side[strays, None] == 1, added[:, ::-1], added)
