"""`Rows`: a table that is open, and not yet understood. Text, Parquet and frames all become one."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from caronfox._core.types import Array
from caronfox.errors import ReadError
from caronfox.io.cells import SAMPLE_ROWS, Column
from caronfox.io.source import labels as _labels
from caronfox.io.source.labels import Labels
from caronfox.io.table.headings import Pair
from caronfox.io.table.schema import Dialect

Cells: TypeAlias = Any
"""A part of a column: an Arrow array, or a NumPy array or list of `str` where that is quicker."""


ROW = "row {} (counted from 0)"


class Batch(NamedTuple):
    """Some rows, as their columns by place, with each row's number for messages."""

    columns: dict[int, Cells]
    numbers: Sequence[int] | Array
    unit: str = "line {}"


class Wanted(NamedTuple):
    """The columns to read. A batch may leave out the weight if none in it is 0.

    `others` may shrink between batches, once enough whole rows have been seen.
    """

    ends: Pair
    weight: int | None = None
    others: Sequence[int] = ()

    @property
    def places(self) -> list[int]:
        """All of them, in order."""
        return sorted({*self.ends, *self.others, *([] if self.weight is None else [self.weight])})


@dataclass
class Rows:
    """A table, which can be read once.

    Attributes:
        names: Those of the columns, if they have any.
        head: Each column's first cells, as text.
        notes: Phrases for the summary, starting with the format.
        ends_lead: Whether the format says that the first two columns are the ids.
        as_typed: Whether the ids are known to be what was meant, as in the files that we write.
        directed, bipartite: What the format declares.
        n_partitions: How many of the last columns are text from the names of folders.
    """

    names: list[str] | None
    head: Sequence[Column]
    batches: Callable[[Wanted], Iterator[Batch]]
    notes: list[str]
    dialect: Dialect | None = None
    from_file: bool = False
    ends_lead: bool = False
    as_typed: bool = False
    directed: bool | None = None
    bipartite: bool = False
    n_partitions: int = 0


def text_of(value: Any) -> str:
    """Any object as it would stand in a text file. Whole floats are integers."""
    if type(value) is str:
        return value
    pandas = sys.modules.get("pandas")
    if value is None or (pandas and (value is pandas.NA or value is pandas.NaT)):
        return ""
    if isinstance(value, float | np.floating) and (math.isnan(value) or value.is_integer()):
        return "" if math.isnan(value) else str(_whole(np.array([value]))[0])
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _whole(values: Array) -> Array:
    exact = 2.0 ** min(np.finfo(values.dtype).nmant + 1, 63)
    for bad, cause in (
        (np.abs(values) >= exact, "a float so large that it may have been rounded"),
        (values != np.floor(values), "not a whole number"),
    ):
        if bad.any():
            raise ReadError(f"the id {values[bad][0]} is {cause}; give the ids as integers or text")
    return values.astype(np.int64)


def head_of(cells: Cells) -> list[str]:
    """The first cells of a column of any type, as text."""
    part = cells[:SAMPLE_ROWS]
    values = part.to_pylist() if hasattr(part, "to_pylist") else list(part)
    return [
        str(v) if isinstance(v, float | np.floating) and abs(float(v)) >= 2**24 else text_of(v)
        for v in values
    ]


def in_arrow(values: Any) -> Cells:
    """Any values as an Arrow array. Those of mixed types, and tuples that name nodes, are text."""
    import pyarrow as pa

    with suppress(pa.ArrowException, OverflowError, UnicodeError, TypeError):
        array = pa.array(values, from_pandas=True)
        array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        if not pa.types.is_nested(array.type) or not any(
            type(v) is tuple for v in values[:SAMPLE_ROWS]
        ):
            return array
    return list(map(text_of, values))


def decoded(column: Any) -> Any:
    """An Arrow array in its plain type, from a dictionary or from Polars' views."""
    import pyarrow as pa

    if pa.types.is_dictionary(column.type):
        return decoded(column.dictionary).take(column.indices)
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


def as_labels(cells: Cells) -> Labels:
    """A column of ids as labels."""
    if isinstance(cells, list):
        return cells
    if not isinstance(cells, np.ndarray):
        return _from_arrow(decoded(cells))
    kind = cells.dtype.kind
    if kind in "bcmMV":
        raise ReadError(f"a column of ids has the type {cells.dtype}; give integers or text")
    if kind == "i" or (kind == "u" and int(cells.max(initial=0)) < 2**63):
        return cells if cells.dtype in (np.int32, np.int64) else cells.astype(np.int64)
    if kind != "f":
        return list(map(text_of, cells.tolist()))
    missing = np.isnan(cells)
    whole = _whole(np.where(missing, cells.dtype.type(0), cells))
    return np.where(missing, "", whole.astype(str)).tolist() if missing.any() else whole


def _from_arrow(column: Any) -> Labels:
    import pyarrow as pa
    from pyarrow import types

    kind = column.type
    if types.is_nested(kind) or types.is_temporal(kind) or types.is_boolean(kind):
        raise ReadError(f"a column of ids has the type {kind}; give integers or text")
    if types.is_integer(kind) and not column.null_count:
        return as_labels(_labels.in_numpy(column))
    if types.is_floating(kind):
        return as_labels(column.to_numpy(zero_copy_only=False))
    if types.is_decimal(kind):
        return [_labels.without_zeros("" if v is None else f"{v:f}") for v in column.to_pylist()]
    if not (types.is_integer(kind) or kind in (pa.string(), pa.large_string())):
        return list(map(text_of, column.to_pylist()))
    column = column.cast(pa.large_string())
    return (column.fill_null("") if column.null_count else column).view(pa.large_binary())


def from_arrow(schema: Any, stream: Iterable[Any], notes: list[str]) -> Rows:
    """The table in a stream of Arrow's record batches."""
    names, places = _visible_columns(schema)
    stream, first = iter(stream), []
    for batch in stream:
        first.append(batch)
        if sum(map(len, first)) >= SAMPLE_ROWS:
            break
    head = [[cell for batch in first for cell in head_of(batch.column(i))] for i in places]

    def batches(wanted: Wanted) -> Iterator[Batch]:
        yield from numbered(
            {i: batch.column(places[i]) for i in wanted.places} for batch in chain(first, stream)
        )

    return Rows(names, head, batches, notes)


def _visible_columns(schema: Any) -> tuple[list[str], list[int]]:
    """The names and places of an Arrow schema's columns. A named index of pandas comes first."""
    try:
        index = list(schema.pandas_metadata["index_columns"])
    except (TypeError, KeyError, ValueError):
        index = []
    names = schema.names
    places = [i for i, name in enumerate(names) if not name.startswith("__index_level_")]
    places.sort(key=lambda place: names[place] not in index)
    return [names[place] for place in places], places


def numbered(parts: Iterable[dict[int, Cells]]) -> Iterator[Batch]:
    """The batches of a table that has no lines."""
    start = 0
    for columns in parts:
        end = start + len(next(iter(columns.values())))
        yield Batch(columns, range(start, end), ROW)
        start = end
