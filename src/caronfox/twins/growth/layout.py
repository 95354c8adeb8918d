"""How many copies are glued, and where each model node's runs lie.

Copies that link the same two runs make one edge, so K times the edges take a few more than K
copies. The last of them is partial: its nodes come one by one, each with all its edges, until the
twin has its size. Those that are to be new nodes of the twin come first.
"""

import math
from typing import NamedTuple

import numpy as np

from caronfox._core import seeds
from caronfox._core.order import places_in
from caronfox._core.types import Array, Floats, Ints
from caronfox.structure.forest import span
from caronfox.twins.growth.plan import Wiring
from caronfox.twins.growth.runs import (
    ALONE,
    FIRST_ID,
    LAST_ID,
    ORDER,
    SHARED,
    TURN,
    Gluer,
    Links,
    glue,
)
from caronfox.twins.growth.spans import ANCHORS, Runs, rounded

_PLACES, _FEWEST_ORDERS = 2**16, 8  # Nodes share random orders that have so many places in all.
_COUNTED_PAIRS, _FEWEST_COUNTED = 2**18, 2**13  # Repeats are counted in so many, or so many links.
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


def _pair_keys(pairs: Ints) -> Ints:
    one, other = pairs.T
    return np.asarray(np.maximum(one, other).astype(np.int64) << 32 | np.minimum(one, other))


def _holds_together(gluer: Gluer, anchors: Ints) -> bool:
    """Whether the runs of two model nodes lead from any whole copy to any other."""
    every = np.arange(gluer.wirings)
    pairs, never = np.tile(anchors.astype(np.int32), (len(every), 1)), np.full(len(every), np.inf)
    runs = glue(gluer, Links(pairs, every.astype(np.int8), never, every), np.int32).pairs
    ids, meeting = np.unique(runs, return_inverse=True)
    return not span(meeting.reshape(-1, 2).astype(np.int32), len(ids))[0].any()


class Layouts:
    """The ways to glue some wirings into given runs, with any number of copies.

    Attributes:
        links: The pairs of all the wirings.
        starts: Where each distinct pair's links start, and then their number.
    """

    def __init__(
        self, wirings: list[Wiring], runs: Runs, side: Array, times: float, seed: int
    ) -> None:
        rng, joined = seeds.generator(seed, "layout"), Wiring.joined(wirings)
        self._seed, self._times, self._weights = seed, times, joined.weights
        self._by_side = np.argsort(side, kind="stable")
        degree = np.bincount(wirings[0].pairs.ravel(), minlength=len(side))
        by_degree = np.argsort(-degree, kind="stable")
        self._runs = rounded(runs.number, by_degree)
        self._alone = rounded(runs.alone * self._runs, by_degree)
        self._anchors = by_degree[:ANCHORS]
        self._chance = rng.random((2, len(side)))

        late = rng.random(len(side)) + (self._runs <= times)
        late[by_degree[0]] = np.inf  # The top hub would make the size jump.
        self._turn = places_in(np.argsort(late))
        turn = np.minimum(*self._turn[joined.pairs].T)
        wiring = np.repeat(np.arange(len(wirings), dtype=np.int8), [len(w.pairs) for w in wirings])
        # For each wiring, the weight of its pairs that come before each turn.
        weights = np.bincount(
            wiring.astype(np.int64) * len(side) + turn, joined.weights, len(wirings) * len(side)
        )
        self._before = np.pad(weights.reshape(len(wirings), -1).cumsum(axis=1), ((0, 0), (1, 0)))

        keys = _pair_keys(joined.pairs)
        source = np.argsort(keys, kind="stable")
        entry = turn + rng.random(len(turn))
        self.links = Links(joined.pairs[source], wiring[source], entry[source], source)
        self.starts = np.flatnonzero(np.diff(keys[source], prepend=-1, append=-1))
        self._counted = self._sample(rng)

    def _sample(self, rng: np.random.Generator) -> Links:
        """The links of evenly spaced pairs: all of them, unless the twin is large."""
        wanted = max(_COUNTED_PAIRS * len(self._before) / self._times, _FEWEST_COUNTED)
        step = math.ceil(len(self.links.source) / wanted)
        chosen = np.zeros(len(self.starts) - 1, bool)
        chosen[rng.integers(step) :: step] = True
        return self.links.at(np.repeat(chosen, np.diff(self.starts)))

    def _gluer(self, whole: int, last_until: float) -> tuple[Gluer, Ints]:
        """The gluing of so many whole copies and a last one, and each model node's ids."""
        rng = seeds.generator(self._seed, "orders")
        n_orders = max(_PLACES // whole, _FEWEST_ORDERS)
        orders = rng.permuted(np.tile(np.arange(whole, dtype=np.int32), (n_orders, 1)), axis=1)
        runs = np.minimum(self._runs, whole)
        # A new node has all its edges in the last copy, so it is joined to the rest.
        n_ids = runs + ((self._runs > runs) & (self._turn + 1 <= last_until))
        nodes = np.empty((len(runs), LAST_ID + 1), np.int64)
        nodes[self._by_side, FIRST_ID] = np.cumsum(n_ids[self._by_side]) - n_ids[self._by_side]
        nodes[:, ALONE] = np.minimum(self._alone, runs - 1)
        nodes[:, SHARED] = runs - nodes[:, ALONE]
        nodes[:, ORDER], nodes[:, TURN] = self._chance * [[n_orders], [whole]]
        nodes[:, LAST_ID] = nodes[:, FIRST_ID] + n_ids - 1
        wirings = len(self._before)
        gluer = Gluer(nodes, orders, wirings, whole % wirings, last_until)
        for _ in range(_TRIES):
            if _holds_together(gluer, self._anchors):
                break
            nodes[self._anchors[1], [ORDER, TURN]] = rng.integers([n_orders, whole])
        return gluer, n_ids

    def _kept(self, gluer: Gluer, uses: Floats) -> float:
        """The share of the weight that is no repeat. `uses` are each wiring's whole copies."""
        links, kept = self._counted, 0
        step = max(1, int(_COUNTED_AT_ONCE / (uses.max() + 1)))
        starts = np.flatnonzero(np.diff(_pair_keys(links.pairs), prepend=-1))[::step].tolist()
        for start, stop in zip(starts, [*starts[1:], None], strict=True):
            source = glue(gluer, links.at(slice(start, stop)), np.int32).source  # Ids go unread.
            kept += int(self._weights[source].sum())
        in_last = (links.wiring == gluer.last_wiring) & (links.entry < gluer.last_until)
        return float(kept / (self._weights[links.source] @ (uses[links.wiring] + in_last)))

    def _of(self, copies: float) -> Layout:
        """The layout of this many copies, which need not be a whole number."""
        whole, wirings = int(copies), len(self._before)
        before = self._before[whole % wirings]
        last_weight = (copies - whole) * before[-1]
        turn = int(np.searchsorted(before, last_weight, "right")) - 1
        last_until = turn + (last_weight - before[turn]) / (before[turn + 1] - before[turn])
        gluer, n_ids = self._gluer(whole, float(last_until))
        uses = np.ceil((whole - np.arange(wirings)) / wirings)
        in_last = (self.links.wiring == gluer.last_wiring) & (self.links.entry < last_until)
        offered = uses @ self._before[:, -1] + self._weights[self.links.source[in_last]].sum()
        return Layout(gluer, n_ids, offered * self._kept(gluer, uses))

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
