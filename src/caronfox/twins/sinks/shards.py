"""From a plan to shards. Each shard is a run of its parts, and needs no spill."""

import math
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from caronfox._core.progress import Report
from caronfox._core.types import Ints
from caronfox._core.workers import Workers
from caronfox.graph import index_type
from caronfox.io.shards.files import GROUP_EDGES
from caronfox.io.shards.manifest import Manifest, Shard
from caronfox.streaming import room
from caronfox.streaming.stage import Stage
from caronfox.streaming.workspace import Workspace
from caronfox.twins.growth.plan import Plan
from caronfox.twins.sinks.memory import edges_of

_SHARDS = 32  # A twin has about this many shards, as far as their size allows.
_LEAST_SHARD_EDGES, _MOST_SHARD_EDGES = 2**17, 2**23
_SHARD_BYTES = 40  # For each edge of a shard: two copies of two ids, some of them mutual arcs.


class _Job(NamedTuple):
    plan: Plan
    workspace: Workspace


def _groups(edges: Ints) -> Iterator[Ints]:
    for start in range(0, len(edges), GROUP_EDGES):
        yield np.asfortranarray(edges[start : start + GROUP_EDGES])


def _write(job: _Job, task: tuple[int, range]) -> Shard:
    (plan, workspace), (number, lot) = job, task
    workspace.require_reach()
    name = workspace.shard_name(number)
    if shard := workspace.finished(name):
        return shard
    edges = edges_of(plan, lot)
    return workspace.write(name, _groups(edges), len(edges), edges.dtype.name)


def require_disk(workspace: Workspace, nodes: float, edges: float) -> None:
    """Refuse a twin of about this size if the disk is too small."""
    digits = math.log10(nodes + 1) + 2 if workspace.format == "text" else math.log2(nodes) / 8 + 1
    sizes = 2 * edges * digits - workspace.written()[0], 0
    room.require_disk(workspace.out, workspace.spill, sizes, f"a twin of {edges:.3g} edges")


def write_shards(
    plan: Plan, workspace: Workspace, pool: Workers, report: Report, intact: list[Shard]
) -> Manifest:
    """Write all shards that are not there yet."""
    wanted = plan.n_parts * plan.part_pairs / _SHARDS
    wanted = min(max(wanted, _LEAST_SHARD_EDGES), _MOST_SHARD_EDGES)
    size = int(_SHARD_BYTES * max(wanted, plan.part_pairs)) + plan.part_bytes
    lots = plan.lots(wanted)
    # Another release or platform may draw another graph, or cut the same one into other shards.
    check = zlib.crc32(
        f"{plan.n_nodes} {plan.n_parts} {lots[0]}".encode(), zlib.crc32(plan.edges(0).data)
    )
    workspace.begin(check, intact)
    stage = Stage(pool, report, room.BUDGET, "wiring shards", (0, 1), lambda _: size)
    shards = list(stage.map(_write, _Job(plan, workspace), enumerate(lots)))
    manifest = workspace.manifest(plan.n_nodes, index_type(plan.n_nodes).__name__, check, shards)
    sides = plan.side_sizes if plan.profile.two_mode else None
    return replace(manifest, sides=sides, directed=plan.profile.directed)
