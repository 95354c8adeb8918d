"""Parquet, a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from caronfox.errors import ReadError
from caronfox.io.content.stream import Content
from caronfox.io.source import arrays
from caronfox.io.source.build import BATCH_ROWS, Batch, Columns, Source
from caronfox.io.source.options import Options
from caronfox.io.table.columns import SAMPLE_ROWS

DIRECTED_KEY = b"caronfox.directed"
"""The key in the metadata of our own files of arcs."""


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise ReadError(f"the Parquet file is damaged or cut off ({cause})") from error


def file_source(file: IO[bytes], options: Options) -> Source:
    """The edges in an open Parquet file."""
    with _explained():
        table = pq.ParquetFile(file, page_checksum_verification=True, pre_buffer=False)
        names = table.schema_arrow.names
    cure = "choose them with --columns"
    visible = [name for name in names if not name.startswith("__index_level_")]

    def head(place: int) -> list[Any]:
        with _explained():
            first = next(table.iter_batches(SAMPLE_ROWS, columns=[visible[place]]), None)
            return first[0].to_pylist() if first else []

    index = arrays.index_places(table.schema_arrow, visible)
    pair, note, bipartite = arrays.id_columns(visible, head, cure, options.columns, index)
    wanted = [visible[i] for i in pair]
    if any(names.count(name) > 1 for name in wanted):
        raise ReadError("two of its columns have the same name")

    def batches() -> Iterator[Batch]:
        row = 0
        with _explained():
            for batch in table.iter_batches(BATCH_ROWS, columns=wanted, use_threads=False):
                left, right = (arrays.from_arrow(batch.column(name), row) for name in wanted)
                yield left, right
                row += batch.num_rows
        if row != table.metadata.num_rows:
            raise ReadError("the Parquet file is damaged: some of its rows are missing")

    bipartite = bipartite if options.bipartite is None else options.bipartite
    directed = True if DIRECTED_KEY in (table.schema_arrow.metadata or {}) else None
    return Source(
        batches(),
        ["Parquet", note],
        bipartite,
        directed=directed,
        table=options.bipartite is None,
        columns=Columns(pair, len(visible), tuple(wanted)),
    )


def source(content: Content, options: Options) -> Source:
    """The edges in a Parquet file, which is copied to disk first if it is packed or piped."""
    options.allow_only("Parquet", "columns", "bipartite")
    return file_source(content.seekable(), options)
