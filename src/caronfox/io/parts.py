"""Folders of part files, as Spark, Dask, Arrow and DuckDB write one table."""

import os
import re
from pathlib import Path
from typing import Any

from caronfox._core.types import StrPath
from caronfox.io.shards.folder import is_folder
from caronfox.io.shards.manifest import MANIFEST, SHARD, UNFINISHED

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
