"""How many copies are glued, and where each model node's runs lie.

Copies that link the same two runs make one edge, so K times the edges take a few more than K
copies. The last of them is partial: its nodes come one by one, each with all its edges, until the
twin has its size. Those that are to be new nodes of the twin come first.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.jit import kernel
from caronfox._core.order import places_in
from caronfox._core.sorting import order_by
from caronfox._core.types import Array, Floats, Ints
from caronfox.structure.forest import span
from caronfox.twins.growth.links import Links, Sets
from caronfox.twins.growth.plan import Wiring
from caronfox.twins.growth.runs import (
    ALONE,
    COLUMNS,
    FIRST_ID,
    LAST_ID,
    LAST_RANK,
    ORDER,
    SHARED,
    TURN,
    Gluer,
    glue,
    weight_in_last,
)
from caronfox.twins.growth.spans import ANCHORS, Runs, rounded

_PLACES, _FEWEST_ORDERS = 2**16, 8  # Nodes share random orders that have so many places in all.
_COUNTED_PAIRS, _FEWEST_COUNTED = 2**16, 2**13  # Repeats are counted in so many, or so many links.
_COUNTED_AT_ONCE = 2**20  # Pairs, which bounds the memory of a count.
_TOLERANCE = 1e-3  # The search for the copies ends this near to the size that is due,
_TRIES = 24  # or after this many counts.
_MOST_COPIES = 3  # Times K. If that many are not enough, the runs have no room for the edges.


class Layout(NamedTuple):
    """A twin's gluing. Model node v has the ids from `gluer.nodes[v, FIRST_ID]` on."""

    gluer: Gluer
    n_ids: Ints
    """For each model node."""
    size: float
    """The weight of the twin's pairs."""


def _holds_together(gluer: Gluer, anchors: Ints) -> bool:
    """Whether the runs of two model nodes lead from any whole copy to any other."""
    links = Links.of([anchors[None]] * gluer.wirings)
    runs = glue(gluer._replace(last_until=0.0), links)[0].pairs
    ids, meeting = np.unique(runs, return_inverse=True)
    return not span(meeting.reshape(-1, 2).astype(np.int32), len(ids))[0].any()


class _Sample(NamedTuple):
    """Some links, and the weight that each stands for. A lot is glued at once."""

    links: Links
    weights: Floats
    lots: list[slice]

    @classmethod
    def of(cls, sets: Sets, uses: float, rng: np.random.Generator) -> "_Sample":
        """Sets of links, with chances in proportion to their weights. Each link has `uses`."""
        step = max(sets.before[-1] / max(_COUNTED_PAIRS / uses, _FEWEST_COUNTED), 1)
        chosen = sets.every(step, rng.random())
        sizes, heavy = (own[chosen + 1] - own[chosen] for own in (sets.start, sets.before))
        firsts = np.cumsum(sizes) - sizes
        links = sets.links.at(
            np.arange(sizes.sum()) + np.repeat(sets.start[chosen] - firsts, sizes)
        )
        weights = sets.weights[links.source] * np.repeat(np.maximum(step / heavy, 1), sizes)
        cuts = firsts[:: math.ceil(_COUNTED_AT_ONCE / uses)].tolist()
        return cls(links, weights, [slice(*ends) for ends in pairwise([*cuts, None])])

    def repeated(self, gluer: Gluer) -> float:
        """The weight of all the pairs that are dropped as repeats."""
        repeats = [glue(gluer, self.links.at(lot))[1] for lot in self.lots]
        return float(np.sum(np.concatenate(repeats) * self.weights))


class _LastCopy:
    """A wiring as the last copy. Its pairs are those of the links from `first_source` on."""

    def __init__(self, wiring: Wiring, first_source: int, node_rank: Ints) -> None:
        self._wiring, self._first_source = wiring, first_source
        self._rank = np.minimum(node_rank[wiring.pairs[:, 0]], node_rank[wiring.pairs[:, 1]])
        self._before = np.concatenate([[0], np.cumsum(np.bincount(self._rank, wiring.weights))])

    def ranks_for(self, share: float) -> float:
        """How many nodes, by rank, bring about this share of the weight."""
        before = self._before
        return share and float(np.interp(share * before[-1], before, np.arange(len(before))))

    def weight(self, gluer: Gluer) -> float:
        """That of the pairs which the copy has."""
        whole = int(gluer.last_until)
        of_next = np.flatnonzero(self._rank == whole)
        pairs, _, weights = self._wiring.at(of_next)
        some = weight_in_last(gluer, pairs, self._first_source + of_next, weights)
        return float(self._before[whole] + some)


class _Wanted(NamedTuple):
    """What each model node asks of a layout."""

    runs: Ints
    alone: Ints
    last_rank: Ints
    chance: Floats
    """Two numbers from 0 to 1, which pick its order and its turn."""


