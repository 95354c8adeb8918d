"""`describe`: a graph's counts and structure, and the columns of its table."""

import math
import re
from typing import Any

import numpy as np

from caronfox._core.types import Ints
from caronfox.graph import Graph, reciprocity
from caronfox.io.adapters import as_graph
from caronfox.io.parts import is_shards
from caronfox.io.source.options import Options
from caronfox.io.tables import Table, glance

TYPED_ROWS = 100_000
"""The columns are judged by this many of the first rows, so that any table can be described."""
_TYPE_WORDS = {
    "int|uint": "integer",
    "float|double|halffloat|decimal": "number",
    "string|large_string": "text",
    "bool": "true or false",
    "date": "date",
    "timestamp": "date and time",
}
_SEED = 0  # A description is a fact about the graph, so its estimates always repeat.


def _structure(graph: Graph) -> dict[str, Any]:
    from caronfox.structure.statistics import measure_structure

    found = measure_structure(graph, seed=_SEED)
    values = {name: None if math.isnan(value) else value for name, value in found.values.items()}
    return {**values, "estimated": found.estimated}


def _counts(degrees: Ints) -> dict[str, int]:
    counts = np.bincount(degrees)
    return {str(degree): int(counts[degree]) for degree in np.flatnonzero(counts)}


def _directions(graph: Graph) -> dict[str, Any]:
    return {
        "directed": True,
        "reciprocity": reciprocity(graph),
        "max_in_degree": int(graph.in_degrees.max(initial=0)),
        "max_out_degree": int(graph.out_degrees.max(initial=0)),
        "in_degree_counts": _counts(graph.in_degrees),
        "out_degree_counts": _counts(graph.out_degrees),
    }


def _columns(table: Table) -> list[dict[str, Any]]:
    ends = ("side 0", "side 1") if table.sides is not None else ("source", "target")
    roles, found = dict(zip(table.schema.ends, ends, strict=True)), []
    for place, name in enumerate(table.schema.names):
        kind, values = str(table.schema.types[place]), table.rows[place].drop_null()
        words = (word for start, word in _TYPE_WORDS.items() if re.match(start, kind))
        found.append(
            {
                "name": name,
                "type": next(words, kind),
                "end": roles.get(place),
                "treatment": "id",
                "example": str(values[0].as_py()) if len(values) else None,
            }
        )
    return found


def description(graph: Graph, table: Table | None, *, structure: bool) -> dict[str, Any]:
    """What `describe` gives for a graph that has been read, and the first rows of its table."""
    set_aside = ("self_loops_dropped", "duplicates_merged", "isolated_dropped")
    return {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "max_degree": int(graph.degrees.max(initial=0)),
        "degree_counts": _counts(graph.degrees),
        "bipartite": graph.sides is not None,
        **{key: graph.info.get(key, 0) for key in set_aside},
        **{key: graph.info[key] for key in ["missing_dropped"] if key in graph.info},
        **(_directions(graph) if graph.directed else {}),
        **({"structure": _structure(graph)} if structure else {}),
        **({"schema": _columns(table)} if table else {}),
    }


def describe(
    graph: Any,
    *,
    structure: bool = False,
    schema: bool = False,
    directed: bool | None = None,
    **reading: Any,
) -> dict[str, Any]:
    """The size and degrees of a graph, and what was set aside on reading it, as JSON values.

    Args:
        graph: Anything that `as_graph` takes. A folder of shards is streamed, in 4 bytes a node,
            or 8 if it is directed.
        structure: Also measure triangles, mixing, communities, pieces, cores and distances. A
            folder of shards must then fit in memory.
        schema: Also list the columns of a table that has a header, or more than two.
        directed: As in `as_graph`. Degrees are then in plus out.
        reading: The other options of `as_graph`.

    Returns:
        `nodes`, `edges`, `max_degree`, `degree_counts` (degree as text → nodes), `bipartite`,
        `self_loops_dropped`, `duplicates_merged`, `isolated_dropped`, and `missing_dropped` if rows
        lack an id. `structure` has each measure by name, None where it is undefined, and the names
        of those that are `estimated`. `schema` has each column's `name`, `type`, `end`, `example`
        and `treatment`. A directed graph adds `directed`, `reciprocity`, and in- and out-degrees.
    """
    if is_shards(graph) and not (structure or directed or reading):
        from caronfox.io.shards.read import describe_folder

        return describe_folder(graph, Options())
    if schema:
        found = glance(graph, TYPED_ROWS, directed=directed, **reading)
        return description(*found, structure=structure)
    return description(as_graph(graph, directed=directed, **reading), None, structure=structure)
