"""From copies to a graph in memory."""

import numpy as np

from caronfox._core.progress import Report
from caronfox._core.types import Array, Ints
from caronfox._core.workers import Workers
from caronfox.graph import Graph
from caronfox.structure.forest import span
from caronfox.twins.wiring.copies import Copies, Copy

_TASK_EDGES = 2**16  # Small copies are wired several to a task, about this many edges at a time.


def lots(copies: Copies, edges: float) -> list[range]:
    """The copies, in runs of about this many edges."""
    step = max(1, int(edges / copies.profile.n_edges))
    return [range(start, min(start + step, copies.count)) for start in range(0, copies.count, step)]


def _with_communities(copies: Copies, number: int) -> Copy:
    """A copy that holds each node's planted community in place of its kind."""
    kinds, copy = copies.profile.kinds, copies.copy(number)
    community = kinds.community[copy.kind] + number * np.int64(kinds.community.max() + 1)
    return copy._replace(kind=np.where(kinds.giant[copy.kind], community, -1))


def _wire(copies: Copies, lot: range) -> list[Copy]:
    return [_with_communities(copies, number) for number in lot]


def _numbered(community: Ints, edges: Ints) -> Array:
    """Communities from 0 on, with one for each piece of the nodes that have −1."""
    if (outside := community < 0).any():
        piece, _ = span(edges[outside[edges[:, 0]] & outside[edges[:, 1]]], len(community))
        community[outside] = community.max() + 1 + piece[outside]
    used = np.zeros(community.max() + 1, bool)
    used[community] = True
    return (np.cumsum(used, dtype=edges.dtype) - 1)[community]


def assemble(copies: Copies, pool: Workers, report: Report, *, communities: bool) -> Graph:
    """The twin, with its planted `communities` if they are wanted."""
    tasks, parts = lots(copies, _TASK_EDGES), []
    community = np.empty(copies.n_nodes, np.int64)
    for done, lot in enumerate(pool.map(_wire, copies, tasks), 1):
        report("wiring", done, len(tasks))
        for edges, ids, own in lot:
            parts.append(edges)
            community[ids] = own
    edges, profile = np.concatenate(parts), copies.profile
    del parts
    return Graph(
        edges,
        copies.n_nodes,
        directed=profile.directed,
        sides=np.repeat(np.arange(2, dtype=np.int8), copies.side_sizes)
        if profile.two_mode
        else None,
        communities=_numbered(community, edges) if communities else None,
    )
