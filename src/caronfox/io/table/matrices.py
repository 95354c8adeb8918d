"""Telling a matrix from a table of edges."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from caronfox.io.cells import as_float, counts_rows, is_missing, is_number, mostly, numeric

Table: TypeAlias = Sequence[Sequence[str]]

_MOST_TITLES = 5  # Rows among which a row of names is looked for.
_WORDS = {"": 0, "false": 0, "true": 1}


def value(cell: str) -> float | None:
    """The number in a cell, if it has one. True is 1, and False and an empty cell are 0."""
    return as_float(cell) if is_number(cell) else _WORDS.get(cell.lower())


def _is_cell(cell: str) -> bool:
    return value(cell) is not None or is_missing(cell)


def _is_zero(cell: str) -> bool:
    return _is_cell(cell) and not value(cell)


def _are_numbers(cells: Table) -> bool:
    return all(_is_cell(cell) for row in cells for cell in set(row))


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
    if not _is_cell(first[0]) and len(starts) == 2 and list(first[1:3]) == starts:
        return Margins(top=True, left=True)
    numbered = len(body) == len(first) > 2 and counts_rows(first)
    top = numbered or not _are_numbers([first[1:]])
    return Margins(top, left=not _are_numbers([[row[0] for row in rows[top:]]]))


def trimmed(rows: Table) -> tuple[int, Table]:
    """The number of titles above a matrix, and its rows without them or a final separator."""
    titles = 0
    for row in rows[:-1][:_MOST_TITLES]:
        if any(row[1:]) or is_number(row[0]):
            break
        titles += 1
    rows = rows[titles:]
    # Where zeros are left blank, an empty last column is a node with no edge.
    if all(len(row) > 1 and not row[-1] for row in rows) and all(rows[0][1:-1]):
        rows = [row[:-1] for row in rows]
    return titles, rows


def _starts_named(rows: Table) -> bool:
    """Whether rows of numbers are named by words, in the order of the columns' names."""
    first, *body = rows
    labels = [row[0] for row in body]
    if not body or len(first) < 3 or labels != list(first[1 : len(rows)]):
        return False
    cells = [row[1:] for row in body]
    alike = all(len(row) == len(first) for row in body)
    return alike and not any(map(is_number, labels)) and _are_numbers(cells)


def is_adjacency(rows: Table, *, whole: bool) -> bool:
    """Whether these rows, which are all of a table if `whole`, surely start an adjacency matrix."""
    if rows and _starts_named(rows):
        return True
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
    binary = all(map(_is_bit, {cell for row in cells for cell in row}))
    hollow = all(_is_zero(row[i]) for i, row in enumerate(cells))
    return binary or (hollow and not _is_triangle(rows))


def _is_triangle(rows: Table) -> bool:
    """Whether the rows start with the three edges of a triangle."""
    nodes = {cell for row in rows for cell in row[:2]}
    return len(rows) == len(nodes) == len({frozenset(r[:2]) for r in rows if r[0] != r[1]}) == 3


def _is_bit(cell: str) -> bool:
    return bool(cell) and _is_cell(cell) and value(cell) in (0, 1, None)


def resembles(names: Sequence[str], rows: Table) -> bool:
    """Whether rows of one width may be those of a matrix, though not square, or damaged."""
    if len(rows) < 3 or len(rows[0]) < 3:
        return False
    starts, second, third, *_ = zip(*rows, strict=True)
    shared = max(len({*top[1:]} & {*starts} - {""}) for top in (names, *rows[:_MOST_TITLES]))
    if shared > 2 and not numeric(starts) and mostly(_is_cell, second):
        return True  # The columns are named after the rows.
    corner = [tuple(row[-len(rows) :]) for row in rows]
    if corner == list(zip(*corner, strict=True)):
        return True
    if len(rows[0]) == 3 and not names and numeric(starts) and not all(map(_is_bit, starts)):
        return False  # Numbered rows of two unnamed cells are likelier to be weighted edges.
    # Seldom are most edges those of nodes 0 and 1 while weights are often 0 as well.
    bits = all(mostly(_is_bit, cells) and any(map(_is_zero, cells)) for cells in (second, third))
    return bits and len(set(second)) > 1 and "" not in third
