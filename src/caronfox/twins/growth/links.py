"""`Links`: the pairs of all the wirings, in an order that brings equal ones together."""

from typing import NamedTuple

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.types import Array, Ints


class Links(NamedTuple):
    """Link i is the pair `pairs[source[i]]`, of the wiring `wiring[source[i]]`."""

    pairs: Ints
    wiring: Array
    source: Ints
    is_first: Array
    """Whether it differs from the link before it."""

    def at(self, chosen: Array | slice) -> "Links":
        """Some of them, which must be whole sets of equal ones."""
        return self._replace(source=self.source[chosen], is_first=self.is_first[chosen])


@kernel
def _sort_by(key: Ints, order: Ints, place: Ints, out: Ints) -> None:
    """One pass of a counting sort. `place` has a zero for each key, and one more."""
    for item in range(len(key)):
        place[key[item] + 1] += 1
    for value in range(1, len(place)):
        place[value] += place[value - 1]
    for item in order:
        out[place[key[item]]] = item
        place[key[item]] += 1


def links_of(wirings: list[Ints], n_nodes: int) -> Links:
    """The links of wirings with these pairs."""
    pairs = np.concatenate(wirings, dtype=np.int32)
    wiring = np.repeat(np.arange(len(wirings), dtype=np.int8), list(map(len, wirings)))
    low, high = np.minimum(pairs[:, 0], pairs[:, 1]), np.maximum(pairs[:, 0], pairs[:, 1])
    source, by_low = np.arange(len(pairs), dtype=np.uint32), np.empty(len(pairs), np.uint32)
    _sort_by(low, source, np.zeros(n_nodes + 1, np.uint32), by_low)
    _sort_by(high, by_low, np.zeros(n_nodes + 1, np.uint32), source)
    low, high, is_first = low[source], high[source], np.ones(len(pairs), bool)
    is_first[1:] = (low[1:] != low[:-1]) | (high[1:] != high[:-1])
    return Links(pairs, wiring, source, is_first)
