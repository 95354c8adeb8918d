"""Preferential attachment: the paper's baseline, which is not exchangeable."""

import numpy as np

from caronfox._core import memory, seeds, validate
from caronfox._core.jit import kernel
from caronfox._core.random import uniform
from caronfox._core.types import Array, Ints
from caronfox._version import __version__
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph, index_type


@kernel
def _attach(rng: Array, m: int, chosen_by: Ints, ends: Ints) -> None:
    """A uniform pick among the earlier ends of edges is a node in proportion to its degree."""
    for leaf in range(m):
        ends[2 * leaf], ends[2 * leaf + 1] = 0, leaf + 1
    filled = 2 * m
    for node in range(m + 1, len(chosen_by)):
        earlier = filled
        while filled < earlier + 2 * m:
            target = ends[np.int64(uniform(rng) * earlier)]
            if m > 1:
                if chosen_by[target] == node:
                    continue
                chosen_by[target] = node
            ends[filled], ends[filled + 1] = target, node
            filled += 2


def barabasi_albert(nodes: int, m: int, *, seed: seeds.Seed = None) -> Graph:
    """Draw a Barabási-Albert graph, which has m (`nodes` − m) edges.

    It starts as a star of m edges. Each later node links to m different earlier ones, picked in
    proportion to their degrees. The share of degree k ≥ m tends to 2m(m+1) / (k(k+1)(k+2)).

    Args:
        nodes: The number of nodes, which are numbered as they arrive.
        m: The number of edges that each new node brings.
        seed: Fixes the graph. It is recorded in `graph.info`.
    """
    nodes, m = validate.count("nodes", nodes, least=2), validate.count("m", m)
    if m >= nodes:
        raise CaronFoxError(f"m must be below the number of nodes, {nodes:,}, not {m:,}")
    seed, dtype, edges = seeds.resolve(seed), index_type(nodes), float(m) * (nodes - m)
    size = np.dtype(dtype).itemsize * (2 * edges + nodes)
    memory.require(size, f"a graph of {edges:.3g} edges", "lower nodes or m")
    ends = np.empty(2 * m * (nodes - m), dtype)
    _attach(seeds.stream(seed, "attachment"), m, np.zeros(nodes, dtype), ends)
    record = {"model": "barabasi-albert", "m": m, "seed": seed, "version": __version__}
    return Graph(ends, nodes, info={"generator": record})
