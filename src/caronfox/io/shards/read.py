"""A folder of shards as a source of edges, and its counts without the graph in memory."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from caronfox._core import memory, seeds, validate
from caronfox._core.atomic import cause
from caronfox._core.jit import kernel
from caronfox._core.progress import Report, silent
from caronfox._core.types import Array, Ints, StrPath
from caronfox._core.words import plural
from caronfox.errors import ReadError
from caronfox.graph import Graph
from caronfox.io.shards.files import damaged, read_ids, read_shard
from caronfox.io.shards.folder import Folder
from caronfox.io.shards.manifest import MANIFEST, UNFINISHED, Manifest
from caronfox.io.source.build import Batch, Directions, Source, build
from caronfox.io.source.labels import ADVICE
from caronfox.io.source.options import Options

_BYTES_PER_EDGE, _BYTES_PER_NODE = 16, 10  # What `build` takes at its peak.
_CHUNK = 2**20  # Degrees are counted this many at a time, in a table no longer than this.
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


def read_folder(
    path: StrPath,
    options: Options,
    *,
    loops: bool,
    directed: Directions,
    sample: float | None,
    seed: seeds.Seed,
) -> Graph:
    """What `read_graph` gives for a folder."""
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
        name = PurePosixPath(folder.path).name
        return build(source, name, loops=loops, directed=directed, sample=sample, seed=seed)


@kernel
def _count_ends(left: Ints, right: Ints, loops: bool, last: Array, degrees: Array) -> int:
    """Add the edges to `degrees`. Returns the number of loops that were dropped.

    An arc that returns the `last` row is passed over, as its pair is counted already.
    """
    dropped, source, target = 0, last[0], last[1]
    for e in range(len(left)):
        i, j = np.uint64(left[e]), np.uint64(right[e])
        if i == j and not loops:
            dropped += 1
        elif j != source or i != target:
            degrees[i] += 1
            degrees[j] += 1
        source, target = i, j
    last[0], last[1] = source, target
    return dropped


def _histogram(degrees: Array) -> Counter[int]:
    counts: Counter[int] = Counter()
    for start in range(0, len(degrees), _CHUNK):
        part = degrees[start : start + _CHUNK]
        counts.update(part[part >= _CHUNK].tolist())
        low = np.bincount(part[part < _CHUNK])
        found = np.flatnonzero(low)
        counts.update(dict(zip(found.tolist(), low[found].tolist(), strict=True)))
    return counts


def _streamed_degrees(
    folder: Folder, manifest: Manifest, loops: bool, report: Report
) -> tuple[Array, int]:
    """Each node's degree and the number of loops that were dropped, from one pass."""
    what = f"counting the degrees of {manifest.nodes:,} nodes"
    memory.require(4 * manifest.nodes, what, f"its {MANIFEST} has the numbers of nodes and edges")
    degrees = np.zeros(manifest.nodes, np.uint32)
    batches = _batches(folder, manifest, report)
    last = np.full(2, manifest.nodes, np.uint64)
    dropped = sum(_count_ends(left, right, loops, last, degrees) for left, right in batches)
    if dropped == (manifest.rows or manifest.edges):
        only_loops = ", only loops; --loops keeps them" if dropped else ""
        raise ReadError(f"there is no edge{only_loops}")
    return degrees, dropped


def describe_folder(
    path: StrPath, options: Options, *, loops: bool = False, report: Report = silent
) -> dict[str, Any]:
    """What `describe` gives for a folder, in four bytes for each node.

    A table's rows may repeat an edge, so its graph is read into memory.
    """
    with _opened(path, options) as (folder, manifest):
        is_bare = manifest.ends is None or manifest.first_id is not None
        if is_bare:
            degrees, dropped = _streamed_degrees(folder, manifest, loops, report)
        rows = manifest.rows or manifest.edges
    if not is_bare:
        graph = read_folder(path, options, loops=loops, directed=False, sample=None, seed=None)
        degrees, dropped = graph.degrees, graph.info["self_loops_dropped"]
        rows = graph.n_edges + dropped + graph.info["duplicates_merged"]
    counts = _histogram(degrees)
    isolated = counts.pop(0, 0)
    edges = sum(degree * nodes for degree, nodes in counts.items()) // 2
    return {
        "nodes": len(degrees) - isolated,
        "edges": edges,
        "max_degree": max(counts),
        "degree_counts": {str(degree): counts[degree] for degree in sorted(counts)},
        "bipartite": manifest.sides is not None,
        "self_loops_dropped": dropped,
        "duplicates_merged": rows - dropped - edges,
        "isolated_dropped": isolated,
    }
