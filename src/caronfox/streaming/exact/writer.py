"""The three stages of the exact generator: weigh the blocks, spill them, and write the tiles."""

import math
import zlib
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from caronfox._core.progress import Report
from caronfox._core.workers import Workers
from caronfox.errors import CaronFoxError, TooLargeError
from caronfox.io.shards.manifest import Manifest, Shard
from caronfox.models.directed import Directed
from caronfox.models.expectations import expect
from caronfox.models.wiring import TWO_MODE, AnyMeasure, wiring_of
from caronfox.sampling.exact.blocks import draw_table, plan_attempt
from caronfox.sampling.exact.limits import MAX_LINKS, hub_ends
from caronfox.sampling.exact.tiles import tiles
from caronfox.sampling.generate import size_in_words
from caronfox.streaming import room
from caronfox.streaming.exact.needs import TYPICAL_BYTES_PER_LINK, Needs
from caronfox.streaming.exact.spill import Spill
from caronfox.streaming.exact.tasks import Job, Order, spill_block, write_tile
from caronfox.streaming.stage import Stage
from caronfox.streaming.workspace import Workspace

_LINKS_PAST_ANY_DISK = 1e18


class _Pace(NamedTuple):
    """The shares of a run's time that have passed when its first two stages end."""

    weighed: float
    spilled: float


_PACES = {"parquet": _Pace(weighed=0.05, spilled=0.45), "text": _Pace(weighed=0.03, spilled=0.28)}


class ExactWriter:
    """One graph on its way to one folder. Its tasks run `here`, or else on a cluster."""

    def __init__(self, measure: AnyMeasure, workspace: Workspace, *, here: bool) -> None:
        self._measure, self._workspace, self._here = measure, workspace, here
        self._seed, self._loops = workspace.generator["seed"], workspace.generator["loops"]
        self._shuffle = workspace.generator.get("shuffle", False)
        self._links = 0.0
        self._plan = plan_attempt(measure, self._seed, 0, self._admit)
        if self._plan:
            self._needs = Needs(self._plan, self._links)
            self._require_disk(*self._disk(self._needs))
            self._require_memory(self._needs.block(hub_ends(self._plan)))

    @cached_property
    def _edges(self) -> float:
        try:
            return expect(self._measure, max_degree=1, loops=self._loops).edges
        except CaronFoxError:
            return math.inf

    @property
    def _words(self) -> str:
        return size_in_words(self._measure, self._links)

    def _disk(self, needs: Needs) -> tuple[float, float]:
        return needs.disk(self._workspace.format, self._edges, shuffle=self._shuffle)

    def _require_disk(self, shards: float, spill: float) -> None:
        shards_there, spill_there = self._workspace.written()
        sizes = shards - shards_there, spill - spill_there
        room.require_disk(self._workspace.out, self._workspace.spill, sizes, self._words)

    def _require_memory(self, size: float) -> None:
        room.require_memory(size, self._needs.budget, self._words, here=self._here)

    def _admit(self, links: float) -> None:
        self._links = links
        if not links <= MAX_LINKS:
            if links < _LINKS_PAST_ANY_DISK:
                size = TYPICAL_BYTES_PER_LINK * links
                self._require_disk(shards=size, spill=size)
            raise TooLargeError(
                f"{self._words} is past the {MAX_LINKS:.2g} links that can be streamed; "
                "lower its size"
            )

    def write(self, pool: Workers, report: Report, intact: list[Shard]) -> Manifest:
        """Write all shards that are not there yet."""
        manifest = self._write(pool, report, intact)
        return replace(manifest, directed=isinstance(self._measure, Directed))

    def _write(self, pool: Workers, report: Report, intact: list[Shard]) -> Manifest:
        workspace, table = self._workspace, None
        weighed, spilled = _PACES[workspace.format]
        if self._plan:
            needs = self._needs
            budget = min(needs.budget, room.spare(pool.count)) if self._here else needs.budget
            stage = partial(Stage, pool, report, budget)
            weighing = stage("weighing blocks", (0, weighed), needs.weighing)
            table = draw_table(self._measure, self._seed, self._loops, self._admit, weighing)
        if table is None:
            workspace.begin(0, intact)
            empty = workspace.manifest(nodes=0, id_type="int32", layout_crc32=0, shards=[])
            return replace(empty, sides=[0, 0]) if wiring_of(self._measure) == TWO_MODE else empty

        sizes = {tile: needs.tile(table, tile) for tile in tiles(table)}
        blocks = [needs.block(ends) for ends in table.ends.tolist()]
        self._require_memory(max(*blocks, *sizes.values()))
        self._require_disk(*self._disk(Needs(table.plan, table.links)))
        layout_crc32 = zlib.crc32(table.offsets.data)
        workspace.begin(layout_crc32, intact)

        job = Job(workspace, Spill(workspace.spill, table, list(sizes)))
        drawing = stage("drawing blocks", (weighed, spilled), lambda block: blocks[block])
        nodes = list(drawing.map(spill_block, job, range(len(blocks))))

        first_node = np.cumsum([0, *nodes])
        orders = [
            Order.of(tile, workspace.shard_name(i), first_node) for i, tile in enumerate(sizes)
        ]
        sides = table.plan.nodes_by_side(first_node)
        if self._shuffle:
            job = job._replace(shuffled_sides=sides or [sum(nodes)])
        writing = stage("writing shards", (spilled, 1), lambda order: sizes[order.tile])
        shards = list(writing.map(write_tile, job, orders))
        manifest = workspace.manifest(sum(nodes), orders[0].id_type, layout_crc32, shards)
        return replace(manifest, sides=sides)
