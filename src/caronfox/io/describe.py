"""`describe`: a graph's counts, and its structure."""

import math
from typing import Any

import numpy as np

from caronfox._core.types import Ints
from caronfox.graph import Graph, reciprocity
from caronfox.io.adapters import as_graph
from caronfox.io.parts import is_shards
from caronfox.io.source.options import Options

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


def describe(
    graph: Any, *, structure: bool = False, directed: bool | None = None
) -> dict[str, Any]:
    """The size and degrees of a graph, and what was set aside on reading it, as JSON values.

    Args:
        graph: Anything that `as_graph` takes. A folder of shards is streamed, in 4 bytes a node.
        structure: Also measure triangles, mixing, communities, pieces, cores and distances. A
            folder of shards must then fit in memory.
        directed: As in `as_graph`. Degrees are then in plus out, and a folder is read whole.

    Returns:
        `nodes`, `edges`, `max_degree`, `degree_counts` (degree as text → nodes), `bipartite`,
        `self_loops_dropped`, `duplicates_merged` and `isolated_dropped`. `structure` has each
        measure by name, None where it is undefined, and the names of those that are `estimated`.
        A directed graph adds `directed`, `reciprocity`, and its in- and out-degrees.
    """
    if is_shards(graph) and not (structure or directed):
        from caronfox.io.shards.read import describe_folder

        return describe_folder(graph, Options())
    graph = as_graph(graph, directed=directed)
    set_aside = ("self_loops_dropped", "duplicates_merged", "isolated_dropped")
    return {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "max_degree": int(graph.degrees.max(initial=0)),
        "degree_counts": _counts(graph.degrees),
        "bipartite": graph.sides is not None,
        **{key: graph.info.get(key, 0) for key in set_aside},
        **(_directions(graph) if graph.directed else {}),
        **({"structure": _structure(graph)} if structure else {}),
    }