@kernel
def _lay_out(wanted: _Wanted, by_side: Ints, gluer: Gluer, n_ids: Ints) -> None:
    """Fill in `gluer.nodes`, and how many ids each has."""
    (n_orders, whole), nodes, first = gluer.orders.shape, gluer.nodes, 0
    for v in by_side:
        runs, rank = min(wanted.runs[v], whole), wanted.last_rank[v]
        # A new node has all its edges in the last copy, so it is joined to the rest.
        n_ids[v] = runs + ((wanted.runs[v] > runs) & (rank + 1 <= gluer.last_until))
        nodes[v, FIRST_ID] = first
        nodes[v, LAST_ID] = first + n_ids[v] - 1
        nodes[v, LAST_RANK] = rank
        nodes[v, ALONE] = min(wanted.alone[v], runs - 1)
        nodes[v, SHARED] = runs - nodes[v, ALONE]
        nodes[v, ORDER] = wanted.chance[v, 0] * n_orders
        nodes[v, TURN] = wanted.chance[v, 1] * whole
        first += n_ids[v]


class Layouts:
    """The ways to glue some wirings and their `sets` into given runs, with any number of copies."""

    def __init__(
        self, wirings: list[Wiring], sets: Sets, runs: Runs, side: Array, times: float, seed: int
    ) -> None:
        rng, n_nodes = seeds.generator(seed, "layout"), len(side)
        self._wirings, self._seed, self._times = wirings, seed, times
        self._by_side = order_by(side)
        by_degree = order_by(-np.bincount(wirings[0].pairs.ravel(), minlength=n_nodes))
        count, self._anchors = rounded(runs.number, by_degree), by_degree[:ANCHORS]
        lateness = (count <= times).astype(np.int8)
        lateness[by_degree[0]] = 2  # The top hub would make the size jump.
        order = rng.permutation(n_nodes)
        last_rank = places_in(order[np.argsort(lateness[order], kind="stable")])
        alone = rounded(runs.alone * count, by_degree)
        self._wanted = _Wanted(count, alone, last_rank, rng.random((n_nodes, 2)))
        self._sample = _Sample.of(sets, max(times / len(wirings), 1), rng)
        self._sizes = np.array([wiring.weights.sum() for wiring in wirings])
        self._last_copies: dict[int, _LastCopy] = {}

    def _as_last(self, wiring: int) -> _LastCopy:
        if wiring not in self._last_copies:
            first = sum(len(own.pairs) for own in self._wirings[:wiring])
            self._last_copies[wiring] = _LastCopy(
                self._wirings[wiring], first, self._wanted.last_rank
            )
        return self._last_copies[wiring]

    def _gluer(self, whole: int, last_until: float) -> tuple[Gluer, Ints]:
        """The gluing of so many whole copies and a last one, and each model node's ids."""
        rng, n_orders = seeds.generator(self._seed, "orders"), max(_PLACES // whole, _FEWEST_ORDERS)
        orders = rng.permuted(np.tile(np.arange(whole, dtype=np.int32), (n_orders, 1)), axis=1)
        nodes = np.empty((len(self._by_side), COLUMNS), np.int64)
        n_ids = np.empty_like(self._by_side)
        gluer = Gluer(nodes, orders, len(self._wirings), whole % len(self._wirings), last_until)
        _lay_out(self._wanted, self._by_side, gluer, n_ids)
        for _ in range(_TRIES):
            if _holds_together(gluer, self._anchors):
                break
            nodes[self._anchors[1], [ORDER, TURN]] = rng.integers([n_orders, whole])
        return gluer, n_ids

    def _of(self, copies: float) -> Layout:
        """The layout of this many copies, which need not be a whole number."""
        whole, share, n_wirings = int(copies), copies % 1, len(self._wirings)
        last = self._as_last(whole % n_wirings)
        gluer, n_ids = self._gluer(whole, last.ranks_for(share))
        uses = np.ceil((whole - np.arange(n_wirings)) / n_wirings)
        size = float(uses @ self._sizes) + last.weight(gluer)
        return Layout(gluer, n_ids, size - self._sample.repeated(gluer))

    def nearest(self, due: float) -> Layout:
        """The layout whose size is nearest to that which is due."""
        low, high = float(math.floor(self._times)), _MOST_COPIES * self._times
        copies, earlier, best = self._times, (0.0, 0.0), None
        for _ in range(_TRIES):
            layout = self._of(copies)
            if best is None or abs(layout.size - due) < abs(best.size - due):
                best = layout
            if abs(best.size - due) <= max(_TOLERANCE * due, 1 / 2) or high - low < 1 / due:
                break
            low, high = (copies, high) if layout.size < due else (low, copies)
            # The secant's guess, unless it leaves the range that is known to hold the answer.
            gain = layout.size - earlier[1]
            guess = copies + (due - layout.size) * (copies - earlier[0]) / gain if gain else low
            earlier = copies, layout.size
            copies = guess if low < guess < high else min((low + high) / 2, 2 * low)
        assert best is not None
        return best
