"""Parquet, a batch at a time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq

from caronfox.errors import ReadError
from caronfox.graph import Graph
from caronfox.io.cells import SAMPLE_ROWS
from caronfox.io.content.stream import Content
from caronfox.io.source.build import BATCH_ROWS
from caronfox.io.source.options import Options
from caronfox.io.table import rows
from caronfox.io.table.rows import Batch, Rows, Wanted

DIRECTED_KEY = b"caronfox.directed"
"""The key in the metadata of our own files of arcs."""
LABELS_KEY = b"caronfox.labels"
"""The key in the metadata of our own files of text labels, which are all meant as they stand."""


def metadata_of(graph: Graph) -> dict[bytes, str]:
    """What a file of ours says of its graph: how it was generated, and whether it has arcs."""
    record = graph.info.get("generator")
    said = {b"caronfox.generator": json.dumps(record)} if record else {}
    return said | ({DIRECTED_KEY: "true"} if graph.directed else {})


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise ReadError(f"the Parquet file is damaged or cut off ({cause})") from error


def source(content: Content, options: Options) -> Rows:
    """The table in a Parquet file, which is copied to disk first if it is packed or piped."""
    options.allow_only("Parquet", "columns", "ids", "two_mode")
    with _explained():
        file = pq.ParquetFile(content.seekable(), page_checksum_verification=True, pre_buffer=False)
        schema = file.schema_arrow
        table = rows.from_arrow(schema, file.iter_batches(SAMPLE_ROWS), ["Parquet"])
    names, metadata = table.names or [], schema.metadata or {}

    def batches(wanted: Wanted) -> Iterator[Batch]:
        called = [names[place] for place in wanted.places]
        if any(names.count(name) > 1 for name in called):
            raise ReadError("two of its columns have the same name")
        n_rows = 0
        with _explained():
            for batch in file.iter_batches(BATCH_ROWS, columns=called, use_threads=False):
                columns = {place: batch.column(names[place]) for place in wanted.places}
                yield Batch(columns, range(n_rows, n_rows := n_rows + len(batch)), rows.ROW)
        if n_rows != file.metadata.num_rows:
            raise ReadError("the Parquet file is damaged: some of its rows are missing")

    directed, as_typed = DIRECTED_KEY in metadata or None, LABELS_KEY in metadata
    return replace(table, batches=batches, from_file=True, directed=directed, as_typed=as_typed)
