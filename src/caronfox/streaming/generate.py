"""`generate_shards`: the exact generator, with a disk between its blocks and its tiles."""

import json
import math
import warnings
import zlib
from functools import cached_property, partial
from typing import Any

import numpy as np

from caronfox._core import seeds
from caronfox._core.progress import Report, progress_bar
from caronfox._core.types import StrPath
from caronfox._core.workers import Workers, thread_count, workers
from caronfox.errors import CaronFoxError, CaronFoxWarning, TooLargeError
from caronfox.io.shards.files import is_intact
from caronfox.io.shards.folder import Folder, cause
from caronfox.io.shards.manifest import EXTENSIONS, UNFINISHED, Manifest, Shard
from caronfox.measures.base import Measure, terms_of
from caronfox.models.expectations import expect, require_measure
from caronfox.sampling.exact.blocks import draw_table, plan_attempt
from caronfox.sampling.exact.tiles import tiles
from caronfox.sampling.generate import provenance, size_in_words
from caronfox.streaming import room
from caronfox.streaming.run import Run, earlier, require_same
from caronfox.streaming.spill import Spill
from caronfox.streaming.tasks import Job, Order, Stage, spill_block, write_tile

_STAGES = {"parquet": (0.05, 0.5), "text": (0.03, 0.28)}  # When the first two end, in a run of 1.


class _Writer:
    """One graph on its way to one folder."""

    def __init__(
        self, measure: Measure, generator: dict[str, Any], format: str, run: Run, *, here: bool
    ) -> None:
        self._measure, self._generator, self._format = measure, generator, format
        self._run, self._here = run, here
        self._links = 0.0
        self._plan = plan_attempt(terms_of(measure), generator["seed"], 0, self._admit)
        if self._plan:
            self._needs = room.Needs(self._plan, self._links)
            self._require_disk(*self._needs.disk(format, self._edges))
            self._require_memory(self._needs.block(self._needs.hub_ends()))

    @cached_property
    def _edges(self) -> float:
        try:
            return expect(self._measure, max_degree=1, loops=self._generator["loops"]).edges
        except CaronFoxError:
            return math.inf

    @property
    def _words(self) -> str:
        return size_in_words(self._measure, self._links)

    def _require_disk(self, shards: float, spill: float) -> None:
        run, written = self._run, self._run.written()
        room.require_disk(
            run.out, run.spill, (shards - written[0], spill - written[1]), self._words
        )

    def _require_memory(self, size: float) -> None:
        room.require_memory(size, self._needs.budget, self._words, here=self._here)

    def _admit(self, links: float) -> None:
        self._links = links
        if not links <= room.MAX_LINKS:
            if links < 1e18:
                self._require_disk(*[room.TYPICAL_BYTES_PER_LINK * links] * 2)
            raise TooLargeError(
                f"{self._words} is past the {room.MAX_LINKS:.2g} links that can be streamed; "
                "lower its size"
            )

    def _begin(self, layout_crc32: int, intact: list[Shard]) -> None:
        self._run.begin(self._generator, self._format, layout_crc32, intact)

    def write(self, pool: Workers, report: Report, intact: list[Shard]) -> Manifest:
        """Write all shards that are not there yet."""
        layout = None
        weighed, spilled = _STAGES[self._format]
        if self._plan:
            needs = self._needs
            budget = min(needs.budget, room.spare(pool.count)) if self._here else needs.budget
            stage = partial(Stage, pool, report, budget)
            weighing = stage("weighing blocks", (0, weighed), needs.weighing)
            seed, loops = self._generator["seed"], self._generator["loops"]
            layout = draw_table(terms_of(self._measure), seed, loops, self._admit, weighing)
        if layout is None:
            self._begin(0, intact)
            return Manifest(self._format, 0, 0, "int32", self._generator, 0, [])

        sizes = {tile: needs.tile(layout, tile) for tile in tiles(layout)}
        blocks = [needs.block(ends) for ends in layout.ends.tolist()]
        self._require_memory(max(*blocks, *sizes.values()))
        self._require_disk(*room.Needs(layout.plan, layout.links).disk(self._format, self._edges))
        layout_crc32 = zlib.crc32(layout.offsets.data)
        self._begin(layout_crc32, intact)

        job = Job(self._run, Spill(self._run.spill, layout, list(sizes)))
        drawing = stage("drawing blocks", (weighed, spilled), lambda block: blocks[block])
        nodes = list(drawing.map(spill_block, job, range(len(blocks))))

        first_node, extension = np.cumsum([0, *nodes]), EXTENSIONS[self._format]
        orders = [Order.of(t, f"part-{i:05}.{extension}", first_node) for i, t in enumerate(sizes)]
        writing = stage("writing shards", (spilled, 1), lambda order: sizes[order.tile])
        shards = list(writing.map(write_tile, job, orders))
        edges, id_type = sum(shard.edges for shard in shards), orders[0].id_type
        return Manifest(
            self._format, sum(nodes), edges, id_type, self._generator, layout_crc32, shards
        )


