"""`NodeTable`: the user's table of nodes, joined to the nodes of their rows."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core.types import Array, Ints
from caronfox._core.words import plural
from caronfox.errors import CaronFoxError, CaronFoxWarning
from caronfox.io.table.schema import Dialect
from caronfox.io.tables import Table
from caronfox.twins.columns.column import is_numeric, is_text, plain

_ENOUGH = 0.5  # A key has at least this share of one side's ids.
_AS_MANY = 0.95  # Two columns are both likely keys if one has this share of the other's ids.


def sides_of(table: Table) -> Array:
    """The side of each of a table's nodes, which is 0 with one mode."""
    return np.zeros(len(table.labels), np.int8) if table.sides is None else table.sides


def _as_text(values: Any) -> Any:
    """Ids as text, so that 7, 7.0 and "7" are one."""
    if pa.types.is_floating(values.type) and pc.all(pc.equal(values, pc.floor(values))).as_py():
        values = values.cast(pa.int64(), safe=False)
    return values.cast(pa.large_string())


def _rows_by(key: Any, table: Table) -> Ints:
    """For each of the table's nodes, the first row that has its id in this column, or −1."""
    if not (is_text(key.type) or is_numeric(key.type)):
        return np.full(len(table.labels), -1)
    found = pc.index_in(_as_text(pa.array(table.labels)), _as_text(key))
    return np.array(found.fill_null(-1))


def _coverage(row: Ints, sides: Array) -> Array:
    """For each side, the share of its nodes that have a row."""
    return np.asarray(np.bincount(sides, row >= 0) / np.bincount(sides))


def _find_key(rows: Any, table: Table) -> str:
    sides, columns = sides_of(table), {name: plain(rows[name]) for name in rows.column_names}
    found = {name: _rows_by(values, table) for name, values in columns.items()}
    share = {name: _coverage(row, sides).max() for name, row in found.items()}
    least = max(_ENOUGH, _AS_MANY * max(share.values()))
    likely = [name for name in share if share[name] >= least]
    unique = [name for name in likely if len(columns[name].unique()) == len(rows)]
    ends = [table.schema.names[end] for end in table.schema.ends]
    likely = [name for name in likely if name in ends and table.schema.named] or unique or likely
    if not likely:
        raise CaronFoxError(
            f"no column of the node table has even half of the ids in {' or '.join(ends)}; "
            f"its columns are {', '.join(columns)}"
        )
    if any(not np.array_equal(found[name], found[likely[0]]) for name in likely):
        raise CaronFoxError(
            f"the node table's key could be {' or '.join(likely)}; name it as the node key"
        )
    return str(likely[0])


def _described(row: Ints, key: str, table: Table, n_rows: int) -> Array:
    """For each side, whether the node table is about it."""
    sides = sides_of(table)
    share = _coverage(row, sides)
    described = share >= _ENOUGH
    if not described.any():
        raise CaronFoxError(
            f"column {key!r} of the node table has only {share.max():.0%} of the ids"
        )
    listed = row[row >= 0]
    if described.sum() < 2 or len(np.unique(listed)) == len(listed):
        return described
    # Both sides are numbered alike, so the table is about one of them.
    names = [table.schema.names[end] for end in table.schema.ends]
    if key in names:
        return np.asarray(np.array(names) == key)
    alike = share * np.bincount(sides, row >= 0) / n_rows
    if alike.min() >= _AS_MANY * alike.max():
        raise CaronFoxError(
            f"the node table could be about {' or '.join(names)}; give its key one of these names"
        )
    return np.asarray(alike == alike.max())


def _borrowed(row: Ints, lacking: Array, table: Table) -> Ints:
    """The rows, where each node that is `lacking` one has that of a node of like degree."""
    degree = np.bincount(table.graph.edges.ravel(), minlength=len(row))
    order = np.lexsort((degree, sides_of(table)))
    listed = np.flatnonzero(row[order] >= 0)
    wanting = np.flatnonzero(lacking[order])
    row[order[wanting]] = row[
        order[listed[np.searchsorted(listed, wanting).clip(0, len(listed) - 1)]]
    ]
    return row


@dataclass(frozen=True)
class NodeTable:
    """Rows about nodes.

    Attributes:
        rows: An Arrow table.
        key: Its column of ids. A graph's attributes have none.
        dialect: How it was spelt, if it was text.
        row: For each node, its row, or −1 on a side that the table is not about. The nodes are
            those of the rows of events, and then those that only this table has.
        sides: Of each of those nodes.
    """

    rows: Any
    key: str | None
    dialect: Dialect | None
    row: Ints
    sides: Array

    @classmethod
    def of_attributes(cls, table: Table) -> "NodeTable":
        """That of a graph whose nodes have attributes."""
        return cls(table.node_rows, None, None, np.arange(len(table.labels)), sides_of(table))

    @classmethod
    def joined(
        cls, table: Table, rows: Any, dialect: Dialect | None, key: str | None
    ) -> "NodeTable":
        """That of these rows. By default the key is the column that has the table's ids."""
        if key is not None and key not in rows.column_names:
            raise CaronFoxError(
                f"the node table has no column {key!r}; it has {', '.join(rows.column_names)}"
            )
        key = _find_key(rows, table) if key is None else key
        if rows[key].null_count:
            _warn(
                f"{plural(rows[key].null_count, 'row')} of the node table with no {key}: set aside"
            )
            rows = rows.filter(rows[key].is_valid())
        keys, sides = plain(rows[key]), sides_of(table)
        row = _rows_by(keys, table)
        described = _described(row, key, table, len(rows))
        if (counts := keys.value_counts()).field("counts").to_numpy().max() > 1:
            first = counts[int(np.argmax(counts.field("counts").to_numpy()))].as_py()
            raise CaronFoxError(
                f"the node table has {first['counts']} rows whose {key} is {first['values']!r}; "
                "it needs one row for each node"
            )
        row[~described[sides]] = -1
        unlinked = np.setdiff1d(np.arange(len(rows)), row)
        if (lacking := described[sides] & (row < 0)).any():
            _warn(
                f"the node table lacks {plural(int(lacking.sum()), 'id')}; "
                "in the twin's, such nodes take after others of like degree"
            )
            row = _borrowed(row, lacking, table)
        sides = np.append(sides, np.full(len(unlinked), described.argmax(), sides.dtype))
        return cls(rows, key, dialect, np.append(row, unlinked), sides)


def _warn(text: str) -> None:
    warnings.warn(text, CaronFoxWarning, stacklevel=5)
