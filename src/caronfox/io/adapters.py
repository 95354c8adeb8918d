"""`as_graph`: a `Graph` from another library's graph, matrix or table.

An object of a library can exist only if that library has been imported, so none is imported here.
"""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import Any

import numpy as np

from caronfox._core.types import Array, Ints
from caronfox.errors import CaronFoxError, ReadError
from caronfox.graph import MUTUAL, Graph, Kind, skeleton, ties, with_edges
from caronfox.io.cells import SAMPLE_ROWS
from caronfox.io.read import read_graph
from caronfox.io.source import declared
from caronfox.io.source.build import (
    BATCH_ROWS,
    WHERE_TELLING,
    Directions,
    Nodes,
    Source,
    build,
    zeros_note,
)
from caronfox.io.source.labels import Labels
from caronfox.io.source.options import Options
from caronfox.io.table import rows
from caronfox.io.table.edges import Edges
from caronfox.io.table.rows import Batch, Cells, Rows, Wanted, text_of

_OF_THE_WHOLE = ("generator", "summary")  # Keys of `info` that are untrue of a changed graph.


def _edges(weighted: Iterable[tuple[Any, ...]]) -> tuple[Ints, list[str]]:
    """The pairs whose weight is not 0, and a note of the others."""
    flat = chain.from_iterable((a, b, np.isscalar(w) and w == 0) for a, b, w in weighted)
    table = np.fromiter(flat, np.int64).reshape(-1, 3)
    return table[table[:, 2] == 0, :2], zeros_note(int(table[:, 2].sum()))


def _networkx(graph: Any, two_mode: bool | None) -> Source:
    index = {node: place for place, node in enumerate(graph)}
    edges, notes = _edges((index[a], index[b], w) for a, b, w in graph.edges(data="weight"))
    sides = declared.two_sides([side for _, side in graph.nodes(data="bipartite")], edges, two_mode)
    keys = list(index)
    if sides is not None and all(
        isinstance(node, tuple) and len(node) == 2 and node[0] == side
        for node, side in zip(keys, sides.tolist(), strict=True)
    ):
        keys = [label for _, label in keys]  # As `Graph.to_networkx` makes them.
    names = list(map(text_of, keys))
    if not declared.are_distinct(names, sides):
        raise ReadError("a node has no name, or two have the same name as text, such as 1 and '1'")
    nodes = Nodes(names, sides, lambda: list(graph.nodes.values()))
    return declared.indexed_source(edges, nodes, ["NetworkX", *notes], graph.is_directed())


def _igraph(graph: Any, two_mode: bool | None) -> Source:
    weights = graph.es["weight"] if graph.is_weighted() else [None] * graph.ecount()
    edges, notes = _edges((*pair, w) for pair, w in zip(graph.get_edgelist(), weights, strict=True))
    known = graph.vs.attributes()
    kind = next((name for name in ("type", "bipartite") if name in known), None)
    sides = declared.two_sides(graph.vs[kind] if kind else [None] * graph.vcount(), edges, two_mode)
    labels: Labels = np.arange(graph.vcount())
    if name := next((name for name in ("name", "_nx_name") if name in known), None):
        if declared.are_distinct(names := list(map(text_of, graph.vs[name])), sides):
            labels = names
        else:
            notes.append("nodes named by their indices (names are missing or repeated)")
    nodes = Nodes(labels, sides, lambda: [vertex.attributes() for vertex in graph.vs])
    return declared.indexed_source(edges, nodes, ["igraph", *notes], graph.is_directed())


def _networkit(graph: Any, two_mode: bool | None) -> Source:
    edges, notes = _edges(graph.iterEdgesWeights())
    declared.two_sides([], edges[:0], two_mode)
    nodes, directed = graph.numberOfNodes(), graph.isDirected()
    return Source([(edges[:, 0], edges[:, 1])], ["NetworKit", *notes], False, nodes, directed)


def _table(
    kind: str, names: Iterable[Any], columns: Sequence[Any], convert: Callable[[Any], Cells]
) -> Rows:
    """A table in memory, whose columns are converted only when they are wanted."""

    def batches(wanted: Wanted) -> Iterator[Batch]:
        return rows.numbered([{place: convert(columns[place]) for place in wanted.places}])

    head = [rows.head_of(convert(column[:SAMPLE_ROWS])) for column in columns]
    return Rows(list(map(str, names)) or None, head, batches, [kind])


