"""From columns of values, in NumPy or Arrow, to labels."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from caronfox._core.types import Array
from caronfox.errors import ReadError
from caronfox.io.source.build import Source
from caronfox.io.source.labels import Labels
from caronfox.io.table import columns, headings, indexed
from caronfox.io.table.headings import Pair
from caronfox.io.table.rows import counts_rows


def _missing(row: int) -> ReadError:
    return ReadError(
        f"row {row:,} (counted from 0) has a missing or empty id; drop such rows, or, if the id "
        "was a word such as NA, load the table again with its ids as text"
    )


def _from_floats(values: Array, first_row: int) -> Labels:
    if (missing := np.isnan(values)).any():
        raise _missing(first_row + int(missing.argmax()))
    exact = 2.0 ** min(np.finfo(values.dtype).nmant + 1, 63)
    for bad, cause in (
        (np.abs(values) >= exact, "a float so large that it may have been rounded"),
        (values != np.floor(values), "which is not a whole number"),
    ):
        if bad.any():
            row = int(bad.argmax())
            raise ReadError(
                f"row {first_row + row:,} (counted from 0) has the id {values[row]}, {cause}; "
                "give the ids as integers or as text"
            )
    return values.astype(np.int64)


def _text(value: Any, row: int) -> str:
    pandas = sys.modules.get("pandas")
    if value is None or (pandas and (value is pandas.NA or value is pandas.NaT)):
        raise _missing(row)
    if isinstance(value, float | np.floating) and (value % 1 == 0 or not math.isfinite(value)):
        return str(_from_floats(np.array([value]), row)[0])
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def from_objects(values: Sequence[Any], first_row: int = 0) -> list[str]:
    """Any objects as text. Whole floats are integers, and a missing value is refused."""
    with np.errstate(invalid="ignore"):
        labels = [v if type(v) is str else _text(v, row) for row, v in enumerate(values, first_row)]
    if "" in labels:
        raise _missing(first_row + labels.index(""))
    return labels


def from_numpy(values: Array, first_row: int = 0) -> Labels:
    """One column as labels."""
    kind = values.dtype.kind
    if kind in "bcmMV":
        raise ReadError(f"a column of ids has the type {values.dtype}; give integers or text")
    if kind == "f":
        return _from_floats(values, first_row)
    if kind == "i" or (kind == "u" and int(values.max(initial=0)) < 2**63):
        return values if values.dtype in (np.int32, np.int64) else values.astype(np.int64)
    return from_objects(values.tolist(), first_row)


def from_arrow(column: Any, first_row: int = 0) -> Labels:
    """One Arrow array as labels."""
    import pyarrow as pa
    from pyarrow import types

    if types.is_dictionary(column.type):
        values = column.dictionary
        if types.is_string_view(values.type):  # As Polars gives them. Arrow cannot take from these.
            values = values.cast(pa.large_string())
        column = values.take(column.indices)
    if column.null_count:
        raise _missing(first_row + column.is_null().index(True).as_py())
    kind = column.type
    if types.is_integer(kind) or types.is_floating(kind):
        # `to_numpy` would import pandas, which takes longer than reading most files.
        code = "f" if types.is_floating(kind) else "i" if types.is_signed_integer(kind) else "u"
        dtype = np.dtype(f"{code}{kind.bit_width // 8}")
        values = np.frombuffer(column.buffers()[1] or b"", dtype, column.offset + len(column))
        return from_numpy(values[column.offset :], first_row)
    if types.is_nested(kind) or types.is_temporal(kind) or types.is_boolean(kind):
        raise ReadError(f"a column of ids has the type {kind}; give integers or text")
    if not (types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind)):
        return from_objects(column.to_pylist(), first_row)
    column.validate(full=True)
    column = column.cast(pa.large_binary())
    lengths = np.diff(np.frombuffer(column.buffers()[1] or b"", np.int64)[column.offset :])
    if len(empty := np.flatnonzero(lengths[: len(column)] == 0)):
        raise _missing(first_row + int(empty[0]))
    return column


def _cell(value: Any) -> str:
    """A value as it would stand in a text file."""
    if isinstance(value, float):
        return "" if math.isnan(value) else str(int(value) if value.is_integer() else value)
    return "" if value is None else str(value)


def refuse_lists(one: Sequence[Any], two: Sequence[Any]) -> None:
    """Refuse two columns of values of which one lists the neighbours of the other."""
    columns.refuse_lists(*(list(map(_cell, side[: columns.SAMPLE_ROWS])) for side in (one, two)))


def index_places(schema: Any, names: Sequence[str]) -> list[int]:
    """The places among `names` of the named index that pandas has recorded in an Arrow schema."""
    try:
        levels = list(schema.pandas_metadata["index_columns"])
    except (TypeError, KeyError, ValueError):
        return []
    return [names.index(name) for name in levels if name in names and not name.startswith("__")]


def _ends(names: Sequence[str], head: Callable[[int], Sequence[Any]], index: Sequence[int]) -> Pair:
    if len(names) == 2 or headings.name_ends(names):  # The values are not needed.
        order = [*index, *(i for i in range(len(names)) if i not in index)]
        rows = []
    else:
        values = [list(map(_cell, head(i))) for i in range(len(names))]
        order = indexed.order(names, values, index)
        rows = list(zip(*(values[i] for i in order), strict=True)) if len(order) > 2 else []
    called = [names[i] for i in order]
    first, second = columns.ends([] if rows and counts_rows(called) else called, rows)
    if not rows:
        refuse_lists(head(order[first]), head(order[second]))
    return order[first], order[second]


def id_columns(
    names: Sequence[str],
    head: Callable[[int], Sequence[Any]],
    cure: str,
    wanted: Sequence[str | int] | None = None,
    index: Sequence[int] = (),
) -> tuple[Pair, str, bool]:
    """A table's columns of ids, a note that names them, and whether they declare two sides.

    `head` gives a column's first `columns.SAMPLE_ROWS` values, and `cure` says how to choose.
    The columns at `index` are, or once were, the index of a pandas frame.
    """
    if len(names) < 2:
        raise ReadError("two columns of ids are needed")
    if wanted:
        pair = columns.chosen(wanted, names, len(names))
    else:
        try:
            pair = _ends(names, head, index)
        except columns.MatrixError as error:
            raise ReadError(f"{error}; make a SciPy sparse array of its numbers") from None
        except columns.UnclearError as error:
            raise ReadError(f"{error}; {cure}") from None
    first, second = (names[i] for i in pair)
    return pair, f"columns {first!r} and {second!r}", columns.declare_sides(first, second)


def sparse_source(matrix: Any, bipartite: bool | None = None) -> Source:
    """The entries of a SciPy matrix that are not zero. One that is not square is bipartite."""
    if matrix.ndim != 2:
        raise ReadError("a sparse array must have two dimensions")
    matrix = matrix.tocoo(copy=True)
    if (matrix.data != matrix.data).any():
        raise ReadError("it holds NaN, which is neither an edge nor the lack of one")
    if matrix.data.min(initial=0) < 0:  # Only then can an entry's duplicates cancel.
        matrix.sum_duplicates()
    stored = matrix.data != 0
    rows, width = matrix.shape
    bipartite = rows != width if bipartite is None else bipartite
    nodes = rows + width if bipartite else max(rows, width)
    ends = matrix.row[stored], matrix.col[stored]
    return Source([ends], ["SciPy sparse matrix"], bipartite, nodes)
