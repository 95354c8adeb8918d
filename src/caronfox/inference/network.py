"""The graph, arranged for the samplers.

Nodes are ranked into bands of similar degree, and edges are grouped by their ends' bands. Within
a group, one bound on w_i w_j lets a sweep skip the edges that almost surely stand for one link.
The *core* is the top bands, among which nearly all repeated links fall. Only there do the weights'
moments change much from sweep to sweep, so only there are they averaged often.
"""

from typing import NamedTuple

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.order import places_in
from caronfox._core.types import Array, Ints
from caronfox.graph import Graph

# A checkpoint's sums of moments depend on the core, so these two may not change.
FRINGE_SHARE = 0.02  # At most this share of the repeated links may lie outside the core.
LEAST_FRINGE = 2000  # Fewer nodes than this are not worth leaving out.


class Network(NamedTuple):
    """A graph with its nodes numbered by rank."""

    edges: Ints
    degrees: Ints
    order: Ints
    """Each rank's index in the user's graph."""
    bands: Ints
    """Band b holds the ranks from `bands[b]` to `bands[b + 1]`. Band 0 is the tracked nodes."""
    groups: Ints
    """The edges between bands a ≤ b start at `groups[b (b + 1) / 2 + a]`."""
    core_bands: int
    loops: bool

    @property
    def core(self) -> int:
        """The number of nodes in the core."""
        return int(self.bands[self.core_bands])

    @property
    def tracked(self) -> int:
        """The number of nodes whose every draw is kept. They have the first ranks."""
        return int(self.bands[1])

    def in_graph_order(self, values: Array) -> Array:
        """Values by rank, in the order of the user's graph."""
        out = np.empty_like(values)
        out[self.order] = values
        return out


@kernel
def _group(edges: Ints, band: Array, rank: Ints, cursor: Ints, out: Ints) -> None:
    """Advance each edge's group in `cursor`, and put the edge there unless `out` is empty."""
    for e in range(len(edges)):
        i, j = edges[e, 0], edges[e, 1]
        a, b = np.int64(min(band[i], band[j])), np.int64(max(band[i], band[j]))
        group = b * (b + 1) // 2 + a
        if len(out):
            out[cursor[group], 0], out[cursor[group], 1] = rank[i], rank[j]
        cursor[group] += 1


def arrange(graph: Graph, tracked: Ints) -> Network:
    """Rank the nodes, with the distinct nodes of `tracked` first, and group the edges."""
    half_octaves = (2 * np.log2(graph.degrees, dtype=np.float32)).astype(np.uint8)
    band = half_octaves.max() + 1 - half_octaves
    band[tracked] = 0
    order = np.argsort(band, kind="stable").astype(graph.edges.dtype)
    order[: len(tracked)] = tracked
    rank, sizes = places_in(order, order.dtype), np.bincount(band)

    b, a = np.tril_indices(len(sizes))
    edges, counts = np.empty_like(graph.edges), np.zeros(len(a), np.int64)
    _group(graph.edges, band, rank, counts, edges[:0])
    groups = np.concatenate([[0], np.cumsum(counts)])
    _group(graph.edges, band, rank, groups.copy(), edges)

    # An edge has about w_i w_j repeats, and a weight is about in proportion to its degree.
    typical = np.bincount(band, graph.degrees) / np.maximum(sizes, 1)
    repeats = np.cumsum(np.bincount(b, counts * typical[a] * typical[b]))
    bands = np.concatenate([[0], np.cumsum(sizes)])
    core_bands = int(np.searchsorted(repeats, (1 - FRINGE_SHARE) * repeats[-1])) + 1
    if graph.n_nodes - bands[core_bands] < LEAST_FRINGE:
        core_bands = len(sizes)
    return Network(edges, graph.degrees[order], order, bands, groups, core_bands, bool(graph.loops))
