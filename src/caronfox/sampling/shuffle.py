"""A random order of ids that needs no table, so that any worker can apply it to any of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from caronfox._core import seeds
from caronfox._core.jit import kernel
from caronfox._core.order import places_in
from caronfox._core.types import Array, Ints
from caronfox.graph import Graph, node_arrays

_ROUNDS = 4  # Each adds a key, multiplies by an odd number, and folds the high bits into the low.


@kernel
def _permute(ids: Ints, first: int, count: int, keys: Array) -> None:
    width = 1
    while 1 << width < count:
        width += 1
    mask, fold = np.uint64((1 << width) - 1), np.uint64((width + 1) // 2)
    for i in range(len(ids)):
        if not first <= ids[i] < first + count:
            continue
        x = np.uint64(ids[i] - first)
        while True:  # Every step is one-to-one on `width` bits, so this walk comes back in range.
            for step in range(_ROUNDS):
                x = (x + keys[step, 0]) * (keys[step, 1] | np.uint64(1)) & mask
                x ^= x >> fold
            if x < np.uint64(count):
                break
        ids[i] = first + np.int64(x)


def shuffle_ids(ids: Ints, side_sizes: Sequence[int], seed: int) -> Ints:
    """Permute a contiguous array of ids in place, each within its side, and return it."""
    rng, first = seeds.generator(seed, "shuffled ids"), 0
    for count in side_sizes:
        keys = rng.integers(2**64, size=(_ROUNDS, 2), dtype=np.uint64)
        _permute(ids.ravel(order="K"), first, count, keys)
        first += count
    return ids


def shuffled(graph: Graph, seed: int) -> Graph:
    """A generated graph, whose side 0 has the lower ids, with its ids permuted."""
    sizes = [graph.n_nodes] if graph.sides is None else np.bincount(graph.sides).tolist()
    new = shuffle_ids(np.arange(graph.n_nodes, dtype=graph.edges.dtype), sizes, seed)
    old = places_in(new, new.dtype)
    arrays: dict[str, Any] = {name: values[old] for name, values in node_arrays(graph).items()}
    del arrays["labels"]
    return Graph(
        new[graph.edges],
        graph.n_nodes,
        directed=graph.directed,
        loops=graph.loops,
        info=graph.info,
        **arrays,
    )