def _pandas(frame: Any) -> Rows:
    if frame.ndim == 1:
        if frame.index.nlevels == 1:
            return _pairs(frame)
        frame = frame.to_frame("value")
    # Three unnamed rows of (u, v, weight) are square too, so a matrix must also be symmetric.
    square = frame.shape[1] > 2 and frame.index.equals(frame.columns)
    if square and (frame.shape[1] > 4 or frame.equals(frame.T)):
        raise ReadError("it looks like an adjacency matrix; pass scipy.sparse.csr_array(frame)")
    # `groupby` and `set_index` put columns in the index.
    index = frame.index
    named = None not in index.names and not set(index.names) & set(frame.columns)
    if (named and type(index).__name__ != "RangeIndex") or (
        index.nlevels > 1 and frame.shape[1] < 2
    ):
        frame = frame.reset_index()
    columns = [column.array for _, column in frame.items()]
    return _table("pandas", frame.columns, columns, rows.in_arrow)


def _polars(frame: Any) -> Rows:
    frame = frame.lazy().collect()
    # Arrow has no integers of 128 bits.
    wide = {name: str for name, kind in frame.schema.items() if str(kind).endswith("Int128")}
    return _stream(frame.cast(wide), "Polars")


def _stream(obj: Any, kind: str = "Arrow") -> Rows:
    import pyarrow as pa

    def batches() -> Iterator[Any]:
        try:
            yield from reader
        except (pa.ArrowException, OSError) as error:
            raise ReadError(f"its stream failed: {error}") from error

    with suppress(pa.ArrowInvalid):  # One column alone is no table, and may hold pairs.
        reader = pa.RecordBatchReader.from_stream(obj)
        return rows.from_arrow(reader.schema, batches(), [kind])
    return _pairs(obj)


def _numpy(array: Array) -> Rows:
    if names := array.dtype.names:
        return _table("array", names, [array[name].ravel() for name in names], np.asarray)
    if np.ma.is_masked(array):
        raise ReadError("some of its ids are masked; drop those rows")
    array = np.asarray(array) if array.size else np.empty((0, 2), np.int64)
    if array.ndim != 2 or array.shape[1] != 2:
        hint = ""
        if array.ndim == 2:
            hint = "; pass its transpose" if len(array) == 2 else "; select two columns"
            if len(array) == array.shape[1]:
                hint = "; for an adjacency matrix, pass scipy.sparse.csr_array(array)"
        raise ReadError(f"edges must have the shape (E, 2), not {array.shape}{hint}")
    table = _table("array", [], list(array.T), np.asarray)
    table.ends_lead = table.as_typed = True
    return table


def _pairs(pairs: Iterable[Any]) -> Rows:
    def parts() -> Iterator[dict[int, Cells]]:
        numbered = enumerate(pairs)
        while part := list(islice(numbered, BATCH_ROWS)):
            for row, pair in part:
                sized = isinstance(pair, tuple | list | set | frozenset) or np.ndim(pair) == 1
                if isinstance(pair, str) and hasattr(pairs, "columns"):  # It gave their names.
                    raise ReadError("make it a pandas frame first, as Dask's compute() does")
                if not sized or len(pair) != 2:
                    raise ReadError(f"row {row:,} (counted from 0) is not a pair: {pair!r:.60}")
            columns = zip(*(pair for _, pair in part), strict=True)
            yield {place: list(map(text_of, column)) for place, column in enumerate(columns)}

    first: dict[int, Cells] = next(rest := parts(), {0: [], 1: []})
    head = [rows.head_of(column) for column in first.values()]
    batches = rows.numbered(chain([first], rest))
    return Rows(None, head, lambda _: batches, ["pairs"], ends_lead=True, as_typed=True)


_GRAPHS: list[tuple[str, tuple[str, ...], Callable[[Any, bool | None], Source]]] = [
    ("networkx", ("Graph",), _networkx),
    ("igraph", ("Graph",), _igraph),
    ("networkit", ("Graph",), _networkit),
    ("scipy.sparse", ("sparray", "spmatrix"), declared.sparse_source),
]
_TABLES: list[tuple[str, tuple[str, ...], Callable[[Any], Rows]]] = [
    ("numpy", ("ndarray",), _numpy),
    ("pandas", ("DataFrame", "Series"), _pandas),
    ("polars", ("DataFrame", "LazyFrame"), _polars),
]


