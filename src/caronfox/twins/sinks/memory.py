"""From a plan to a graph in memory."""

import numpy as np

from caronfox._core.progress import Report
from caronfox._core.types import Ints
from caronfox._core.workers import Workers
from caronfox.graph import Graph, index_type
from caronfox.twins.growth.plan import Plan

_TASK_PAIRS = 2**16  # Small parts are made several to a task, about this many pairs at a time.


def edges_of(plan: Plan, lot: range) -> Ints:
    """The edges of some parts."""
    parts = [plan.edges(number) for number in lot]
    return np.concatenate(parts) if len(parts) > 1 else parts[0]


def _communities_of(plan: Plan, number: int) -> tuple[Ints, Ints, Ints]:
    """The ids of a part of the nodes, the community of each, and the distinct communities."""
    (ids, model, copy), profile = plan.node_part(number), plan.profile
    community = profile.kinds.community.astype(ids.dtype)
    first, of_ids = copy * (community.max() + 1), community.take(profile.nodes.kind.take(model))
    return ids, first + of_ids, first + np.flatnonzero(np.bincount(of_ids))


def planted_communities(plan: Plan, pool: Workers) -> Ints:
    """Each node's community, from 0 on."""
    community, found = np.empty(plan.n_nodes, index_type(plan.n_nodes)), []
    for ids, of_ids, distinct in pool.map(_communities_of, plan, range(plan.n_node_parts)):
        community.put(ids, of_ids)
        found.append(distinct)
    used = np.bincount(np.concatenate(found)) > 0  # A sample or a region may have no node of some.
    return community if used.all() else (np.cumsum(used, dtype=community.dtype) - 1)[community]


def assemble(plan: Plan, pool: Workers, report: Report, *, communities: bool) -> Graph:
    """The twin, with its planted `communities` if they are wanted."""
    lots, count = plan.lots(_TASK_PAIRS), 0
    room = plan.n_parts * plan.part_pairs * (1 + plan.profile.directed)
    edges = np.empty((room, 2), index_type(plan.n_nodes))  # Pages that stay unused take no memory.
    for done, part in enumerate(pool.map(edges_of, plan, lots), 1):
        report("wiring", done, len(lots))
        if count + len(part) > len(edges):
            edges.resize((count + len(part), 2), refcheck=False)
        edges[count : count + len(part)] = part
        count += len(part)
    edges.resize((count, 2), refcheck=False)
    sides = np.arange(len(plan.side_sizes), dtype=np.int8)
    return Graph(
        edges,
        plan.n_nodes,
        directed=plan.profile.directed,
        sides=np.repeat(sides, plan.side_sizes) if plan.profile.two_mode else None,
        communities=planted_communities(plan, pool) if communities else None,
    )
