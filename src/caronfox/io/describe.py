"""`describe`: a graph's counts, and its structure."""

import math
from typing import Any

import numpy as np

from caronfox.graph import Graph
from caronfox.io.adapters import as_graph
from caronfox.io.shards.folder import is_folder
from caronfox.io.source.options import Options

_SEED = 0  # A description is a fact about the graph, so its estimates always repeat.


def _structure(graph: Graph) -> dict[str, Any]:
    from caronfox.structure.statistics import measure_structure

    found = measure_structure(graph, seed=_SEED)
    values = {name: None if math.isnan(value) else value for name, value in found.values.items()}
    return {**values, "estimated": found.estimated}


def describe(graph: Any, *, structure: bool = False) -> dict[str, Any]:
    """The size and degrees of a graph, and what was set aside on reading it, as JSON values.

    Args:
        graph: Anything that `as_graph` takes. A folder of shards is streamed, in 4 bytes a node.
        structure: Also measure triangles, mixing, communities, pieces, cores and distances. A
            folder of shards must then fit in memory.

    Returns:
        `nodes`, `edges`, `max_degree`, `degree_counts` (degree as text → nodes), `bipartite`,
        `self_loops_dropped`, `duplicates_merged` and `isolated_dropped`. `structure` has each
        measure by name, None where it is undefined, and the names of those that are `estimated`.
    """
    if is_folder(graph) and not structure:
        from caronfox.io.shards.read import describe_folder

        return describe_folder(graph, Options())
    graph = as_graph(graph)
    counts = np.bincount(graph.degrees, minlength=1)
    set_aside = ("self_loops_dropped", "duplicates_merged", "isolated_dropped")
    return {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "max_degree": len(counts) - 1,
        "degree_counts": {str(degree): int(counts[degree]) for degree in np.flatnonzero(counts)},
        "bipartite": graph.sides is not None,
        **{key: graph.info.get(key, 0) for key in set_aside},
        **({"structure": _structure(graph)} if structure else {}),
    }
