"""`Graph`: a simple graph as an array of edges, with the user's labels."""

from collections.abc import Mapping
from enum import Enum
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from caronfox._core import validate
from caronfox._core.types import Array, Floats, Ints
from caronfox._core.words import nodes_and_edges
from caronfox.errors import CaronFoxError

NODE_ARRAYS = ("labels", "sides", "weights", "locations", "communities")
"""The attributes of a `Graph` that have an entry for each node. Each is also a keyword of it."""

OUT, IN, MUTUAL = range(3)
"""How a node is tied to a neighbour: by an arc to it alone, from it alone, or both ways."""


class MissingLibraryError(CaronFoxError, ImportError):
    """An optional library is not installed."""


def optional_library(name: str) -> Any:
    """The module, or an error that says how to install it."""
    try:
        return import_module(name)
    except ImportError as error:
        raise MissingLibraryError(f"{name} is not installed; run `pip install {name}`") from error


def index_type(n_nodes: int) -> type[np.int32] | type[np.int64]:
    """The narrowest type that holds the indices of `n_nodes` nodes."""
    return np.int32 if n_nodes < 2**31 else np.int64


class Kind(Enum):
    """What a graph's edges are. Each value is the kind's name in messages."""

    PLAIN = "plain"
    DIRECTED = "directed"
    TWO_MODE = "two-mode"

    @property
    def edge_word(self) -> str:
        """What one edge is called."""
        return "arc" if self is Kind.DIRECTED else "edge"


class NodeKey(NamedTuple):
    """The column of ids in a graph's `node_rows`, and each row's node and side.

    A row whose node is past the graph's has no edge.
    """

    name: str
    nodes: Ints
    sides: Array


class Graph:
    """A graph in which every node has an edge and no edge is repeated.

    Get one from `read_graph`, `as_graph` or `generate`; the constructor is not public.

    Attributes:
        edges: (E, 2) node indices, int32 where they fit. Each edge is listed once.
        directed: Whether the edges are arcs, (source, target). A mutual pair takes two rows.
        n_nodes: The number of nodes.
        loops: Whether loops are part of the data. If not, there are none.
        sides: For a bipartite graph, each node's side, 0 or 1. Labels are unique within a side.
        weights: Each node's true weight, for a graph generated with `weights=True`.
        locations: Each node's θ in (0, 1), for a graph generated with `locations=True`.
        communities: For a structured twin, the community that each node was planted in.
        info: How the graph was read or made, as JSON values.
        node_rows: For a twin with a node table, that table. It has nodes with no edge too.
    """

    _rows: Any = None
    node_rows: Any = None
    _node_key: "NodeKey | None" = None

    def __init__(
        self,
        edges: Ints,
        n_nodes: int,
        *,
        labels: Array | None = None,
        directed: bool = False,
        loops: bool = False,
        sides: Array | None = None,
        weights: Floats | None = None,
        locations: Floats | None = None,
        communities: Ints | None = None,
        info: Mapping[str, Any] | None = None,
    ) -> None:
        indices: Array = np.ascontiguousarray(edges, dtype=index_type(n_nodes))
        self.edges: Ints = indices.reshape(-1, 2)
        self.n_nodes = int(n_nodes)
        self._labels = labels
        self.directed = directed
        self.loops = loops
        self.sides = sides
        self.weights = weights
        self.locations = locations
        self.communities = communities
        self.info = dict(info or {})

    @property
    def n_edges(self) -> int:
        """The number of edges, or of arcs."""
        return len(self.edges)

    @property
    def kind(self) -> Kind:
        """Plain, directed or two-mode. Sides come before directions."""
        if self.sides is not None:
            return Kind.TWO_MODE
        return Kind.DIRECTED if self.directed else Kind.PLAIN

    @property
    def labels(self) -> Array:
        """Each node's label: int64 if all are plain integers, and else `str` objects."""
        return np.arange(self.n_nodes) if self._labels is None else self._labels

    @cached_property
    def degrees(self) -> Ints:
        """Each node's degree, which is in plus out if directed. A loop counts twice."""
        from caronfox._core.edges import count_ends

        degrees = np.zeros(self.n_nodes, self.edges.dtype)
        count_ends(self.edges, degrees)
        return degrees

    @cached_property
    def out_degrees(self) -> Ints:
        """The number of arcs from each node. Without directions, it is `degrees`."""
        return self._arcs_at(0)

    @cached_property
    def in_degrees(self) -> Ints:
        """The number of arcs to each node. Without directions, it is `degrees`."""
        return self._arcs_at(1)

    def _arcs_at(self, column: int) -> Ints:
        if not self.directed:
            return self.degrees
        return np.bincount(self.edges[:, column], minlength=self.n_nodes).astype(self.edges.dtype)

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

    @cached_property
    def rows(self) -> Any:
        """For the twin of a table, its rows, as an Arrow table."""
        return self._rows(self) if callable(self._rows) else self._rows

    def to_networkx(self) -> Any:
        """A `networkx.Graph`, or `DiGraph`, whose nodes are the labels, with any `node_rows`.

        The sides of a bipartite graph go in the attribute `bipartite`. If they share a label, each
        node is the pair (side, label).
        """
        networkx = optional_library("networkx")
        result = networkx.DiGraph() if self.directed else networkx.Graph()
        nodes, sides, attributes = all_nodes(self)
        if sides is not None:
            attributes["bipartite"] = sides
            if len(set(nodes)) < len(nodes):
                nodes = list(zip(sides, nodes, strict=True))
        result.add_nodes_from(nodes)
        for name, values in attributes.items():
            known = {n: value for n, value in zip(nodes, values, strict=True) if value is not None}
            networkx.set_node_attributes(result, known, name)
        left, right = (map(nodes.__getitem__, ends.tolist()) for ends in self.edges.T)
        result.add_edges_from(zip(left, right, strict=True))
        return result

    def to_igraph(self) -> Any:
        """An `igraph.Graph` whose vertex i is node i, with any `node_rows`.

        Labels other than 0, 1, 2... go in the attribute `name` as text, and sides go in `type`.
        Where `node_rows` has such a column already, they go in `_name` or `_type`.
        """
        # igraph takes an iterator faster than an array, of which it first makes a list of lists.
        ends = iter(self.edges.ravel().data)
        pairs = zip(ends, ends, strict=False)
        labels, sides, attributes = all_nodes(self)
        if not np.array_equal(self.labels, np.arange(self.n_nodes)):
            attributes["_name" if "name" in attributes else "name"] = list(map(str, labels))
        if sides is not None:
            attributes["_type" if "type" in attributes else "type"] = list(map(bool, sides))
        return optional_library("igraph").Graph(
            n=len(labels), edges=pairs, directed=self.directed, vertex_attrs=attributes
        )

    def to_scipy(self) -> Any:
        """The adjacency matrix, as a `csr_array` of ones in the order of `labels`.

        It is symmetric unless the graph is directed, when its rows are the sources.
        """
        from scipy.sparse import csr_array

        left, right = self.edges.T
        mirrored = (left != right) & (not self.directed)
        ends = np.concatenate([left, right[mirrored]]), np.concatenate([right, left[mirrored]])
        return csr_array((np.ones(len(ends[0])), ends), shape=(self.n_nodes, self.n_nodes))

    def __repr__(self) -> str:
        return f"<Graph with {nodes_and_edges(self.n_nodes, self.n_edges, self.directed)}>"


