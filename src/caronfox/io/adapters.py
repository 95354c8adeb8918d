"""`as_graph`: a `Graph` from another library's graph, matrix or table.

An object of a library can exist only if that library has been imported, so none is imported here.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from caronfox._core.types import Array, Ints
from caronfox.errors import CaronFoxError, ReadError
from caronfox.graph import Graph, skeleton, with_edges
from caronfox.io.read import read_graph
from caronfox.io.source import arrays, declared
from caronfox.io.source.build import AS_DECLARED, BATCH_ROWS, Batch, Directions, Source, build
from caronfox.io.source.labels import Labels
from caronfox.io.table.columns import SAMPLE_ROWS

_SELECT = "select the two columns of ids"
_OF_THE_WHOLE = ("generator", "summary")  # Keys of `info` that are untrue of a changed graph.


def _pairs(ends: Iterable[Sequence[int]]) -> Ints:
    return np.fromiter(chain.from_iterable(ends), np.int64).reshape(-1, 2)


def _networkx(graph: Any) -> Source:
    index = {node: place for place, node in enumerate(graph)}
    edges = _pairs((index[one], index[two]) for one, two in graph.edges())
    sides = declared.two_sides([side for _, side in graph.nodes(data="bipartite")], edges)
    nodes = list(index)
    if sides is not None and all(
        isinstance(node, tuple) and len(node) == 2 and node[0] == side
        for node, side in zip(nodes, sides.tolist(), strict=True)
    ):
        nodes = [label for _, label in nodes]  # As `Graph.to_networkx` makes them.
    names = arrays.from_objects(nodes)
    if not declared.are_distinct(names, sides):
        raise ReadError("two nodes have the same name as text, such as 1 and '1'; rename them")
    return declared.indexed_source(edges, names, sides, ["NetworkX"], graph.is_directed())


def _igraph(graph: Any) -> Source:
    edges = _pairs(graph.get_edgelist())
    attributes = graph.vs.attributes()
    sides = declared.two_sides(graph.vs["type"], edges) if "type" in attributes else None
    notes = ["igraph"]
    labels: Labels = np.arange(graph.vcount())
    if name := next((name for name in ("name", "_nx_name") if name in attributes), None):
        with suppress(ReadError):  # A name is missing.
            names = arrays.from_objects(graph.vs[name])
            labels = names if declared.are_distinct(names, sides) else labels
        if not isinstance(labels, list):
            notes.append("nodes named by their indices (names are missing or repeated)")
    return declared.indexed_source(edges, labels, sides, notes, graph.is_directed())


def _networkit(graph: Any) -> Source:
    edges = _pairs(graph.iterEdges())
    nodes, directed = graph.numberOfNodes(), graph.isDirected()
    return Source([(edges[:, 0], edges[:, 1])], ["NetworKit"], nodes=nodes, directed=directed)


def _table(
    kind: str,
    names: Iterable[Any],
    head: Callable[[int], Sequence[Any]],
    column: Callable[[int], Labels],
    levels: int = 0,
) -> Source:
    cure = f"{_SELECT}, after reset_index()" if levels else _SELECT
    pair, note, bipartite = arrays.id_columns(
        list(map(str, names)), head, cure, index=range(levels)
    )
    return Source([(column(pair[0]), column(pair[1]))], [kind, note], bipartite, table=True)


def _with_index(frame: Any) -> Any:
    """A frame with its index as columns, where `groupby` or `set_index` may have put ids."""
    index = frame.index
    named = None not in index.names and not set(index.names) & set(frame.columns)
    return frame.reset_index() if named or (index.nlevels > 1 and frame.shape[1] < 2) else frame


def _pandas(frame: Any) -> Source:
    if frame.ndim == 1:
        if frame.index.nlevels == 1:
            return _iterable(frame)
        frame = frame.to_frame("value")
    # Three unnamed rows of (u, v, weight) are square too, so a matrix must also be symmetric.
    square = frame.shape[1] > 2 and frame.index.equals(frame.columns)
    if square and (frame.shape[1] > 4 or frame.equals(frame.T)):
        raise ReadError("it looks like an adjacency matrix; pass scipy.sparse.csr_array(frame)")
    width, frame = frame.shape[1], _with_index(frame)
    return _table(
        "pandas",
        frame.columns,
        lambda i: frame.iloc[:SAMPLE_ROWS, i].to_numpy(object, na_value=None).tolist(),
        lambda i: arrays.from_numpy(frame.iloc[:, i].to_numpy()),
        levels=frame.shape[1] - width,
    )


def _polars(frame: Any) -> Source:
    frame = frame.lazy().collect()

    def column(place: int) -> Labels:
        series = frame.to_series(place)
        kind = series.dtype
        plain = kind.is_float() or (kind.is_integer() and "128" not in str(kind))
        if plain and not series.null_count():
            return arrays.from_numpy(series.to_numpy())
        if kind.is_temporal() or kind.is_nested() or str(kind) == "Boolean":
            raise ReadError(f"a column of ids has the type {kind}; give integers or text")
        return arrays.from_objects(series.to_list())

    return _table("Polars", frame.columns, lambda i: frame[:SAMPLE_ROWS, i].to_list(), column)


def _arrow(table: Any) -> Source:
    names = table.schema.names
    index = arrays.index_places(table.schema, names)
    (first, second), note, bipartite = arrays.id_columns(
        names, lambda i: table[i][:SAMPLE_ROWS].to_pylist(), _SELECT, index=index
    )

    def batches() -> Iterator[Batch]:
        row = 0
        for batch in table.to_batches() if hasattr(table, "to_batches") else [table]:
            yield arrays.from_arrow(batch[first], row), arrays.from_arrow(batch[second], row)
            row += batch.num_rows

    return Source(batches(), ["Arrow", note], bipartite, table=True)


def _numpy(array: Array) -> Source:
    if names := array.dtype.names:
        values = [array[name].ravel() for name in names]
        return _table(
            "array",
            names,
            lambda i: values[i][:SAMPLE_ROWS].tolist(),
            lambda i: arrays.from_numpy(values[i]),
        )
    if np.ma.is_masked(array):
        raise ReadError("some of its ids are masked; drop those rows")
    array = np.asarray(array)
    if array.size == 0:
        return Source([])
    if array.ndim != 2 or array.shape[1] != 2:
        hint = ""
        if array.ndim == 2:
            hint = "; pass its transpose" if len(array) == 2 else "; select two columns"
            if len(array) == array.shape[1]:
                hint = "; for an adjacency matrix, pass scipy.sparse.csr_array(array)"
        raise ReadError(f"edges must have the shape (E, 2), not {array.shape}{hint}")
    return Source([(arrays.from_numpy(array[:, 0]), arrays.from_numpy(array[:, 1]))], ["array"])


def _iterable(pairs: Iterable[Any]) -> Source:
    def batches() -> Iterator[Batch]:
        numbered = enumerate(pairs)
        while part := list(islice(numbered, BATCH_ROWS)):
            for row, pair in part:
                sized = isinstance(pair, tuple | list | set | frozenset) or np.ndim(pair) == 1
                if isinstance(pair, str) and hasattr(pairs, "columns"):  # It gave their names.
                    raise ReadError("make it a pandas frame first, as Dask's compute() does")
                if not sized or len(pair) != 2:
                    raise ReadError(f"row {row:,} (counted from 0) is not a pair: {pair!r:.60}")
            left, right = zip(*(pair for _, pair in part), strict=True)
            if not part[0][0]:
                arrays.refuse_lists(left, right)
            yield arrays.from_objects(left, part[0][0]), arrays.from_objects(right, part[0][0])

    return Source(batches(), ["pairs"])


_ADAPTERS: list[tuple[str, tuple[str, ...], Callable[[Any], Source]]] = [
    ("numpy", ("ndarray",), _numpy),
    ("networkx", ("Graph",), _networkx),
    ("igraph", ("Graph",), _igraph),
    ("networkit", ("Graph",), _networkit),
    ("scipy.sparse", ("sparray", "spmatrix"), arrays.sparse_source),
    ("pandas", ("DataFrame", "Series"), _pandas),
    ("polars", ("DataFrame", "LazyFrame"), _polars),
    ("pyarrow", ("Table", "RecordBatch"), _arrow),
]


_GRAPH_LIBRARIES = ("networkx", "igraph", "networkit")  # The ends of their edges are in no order.


def _source(obj: Any) -> Source:
    for name, types, adapt in _ADAPTERS:
        module = sys.modules.get(name)
        if module and isinstance(obj, tuple(getattr(module, kind) for kind in types)):
            return adapt(obj)
    if isinstance(obj, Iterable) and not isinstance(obj, dict | bytes) and not hasattr(obj, "read"):
        return _iterable(obj)
    raise ReadError(
        "give a path, a NetworkX, igraph or NetworKit graph, a SciPy sparse array, "
        "a pandas, Polars or Arrow table, or pairs of ids"
    )


def as_bipartite(obj: Any) -> Graph:
    """`as_graph`, for which the two columns of a file or a table are the two sides."""
    if isinstance(obj, str | os.PathLike):
        return read_graph(obj, bipartite=True)
    name = type(obj).__name__
    if isinstance(obj, Graph) or type(obj).__module__.partition(".")[0] in _GRAPH_LIBRARIES:
        if (graph := as_graph(obj)).sides is None:
            raise CaronFoxError(
                f"this {name} has no sides, which two modes need; read it with bipartite=True, "
                "or mark its nodes as `bipartite` in NetworkX, or by `type` in igraph"
            )
        return graph
    try:
        return build(replace(_source(obj), bipartite=True, nodes=None), name)
    except ReadError as error:
        raise ReadError(f"cannot take a graph from this {name}: {error}") from None


def _with_loops(graph: Graph, loops: bool) -> Graph:
    if loops and (graph.info.get("self_loops_dropped") or "generator" in graph.info):
        raise CaronFoxError("this graph's loops were left out; read or generate it with loops=True")
    kept = graph.edges[:, 0] != graph.edges[:, 1]
    result = with_edges(graph, kept)
    result.loops = loops
    isolated = graph.info.get("isolated_dropped", 0) + graph.n_nodes - result.n_nodes
    result.info = {key: graph.info[key] for key in graph.info if key not in _OF_THE_WHOLE}
    result.info |= {"self_loops_dropped": int((~kept).sum()), "isolated_dropped": isolated}
    return result


def _with_directions(graph: Graph, directed: Directions | None) -> Graph:
    if directed in (None, AS_DECLARED, graph.directed):
        return graph
    if directed:
        raise CaronFoxError("this graph is undirected; read it with directed=True")
    result = skeleton(graph)
    result.info = {key: graph.info[key] for key in graph.info if key not in _OF_THE_WHOLE}
    return result


def as_graph(obj: Any, *, loops: bool | None = None, directed: Directions | None = None) -> Graph:
    """A `Graph` from whatever holds one. Weights and isolated nodes are dropped.

    Args:
        obj: A `Graph`; a path; a NetworkX, igraph or NetworKit graph; a SciPy sparse adjacency
            matrix; a pandas, Polars or Arrow table of edges; or an (E, 2) array or list of ids.
        loops: Whether to keep loops. By default a `Graph` stays as it is, and others lose them.
        directed: Whether to keep directions, with the same default. A matrix's rows are sources.
    """
    if isinstance(obj, Graph):
        obj = _with_directions(obj, directed)
        return obj if loops is None or loops == obj.loops else _with_loops(obj, bool(loops))
    if isinstance(obj, str | os.PathLike):
        return read_graph(obj, loops=bool(loops), directed=directed or False)
    name = type(obj).__name__
    try:
        return build(_source(obj), name, loops=bool(loops), directed=directed or False)
    except ReadError as error:
        raise ReadError(f"cannot take a graph from this {name}: {error}") from None
