"""The tasks of a streamed run. Each can be run again, on any worker, with the same result."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from caronfox._core.progress import Report
from caronfox._core.types import Ints
from caronfox._core.workers import Workers
from caronfox.graph import index_type
from caronfox.io.shards import files
from caronfox.io.shards.manifest import Shard
from caronfox.sampling.exact.tiles import Merged, Tile, merge, write_edges
from caronfox.streaming.room import reserve
from caronfox.streaming.run import Run
from caronfox.streaming.spill import Spill

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")


class Job(NamedTuple):
    """What all tasks share."""

    run: Run
    spill: Spill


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
        rows, columns = (first_node[band.start : band.stop + 1] for band in tile)
        return cls(tile, name, index_type(first_node[-1]).__name__, rows, columns)

    def first_node(self) -> Ints:
        """`first_node` again, as far as this tile needs it."""
        first_node = np.zeros(self.tile.columns.stop + 1, np.int64)
        for band, starts in zip(self.tile, (self.row_starts, self.column_starts), strict=True):
            first_node[band.start : band.stop + 1] = starts
        return first_node


def spill_block(job: Job, block: int) -> int:
    """Spill a block, unless that has been done. Returns its number of nodes."""
    job.run.require_reach()
    nodes = job.spill.check(block)
    return job.spill.write(block) if nodes is None else nodes


def _groups(ends: Ints, pairs: Merged, first_node: Ints, id_type: str) -> Iterator[Ints]:
    """The merged edges, a row group at a time, with each column contiguous."""
    stops = np.cumsum(pairs.size)
    starts = stops - pairs.size
    for first in range(0, stops[-1], files.GROUP_EDGES):
        skipped = np.clip(first - starts, 0, pairs.size)
        count = np.clip(first + files.GROUP_EDGES - starts, 0, pairs.size) - skipped
        part = Merged(pairs.a, pairs.b, pairs.left + skipped, pairs.right + skipped, count)
        edges = np.empty((count.sum(), 2), id_type, order="F")
        write_edges(ends, part, first_node, edges)
        yield edges


def write_tile(job: Job, order: Order) -> Shard:
    """Write a tile to its shard, unless that has been done."""
    job.run.require_reach()
    if shard := job.run.finished(order.name):
        return shard
    first_node = order.first_node()
    ends, origin = job.spill.gather(order.tile, first_node)
    pairs = merge(job.spill.layout, order.tile, ends, origin)
    groups, edges = _groups(ends, pairs, first_node, order.id_type), int(pairs.size.sum())
    shard = files.write_shard(job.run.out, order.name, groups, edges, order.id_type)
    job.run.note(shard)
    return shard


class _WithinBudget:
    def __init__(self, task: Callable[[Any, Any], Any], budget: float) -> None:
        self._task, self._budget = task, budget
        self.__name__ = task.__name__

    def __call__(self, shared: Any, sized: tuple[Any, int]) -> Any:
        with reserve(sized[1], self._budget):
            return self._task(shared, sized[0])


@dataclass
class Stage:
    """`Workers` that report their progress, and keep each process within a budget of memory."""

    pool: Workers
    report: Report
    budget: float
    description: str
    span: tuple[float, float]
    """The shares of the whole run that are done before and after this stage."""
    size: Callable[[Any], int]
    """The bytes that an item needs."""

    def __post_init__(self) -> None:
        self.count = self.pool.count

    def map(self, task: Callable[[S, T], R], shared: S, items: Iterable[T]) -> Iterator[R]:
        """Yield `task(shared, item)` for each item, in order."""
        sized = [(item, self.size(item)) for item in items]
        start, stop = self.span
        self.report(self.description, start, 1)
        results = self.pool.map(_WithinBudget(task, self.budget), shared, sized)
        for done, result in enumerate(results, 1):
            self.report(self.description, start + (stop - start) * done / len(sized), 1)
            yield result
