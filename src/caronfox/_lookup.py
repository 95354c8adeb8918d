"""From labels to node indices."""

from typing import Any

import numpy as np

from caronfox._core.types import Ints
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph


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
        if side is None and (twice := flat[pd.Index(flat).isin(index[shared])]).size:
            raise CaronFoxError(f"both sides of the graph have a node {str(twice[0])!r}")
        nodes = nodes[~shared | (graph.sides == side)]
        index = index[nodes]
    found = index.get_indexer(pd.Index(flat, dtype=flat.dtype))
    if (found < 0).any():
        raise CaronFoxError(f"the graph has no node {str(flat[found.argmin()])!r}")
    return nodes[found].reshape(wanted.shape)  # type: ignore[no-any-return]
