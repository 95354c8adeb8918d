"""Folders of part files, as Spark, Dask, Arrow and DuckDB write one table."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import unquote

from caronfox._core.types import StrPath
from caronfox._core.words import plural
from caronfox.errors import ReadError
from caronfox.io.content.stream import CHUNK, EmptyFileError, open_content
from caronfox.io.shards.folder import is_folder
from caronfox.io.shards.manifest import MANIFEST, SHARD, UNFINISHED
from caronfox.io.source import build
from caronfox.io.source.options import Options
from caronfox.io.table.rows import Batch, Rows, Wanted

Opener: TypeAlias = Callable[[Path, Options], AbstractContextManager[Rows | build.Source]]

# These keep the files of deleted rows, and only their log tells which count.
_LAKES = {
    "_delta_log": "a Delta Lake table; load it with deltalake.DeltaTable(path).to_pyarrow_table()",
    ".hoodie": 'a Hudi table; load it with Spark\'s format("hudi"), or with the package hudi',
}
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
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
        if lake := next((_LAKES[name] for name in folders if name in _LAKES), None):
            raise ReadError(
                f"cannot read {path}: its files may hold deleted rows, as it is {lake}, and pass "
                "or save that"
            )
        folders[:] = [name for name in folders if name[0] not in "._"]
        files += [Path(parent, name) for name in names if name[0] not in "._"]
    if len({(len(file.parts), _COUNTER.sub("0", file.name)) for file in files}) != 1:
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


def _partition(file: Path, folder: Path) -> dict[str, str]:
    """The columns that stand in the names of a part's folders, as in year=2020, or just 2020."""
    levels = (name.rpartition("=") for name in file.relative_to(folder).parent.parts)
    return {
        key or f"folder_{depth}": "" if value == _HIVE_NULL else unquote(value)
        for depth, (key, _, value) in enumerate(levels, 1)
    }


def _places(first: Rows, part: Rows | build.Source) -> list[int] | None:
    """Where each column of the first part stands in another, if that has them all."""
    if not isinstance(part, Rows) or len(part.head) != len(first.head):
        return None
    if not part.names or part.names == first.names:
        return list(range(len(first.head)))
    if first.names and sorted(first.names) == sorted(part.names):
        return [part.names.index(name) for name in first.names]
    return None


def joined(folder: Path, files: list[Path], options: Options, open_file: Opener) -> Rows:
    """Part files as one table. The largest shows the format, and the first names the columns."""
    if not (files := _with_rows(files)):
        raise ReadError("its part files are empty")
    largest = max(files, key=lambda file: file.stat().st_size)
    with _inside(largest), open_file(largest, options) as typical:
        notes = [plural(len(files), "part file"), *typical.notes]
    if not isinstance(typical, Rows):
        raise ReadError(f"its part {largest.name} is no table; join the parts into one file")
    if typical.dialect:  # A short part may pass for a matrix, or have too few rows to tell by.
        options = replace(options, format="edgelist", delimiter=typical.dialect.delimiter)
    with _inside(files[0]), open_file(files[0], options) as opened:
        first = opened if isinstance(opened, Rows) else typical
    width, order = len(first.head), _places(first, typical) or range(len(first.head))
    keys = {
        key: v for key, v in _partition(largest, folder).items() if key not in (first.names or ())
    }
    head = [typical.head[place] for place in order] if _places(first, typical) else [*first.head]
    head += [[value] * len(head[0]) for value in keys.values()]

    def batches(wanted: Wanted) -> Iterator[Batch]:
        for file in files:
            values = _partition(file, folder)
            with _inside(file), open_file(file, options) as part:
                places = _places(first, part)
                if not isinstance(part, Rows) or not places or not keys.keys() <= values.keys():
                    raise ReadError(
                        f"the columns are not those of {files[0].name}; give every part the "
                        "same header"
                    )
                own = {place: places[place] for place in wanted.places if place < width}
                ends = [own.get(place, places[0]) for place in wanted.ends]
                weight = None if wanted.weight is None else own.get(wanted.weight)
                others = [own[place] for place in own if place in wanted.others]
                for batch in part.batches(Wanted((ends[0], ends[1]), weight, others)):
                    columns = {i: batch.columns[j] for i, j in own.items() if j in batch.columns}
                    for place, key in enumerate(keys, width):
                        if place in wanted.places:
                            columns[place] = [values[key]] * len(batch.numbers)
                    name = file.name.replace("{", "{{").replace("}", "}}")
                    yield Batch(columns, batch.numbers, f"{batch.unit} of {name}")

    names = first.names and [*first.names, *keys]
    return replace(
        first, names=names, head=head, batches=batches, notes=notes, n_partitions=len(keys)
    )
