"""`Graph`: an undirected simple graph as an array of edges, with the user's labels."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from caronfox._core import validate
from caronfox._core.types import Array, Floats, Ints
from caronfox._core.words import nodes_and_edges
from caronfox.errors import CaronFoxError


def index_type(n_nodes: int) -> type[np.int32] | type[np.int64]:
    """The narrowest type that holds the indices of `n_nodes` nodes."""
    return np.int32 if n_nodes < 2**31 else np.int64


class Graph:
    """An undirected graph in which every node has an edge and no edge is repeated.

    Get one from `read_graph`, `as_graph` or `generate`; the constructor is not public.

    Attributes:
        edges: (E, 2) node indices, int32 where they fit. Each edge is listed once.
        n_nodes: The number of nodes.
        loops: Whether loops are part of the data. If not, there are none.
        sides: For a bipartite graph, each node's side, 0 or 1. Labels are unique within a side.
        weights: Each node's true weight, for a graph generated with `weights=True`.
        locations: Each node's θ in (0, 1), for a graph generated with `locations=True`.
        info: How the graph was read or made, as JSON values.
    """

    def __init__(
        self,
        edges: Ints,
        n_nodes: int,
        *,
        labels: Array | None = None,
        loops: bool = False,
        sides: Array | None = None,
        weights: Floats | None = None,
        locations: Floats | None = None,
        info: Mapping[str, Any] | None = None,
    ) -> None:
        indices: Array = np.ascontiguousarray(edges, dtype=index_type(n_nodes))
        self.edges: Ints = indices.reshape(-1, 2)
        self.n_nodes = int(n_nodes)
        self._labels = labels
        self.loops = loops
        self.sides = sides
        self.weights = weights
        self.locations = locations
        self.info = dict(info or {})

    @property
    def n_edges(self) -> int:
        """The number of edges."""
        return len(self.edges)

    @property
    def labels(self) -> Array:
        """Each node's label: int64 if all are plain integers, and else `str` objects."""
        return np.arange(self.n_nodes) if self._labels is None else self._labels

    @cached_property
    def degrees(self) -> Ints:
        """Each node's degree. A loop counts twice."""
        from caronfox._core.edges import count_ends

        degrees = np.zeros(self.n_nodes, self.edges.dtype)
        count_ends(self.edges, degrees)
        return degrees

    def until(self, t: float) -> "Graph":
        """G_t, for 0 ≤ t ≤ 1: the edges whose two nodes have `locations` of at most t.

        It has the law of a graph with η multiplied by t. The graphs of one draw grow with t, and
        their nodes keep their labels.
        """
        if self.locations is None:
            raise CaronFoxError("this graph has no locations; generate it with locations=True")
        if not 0 <= (t := validate.real("t", t)) <= 1:
            raise CaronFoxError(f"t must be from 0 to 1, not {t:g}; for more, raise eta")
        return induced(self, self.locations <= t)

    def to_networkx(self) -> Any:
        """A `networkx.Graph` whose nodes are the labels.

        The sides of a bipartite graph go in the attribute `bipartite`. If they share a label, each
        node is the pair (side, label).
        """
        from caronfox.io.export import to_networkx

        return to_networkx(self)

    def to_igraph(self) -> Any:
        """An `igraph.Graph` whose vertex i is node i.

        Labels other than 0, 1, 2... go in the attribute `name` as text, and sides go in `type`.
        """
        from caronfox.io.export import to_igraph

        return to_igraph(self)

    def to_scipy(self) -> Any:
        """The symmetric adjacency matrix, as a `csr_array` of ones in the order of `labels`."""
        from caronfox.io.export import to_scipy

        return to_scipy(self)

    def __repr__(self) -> str:
        return f"<Graph with {nodes_and_edges(self.n_nodes, self.n_edges)}>"


def induced(graph: Graph, keep: Array) -> Graph:
    """The graph on the nodes where `keep` is true, less those that are left with no edge."""
    edges = graph.edges[keep[graph.edges[:, 0]] & keep[graph.edges[:, 1]]]
    used = np.zeros(graph.n_nodes, bool)
    used[edges] = True
    index = np.cumsum(used, dtype=edges.dtype) - 1

    def kept(values: Array | None) -> Array | None:
        return None if values is None else values[used]

    return Graph(
        index[edges],
        int(used.sum()),
        labels=graph.labels[used],
        loops=graph.loops,
        sides=kept(graph.sides),
        weights=kept(graph.weights),
        locations=kept(graph.locations),
    )
