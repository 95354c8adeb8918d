"""The tasks of a streamed run. Each can be run again, on any worker, with the same result."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from caronfox._core.types import Array, Ints
from caronfox.graph import index_type
from caronfox.io.shards import files
from caronfox.io.shards.manifest import Shard
from caronfox.sampling.exact.arcs import count_arcs, draw_ties, write_arcs
from caronfox.sampling.exact.tiles import Merged, Tile, merge, write_edges
from caronfox.sampling.shuffle import shuffle_ids
from caronfox.streaming.exact.spill import Spill
from caronfox.streaming.workspace import Workspace


class Job(NamedTuple):
    """What all tasks share."""

    workspace: Workspace
    spill: Spill
    shuffled_sides: list[int] | None = None
    """If ids are to be shuffled, the number of nodes on each side."""


class Order(NamedTuple):
    """A tile, the name of its shard, and where the nodes of its blocks start and stop."""

    tile: Tile
    name: str
    id_type: str
    row_starts: Ints
    column_starts: Ints

    @classmethod
    def of(cls, tile: Tile, name: str, first_node: Ints) -> "Order":
        """The order for a tile, if block a's nodes start at `first_node[a]`."""
        rows, columns = (first_node[strip.start : strip.stop + 1] for strip in tile)
        return cls(tile, name, index_type(first_node[-1]).__name__, rows, columns)

    def first_node(self) -> Ints:
        """`first_node` again, as far as this tile needs it."""
        first_node = np.zeros(self.tile.columns.stop + 1, np.int64)
        for strip, starts in zip(self.tile, (self.row_starts, self.column_starts), strict=True):
            first_node[strip.start : strip.stop + 1] = starts
        return first_node


def spill_block(job: Job, block: int) -> int:
    """Spill a block, unless that has been done. Returns its number of nodes."""
    job.workspace.require_reach()
    nodes = job.spill.check(block)
    return job.spill.write(block) if nodes is None else nodes


def _groups(
    ends: Ints, pairs: Merged, ties: Array | None, first_node: Ints, id_type: str
) -> Iterator[Ints]:
    """The merged edges, or their arcs, a row group at a time, with each column contiguous."""
    stops = np.cumsum(pairs.size)
    starts = stops - pairs.size
    for first in range(0, stops[-1], files.GROUP_EDGES):
        skipped = np.clip(first - starts, 0, pairs.size)
        count = np.clip(first + files.GROUP_EDGES - starts, 0, pairs.size) - skipped
        part = Merged(pairs.a, pairs.b, pairs.left + skipped, pairs.right + skipped, count)
        if ties is None:
            edges = np.empty((count.sum(), 2), id_type, order="F")
            write_edges(ends, part, first_node, edges)
        else:
            own = ties[first : first + files.GROUP_EDGES]
            edges = np.empty((count_arcs(own), 2), id_type, order="F")
            write_arcs(ends, part, first_node, own, edges)
        yield edges


def write_tile(job: Job, order: Order) -> Shard:
    """Write a tile to its shard, unless that has been done."""
    job.workspace.require_reach()
    if shard := job.workspace.finished(order.name):
        return shard
    first_node = order.first_node()
    ends, origin = job.spill.gather(order.tile, first_node)
    pairs = merge(job.spill.table, order.tile, ends, origin)
    plan = job.spill.table.plan
    ties = None if plan.ties is None else draw_ties(plan, pairs)
    groups = _groups(ends, pairs, ties, first_node, order.id_type)
    edges = int(pairs.size.sum()) if ties is None else count_arcs(ties)
    if sides := job.shuffled_sides:
        groups = (shuffle_ids(own, sides, job.workspace.generator["seed"]) for own in groups)
    return job.workspace.write(order.name, groups, edges, order.id_type)
