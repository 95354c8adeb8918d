"""One shard as bytes: Parquet or text, with a checksum of the whole file."""

import io
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import IO, Any

from caronfox._core.types import Ints
from caronfox.errors import ReadError
from caronfox.io.edgelist.integers import parse_integers
from caronfox.io.shards.folder import Folder, StoreError
from caronfox.io.shards.manifest import TABLE, Manifest, Shard
from caronfox.io.table.rows import as_labels
from caronfox.io.writing.integers import edge_bytes

COLUMNS = ("source", "target")
GROUP_EDGES = 2**19
"""Edges are written this many at a time, each lot as one Parquet row group."""
# Pieces small enough to stay in the processor's cache, and large enough to hide Python's overhead.
_TEXT_EDGES = 2**15
_TEXT_BYTES = 2**20
_BATCH_EDGES = 2**17
_CHECKED_BYTES = 2**23


class _Checksummed(io.RawIOBase):
    """Passes bytes on to a file, and keeps their number and checksum."""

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


def _write_text(file: _Checksummed, groups: Iterable[Ints]) -> None:
    for edges in groups:
        for start in range(0, len(edges), _TEXT_EDGES):
            file.write(edge_bytes(edges[start : start + _TEXT_EDGES]))


def _write_parquet(file: _Checksummed, groups: Iterable[Ints], id_type: str) -> None:
    """Ids are kept as differences, which take a quarter less room even if they are shuffled."""
    # Arrow's own allocator reserves a gigabyte, which `ulimit -v` counts. The encoder ignores
    # the pool that it is given, and this is read when Arrow is first imported.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema([pa.field(name, id_type, nullable=False) for name in COLUMNS])
    with pq.ParquetWriter(
        file,
        schema,
        column_encoding="DELTA_BINARY_PACKED",
        use_dictionary=False,
        compression="none",
        store_schema=False,
    ) as writer:
        for edges in groups:
            writer.write_table(pa.table(list(edges.T), schema=schema))


def write_shard(
    folder: Folder, name: str, groups: Iterable[Any], edges: int, id_type: str
) -> Shard:
    """Write (n, 2) arrays of `edges` edges in all, in the format of the name's extension.

    If the `id_type` is `TABLE`, they are Arrow tables, whose rows make that many edges.
    """
    rows = None
    with folder.create(name, lasting=True) as file:
        summed = _Checksummed(file)
        if id_type == TABLE:
            from caronfox.io.writing.rows import write_parquet

            write_parquet(summed, groups := list(groups))
            rows = sum(map(len, groups))
        elif name.endswith(".parquet"):
            _write_parquet(summed, groups, id_type)
        else:
            _write_text(summed, groups)
    return Shard(name, edges, summed.size, summed.crc32, rows)


def is_intact(folder: Folder, shard: Shard) -> bool:
    """Whether the file is there, exactly as it was written."""
    size = crc32 = 0
    try:
        while size < shard.bytes and (data := folder.read(shard.file, size, size + _CHECKED_BYTES)):
            size, crc32 = size + len(data), zlib.crc32(data, crc32)
        return crc32 == shard.crc32 and folder.size(shard.file) == shard.bytes
    except StoreError:
        raise
    except OSError:
        return False


def damaged(name: str, how: str = "damaged") -> ReadError:
    """The error for a shard that is not as the manifest says."""
    return ReadError(f"its shard {name} is {how}; run the same `generate` again to rebuild it")


def _parquet_batches(data: bytes, names: Sequence[str]) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with suppress(pa.ArrowException, OSError):  # The caller finds that edges are missing.
        file = pq.ParquetFile(pa.BufferReader(data), pre_buffer=False)
        yield from file.iter_batches(_BATCH_EDGES, columns=names, use_threads=False)


def _text_pairs(data: bytes) -> Iterator[tuple[Ints, Ints]]:
    start = 0
    while stop := data.rfind(b"\n", start, start + _TEXT_BYTES) + 1:
        if pairs := parse_integers(data[start:stop], " ", (0, 1), 2, comments=False):
            yield pairs
        start = stop


def _checked(folder: Folder, shard: Shard) -> bytes:
    data = folder.read(shard.file)
    if zlib.crc32(data) != shard.crc32:
        raise damaged(shard.file)
    return data


def _require_count(shard: Shard, rows: int) -> None:
    if rows != (shard.edges if shard.rows is None else shard.rows):
        raise ReadError(f"its shard {shard.file} does not have the edges that its manifest lists")


def read_shard(folder: Folder, shard: Shard, manifest: Manifest) -> Iterator[tuple[Ints, Ints]]:
    """The two nodes of a shard's edges, in batches. They are from 0 to `manifest.nodes` − 1."""
    data, rows = _checked(folder, shard), 0
    if shard.file.endswith(".parquet"):
        one, two = names = manifest.ends or COLUMNS
        batches: Iterator[Any] = (
            (batch[one].to_numpy(), batch[two].to_numpy())
            for batch in _parquet_batches(data, names)
        )
    else:
        batches = _text_pairs(data)
    for left, right in batches:
        if manifest.first_id:
            left, right = left - manifest.first_id, right - manifest.first_id
        if len(left) and not all(
            0 <= own.min() <= own.max() < manifest.nodes for own in (left, right)
        ):
            break
        rows += len(left)
        yield left, right
    _require_count(shard, rows)


def read_ids(folder: Folder, shard: Shard, names: Sequence[str]) -> Iterator[tuple[Any, Any]]:
    """The ids in a shard of a table, less the rows that lack one."""
    rows = 0
    for batch in _parquet_batches(_checked(folder, shard), names):
        rows += len(batch)
        whole = batch.drop_null()
        yield as_labels(whole[names[0]]), as_labels(whole[names[1]])
    _require_count(shard, rows)
