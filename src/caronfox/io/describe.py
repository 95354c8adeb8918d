"""`describe`: a graph's counts."""

from typing import Any

import numpy as np

from caronfox.io.adapters import as_graph
from caronfox.io.shards.folder import is_folder
from caronfox.io.source.options import Options


def describe(graph: Any) -> dict[str, Any]:
    """The size and degrees of a graph, and what was set aside on reading it, as JSON values.

    Args:
        graph: Anything that `as_graph` takes. A folder of shards is streamed, in 4 bytes a node.

    Returns:
        `nodes`, `edges`, `max_degree`, `degree_counts` (degree as text → nodes), `bipartite`,
        `self_loops_dropped`, `duplicates_merged` and `isolated_dropped`.
    """
    if is_folder(graph):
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
    }
