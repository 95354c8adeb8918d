"""The real nodes' ids in the types of their columns, from which new ones take their look."""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from caronfox._core.types import Array
from caronfox.io.tables import Table
from caronfox.twins.columns.column import plain, taken
from caronfox.twins.columns.node_table import NodeTable, sides_of


def _of_one_type(ends: list[Any], labels: Array) -> list[Any]:
    """Two columns of ids as text, or else in the narrowest of their types that holds them all."""
    if labels.dtype == object:
        return [own.cast(pa.string()) for own in ends]
    kinds = [own.type for own in ends if pa.types.is_integer(own.type)]
    for kind in sorted(kinds, key=lambda kind: kind.bit_width):
        with suppress(pa.ArrowInvalid):
            return [own.cast(kind) for own in ends]
    return [own.cast(pa.int64()) for own in ends]


def _with_unseen(ids: Any, unseen: Array, labels: Array, nodes: NodeTable | None) -> Any:
    """A side's ids, with those of its `unseen` nodes, which are in no row."""
    if not unseen.any():
        return ids
    names = pa.array(labels[unseen[: len(labels)]])
    if nodes and nodes.key:
        more = plain(nodes.rows[nodes.key]).take(nodes.row[len(labels) :][unseen[len(labels) :]])
        names = pa.concat_arrays([own.cast(pa.string()) for own in (names, more)])
    try:
        return pc.replace_with_mask(ids, unseen, names.cast(ids.type))
    except pa.ArrowInvalid:  # Such as "x" among numbers, which no new id could be taken for.
        return ids


def real_ids(table: Table, columns: list[Any], nodes: NodeTable | None) -> list[Any]:
    """For each side, every node's id, and null on the other. `columns` are the two of ids."""
    found, labels, sides = [], table.labels, sides_of(table) if nodes is None else nodes.sides
    are_labels = all(own.type == pa.int64() for own in columns) and labels.dtype != object
    if are_labels and len(labels) == len(sides):
        return [pa.array(labels, mask=sides != own) for own in range(sides.max() + 1)]
    for ends in [(0, 1)] if table.sides is None else [(0,), (1,)]:
        values, row = [columns[end] for end in ends], np.full(len(sides), -1)
        for place, end in enumerate(ends):
            rows = np.flatnonzero(table.ends[:, end] >= 0)
            row[table.ends[rows, end]] = rows + place * len(table.ends)
        if len({own.type for own in values}) > 1:
            values = _of_one_type(values, labels)
        ids = taken(pa.concat_arrays(values), row)
        found.append(_with_unseen(ids, (row < 0) & (sides == ends[0]), labels, nodes))
    return found
