"""A twin's rows as a file: Parquet, or text that is spelt as the real table was."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core.types import StrPath
from caronfox.errors import CaronFoxError
from caronfox.io.table.schema import Spelling
from caronfox.io.writing.integers import edge_bytes
from caronfox.io.writing.packing import format_of, packed_output

_FORMATS = {".csv": "csv", ".tsv": "tsv", ".parquet": "parquet", ".pq": "parquet"}
_BATCH_ROWS, _GROUP_ROWS = 2**16, 2**19
# A spreadsheet would run these. A lone "-" or a "+44 20" stays as it is, so queries still match.
_FORMULA = r"^('*\s*(?:=.|[+\-@].*[(|!]))"


@dataclass(frozen=True)
class Style:
    """How a real table was written.

    Attributes:
        delimiter: None if it was not text.
        header: Whether a row named its columns.
        spellings: By the name of the column.
        is_csv: Whether its file was called .csv, whatever its delimiter.
    """

    delimiter: str | None = None
    header: bool = True
    spellings: Mapping[str, Spelling] = field(default_factory=dict)
    is_csv: bool = False

    def delimiter_for(self, format: str) -> str:
        """Its own, unless a file's extension calls for another."""
        if format == "tsv":
            return "\t"
        if format == "csv" and not self.is_csv and self.delimiter not in (";", "|"):
            return ","
        return self.delimiter or ("," if format == "csv" else " ")


def holds_only_graphs(path: StrPath) -> bool:
    """Whether a file's extension is that of a format with no room for columns."""
    return format_of(path, dict.fromkeys((".graphml", ".mtx"), "graph"), "rows") == "graph"


def write_parquet(file: Any, tables: Iterable[Any]) -> None:
    """Write one table or more, all of one schema. Dictionaries are for text, which may repeat."""
    import pyarrow.parquet as pq

    first = next(tables := iter(tables))
    wordy = [own.name for own in first.schema if not pa.types.is_primitive(own.type)]
    with pq.ParquetWriter(file, first.schema, use_dictionary=wordy) as writer:
        writer.write_table(first, _GROUP_ROWS)
        for table in tables:
            writer.write_table(table, _GROUP_ROWS)


def _quoted(text: Any, delimiter: str) -> Any:
    """The cells, in quotes where a reader would otherwise split them or pass over them."""
    risky = r'^[#%\s]|\s$|["\r\n]|' + (r"\s|^$" if delimiter == " " else rf"\Q{delimiter}\E")
    needed = pc.match_substring_regex(text, risky)
    if not needed.true_count:
        return text
    inner = pc.replace_substring(text, '"', '""')
    return pc.if_else(needed, pc.binary_join_element_wise('"', inner, '"', ""), text)


def _guarded(text: Any) -> Any:
    return pc.replace_substring_regex(text, _FORMULA, r"'\1")


def _cells(values: Any, spelling: Spelling, delimiter: str) -> Any:
    """One column as text. Each distinct value is spelt once."""
    kind = values.type
    if pa.types.is_integer(kind) and spelling == Spelling() and not values.null_count:
        return values.cast(pa.string())
    if pa.types.is_nested(kind) or pa.types.is_null(kind) or "binary" in str(kind):
        texts = [own.hex() if isinstance(own, bytes) else own for own in values.to_pylist()]
        values = pa.array([own if own is None else str(own) for own in texts], pa.string())
    values = values.dictionary_decode() if pa.types.is_dictionary(kind) else values
    encoded = values.dictionary_encode(null_encoding="encode")
    text = spelling.write(encoded.dictionary)
    if "string" in str(values.type):
        text = _guarded(text)
    return _quoted(text, delimiter).take(encoded.indices)


def _lines(columns: list[Any], delimiter: str) -> Any:
    lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*columns, delimiter), "", "\n")
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _are_plain_pairs(batch: Any, spellings: list[Spelling], delimiter: str) -> bool:
    is_plain = spellings == [Spelling()] * 2 and len(delimiter.encode()) == 1
    return is_plain and all(own.type == pa.int64() and not own.null_count for own in batch)


def _write_text(file: IO[bytes], tables: Iterable[Any], style: Style, delimiter: str) -> None:
    for place, table in enumerate(tables):
        if style.header and not place:
            names = _quoted(_guarded(pa.array(table.column_names)), delimiter).to_pylist()
            file.write(f"{delimiter.join(names)}\n".encode())
        spellings = [style.spellings.get(name, Spelling()) for name in table.column_names]
        for batch in filter(len, table.to_batches(_BATCH_ROWS)):
            if _are_plain_pairs(batch.columns, spellings, delimiter):
                file.write(edge_bytes(np.column_stack(batch.columns), delimiter))
                continue
            pairs = zip(batch.columns, spellings, strict=True)
            file.write(_lines([_cells(*pair, delimiter) for pair in pairs], delimiter))


def write_rows(tables: Iterable[Any], path: StrPath, style: Style) -> None:
    """Write Arrow tables as one file, atomically. It is text unless its extension says Parquet."""
    format = format_of(path, _FORMATS, "text")
    with packed_output(path) as file:
        try:
            if format == "parquet":
                write_parquet(file, tables)
            else:
                _write_text(file, tables, style, style.delimiter_for(format))
        except pa.ArrowException as error:
            raise CaronFoxError(f"cannot write {path}: {error}") from error
