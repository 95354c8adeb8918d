"""From a plan to a graph in memory."""

import numpy as np

from caronfox._core.progress import Report
from caronfox._core.types import Array, Ints
from caronfox._core.workers import Workers
from caronfox.graph import Graph
from caronfox.structure.forest import span
from caronfox.twins.growth.plan import Plan

_TASK_PAIRS = 2**16  # Small parts are made several to a task, about this many pairs at a time.


def edges_of(plan: Plan, lot: range) -> Ints:
    """The edges of some parts."""
    return np.concatenate([plan.edges(number) for number in lot])


def planted_communities(plan: Plan, edges: Ints) -> Array:
    """Each node's community, from 0 on. Every piece outside the giant is one."""
    kinds, community = plan.profile.kinds, np.empty(plan.n_nodes, np.int64)
    in_model, in_giant = map(plan.profile.of_nodes, (kinds.community, kinds.giant))
    for ids, model, copy in map(plan.node_part, range(plan.n_node_parts)):
        first = copy * np.int64(kinds.community.max() + 1)
        community[ids] = np.where(in_giant[model], first + in_model[model], -1)
    if (outside := community < 0).any():
        piece, _ = span(edges[outside[edges[:, 0]] & outside[edges[:, 1]]], len(community))
        community[outside] = community.max() + 1 + piece[outside]
    used = np.zeros(community.max() + 1, bool)
    used[community] = True
    return (np.cumsum(used, dtype=edges.dtype) - 1)[community]


def assemble(plan: Plan, pool: Workers, report: Report, *, communities: bool) -> Graph:
    """The twin, with its planted `communities` if they are wanted."""
    lots, parts = plan.lots(_TASK_PAIRS), []
    for done, part in enumerate(pool.map(edges_of, plan, lots), 1):
        report("wiring", done, len(lots))
        parts.append(part)
    edges = np.concatenate(parts)
    del parts
    sides = np.arange(len(plan.side_sizes), dtype=np.int8)
    return Graph(
        edges,
        plan.n_nodes,
        directed=plan.profile.directed,
        sides=np.repeat(sides, plan.side_sizes) if plan.profile.two_mode else None,
        communities=planted_communities(plan, edges) if communities else None,
    )
