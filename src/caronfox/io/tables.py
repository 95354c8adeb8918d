"""`read_table`: all the rows and columns of a source, beside its graph."""

import os
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from caronfox._core.types import Array, Ints
from caronfox.errors import CaronFoxWarning, ReadError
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
    """

    rows: Any
    schema: Schema
    dialect: Dialect | None
    graph: Graph
    ends: Ints
    labels: Array
    sides: Array | None
    node_rows: Any = None


def _open(
    source: Any, options: Options, *, of_edges: bool = True
) -> AbstractContextManager[tuple[Rows | Source, str]]:
    if isinstance(source, str | os.PathLike):
        return open_path(source, options, of_edges=of_edges)
    return open_object(source, options)


def _is_built(source: Any) -> bool:
    return isinstance(source, Graph) or is_shards(source)


def _column(parts: list[Cells], *, as_text: bool = False) -> Any:
    """The parts of a column as one. Those of Parquet files may differ in type."""
    import pyarrow as pa

    def table(part: Cells) -> Any:
        array = _labels.packed(part).view(pa.large_string()) if isinstance(part, list) else part
        array = decoded(in_arrow(array) if isinstance(part, np.ndarray) else array)
        return pa.table([array.cast(pa.large_string()) if as_text else array], [""])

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
    strict: bool = True,
) -> tuple[Any, Dialect | None]:
    """Some batches as a table. `ends` has each column of ids' nodes, and if they are text.

    A column that can be read in two ways is refused if `strict`, and else left as text.
    """
    import pyarrow as pa

    from caronfox.io.table import types

    names = _unique(rows.names or [""] * len(rows.head))
    options = replace(options, delimiter=rows.dialect.delimiter if rows.dialect else None)
    columns, spellings = [], []
    for place, name in enumerate(names):
        parts = [batch.pop(place) for batch in kept]
        column, spelling, doubt = (
            _column(parts or [[]], as_text=bool(rows.dialect)),
            Spelling(),
            None,
        )
        nodes, are_words = ends.get(place, (None, False))
        if nodes is not None and (are_words or not rows.dialect):
            column, spelling = types.without(column, nodes < 0)
        elif rows.dialect or place >= len(names) - rows.n_partitions:
            try:
                column, spelling = types.typed(column, options)
                doubt = types.doubt(name, column) if nodes is None else None
            except types.AmbiguousError as error:
                if strict:
                    raise ReadError(f"column {shown(name)} {error}") from None
                doubt = str(error)
        if doubt:
            warnings.warn(f"column {shown(name)} {doubt}", CaronFoxWarning, stacklevel=2)
        if column.type == pa.large_string() and column.nbytes < 2**31:
            column = column.cast(pa.string())
        is_coded = nodes is None and any(isinstance(part, pa.DictionaryArray) for part in parts)
        columns.append(column.dictionary_encode() if is_coded else column)
        spellings.append(spelling)
    dialect = rows.dialect and replace(rows.dialect, spellings=tuple(spellings))
    return pa.table(columns, names), dialect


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


def _of_rows(
    rows: Rows, edges: Edges, graph: Graph, ids: Numbered, options: Options, *, strict: bool
) -> Table:
    """The table of the rows that `edges` has kept."""
    ends = ids.ends()
    sides = [ids.labels] * 2 if ids.sides is None else [ids.labels[ids.sides == s] for s in (0, 1)]
    words = [own.dtype == object and _labels.integers(own.tolist()) is None for own in sides]
    nodes = dict(zip(edges.ends, zip(ends.T, words, strict=True), strict=True))
    table, dialect = _typed_rows(rows, edges.kept, nodes, options, strict)
    schema = Schema(
        table.column_names, table.schema.types, edges.ends, graph.kind, bool(rows.names)
    )
    return Table(table, schema, dialect, graph, ends, ids.labels, ids.sides)


def glance(
    source: Any,
    most_rows: int,
    *,
    loops: bool = False,
    directed: bool | None = None,
    **reading: Any,
) -> tuple[Graph, Table | None]:
    """The whole graph, as `as_graph` gives it, and the first rows if they are more than pairs."""
    if _is_built(source):
        return as_graph(source, loops=loops or None, directed=directed, **reading), None
    options, found = Options.of(**reading), list[Numbered]()
    with _open(source, options) as (opened, name):
        if isinstance(opened, Source) or len(opened.head) <= 2:
            pairs = opened if isinstance(opened, Source) else Edges(opened, options).source
            return build(pairs, name, loops=loops, directed=directed), None
        edges = Edges(opened, options, keep=most_rows)
        graph = build(
            edges.source, name, loops=loops, directed=directed, rows=found, most_rows=most_rows
        )
        return graph, _of_rows(opened, edges, graph, found[0], options, strict=False)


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
    if _is_built(source):
        graph = graph_to_twin(source, loops=loops or None, directed=directed, **reading)
        left, right = graph.edges.T
        return _of_pairs(graph, Numbered(graph.labels, graph.sides, [left], [right]))
    options, found = Options.of(**reading), list[Numbered]()
    kept: Directions = WHERE_TELLING if directed is None else directed
    with _open(source, options) as (opened, name):
        if isinstance(opened, Rows):
            edges = Edges(opened, options, keep=inf)
            graph = build(edges.source, name, loops=loops, directed=kept, rows=found)
            return _of_rows(opened, edges, graph, found[0], options, strict=True)
        graph = build(opened, name, loops=loops, directed=kept, rows=found)
    return _of_pairs(graph, *(_with_declared(found[0], opened.known) if opened.known else found))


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
        return _typed_rows(rows, kept, {}, options)
