"""One shard as bytes: Parquet or text, with a checksum of the whole file."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from caronfox._core.types import Ints
from caronfox.errors import ReadError
from caronfox.io.edgelist.integers import parse_pairs
from caronfox.io.shards.folder import Folder
from caronfox.io.shards.manifest import Shard
from caronfox.io.shards.parquet import COLUMNS, parquet_bytes
from caronfox.io.writing.integers import edge_bytes

GROUP_EDGES = 2**19
"""Edges are written this many at a time, each lot as one Parquet row group."""
_TEXT_EDGES = 2**15
_PIECE = 2**20  # Bytes


def _text_bytes(groups: Iterable[Ints]) -> Iterator[bytes]:
    for edges in groups:
        for start in range(0, len(edges), _TEXT_EDGES):
            yield edge_bytes(edges[start : start + _TEXT_EDGES])


def write_shard(
    folder: Folder, name: str, groups: Iterable[Ints], edges: int, id_type: str
) -> Shard:
    """Write (n, 2) arrays of `edges` edges in all, in the format of the name's extension."""
    pieces = parquet_bytes(groups, id_type) if name.endswith(".parquet") else _text_bytes(groups)
    size = crc32 = 0
    with folder.create(name, lasting=True) as file:
        for piece in pieces:
            file.write(piece)
            size, crc32 = size + len(piece), zlib.crc32(piece, crc32)
    return Shard(name, edges, size, crc32)


def is_intact(folder: Folder, shard: Shard) -> bool:
    """Whether the file is there, exactly as it was written."""
    size = crc32 = 0
    try:
        while size < shard.bytes and (data := folder.read(shard.file, size, size + 8 * _PIECE)):
            size, crc32 = size + len(data), zlib.crc32(data, crc32)
        return crc32 == shard.crc32 and folder.size(shard.file) == shard.bytes
    except OSError:
        return False


def damaged(name: str, how: str = "damaged") -> ReadError:
    """The error for a shard that is not as the manifest says."""
    return ReadError(f"its shard {name} is {how}; run the same `generate` again to rebuild it")


def _parquet_pairs(data: bytes) -> Iterator[tuple[Ints, Ints]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with suppress(pa.ArrowException, OSError):  # The caller finds that edges are missing.
        file = pq.ParquetFile(pa.BufferReader(data), pre_buffer=False)
        for batch in file.iter_batches(2**17, columns=COLUMNS, use_threads=False):
            yield batch["source"].to_numpy(), batch["target"].to_numpy()


def _text_pairs(data: bytes) -> Iterator[tuple[Ints, Ints]]:
    start = 0
    while stop := data.rfind(b"\n", start, start + _PIECE) + 1:
        text = np.frombuffer(data, np.uint8, stop - start, start)
        pairs = np.empty((2, len(text) // 4 + 1), np.int64)
        rows = max(0, parse_pairs(text, ord(" "), 0, 1, 2, False, pairs))
        yield pairs[0, :rows], pairs[1, :rows]
        start = stop


def read_shard(folder: Folder, shard: Shard, nodes: int) -> Iterator[tuple[Ints, Ints]]:
    """The two ends of a shard's edges, in batches. Every id is from 0 to `nodes` − 1."""
    data = folder.read(shard.file)
    if zlib.crc32(data) != shard.crc32:
        raise damaged(shard.file)
    rows = 0
    for ends in (_parquet_pairs if shard.file.endswith(".parquet") else _text_pairs)(data):
        if len(ends[0]) and not all(end.min() >= 0 and end.max() < nodes for end in ends):
            break
        rows += len(ends[0])
        yield ends
    if rows != shard.edges:
        raise ReadError(f"its shard {shard.file} does not have the edges that its manifest lists")
