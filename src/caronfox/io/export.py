"""A `Graph` as another library's graph. `Graph`'s methods of the same names call these."""

from importlib import import_module
from typing import Any

import numpy as np

from caronfox.errors import CaronFoxError
from caronfox.graph import Graph


class MissingLibraryError(CaronFoxError, ImportError):
    """An optional library is not installed."""


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise MissingLibraryError(f"{name} is not installed; run `pip install {name}`") from error


def to_networkx(graph: Graph) -> Any:
    """See `Graph.to_networkx`."""
    result = _library("networkx").Graph()
    nodes = graph.labels.tolist()
    if graph.sides is None:
        result.add_nodes_from(nodes)
    else:
        sides = graph.sides.tolist()
        if len(set(nodes)) < len(nodes):
            nodes = list(zip(sides, nodes, strict=True))
        result.add_nodes_from((n, {"bipartite": s}) for n, s in zip(nodes, sides, strict=True))
    left, right = (map(nodes.__getitem__, ends.tolist()) for ends in graph.edges.T)
    result.add_edges_from(zip(left, right, strict=True))
    return result


def to_igraph(graph: Graph) -> Any:
    """See `Graph.to_igraph`."""
    # igraph takes an iterator faster than an array, of which it first makes a list of lists.
    ends = iter(graph.edges.ravel().data)
    result = _library("igraph").Graph(n=graph.n_nodes, edges=zip(ends, ends, strict=False))
    labels = graph.labels
    if not np.array_equal(labels, np.arange(graph.n_nodes)):
        result.vs["name"] = list(map(str, labels.tolist()))
    if graph.sides is not None:
        result.vs["type"] = graph.sides.astype(bool).tolist()
    return result


def to_scipy(graph: Graph) -> Any:
    """See `Graph.to_scipy`."""
    from scipy.sparse import csr_array

    left, right = graph.edges.T
    mirrored = left != right
    ends = np.concatenate([left, right[mirrored]]), np.concatenate([right, left[mirrored]])
    return csr_array((np.ones(len(ends[0])), ends), shape=(graph.n_nodes, graph.n_nodes))
