"""Telling a matrix from a table of edges."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from caronfox.io.table.rows import counts_rows, is_number

Table: TypeAlias = Sequence[Sequence[str]]

_WIDE = 6  # A table of edges with this many columns has more rows than that.


def is_zero(cell: str) -> bool:
    """Whether a cell is empty, or is a number that is zero."""
    return cell in ("0", "") or (is_number(cell) and not float(cell.replace(",", ".")))


def _are_numbers(cells: Table) -> bool:
    return all(not cell or is_number(cell) for row in cells for cell in set(row))


def _are_binary(cells: Table) -> bool:
    distinct = {cell for row in cells for cell in row}
    return {float(cell.replace(",", ".") or 0) for cell in distinct} == {0, 1}


class Margins(NamedTuple):
    """Whether a matrix has a row of names above it, and a column of names at its left."""

    top: bool
    left: bool


def margins(rows: Table) -> Margins:
    """The margins of a matrix, from its first rows."""
    first, *body = rows
    starts = [row[0] for row in body[:2]]
    if body and (len(first) == len(body[0]) - 1 or not first[0]):
        return Margins(top=True, left=True)
    if not is_number(first[0]) and len(starts) == 2 and list(first[1:3]) == starts:
        return Margins(top=True, left=True)
    numbered = len(body) == len(first) > 2 and counts_rows(first)
    top = numbered or not _are_numbers([first[1:]])
    return Margins(top, left=not _are_numbers([[row[0] for row in rows[top:]]]))


def is_adjacency(rows: Table, *, whole: bool) -> bool:
    """Whether these rows, which are all of a table if `whole`, surely start an adjacency matrix."""
    if len(rows) < 3 or len({len(row) for row in rows[1:]}) > 1 or len(rows[1]) < 3:
        return False
    top, left = margins(rows)
    cells = [row[left:] for row in rows[top:]]
    size = len(cells[-1])
    if size < 3 or len(cells) > size or (whole and len(cells) < size) or not _are_numbers(cells):
        return False
    if top and left:
        labels = {row[0] for row in rows[1:]}
        if not labels <= set(rows[0][-size:]):
            return False
        if not _are_numbers([list(labels)]):
            return True
    return _are_binary(cells) or all(is_zero(row[i]) for i, row in enumerate(cells) if row[i:])


def resembles(rows: Table) -> bool:
    """Whether rows of one width may be those of a matrix, square or not."""
    cells = [row[1:] for row in rows]
    if len(rows) < 3 or len(rows[0]) < 3 or not _are_numbers(cells):
        return False
    width = len(rows[0])
    corner = [tuple(row[-len(rows) :]) for row in rows]
    square = width - len(rows) in (0, 1)
    return (
        (square and (width >= _WIDE or corner == list(zip(*corner, strict=True))))
        or (_are_binary(cells) and _are_binary([[row[0] for row in cells]]))
        or 2 * sum(all(map(is_zero, row[:3])) for row in rows) > len(rows)
    )


def is_on_its_side(rows: Table) -> bool:
    """Whether there may be a long row of sources above one of targets, and perhaps of weights."""
    if len(rows) not in (2, 3) or len(rows[0]) < _WIDE:
        return False
    # Two edges often share an attribute, but an edge is seldom a loop.
    return _WIDE * sum(map(str.__eq__, rows[0], rows[1])) < len(rows[0])