def _intact(out: Folder, manifest: Manifest, pool: Workers, report: Report) -> list[Shard]:
    """The shards of a finished folder that are as they were written."""
    stage = Stage(pool, report, room.BUDGET, "checking shards", (0, 1), lambda _: 2**24)
    whole = stage.map(is_intact, out, manifest.shards)
    intact = [shard for shard, good in zip(manifest.shards, whole, strict=True) if good]
    lost = len(manifest.shards) - len(intact)
    doing = f"rebuilding {lost} missing or damaged of its shards" if lost else "it is left as it is"
    warnings.warn(f"{out.shown} already holds this graph; {doing}", CaronFoxWarning, stacklevel=3)
    return intact


def recorded_seed(out: StrPath) -> int | None:
    """The seed of the run, finished or not, that is in the folder."""
    record, _ = earlier(Folder.at(out))
    return None if record is None else int(record.generator["seed"])


def generate_shards(
    measure: Measure,
    out: StrPath,
    *,
    seed: int | None = None,
    loops: bool = False,
    format: str = "parquet",
    spill: StrPath | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Write the graph that `generate` draws to a folder of shards, in at most 2 GB of memory.

    The same call resumes an interrupted run, and rebuilds a finished one's damaged shards.

    Args:
        measure: The Lévy measure of the weights.
        out: A new or empty folder, as a path or an fsspec URL.
        seed: Fixes the graph. By default it is that of the run in `out`, or else a new one.
        loops: Keep loops, and the nodes that have nothing else.
        format: "parquet" or "text".
        spill: A folder for temporary files, of about the size of Parquet shards. By default, `out`.
        threads: The most to use; by default, one for each core.
        scheduler: A Dask address or `Client`, whose workers must all see `out` and `spill`.
        progress: Show a bar with the time left.

    Returns:
        The manifest, with `nodes`, `edges`, `shards` and, under `generator`, the `seed`.

    Raises:
        TooLargeError: A disk is too small, or one hub needs too much memory.
    """
    require_measure(measure)
    if format not in ("parquet", "text"):
        raise CaronFoxError(f"the format of shards must be parquet or text, not {format}")
    threads = room.most_threads(thread_count(threads))
    folder = Folder.at(out)
    try:
        record, manifest = earlier(folder)
        if record and seed is None:
            seed = record.generator["seed"]
        generator = json.loads(json.dumps(provenance(measure, seeds.resolve(seed), bool(loops))))
        if record:
            require_same(folder, record, generator, format)
        run = Run(folder, None if spill is None else Folder.at(spill), record)
        with workers(threads, scheduler) as pool, progress_bar(progress) as report:
            intact = _intact(folder, manifest, pool, report) if manifest else []
            if manifest and intact == manifest.shards:
                run.clear_up()
            else:
                writer = _Writer(measure, generator, format, run, here=scheduler is None)
                manifest = writer.write(pool, report, intact)
                run.finish(manifest)
    except OSError as error:
        place = folder.shown if spill is None else f"{folder.shown} or {spill}"
        begun = folder.local and folder.has(UNFINISHED)
        advice = "; once that is put right, the same command resumes" * begun
        raise CaronFoxError(f"cannot write to {place}: {cause(error)}{advice}") from error
    return manifest.as_json()
