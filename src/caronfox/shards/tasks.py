"""The tasks of a streamed run. Each can be run again, on any worker, with the same result."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from caronfox._progress import Report
from caronfox._types import Ints
from caronfox._workers import Workers
from caronfox.graph import index_type
from caronfox.sampling.tiles import Merged, Tile, merge, write_edges
from caronfox.shards import files
from caronfox.shards.manifest import Shard
from caronfox.shards.room import reserve
from caronfox.shards.run import Run
from caronfox.shards.spill import Spill

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")


class Job(NamedTuple):
    """What all tasks share. Block a's nodes start at `first_node[a]`, once all are spilled."""

    run: Run
    spill: Spill
    first_node: Ints

    @property
    def id_type(self) -> str:
        """The narrowest type that holds the ids."""
        return index_type(self.first_node[-1]).__name__


def spill_block(job: Job, block: int) -> int:
    """Spill a block, unless that has been done. Returns its number of nodes."""
    job.run.require_reach()
    nodes = job.spill.check(block)
    return job.spill.write(block) if nodes is None else nodes


def _groups(job: Job, ends: Ints, pairs: Merged) -> Iterator[Ints]:
    """The merged edges, a row group at a time, with each column contiguous."""
    stops = np.cumsum(pairs.count)
    starts = stops - pairs.count
    for first in range(0, stops[-1], files.GROUP_EDGES):
        skipped = np.clip(first - starts, 0, pairs.count)
        count = np.clip(first + files.GROUP_EDGES - starts, 0, pairs.count) - skipped
        part = Merged(pairs.a, pairs.b, pairs.left + skipped, pairs.right + skipped, count)
        edges = np.empty((count.sum(), 2), job.id_type, order="F")
        write_edges(ends, part, job.first_node, edges)
        yield edges


def write_tile(job: Job, item: tuple[str, Tile]) -> Shard:
    """Write a tile to the shard of the given name, unless that has been done."""
    name, tile = item
    job.run.require_reach()
    if shard := job.run.finished(name):
        return shard
    ends, origin = job.spill.gather(tile, job.first_node)
    pairs = merge(job.spill.layout, tile, ends, origin)
    groups = _groups(job, ends, pairs)
    shard = files.write_shard(job.run.out, name, groups, int(pairs.count.sum()), job.id_type)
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