def _is_a(obj: Any, library: str, types: tuple[str, ...]) -> bool:
    module = sys.modules.get(library)
    return bool(module) and isinstance(obj, tuple(getattr(module, kind) for kind in types))


def _adapted(obj: Any, options: Options) -> Rows | Source:
    for library, types, as_source in _GRAPHS:
        if _is_a(obj, library, types):
            options.allow_only("a graph", "two_mode")
            return as_source(obj, options.two_mode)
    options.allow_only("a table in memory", "columns", "ids", "two_mode")
    for library, types, as_rows in _TABLES:
        if _is_a(obj, library, types):
            return as_rows(obj)
    if hasattr(obj, "__arrow_c_stream__"):
        return _stream(obj)
    if isinstance(obj, Iterable) and not isinstance(obj, dict | bytes) and not hasattr(obj, "read"):
        return _pairs(obj)
    raise ReadError(
        "give a path, a NetworkX, igraph or NetworKit graph, a SciPy sparse array, "
        "a pandas, Polars, DuckDB or Arrow table, or pairs of ids"
    )


@contextmanager
def open_object(obj: Any, options: Options) -> Iterator[tuple[Rows | Source, str]]:
    """The table or the edges in an object, and its name. Errors are in a Python caller's terms."""
    name = type(obj).__name__
    try:
        yield _adapted(obj, options), name
    except ReadError as error:
        message = re.sub(r"--ids (\w+)", r"ids='\1'", str(error))
        message = re.sub(
            r"--(no-)?(two-mode|directed|loops)",
            lambda flag: f"{flag[2].replace('-', '_')}={not flag[1]}",
            message,
        )
        raise ReadError(f"cannot take a graph from this {name}: {message}") from None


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


def _with_directions(graph: Graph, directed: Directions) -> Graph:
    if directed == WHERE_TELLING:
        directed = graph.kind is Kind.DIRECTED and bool((ties(graph)[1] != MUTUAL).any())
    if directed in (None, graph.directed):
        return graph
    if directed:
        raise CaronFoxError("this graph is undirected; read it with directed=True")
    result = skeleton(graph)
    result.info = {key: graph.info[key] for key in graph.info if key not in _OF_THE_WHOLE}
    return result


def _with_sides(graph: Graph, two_mode: bool | None) -> Graph:
    if two_mode in (None, graph.sides is not None):
        return graph
    if two_mode:
        raise CaronFoxError(
            "this Graph has no sides, which two modes need; read it with two_mode=True"
        )
    result = as_graph(graph.labels[graph.edges], loops=graph.loops, directed=graph.directed)
    result.info |= {key: graph.info[key] for key in ("source", "sample") if key in graph.info}
    return result


def as_graph(
    obj: Any,
    *,
    loops: bool | None = None,
    directed: Directions = None,
    two_mode: bool | None = None,
    **reading: Any,
) -> Graph:
    """A `Graph` from whatever holds one. Isolated nodes, and edges of weight 0, are dropped.

    Args:
        obj: A `Graph`; a path; a NetworkX, igraph or NetworKit graph; a SciPy sparse adjacency
            matrix; a pandas, Polars, DuckDB or Arrow table; or an (E, 2) array or list of ids.
        loops: Whether to keep loops. By default a `Graph` stays as it is, and others lose them.
        directed: Whether to keep directions. By default, those that are declared are kept. A
            matrix's rows are sources.
        two_mode: Whether the two ends are two kinds of node. By default the source says.
        reading: The options of `read_graph`. A table in memory takes `columns` and `ids`.
    """
    if isinstance(obj, str | os.PathLike):
        return read_graph(obj, loops=bool(loops), directed=directed, two_mode=two_mode, **reading)
    options = Options.of(two_mode=two_mode, **reading)
    if isinstance(obj, Graph):
        options.allow_only("a Graph", "two_mode")
        obj = _with_directions(_with_sides(obj, options.two_mode), directed)
        return obj if loops is None or loops == obj.loops else _with_loops(obj, bool(loops))
    with open_object(obj, options) as (source, name):
        if isinstance(source, Rows):
            source = Edges(source, options).source
        return build(source, name, loops=bool(loops), directed=directed)
