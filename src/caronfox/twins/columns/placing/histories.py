"""`Histories`: the rows of each linked pair, and what they add to each of its two nodes."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from caronfox._core.types import Array, Ints
from caronfox.twins.columns.runs import starts


class Histories(NamedTuple):
    """The real rows that join two nodes, by pair. The pairs are in the order in which they began.

    Attributes:
        nodes: (pairs, 2). The first is the source of the pair's first row.
        start: Pair k has the entries from `start[k]` to `start[k + 1]` of the next two.
        rows: Oldest first.
        backward: Whether a row goes from the pair's second node to its first.
    """

    nodes: Ints
    start: Ints
    rows: Ints
    backward: Array

    @classmethod
    def of(cls, ends: Ints, by_time: Ints) -> "Histories":
        """Those of rows with these two nodes, in this order of time."""
        source, target = ends[by_time].T.astype(np.int64)
        is_link = (source != target) & (source >= 0) & (target >= 0)
        keys = (np.minimum(source, target) << 32 | np.maximum(source, target))[is_link]
        encoded = pa.array(keys).dictionary_encode()
        pair = encoded.indices.to_numpy()
        order, start = np.argsort(pair, kind="stable"), starts(pair, len(encoded.dictionary))
        rows = by_time[is_link][order]
        nodes = ends[rows[start[:-1]]]
        return cls(nodes, start, rows, ends[rows, 0] != nodes[pair[order], 0])

    @property
    def mutual(self) -> Array:
        """For each pair, whether it has rows both ways."""
        return np.logical_or.reduceat(self.backward, self.start[:-1])

    def summed(self, values: Array) -> Array:
        """For each pair, the sum of these values of its `rows`."""
        return np.add.reduceat(values, self.start[:-1])
