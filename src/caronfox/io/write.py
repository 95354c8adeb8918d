"""`write_graph`."""

import json

import numpy as np

from caronfox._types import Ints, StrPath
from caronfox.graph import Graph
from caronfox.io import kernels
from caronfox.io.atomic import atomic_path, check_output


def edge_bytes(edges: Ints, delimiter: str = " ") -> bytes:
    """(E, 2) integers as text, one edge to a line."""
    out = np.empty(len(edges) * kernels.LONGEST_LINE, np.uint8)
    size = kernels.format_pairs(edges.astype(np.int64).ravel(), ord(delimiter), out)
    return out[:size].tobytes()


def check_graph_output(path: StrPath, *inputs: object, format: str | None = None) -> None:
    """Refuse, before the work starts, an output that `write_graph` could not write."""
    check_output(path, *inputs)


def write_graph(graph: Graph, path: StrPath, *, format: str | None = None) -> None:
    """Write a graph."""
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        for key, value in graph.info.get("generator", {}).items():
            file.write(f"# {key}: {json.dumps(value)}\n".encode())
        labels = graph.labels
        for start in range(0, graph.n_edges, 2**16):
            file.write(edge_bytes(labels[graph.edges[start : start + 2**16]]))