def as_labels(ids: Any) -> Array:
    """An Arrow array of ids as a graph's labels."""
    values = ids.to_numpy(zero_copy_only=False)
    if values.dtype != object:
        return np.asarray(values, np.int64)
    is_text = "string" in str(ids.type)
    return np.asarray(values if is_text else [str(value) for value in values], object)


def with_rows(graph: Graph, labels: Array, rows: Any, node_rows: Any, key: NodeKey | None) -> Graph:
    """The graph, which is given these labels and tables. `rows` may be a function of it."""
    graph._rows, graph.node_rows = rows, node_rows  # noqa: SLF001
    graph._labels, graph._node_key = labels, key  # noqa: SLF001
    return graph


def all_nodes(graph: Graph) -> tuple[list[Any], list[int] | None, dict[str, list[Any]]]:
    """The labels, sides and attributes of a graph's nodes, and then of those with no edge."""
    labels, sides = graph.labels.tolist(), None if graph.sides is None else graph.sides.tolist()
    if graph.node_rows is None or (key := graph._node_key) is None:  # noqa: SLF001
        return labels, sides, {}
    lone = np.flatnonzero(key.nodes >= graph.n_nodes)
    labels += as_labels(graph.node_rows[key.name].take(lone)).astype(graph.labels.dtype).tolist()
    sides = None if sides is None else sides + key.sides[lone].tolist()
    row = np.full(graph.n_nodes, -1)
    row[np.delete(key.nodes, lone)] = np.delete(np.arange(len(key.nodes)), lone)
    rows = np.append(row, lone)
    table = graph.node_rows.drop_columns(key.name).take(np.ma.masked_less(rows, 0))
    return labels, sides, table.to_pydict()


def node_arrays(graph: Graph) -> dict[str, Array]:
    """Those of `NODE_ARRAYS` that the graph has, by name."""
    return {name: values for name in NODE_ARRAYS if (values := getattr(graph, name)) is not None}


def label_columns(graph: Graph) -> dict[str, Array]:
    """The columns that name each node in a table: its label and, with two modes, its side."""
    return {"label": graph.labels} | ({} if graph.sides is None else {"side": graph.sides})


def by_side(graph: Graph, values: Array) -> list[Array]:
    """The nodes' values, as one array for each side. A graph of one mode has one side."""
    return [values] if graph.sides is None else [values[graph.sides == side] for side in (0, 1)]


