"""One shard as bytes: Parquet or text, with a checksum of the whole file."""

import io
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from caronfox._types import Ints
from caronfox.errors import ReadError
from caronfox.io import kernels
from caronfox.io.write import edge_bytes
from caronfox.shards.folder import Folder
from caronfox.shards.manifest import Shard

COLUMNS = ("source", "target")
GROUP_EDGES = 2**19
"""Edges are written this many at a time, each lot as one Parquet row group."""
_TEXT_EDGES = 2**15
_PIECE = 2**20  # Bytes


class _Summed(io.RawIOBase):
    """Passes bytes on to a file, and keeps their number and their checksum."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.size = self.crc32 = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._file.write(data)
        self.size += len(data)
        self.crc32 = zlib.crc32(data, self.crc32)
        return len(data)


def _write_parquet(file: _Summed, groups: Iterable[Ints], id_type: str) -> None:
    schema = pa.schema([pa.field(name, id_type, nullable=False) for name in COLUMNS])
    memory = pa.system_memory_pool()  # Arrow's own would keep what each thread has freed.
    # Runs of edges stay within one pair of blocks, so differences need far fewer bits than ids.
    with (
        pa.BufferedOutputStream(pa.PythonFile(file, "w"), _PIECE, memory) as sink,
        pq.ParquetWriter(
            sink,
            schema,
            use_dictionary=False,
            column_encoding="DELTA_BINARY_PACKED",
            compression="none",
            write_statistics=False,
            memory_pool=memory,
        ) as writer,
    ):
        for edges in groups:
            columns = [
                pa.Array.from_buffers(schema[0].type, len(edges), [None, pa.py_buffer(column)])
                for column in map(np.ascontiguousarray, edges.T)
            ]
            writer.write_batch(pa.record_batch(columns, schema=schema))


def write_shard(
    folder: Folder, name: str, groups: Iterable[Ints], edges: int, id_type: str
) -> Shard:
    """Write (n, 2) arrays of `edges` edges in all, in the format of the name's extension."""
    with folder.create(name, lasting=True) as raw:
        file = _Summed(raw)
        if name.endswith(".parquet"):
            _write_parquet(file, groups, id_type)
        else:
            for group in groups:
                for start in range(0, len(group), _TEXT_EDGES):
                    file.write(edge_bytes(group[start : start + _TEXT_EDGES]))
    return Shard(name, edges, file.size, file.crc32)


def is_intact(folder: Folder, shard: Shard) -> bool:
    """Whether the file is there, exactly as it was written."""
    size = crc32 = 0
    try:
        while size < shard.bytes and (data := folder.read(shard.file, size, size + 8 * _PIECE)):
            size, crc32 = size + len(data), zlib.crc32(data, crc32)
        return crc32 == shard.crc32 and folder.size(shard.file) == shard.bytes
    except FileNotFoundError:
        return False


def damaged(name: str, how: str = "damaged") -> ReadError:
    """The error for a shard that is not as the manifest says."""
    return ReadError(f"its shard {name} is {how}; run the same `generate` again to rebuild it")


def _parquet_pairs(data: bytes) -> Iterator[tuple[Ints, Ints]]:
    file = pq.ParquetFile(pa.BufferReader(data), pre_buffer=False)
    for batch in file.iter_batches(2**17, columns=COLUMNS, use_threads=False):
        yield batch.column(0).to_numpy(), batch.column(1).to_numpy()


def _text_pairs(data: bytes) -> Iterator[tuple[Ints, Ints]]:
    start = 0
    while stop := data.rfind(b"\n", start, start + _PIECE) + 1:
        text = np.frombuffer(data, np.uint8, stop - start, start)
        pairs = np.empty((2, len(text) // 4 + 1), np.int64)
        rows = max(0, kernels.parse_pairs(text, ord(" "), 0, 1, 2, False, pairs))
        yield pairs[0, :rows], pairs[1, :rows]
        start = stop


def read_shard(folder: Folder, shard: Shard, nodes: int) -> Iterator[tuple[Ints, Ints]]:
    """The two ends of a shard's edges, in batches. Every id is from 0 to `nodes` − 1."""
    data = folder.read(shard.file)
    if zlib.crc32(data) != shard.crc32:
        raise damaged(shard.file)
    rows = 0
    try:
        for ends in (_parquet_pairs if shard.file.endswith(".parquet") else _text_pairs)(data):
            if len(ends[0]) and not all(end.min() >= 0 and end.max() < nodes for end in ends):
                break
            rows += len(ends[0])
            yield ends
    except pa.ArrowException as error:
        raise damaged(shard.file) from error
    if rows != shard.edges:
        raise ReadError(f"its shard {shard.file} does not have the edges that its manifest lists")
