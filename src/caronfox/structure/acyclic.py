"""The levels of a directed graph that has no cycle."""

import numpy as np

from caronfox._core.jit import kernel
from caronfox._core.sorting import sorted_pairs
from caronfox._core.types import Ints
from caronfox.structure.adjacency import Adjacency


@kernel
def _longest_paths(targets: Adjacency, waiting: Ints, queue: Ints, paths: Ints) -> bool:
    """Fill in the longest path to each node, and from it. False if there is a cycle (Kahn)."""
    queued = 0
    for v in range(len(waiting)):
        if not waiting[v]:
            queue[queued], queued = v, queued + 1
    for done in range(len(waiting)):
        if done == queued:
            return False
        v = queue[done]
        for target in targets.neighbours[targets.start[v] : targets.start[v + 1]]:
            paths[0, target] = max(paths[0, target], paths[0, v] + 1)
            waiting[target] -= 1
            if not waiting[target]:
                queue[queued], queued = target, queued + 1
    for v in queue[::-1]:
        for target in targets.neighbours[targets.start[v] : targets.start[v + 1]]:
            paths[1, v] = max(paths[1, v], paths[1, target] + 1)
    return True


def levels(arcs: Ints, n_nodes: int) -> Ints | None:
    """Each node's level, from 1, so that every arc goes up; or None if the arcs have a cycle.

    Nodes are ranked by how far along they are on the longest path through them. So all sources
    come first and all sinks last, which leaves a twin more freedom than most such orders.
    """
    sources, targets = sorted_pairs(arcs[:, 0], arcs[:, 1])
    start = np.concatenate([[0], np.cumsum(np.bincount(sources, minlength=n_nodes))])
    waiting, paths = np.bincount(targets, minlength=n_nodes), np.zeros((2, n_nodes), np.int64)
    if not _longest_paths(Adjacency(start, targets), waiting, np.empty_like(waiting), paths):
        return None
    along = paths[0] / np.maximum(paths.sum(axis=0), 1)
    return np.unique(along, return_inverse=True)[1].astype(np.int32) + 1
