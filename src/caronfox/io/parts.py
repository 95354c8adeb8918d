"""Folders of part files, as Spark, Dask, Arrow and DuckDB write one table."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from caronfox._core.types import StrPath
from caronfox._core.words import plural
from caronfox.errors import ReadError
from caronfox.graph import Graph
from caronfox.io.content.stream import CHUNK, EmptyFileError, open_content
from caronfox.io.shards.folder import is_folder
from caronfox.io.shards.manifest import MANIFEST, SHARD, UNFINISHED
from caronfox.io.source.build import Batch, Columns, Source
from caronfox.io.source.options import Options
from caronfox.io.table import headings
from caronfox.io.table.rows import shown

_DONE = "_SUCCESS"  # Spark and Hadoop leave it beside the parts.
_PART = re.compile(r"(?i)part\b.*|.*\d.*\.(parquet|pq|csv|tsv|part)(\.(gz|bz2|xz))?")
_COUNTER = re.compile(r"[0-9a-f]{8,}(-[0-9a-f]{4,})*|\d+")  # A number, or a UUID.


def _is_shard(file: Path) -> bool:
    """Whether we may have written a file. Only a manifest could tell that no shard is missing."""
    if not re.fullmatch(SHARD, file.name):
        return False
    if file.suffix == ".txt":
        return True
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return not any(column.nullable for column in pq.read_schema(file))
    except (pa.ArrowException, OSError):
        return False


def part_files(path: StrPath) -> list[Path]:
    """The files of a local folder, if their names differ only in a counter. Or else none."""
    if not is_folder(path):
        return []
    folder = Path(path)
    if any(os.path.lexists(folder / name) for name in (MANIFEST, UNFINISHED)):
        return []
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] not in "._"]
        if not all("=" in name for name in folders):  # Partitions are named as in year=2020.
            return []
        files += [Path(parent, name) for name in names if name[0] not in "._"]
    if len({_COUNTER.sub("0", file.name) for file in files}) != 1:
        return []
    if not _PART.fullmatch(files[0].name) or (
        _is_shard(files[0]) and not (folder / _DONE).exists()
    ):
        return []
    return sorted(files)


def is_shards(path: Any) -> bool:
    """Whether an input is to be read as a folder of our shards, and not as a file or as parts."""
    return is_folder(path) and not part_files(path)


@contextmanager
def _inside(file: Path) -> Iterator[None]:
    try:
        yield
    except ReadError as error:
        raise ReadError(f"in {file.name}, {error}") from error.__cause__


def _with_rows(files: list[Path]) -> list[Path]:
    """The parts, less those that are blank, or hold only the line that a longer one starts with."""
    starts, lone = {b""}, {}
    for file in files:
        with _inside(file):
            try:
                with open_content(file) as content:
                    head = content.head
            except EmptyFileError:
                head = b""
        first, _, rest = head.strip().partition(b"\n")
        if rest or len(head) == CHUNK:
            starts.add(first.strip())
        else:
            lone[file] = first
    return [file for file in files if lone.get(file) not in starts]


def _agree(one: Columns | None, two: Columns | None) -> bool:
    if one is None or two is None:
        return one is two
    if one.names and two.names:
        return one.names == two.names
    any_width = not (one.width and two.width)
    return one.places == two.places and (any_width or one.width == two.width)


def _refuse_decimals(graph: Graph) -> None:
    """Each part may be of one type, while some write 7 as 7.0."""
    if graph.labels.dtype == object:
        stems = {label[:-2] for label in graph.labels if label.endswith(".0")}
        if both := sorted(filter(str.isdigit, stems.intersection(graph.labels))):
            raise ReadError(
                f"its parts write both {both[0]} and {both[0]}.0; pass --ids integer if they are "
                "one node, or --ids text if they are two"
            )


def _refuse_ids_in_folders(file: Path, names: Sequence[str]) -> None:
    """Refuse a partition such as source=3, unless the parts' columns `names` are likelier ids."""
    own = headings.best_pairs(names)[0]
    plausible = bool(names) and (own != headings.Match.NONE or headings.sound_like_ids(names))
    for folder in takewhile(lambda folder: "=" in folder.name, file.parents):
        key = folder.name.partition("=")[0]
        paired = headings.best_pairs([key, *names])[0] < own
        if paired or (headings.names_an_end(key) and not plausible):
            raise ReadError(
                f"the ids at one end may be in the names of folders such as {shown(folder.name)}; "
                "load it as one table, as pyarrow.parquet.read_table does, and pass or save that"
            )


def parts_source(
    files: list[Path],
    options: Options,
    open_source: Callable[[Path, Options], AbstractContextManager[Source]],
) -> Source:
    """Part files as one source. The largest shows the format; all must have the first's columns."""
    if not (files := _with_rows(files)):
        raise ReadError("its part files are empty")
    largest, names = max(files, key=lambda file: file.stat().st_size), None
    try:
        with _inside(largest), open_source(largest, options) as typical:
            names = typical.columns.names if typical.columns else None
    finally:  # The lack of a column is also the likeliest cause of a failure.
        if not options.columns:
            _refuse_ids_in_folders(largest, names or ())
    if typical.columns and "Parquet" not in typical.notes:
        options = replace(options, format="edgelist")  # A short part may pass for a matrix.
    with _inside(files[0]), open_source(files[0], options) as first:
        notes = [plural(len(files), "part file"), *first.notes]

    def batches() -> Iterator[Batch]:
        for file in files:
            with _inside(file), open_source(file, options) as source:
                if not _agree(first.columns, source.columns):
                    raise ReadError(
                        f"the columns are not those of {files[0].name}; give every part the "
                        "same header"
                    )
                yield from source.batches

    def check(graph: Graph) -> None:
        if first.check:
            _refuse_decimals(graph)
            first.check(graph)

    return replace(first, batches=batches(), notes=notes, nodes=None, check=check)
