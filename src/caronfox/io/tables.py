"""`read_table`: all the rows and columns of a source, beside its graph."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from caronfox._core.types import Array, Ints
from caronfox.errors import ReadError
from caronfox.graph import Graph
from caronfox.io.adapters import as_graph, open_object
from caronfox.io.cells import shown
from caronfox.io.parts import is_shards
from caronfox.io.read import open_path
from caronfox.io.source import labels as _labels
from caronfox.io.source.build import WHERE_TELLING, Directions, Nodes, Numbered, Source, build
from caronfox.io.source.options import Options
from caronfox.io.table import headings
from caronfox.io.table.edges import Edges
from caronfox.io.table.rows import Cells, Rows, Wanted, decoded, in_arrow, text_of
from caronfox.io.table.schema import Dialect, Schema, Spelling


@dataclass(frozen=True)
class Table:
    """A source's rows, what they hold, and their graph.

    Attributes:
        rows: An Arrow table, in the source's order. A missing id is null.
        dialect: How it is written, if it is text.
        ends: (rows, 2): each row's nodes as indices into `labels`, or -1 for a missing id.
        labels, sides: Those of the graph's nodes, and then of the nodes that have no edge.
        node_rows: The attributes that the source gives those nodes, as an Arrow table.
        doubts: Why some columns were left as text, where they might have been refused.
    """

    rows: Any
    schema: Schema
    dialect: Dialect | None
    graph: Graph
    ends: Ints
    labels: Array
    sides: Array | None
    node_rows: Any = None
    doubts: Sequence[str] = ()


def _open(
    source: Any, options: Options, *, of_edges: bool = True
) -> AbstractContextManager[tuple[Rows | Source, str]]:
    if isinstance(source, str | os.PathLike):
        return open_path(source, options, of_edges=of_edges)
    return open_object(source, options)


def _column(parts: list[Cells]) -> Any:
    """The parts of a column as one. Those of Parquet files may differ in type."""
    import pyarrow as pa

    def table(part: Cells) -> Any:
        array = _labels.packed(part).view(pa.large_string()) if isinstance(part, list) else part
        return pa.table([decoded(in_arrow(array) if isinstance(part, np.ndarray) else array)], [""])

    try:
        return pa.concat_tables(map(table, parts), promote_options="permissive")[0].combine_chunks()
    except pa.ArrowException as error:
        raise ReadError(f"the parts of a column have different types ({error})") from error


def _unique(names: Sequence[str]) -> list[str]:
    """The names, with its number for a column that has none, or the name of an earlier one."""
    return [
        f"{name}_{place + 1}".lstrip("_") if not name or name in names[:place] else name
        for place, name in enumerate(names)
    ]


def _typed_rows(
    rows: Rows,
    kept: list[dict[int, Cells]],
    ends: dict[int, tuple[Ints, bool]],
    options: Options,
    doubts: list[str] | None,
) -> tuple[Any, Dialect | None]:
    """Some batches as a table. `ends` has each column of ids' nodes, and if they are text."""
    import pyarrow as pa

    from caronfox.io.table import types

    names = _unique(rows.names or [""] * len(rows.head))
    options = replace(options, delimiter=rows.dialect.delimiter if rows.dialect else None)
    columns, spellings = [], []
    for place, name in enumerate(names):
        parts = [batch.pop(place) for batch in kept]
        if rows.dialect:
            parts = [_labels.texts(p) if isinstance(p, np.ndarray) else p for p in parts]
        column, spelling = _column(parts or [[]]), Spelling()
        nodes, are_words = ends.get(place, (None, False))
        if nodes is not None and (are_words or not rows.dialect):
            column, spelling = types.without(column, nodes < 0)
        elif rows.dialect or place >= len(names) - rows.n_partitions:
            try:
                column, spelling = types.typed(column, options)
            except types.AmbiguousError as error:
                if doubts is None:
                    raise ReadError(f"column {shown(name)} {error}") from None
                doubts.append(f"column {shown(name)} {error}")
        columns.append(
            column.cast(pa.string())
            if column.type == pa.large_string() and column.nbytes < 2**31
            else column
        )
        spellings.append(spelling)
    return pa.table(columns, names), rows.dialect and replace(
        rows.dialect, spellings=tuple(spellings)
    )


