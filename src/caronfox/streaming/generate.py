"""`generate_shards`: start, resume or mend a folder of shards."""

import json
import warnings
from collections.abc import Callable
from typing import Any

from caronfox._core import seeds
from caronfox._core.atomic import cause
from caronfox._core.progress import Report, progress_bar
from caronfox._core.types import StrPath
from caronfox._core.workers import Workers, thread_count, workers
from caronfox.errors import CaronFoxError, CaronFoxWarning
from caronfox.io.shards.files import is_intact
from caronfox.io.shards.folder import Folder
from caronfox.io.shards.manifest import Manifest, Shard
from caronfox.models.wiring import AnyMeasure, require_wired
from caronfox.sampling.generate import provenance
from caronfox.streaming import room
from caronfox.streaming.exact.writer import ExactWriter
from caronfox.streaming.stage import Stage
from caronfox.streaming.workspace import Workspace, earlier, require_same

_CHECKING_BYTES = 2**24  # The memory to check one shard, which is read in pieces.


def _intact(out: Folder, manifest: Manifest, pool: Workers, report: Report) -> list[Shard]:
    """The shards of a finished folder that are as they were written."""
    stage = Stage(pool, report, room.BUDGET, "checking shards", (0, 1), lambda _: _CHECKING_BYTES)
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
    measure: AnyMeasure,
    out: StrPath,
    *,
    seed: seeds.Seed = None,
    loops: bool = False,
    shuffle: bool | None = None,
    format: str = "parquet",
    spill: StrPath | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Write the graph that `generate` draws to a folder of shards, in at most 2 GB of memory.

    The same call resumes an interrupted run, and rebuilds a finished one's damaged shards.

    Args:
        measure: The Lévy measure of the weights, or a `TwoMode`.
        out: A new or empty folder, as a path or an fsspec URL.
        seed: Fixes the graph. By default it is that of the run in `out`, or else a new one.
        loops: Keep loops, and the nodes that have nothing else.
        shuffle: Put the ids in random order. By default they are, unless the run in `out` has them
            as they are drawn.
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
    require_wired(measure, loops=loops)
    seed = seeds.resolve(recorded_seed(out) if seed is None else seed)

    def write(workspace: Workspace, pool: Workers, report: Report, intact: list[Shard]) -> Manifest:
        return ExactWriter(measure, workspace, here=scheduler is None).write(pool, report, intact)

    if shuffle is None:
        record, _ = earlier(Folder.at(out))
        shuffle = record is None or record.generator.get("shuffle", False)
    generator = provenance(measure, seed, bool(loops), bool(shuffle))
    running: dict[str, Any] = {"threads": threads, "scheduler": scheduler, "progress": progress}
    return stream(out, generator, write, format=format, spill=spill, **running)


def stream(
    out: StrPath,
    generator: dict[str, Any],
    write: Callable[[Workspace, Workers, Report, list[Shard]], Manifest],
    *,
    format: str = "parquet",
    spill: StrPath | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Have `write` add the shards that the folder lacks, of the graph that `generator` records."""
    if format not in ("parquet", "text"):
        raise CaronFoxError(f"the format of shards must be parquet or text, not {format}")
    threads = room.most_threads(thread_count(threads))
    folder, generator = Folder.at(out), json.loads(json.dumps(generator))
    workspace = None
    try:
        earlier(folder)  # What is not ours is refused before a lock is put in it.
        with folder.locked():
            record, manifest = earlier(folder)
            if record:
                require_same(folder, record, generator, format)
            spill_folder = None if spill is None else Folder.at(spill)
            workspace = Workspace(folder, spill_folder, generator, format, record)
            with workers(threads, scheduler) as pool, progress_bar(progress) as report:
                intact = _intact(folder, manifest, pool, report) if manifest else []
                if manifest and intact == manifest.shards:
                    workspace.clear_up()
                else:
                    manifest = write(workspace, pool, report, intact)
                    workspace.finish(manifest)
    except OSError as error:
        place = folder.shown if spill is None else f"{folder.shown} or {spill}"
        begun = workspace and workspace.begun
        advice = "; once that is put right, the same command resumes" if begun else ""
        raise CaronFoxError(f"cannot write to {place}: {cause(error)}{advice}") from error
    return manifest.as_json()
