"""Tables of results, such as each node's sociability, as CSV, TSV or Parquet."""

import csv
from typing import TYPE_CHECKING, Any

from caronfox._core.atomic import check_output
from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError
from caronfox.io.table.formulas import guard
from caronfox.io.writing.packing import format_of, packed_output

if TYPE_CHECKING:
    import pandas as pd

_EXTENSIONS = {".csv": ",", ".tsv": "\t", ".parquet": "parquet", ".pq": "parquet"}


def check_table_output(path: StrPath, *inputs: object) -> None:
    """Refuse, before the work starts, an output that cannot be written or is one of `inputs`."""
    format_of(path, _EXTENSIONS, ",")
    check_output(path, *inputs)


def _guarded(value: Any) -> Any:
    return guard(value) if isinstance(value, str) else value


def write_table(frame: "pd.DataFrame", path: StrPath) -> None:
    """Write a table atomically: as Parquet or TSV if the extension says so, and else as CSV.

    An index that has a name becomes the first column. In CSV and TSV, text is quoted, and text that
    a spreadsheet would take for a formula gets an apostrophe before it.
    """
    kind = format_of(path, _EXTENSIONS, ",")
    frame = frame.reset_index(drop=not any(frame.index.names))
    with packed_output(path) as file:
        try:
            if kind == "parquet":
                file.write(frame.to_parquet(index=False))
                return
            for name in frame.select_dtypes(exclude=["number", "bool"]):
                frame[name] = frame[name].astype(object).map(_guarded)
            style = {"sep": kind, "index": False, "lineterminator": "\n", "mode": "wb"}
            frame[:0].rename(columns=_guarded).to_csv(file, **style)
            frame.to_csv(file, header=False, quoting=csv.QUOTE_NONNUMERIC, **style)
        except (UnicodeError, csv.Error) as error:
            raise CaronFoxError(f"cannot write {path}: {error}") from error
