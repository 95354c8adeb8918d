"""Telling a table of nodes, each with its neighbours, from a table of edges."""

import re
from collections.abc import Sequence

from caronfox.io.table.values import Column, is_key, numeric

VARIED = 3
"""Rows of this many lengths are not just edges, with and without a weight."""

_FAIR_PART = 0.25  # Of cells that hold several ids, and of neighbours that come again.
_BRACKETED = re.compile(r"\[.*\]|\{.*\}|\(.*\)", re.DOTALL)
_BLANKS = r"\s"


def marks_in(cells: Column) -> str:
    """What parts the ids in these lists, as the inside of a class of characters."""
    return next((mark for mark in ",;|" if any(mark in cell for cell in cells)), _BLANKS)


def members(cell: str, marks: str) -> list[str]:
    """The ids in a list such as `2 3`, `2;3` or `['Bo', 'Cy']`."""
    cell = cell.strip()
    cell = cell[1:-1] if _BRACKETED.fullmatch(cell) else cell
    found = re.findall(rf""" ?(?:'([^']*)'|"([^"]*)")(?![^{marks}])|([^{marks}]+)""", cell)
    return [single or double or bare.strip() for single, double, bare in found]


def _change_places(lists: Sequence[Sequence[str]]) -> bool:
    """Whether members move within lists. The parts of a name, as in `Austin,TX,USA`, do not."""
    firsts, lasts = {ids[0] for ids in lists}, {ids[-1] for ids in lists}
    late = any(firsts.intersection(ids[1:]) for ids in lists)
    return late and any(lasts.intersection(ids[:-1]) for ids in lists)


def are_in_cells(nodes: Column, cells: Column) -> bool:
    """Whether each of `cells` lists the neighbours of a node, and is not itself an id."""
    if not is_key(nodes) or marks_in(nodes) != _BLANKS:
        return False
    marks, known = marks_in(cells), set(nodes)
    lists = [members(cell, marks) for cell in cells if cell not in known]
    lengths = len({len(ids) for ids in lists if ids} | ({1} if known & set(cells) else set()))
    long = [ids for ids in lists if len(ids) > 1]
    if not long or len(long) < _FAIR_PART * len(cells):
        return False
    listed = [member for ids in long for member in ids]
    again = sum(member in known for member in listed) / len(listed)
    if lengths == 1:  # Tuples of one length name nodes, as in a grid.
        return again == 1 and marks != _BLANKS and not cells[0].startswith("(")
    prose = marks == _BLANKS or (any(" " in cell for cell in cells) and not numeric(listed))
    bracketed = all(map(_BRACKETED.fullmatch, cells))
    loose = lengths >= VARIED and not prose and (numeric(listed) or _change_places(long))
    return bracketed or again >= 2 * _FAIR_PART or loose


def are_padded(rows: Sequence[Sequence[str]], *, named: bool) -> bool:
    """Whether each row is a node and its neighbours, and then empty cells."""
    lists = [[cell for cell in row if cell] for row in rows]
    if not all(ids and all(row[: len(ids)]) for row, ids in zip(rows, lists, strict=True)):
        return False
    known = {cell for ids in lists for cell in ids[:2]}
    later = [cell for ids in lists for cell in ids[2:]]
    varied = len(set(map(len, lists))) >= (VARIED if named or numeric(later) else 2)
    again = sum(cell in known for cell in later) > _FAIR_PART * len(later)
    return varied and again and is_key([ids[0] for ids in lists])
