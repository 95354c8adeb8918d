"""`Skeleton`: a graph with no loop and no direction, and what is plainly true of its nodes."""

from typing import NamedTuple

import numpy as np

from caronfox._core.order import places_in
from caronfox._core.types import Ints
from caronfox.graph import IN, MUTUAL, OUT, Graph, arc_counts, skeleton
from caronfox.structure.acyclic import levels
from caronfox.structure.forest import span, two_colours

_ROOT_UNITS = 1024


def _pieces(edges: Ints, degree: Ints) -> Ints:
    """Each node's connected piece, from 0 for the largest. Like pieces have adjacent numbers."""
    first, _ = span(edges, len(degree))
    if not first.any():
        return first
    piece = (np.cumsum(first == np.arange(len(first), dtype=np.int32)) - 1).take(first)
    # Sums of whole roots tell most sets of degrees apart, and are the same in any order.
    roots = np.bincount(piece, np.floor(_ROOT_UNITS * np.sqrt(degree)))
    return np.asarray(places_in(np.lexsort([-roots, -np.bincount(piece)])).take(piece))


class Skeleton(NamedTuple):
    """Its `edges`, and for each node what `Kinds` and `Nodes` describe."""

    edges: Ints
    degree: Ints
    arcs: Ints
    piece: Ints
    side: Ints
    colour: Ints
    level: Ints

    @classmethod
    def plain(cls, pairs: Graph, side: Ints, arcs: Ints) -> "Skeleton":
        """That of an undirected graph, with no colours but these sides, and no levels."""
        piece, level = _pieces(pairs.edges, pairs.degrees), np.zeros(pairs.n_nodes, np.int32)
        return cls(pairs.edges, pairs.degrees, arcs, piece, side, side, level)

    @classmethod
    def of(cls, graph: Graph, *, two_mode: bool) -> "Skeleton":
        """That of a graph with no loop, with its sides if it is `two_mode`, and no levels."""
        side = graph.sides if two_mode and graph.sides is not None else np.zeros(graph.n_nodes)
        arcs = arc_counts(graph) if graph.directed else np.zeros((graph.n_nodes, 0), np.int64)
        return cls.plain(skeleton(graph), side.astype(np.int8), arcs)

    def coloured(self) -> "Skeleton":
        """With colours if it is bipartite. In each piece, 0 is that of the senders, or of most."""
        if self.side.any() or (colour := two_colours(self.edges, len(self.side))) is None:
            return self
        vote = self.arcs[:, OUT] - self.arcs[:, IN] if self.arcs.size else 1
        swapped = np.bincount(self.piece, vote * (2 * colour - 1)) > 0
        return self._replace(colour=(colour ^ swapped[self.piece]).astype(np.int8))

    def levelled(self, graph: Graph) -> "Skeleton":
        """With levels, if the `graph` of which it is the skeleton is directed and acyclic."""
        if not graph.directed or self.arcs[:, MUTUAL].any():
            return self
        level = levels(graph.edges, graph.n_nodes)
        return self if level is None else self._replace(level=level)
