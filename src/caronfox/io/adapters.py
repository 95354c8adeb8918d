"""`as_graph`: a `Graph` from whatever the user has."""

import os
from typing import Any

import numpy as np

from caronfox.graph import Graph
from caronfox.io.build import Source, build
from caronfox.io.read import read_graph


def as_graph(obj: Any, *, loops: bool | None = None) -> Graph:
    """A `Graph` from a graph, a path or an (E, 2) array."""
    if isinstance(obj, Graph):
        return obj
    if isinstance(obj, str | os.PathLike):
        return read_graph(obj, loops=bool(loops))
    pairs = np.asarray(obj)
    return build(Source([(pairs[:, 0], pairs[:, 1])], ["array"]), "array", loops=bool(loops))