def degrees_by_kind(graph: Graph) -> dict[str, Ints]:
    """The degrees that describe a graph of its kind, by name."""
    if graph.kind is Kind.TWO_MODE:
        return dict(zip(("side 0", "side 1"), by_side(graph, graph.degrees), strict=True))
    if graph.kind is Kind.DIRECTED:
        return {"out": graph.out_degrees, "in": graph.in_degrees}
    return {"degree": graph.degrees}


def ties(graph: Graph) -> tuple[Ints, Array]:
    """The linked pairs of a directed graph, and how the first node of each is tied to the second.

    The pairs are sorted, with the smaller index first. A tie is `OUT`, `IN` or `MUTUAL`, and a
    loop is mutual.
    """
    source, target = graph.edges.T.astype(np.int64)
    # An arc sorts as one number: its pair, then a bit that is set if it points backwards.
    keys = 2 * (np.minimum(source, target) * graph.n_nodes + np.maximum(source, target))
    keys += source > target
    keys.sort()
    starts = np.flatnonzero(np.diff(keys >> 1, prepend=-1))
    first, second = np.divmod(keys[starts] >> 1, max(graph.n_nodes, 1))
    kinds = np.where(keys[starts] & 1, IN, OUT).astype(np.int8)
    kinds[(np.diff(starts, append=len(keys)) == 2) | (first == second)] = MUTUAL
    return np.column_stack([first, second]).astype(graph.edges.dtype), kinds


def skeleton(graph: Graph) -> Graph:
    """The graph with its directions set aside. It has the same nodes, and its edges are `ties`."""
    if not graph.directed:
        return graph
    arrays: dict[str, Any] = node_arrays(graph)
    return Graph(ties(graph)[0], graph.n_nodes, loops=graph.loops, info=graph.info, **arrays)


def arc_counts(graph: Graph) -> Ints:
    """(n, 3): each node's numbers of `OUT`, `IN` and `MUTUAL` neighbours, in a directed graph."""
    pairs, kinds = ties(graph)
    both_ways = pairs[(kinds == MUTUAL) & (pairs[:, 0] != pairs[:, 1])]
    looped = pairs[pairs[:, 0] == pairs[:, 1], 0]
    mutual = np.bincount(np.concatenate([both_ways.ravel(), looped]), minlength=graph.n_nodes)
    return np.column_stack([graph.out_degrees - mutual, graph.in_degrees - mutual, mutual])


def reciprocity(graph: Graph) -> float:
    """The share of a directed graph's arcs whose reverse is an arc too."""
    return int(arc_counts(graph)[:, MUTUAL].sum()) / max(graph.n_edges, 1)


def with_edges(graph: Graph, keep: Array) -> Graph:
    """The graph of the edges where `keep` is true. Their nodes keep all their arrays."""
    edges = graph.edges[keep]
    used = np.zeros(graph.n_nodes, bool)
    used[edges] = True
    index = np.cumsum(used, dtype=edges.dtype) - 1
    arrays: dict[str, Any] = {name: values[used] for name, values in node_arrays(graph).items()}
    return Graph(
        index[edges], int(used.sum()), directed=graph.directed, loops=graph.loops, **arrays
    )


def induced(graph: Graph, keep: Array) -> Graph:
    """The graph on the nodes where `keep` is true, less those that are left with no edge."""
    return with_edges(graph, keep[graph.edges[:, 0]] & keep[graph.edges[:, 1]])


def find_nodes(graph: Graph, labels: Any, *, side: int | None = None) -> Ints:
    """The index of each label, in the shape of `labels`. The label 7 may be given as "7".

    In a bipartite graph, `side` settles a label that both sides have.
    """
    import pandas as pd

    integers = isinstance(labels, np.ndarray) and labels.dtype.kind == "i"
    wanted = np.asarray(labels, None if integers else object)
    flat, known = wanted.ravel(), graph.labels
    if not integers or known.dtype == object:
        flat = np.array([str(label) for label in flat], object)
        known = known if known.dtype == object else known.astype(str).astype(object)
    nodes = np.arange(graph.n_nodes)
    index = pd.Index(known, dtype=known.dtype)
    if graph.sides is not None:
        shared = index.duplicated(keep=False)
        twice = flat[pd.Index(flat).isin(index[shared])]
        if side is None and twice.size:
            raise CaronFoxError(f"both sides of the graph have a node {str(twice[0])!r}")
        nodes = nodes[~shared | (graph.sides == side)]
        index = index[nodes]
    found = index.get_indexer(pd.Index(flat, dtype=flat.dtype))
    if (found < 0).any():
        raise CaronFoxError(f"the graph has no node {str(flat[found.argmin()])!r}")
    return nodes[found].reshape(wanted.shape)  # type: ignore[no-any-return]
