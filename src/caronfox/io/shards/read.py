"""A folder of shards as a source of edges, and its counts without the graph in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from caronfox._core import memory, validate
from caronfox._core.atomic import cause
from caronfox._core.jit import kernel
from caronfox._core.progress import Report, silent
from caronfox._core.types import Array, Ints, StrPath
from caronfox._core.words import plural
from caronfox.errors import ReadError
from caronfox.io.shards.files import damaged, read_ids, read_shard
from caronfox.io.shards.folder import Folder
from caronfox.io.shards.manifest import MANIFEST, UNFINISHED, Manifest
from caronfox.io.source.build import Batch, Source
from caronfox.io.source.labels import ADVICE
from caronfox.io.source.options import Options

_BYTES_PER_EDGE, _BYTES_PER_NODE = 16, 10  # What `build` takes at its peak.
_ADVISED_EDGES, _MOST_ADVISED_SHARE = 1e6, 0.1  # Of the edges that a suggested sample keeps.


@contextmanager
def _opened(path: StrPath, options: Options) -> Iterator[tuple[Folder, Manifest]]:
    """A finished folder, in which every shard has its right size."""
    folder = Folder.at(path)
    try:
        sizes = folder.sizes()
        if MANIFEST not in sizes:
            if not sizes and not folder.local:
                raise ReadError("there is no folder of shards there; download a single file first")
            if UNFINISHED in sizes:
                raise ReadError(
                    "it is an unfinished run, not yet a graph; if that has stopped, "
                    "run the same `generate` again to resume it"
                )
            raise ReadError(
                f"it is a folder with no {MANIFEST}; name a file, or a folder of shards"
            )
        manifest = Manifest.load(folder)
        agreeing = ["two_mode"] if options.two_mode and manifest.sides else []
        options.allow_only("a folder of shards", *agreeing)
        for shard in manifest.shards:
            if shard.file not in sizes:
                raise damaged(shard.file, "missing")
            # A listing may give a link's own size, hence the second look.
            if sizes[shard.file] != shard.bytes and folder.size(shard.file) != shard.bytes:
                raise damaged(shard.file)
        yield folder, manifest
    except ReadError as error:
        raise ReadError(f"cannot read {folder.shown}: {error}") from error.__cause__
    except OSError as error:
        raise ReadError(f"cannot read {folder.shown}: {cause(error)}") from error


def _batches(folder: Folder, manifest: Manifest, report: Report) -> Iterator[tuple[Ints, Ints]]:
    for done, shard in enumerate(manifest.shards):
        report("reading shards", done, len(manifest.shards))
        yield from read_shard(folder, shard, manifest)


def _labels(folder: Folder, manifest: Manifest) -> Iterator[Batch]:
    """The ends of the rows, as the shards spell them."""
    if manifest.ends is None:
        return _batches(folder, manifest, silent)
    return (ends for shard in manifest.shards for ends in read_ids(folder, shard, manifest.ends))


@contextmanager
def open_shards(
    path: StrPath, options: Options, sample: float | None
) -> Iterator[tuple[Source, str]]:
    """The edges in a folder, and its name, if they or their sample will fit in memory."""
    share = 1.0 if sample is None or sample == 1 else validate.share("sample", sample)
    with _opened(path, options) as (folder, manifest):
        edges = share**2 * manifest.edges
        size = _BYTES_PER_EDGE * edges + _BYTES_PER_NODE * min(share * manifest.nodes, 2 * edges)
        if share == 1:
            fitting = min(_ADVISED_EDGES / max(edges, 1), _MOST_ADVISED_SHARE) ** 0.5
            advice = f"{ADVICE}, where P = {fitting:.1g} keeps about a million edges"
            memory.require(size, f"a graph of {manifest.edges:,} edges", advice)
        else:
            memory.require(size, f"a sample of about {edges:.2g} edges", "lower --sample")
        kind = "Parquet" if manifest.format == "parquet" else "text"
        notes = [plural(len(manifest.shards), f"{kind} shard")]
        source = Source(_labels(folder, manifest), notes, nodes=manifest.nodes)
        source.bipartite, source.directed = manifest.sides is not None, manifest.directed
        yield source, PurePosixPath(folder.path).name


@kernel
def _count_ends(
    left: Ints, right: Ints, loops: bool, last: Array, degrees: Array
) -> tuple[int, int]:
    """Add the rows to `degrees`, which has one row, or two for arcs out and in.

    Returns the numbers of loops dropped, and of rows that return the `last` one. Such a row is no
    new edge, but it is a new arc.
    """
    dropped, returns, source, target = 0, 0, last[0], last[1]
    outs, ins = degrees[0], degrees[-1]
    for e in range(len(left)):
        i, j = np.uint64(left[e]), np.uint64(right[e])
        returning = i != j and j == source and i == target
        returns += int(returning)
        if i == j and not loops:
            dropped += 1
        elif len(degrees) == 2 or not returning:
            outs[i] += 1
            ins[j] += 1
        source, target = i, j
    last[0], last[1] = source, target
    return dropped, returns


class Tally(NamedTuple):
    """A folder's degrees, as one array or as out and in, and its rows that are loops or returns."""

    manifest: Manifest
    degrees: Array
    loops_dropped: int
    returns: int


def tally(
    path: StrPath, options: Options, *, loops: bool, directed: bool | None, report: Report = silent
) -> Tally | None:
    """The counts from one pass, or None if the graph must be read whole, as when rows repeat."""
    with _opened(path, options) as (folder, manifest):
        is_bare = manifest.ends is None or manifest.first_id is not None
        if not is_bare or (directed and not manifest.directed):
            return None
        shape = 1 + (manifest.directed and directed is not False), manifest.nodes
        what = f"counting the degrees of {manifest.nodes:,} nodes"
        advice = f"its {MANIFEST} has the numbers of nodes and edges"
        memory.require(4 * shape[0] * shape[1], what, advice)
        degrees, last = np.zeros(shape, np.uint32), np.full(2, manifest.nodes, np.uint64)
        counts = np.zeros(2, np.int64)
        for left, right in _batches(folder, manifest, report):
            counts += _count_ends(left, right, loops, last, degrees)
        if counts[0] == (manifest.rows or manifest.edges):
            only_loops = ", only loops; --loops keeps them" if counts[0] else ""
            raise ReadError(f"there is no edge{only_loops}")
    return Tally(manifest, degrees, *counts.tolist())