def _with_declared(ids: Numbered, known: Nodes) -> tuple[Numbered, Any]:
    """The ids with every declared node among them, and a table of their attributes, or None."""
    import pyarrow as pa

    def keys(labels: list[str], sides: Array | None) -> list[tuple[str, int]]:
        return list(
            zip(labels, [0] * len(labels) if sides is None else sides.tolist(), strict=True)
        )

    names = _labels.texts(known.labels)
    places = {key: place for place, key in enumerate(keys(names, known.sides))}
    order = [places.pop(key) for key in keys(list(map(str, ids.labels.tolist())), ids.sides)]
    others = [names[place] for place in places.values()]
    order += places.values()
    numbers = _labels.integers(others)
    labels = _labels.chained(ids.labels, np.array(others, object) if numbers is None else numbers)
    sides = None if known.sides is None else known.sides[order]
    attributes, columns = known.attributes(), {}
    for name in dict.fromkeys(name for own in attributes for name in own):
        values = [own.get(name) for own in attributes]
        is_label = name in ("name", "label", "_nx_name") and list(map(text_of, values)) == names
        if not is_label and not (sides is not None and name in ("bipartite", "type")):
            columns[str(name)] = _column([in_arrow(values)]).take(order)
    return ids._replace(labels=labels, sides=sides), pa.table(columns) if columns else None


def _of_pairs(graph: Graph, ids: Numbered, node_rows: Any = None) -> Table:
    """The table of a source that has no columns."""
    import pyarrow as pa

    names, ends = headings.NAMES if ids.sides is None else headings.SIDE_NAMES, ids.ends()
    labels = _column([ids.labels.tolist() if ids.labels.dtype == object else ids.labels])
    rows = pa.table([_labels.take(labels, column) for column in ends.T], list(names))
    schema = Schema(list(names), rows.schema.types, (0, 1), graph.kind, named=False)
    return Table(rows, schema, None, graph, ends, ids.labels, ids.sides, node_rows)


def table_of(
    source: Any,
    reading: dict[str, Any],
    *,
    loops: bool,
    directed: Directions,
    most_rows: float = inf,
) -> Table:
    """`read_table`. With `most_rows`, it is a look at the first rows, which has `doubts`."""
    options = Options.of(**reading)
    if isinstance(source, Graph) or (isinstance(source, str | os.PathLike) and is_shards(source)):
        graph = as_graph(source, loops=loops or None, directed=directed, **reading)
        left, right = graph.edges[: int(min(most_rows, graph.n_edges))].T
        return _of_pairs(graph, Numbered(graph.labels, graph.sides, [left], [right]))
    found: list[Numbered] = []
    with _open(source, options) as (opened, name):
        if isinstance(opened, Source):
            graph = build(
                opened, name, loops=loops, directed=directed, rows=found, most_rows=most_rows
            )
            return _of_pairs(
                graph, *(_with_declared(found[0], opened.known) if opened.known else found)
            )
        edges = Edges(opened, options, keep=most_rows)
        graph = build(
            edges.source, name, loops=loops, directed=directed, rows=found, most_rows=most_rows
        )
        ids, ends = found[0], found[0].ends()
        words = [
            ids.labels.dtype == object and _labels.integers(own.tolist()) is None
            for own in (
                [ids.labels] * 2
                if ids.sides is None
                else [ids.labels[ids.sides == s] for s in (0, 1)]
            )
        ]
        nodes = dict(zip(edges.ends, zip(ends.T, words, strict=True), strict=True))
        doubts: list[str] = []
        rows, dialect = _typed_rows(
            opened, edges.kept, nodes, options, None if most_rows == inf else doubts
        )
    schema = Schema(
        rows.column_names, rows.schema.types, edges.ends, graph.kind, bool(opened.names)
    )
    return Table(rows, schema, dialect, graph, ends, ids.labels, ids.sides, doubts=doubts)


def read_table(
    source: Any, *, loops: bool = False, directed: bool | None = None, **reading: Any
) -> Table:
    """Every row and column of a source, with their types, and its graph as `twin` reads it.

    Args:
        source: Anything that `as_graph` takes.
        loops: Keep loops in the graph. They are always among the rows.
        directed: By default, directions are kept where they are declared, where the names of the
            ends say so, or where some pairs go both ways; but not if all pairs do.
        reading: The other options of `read_graph`.
    """
    return table_of(
        source, reading, loops=loops, directed=WHERE_TELLING if directed is None else directed
    )


def graph_to_twin(source: Any, *, directed: bool | None = None, **reading: Any) -> Graph:
    """The graph that `read_table` gives, without its rows."""
    return as_graph(source, directed=WHERE_TELLING if directed is None else directed, **reading)


def read_rows(source: Any, **reading: Any) -> tuple[Any, Dialect | None]:
    """A table that need have no ends, such as one of nodes, in Arrow; and how it is written."""
    options = Options.of(**reading)
    with _open(source, options, of_edges=False) as (rows, _):
        if not isinstance(rows, Rows):
            raise ReadError("it holds a graph, where a table of rows is needed")
        wanted = Wanted((0, 0), others=range(len(rows.head)))
        kept = [batch.columns for batch in rows.batches(wanted)]
        return _typed_rows(rows, kept, {}, options, None)
