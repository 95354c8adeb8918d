"""`Links`: the pairs of all the wirings, in an order that brings equal ones together."""

from typing import NamedTuple

import numpy as np

from caronfox._core.jit import inline, kernel
from caronfox._core.sorting import run_starts
from caronfox._core.types import Array, Ints
from caronfox.graph import index_type
from caronfox.twins.growth.plan import Wiring


class Links(NamedTuple):
    """One entry for each link. Equal links make a *set*."""

    pairs: Ints
    wiring: Array
    source: Ints
    """Its place in `Wiring.joined(wirings)`."""
    is_first: Array
    """Whether it is the first of its set."""

    @classmethod
    def of(cls, wirings: list[Ints]) -> "Links":
        """The links of wirings with these pairs."""
        pairs = np.concatenate(wirings, dtype=np.int32)
        wiring = np.repeat(np.arange(len(wirings), dtype=np.int8), list(map(len, wirings)))
        source, by_low = np.empty((2, len(pairs)), index_type(len(pairs)))
        links = cls(np.empty_like(pairs), np.empty_like(wiring), source, np.ones(len(pairs), bool))
        _sort(pairs, wiring, np.zeros((2, pairs.max() + 2), source.dtype), by_low, links)
        return links

    def at(self, chosen: Array | slice) -> "Links":
        """Some of them, which must be whole sets."""
        return Links._make(values[chosen] for values in self)


@inline
def _low_and_high(pairs: Ints, at: int) -> tuple[np.uint32, np.uint32]:
    one, other = np.uint32(pairs[at, 0]), np.uint32(pairs[at, 1])
    return min(one, other), max(one, other)


@kernel
def _sort(pairs: Ints, wiring: Array, place: Ints, by_low: Ints, out: Links) -> None:
    """A counting sort by the lower node, and then by the higher. `place` starts as zeros."""
    for source in range(len(pairs)):
        low, high = _low_and_high(pairs, source)
        place[0, low + 1] += 1
        place[1, high + 1] += 1
    for node in range(1, place.shape[1]):
        place[0, node] += place[0, node - 1]
        place[1, node] += place[1, node - 1]
    for source in range(len(pairs)):
        low, _ = _low_and_high(pairs, source)
        by_low[place[0, low]] = source
        place[0, low] += 1
    for source in by_low:
        _, high = _low_and_high(pairs, source)
        link = place[1, high]
        out.pairs[link, 0], out.pairs[link, 1] = pairs[source, 0], pairs[source, 1]
        out.source[link], out.wiring[link], place[1, high] = source, wiring[source], link + 1
    for link in range(1, len(pairs)):
        out.is_first[link] = _low_and_high(out.pairs, link) != _low_and_high(out.pairs, link - 1)


class Sets(NamedTuple):
    """Set i has the `links` from `start[i]` on, and those ahead of it weigh `before[i]`.

    Both have one more entry, for the end. `weights` are by `Links.source`.
    """

    links: Links
    weights: Ints
    start: Ints
    before: Ints

    @classmethod
    def of(cls, wirings: list[Wiring]) -> "Sets":
        """Those of these wirings."""
        links = Links.of([wiring.pairs for wiring in wirings])
        weights = np.concatenate([wiring.weights for wiring in wirings])
        start = np.flatnonzero(np.append(links.is_first, True))
        before = np.zeros(len(weights) + 1, int)
        np.cumsum(weights.take(links.source), out=before[1:])
        return cls(links, weights, start, before[start])

    def every(self, step: float, offset: float = 0) -> Ints:
        """The sets that hold a point, if points lie this far apart along the links' weight."""
        points = np.arange(offset * step, self.before[-1], step).astype(np.int64)
        sets = np.searchsorted(self.before, points, "right") - 1
        return sets[run_starts(sets)]
