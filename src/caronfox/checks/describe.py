"""`describe`: a graph's counts and structure, and the columns of its table."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from caronfox._core.progress import Report, silent
from caronfox._core.types import Array, StrPath
from caronfox.graph import Graph, reciprocity
from caronfox.io.adapters import as_graph
from caronfox.io.parts import is_shards
from caronfox.io.source.options import Options
from caronfox.io.tables import Table, glance

TYPED_ROWS = 1_000_000
"""The columns are judged by this many of the first rows, so that any table can be described."""
_TYPE_WORDS = {
    "int|uint": "integer",
    "float|double|halffloat|decimal": "number",
    "string|large_string": "text",
    "dictionary": "category",
    "bool": "true or false",
    "date": "date",
    "timestamp": "date and time",
}
_SET_ASIDE = "self_loops_dropped", "duplicates_merged", "isolated_dropped"
_CHUNK = 2**20  # Degrees are counted this many at a time, in a table no longer than this.
_SEED = 0  # A description is a fact about the graph, so its estimates always repeat.


def _structure(graph: Graph) -> dict[str, Any]:
    from caronfox.structure.statistics import measure_structure

    found = measure_structure(graph, seed=_SEED)
    values = {name: None if math.isnan(value) else value for name, value in found.values.items()}
    return {**values, "estimated": found.estimated}


def _counts(degrees: Sequence[Array], isolated: int = 0) -> dict[str, int]:
    """How many nodes have each sum of these degrees, less the isolated ones."""
    counts = Counter({0: -isolated})
    for start in range(0, len(degrees[0]), _CHUNK):
        part = np.array([own[start : start + _CHUNK] for own in degrees], np.int64).sum(axis=0)
        counts.update(part[part >= _CHUNK].tolist())
        low = np.bincount(part[part < _CHUNK])
        found = np.flatnonzero(low)
        counts.update(dict(zip(found.tolist(), low[found].tolist(), strict=True)))
    return {str(degree): counts[degree] for degree in sorted(+counts)}


def _degrees(degrees: Sequence[Array], isolated: int = 0) -> dict[str, Any]:
    """The size and degrees of a graph, from its nodes' degrees, or from those out and those in."""
    counts = _counts(degrees, isolated)
    found = {
        "nodes": sum(counts.values()),
        "edges": sum(int(degree) * nodes for degree, nodes in counts.items()) // 2,
        "max_degree": max(map(int, counts), default=0),
        "degree_counts": counts,
    }
    for way, own in zip(("out", "in"), degrees, strict=True) if len(degrees) == 2 else ():
        found[f"max_{way}_degree"] = int(own.max(initial=0))
        found[f"{way}_degree_counts"] = _counts([own], isolated)
    return found


def streamed(
    folder: StrPath,
    report: Report = silent,
    *,
    loops: bool = False,
    directed: bool | None = None,
    **reading: Any,
) -> dict[str, Any] | None:
    """What `describe` gives for a folder of shards, if its graph need not be held in memory."""
    from caronfox.io.shards.read import tally

    counted = tally(folder, Options.of(**reading), loops=loops, directed=directed, report=report)
    if counted is None:
        return None
    manifest, degrees = counted.manifest, list(counted.degrees)
    isolated = _counts(degrees).get("0", 0)
    found = _degrees(degrees, isolated)
    repeats = (manifest.rows or manifest.edges) - counted.loops_dropped - found["edges"]
    found["bipartite"] = manifest.sides is not None
    found |= zip(_SET_ASIDE, (counted.loops_dropped, repeats, isolated), strict=True)
    if len(degrees) == 2:
        found |= {"directed": True, "reciprocity": 2 * counted.returns / found["edges"]}
    return found


def _columns(table: Table) -> list[dict[str, Any]]:
    from caronfox.twins.columns.real import treatments_of

    treatments = treatments_of(table)
    ends = ("side 0", "side 1") if table.sides is not None else ("source", "target")
    roles, found = dict(zip(table.schema.ends, ends, strict=True)), []
    for place, name in enumerate(table.schema.names):
        values = table.rows[place].drop_null()
        kind = str(values.type)
        words = (word for start, word in _TYPE_WORDS.items() if re.match(start, kind))
        found.append(
            {
                "name": name,
                "type": next(words, kind),
                "end": roles.get(place),
                "treatment": treatments[name],
                "example": str(values[0].as_py()) if len(values) else None,
            }
        )
    return found


def description(graph: Graph, table: Table | None, *, structure: bool) -> dict[str, Any]:
    """What `describe` gives for a graph that has been read, and the first rows of its table."""
    degrees = [graph.out_degrees, graph.in_degrees] if graph.directed else [graph.degrees]
    return {
        **_degrees(degrees),
        "bipartite": graph.sides is not None,
        **{key: graph.info.get(key, 0) for key in _SET_ASIDE},
        **{key: graph.info[key] for key in ["missing_dropped"] if key in graph.info},
        **({"directed": True, "reciprocity": reciprocity(graph)} if graph.directed else {}),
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
        schema: Also list the columns of a table that has more than its two ends.
        directed: As in `as_graph`. Degrees are then in plus out.
        reading: The other options of `as_graph`.

    Returns:
        `nodes`, `edges`, `max_degree`, `degree_counts` (degree as text → nodes), `bipartite`,
        `self_loops_dropped`, `duplicates_merged`, `isolated_dropped`, and `missing_dropped` if rows
        lack an id. `structure` has each measure by name, None where it is undefined, and the names
        of those that are `estimated`. `schema` has each column's `name`, `type`, `end`, `example`
        and `treatment`. A directed graph adds `directed`, `reciprocity`, and in- and out-degrees.
    """
    if (
        is_shards(graph)
        and not structure
        and (counts := streamed(graph, directed=directed, **reading))
    ):
        return counts
    if schema:
        found = glance(graph, TYPED_ROWS, directed=directed, **reading)
        return description(*found, structure=structure)
    return description(as_graph(graph, directed=directed, **reading), None, structure=structure)
