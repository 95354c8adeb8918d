"""p-sampling: each side of a random split of the nodes follows the same model, at a smaller η."""

from typing import Any

import numpy as np

from caronfox._core import seeds, validate
from caronfox.errors import CaronFoxError
from caronfox.graph import Graph, induced, skeleton
from caronfox.io.adapters import as_graph

DEFAULT_SHARE = 0.05
LEAST_NODES = 200
"""By default a sample is to hold this many nodes, if that takes no more than p = 1/2."""


def p_for_share(graph: Graph, share: float) -> float:
    """The p at which a p-sample is expected to hold this share of the nodes.

    A node of degree d is in it with probability p (1 − (1 − p)^d), or p if it has a loop.
    """
    from scipy.optimize import brentq

    graph = skeleton(graph)
    looped = graph.edges[graph.edges[:, 0] == graph.edges[:, 1], 0]
    counts = np.bincount(np.delete(graph.degrees, looped))
    (degrees,) = counts.nonzero()

    def miss(p: float) -> float:
        lost = float(counts[degrees] @ (1 - p) ** degrees)
        return p * (1 - lost / graph.n_nodes) - share

    return float(brentq(miss, 0, 1))


def check_size(p: float | None, share: float | None) -> None:
    """Refuse a `p` and a `share` that name no split."""
    if p is not None and share is not None:
        raise CaronFoxError("give only one of p and share")
    for name, value in ("p", p), ("share", share):
        if value is not None:
            validate.share(name, value)


def choose_p(graph: Graph, p: float | None, share: float | None) -> float:
    """The p that the user's `p` or `share` stands for, or the default."""
    if not graph.n_edges:
        raise CaronFoxError("the graph has no edge")
    if p is not None:
        return float(p)
    if share is not None:
        return p_for_share(graph, float(share))
    wanted = min(0.5, max(DEFAULT_SHARE, LEAST_NODES / graph.n_nodes))
    return min(0.5, p_for_share(graph, wanted))


def split(
    graph: Any,
    *,
    p: float | None = None,
    share: float | None = None,
    two_mode: bool | None = None,
    directed: bool | None = None,
    seed: seeds.Seed = None,
) -> tuple[Graph, Graph]:
    """Put each node in `train` with probability p, and else in `test`. Returns (train, test).

    Edges between the two are dropped, as are the nodes that this leaves with none. Labels are
    kept. Each graph's `info["split"]` holds `p` and `seed`.

    Args:
        graph: A `Graph`, a path, or anything else that `as_graph` takes.
        p: The probability. By default `train` gets about 5% of the nodes or, if that is more,
            about 200 nodes, but p is at most 1/2.
        share: In place of `p`, the share of the nodes that `train` is expected to hold.
        two_mode: As for `as_graph`. Both parts keep their sides.
        directed: As for `as_graph`.
        seed: Fixes the split.
    """
    check_size(p, share)
    seed, graph = seeds.resolve(seed), as_graph(graph, two_mode=two_mode, directed=directed)
    p = choose_p(graph, p, share)
    chosen = seeds.generator(seed, "split").random(graph.n_nodes) < p
    train, test = induced(graph, chosen), induced(graph, ~chosen)
    train.info["split"], test.info["split"] = {"p": p, "seed": seed}, {"p": p, "seed": seed}
    return train, test
