"""Telling a table of edges from a matrix, and from nodes that each list their neighbours."""

import re
from collections.abc import Sequence

from caronfox.errors import ReadError
from caronfox.io.cells import Column, is_key, numeric
from caronfox.io.table import headings, matrices
from caronfox.io.table.headings import Match, Pair
from caronfox.io.table.rows import Rows

VARIED = 3
"""Rows of this many lengths are not just edges, with and without a weight."""

_FAIR_PART = 0.25  # Of cells that hold several ids, and of neighbours that come again.
_BRACKETED = re.compile(r"\[.*\]|\{.*\}|\(.*\)", re.DOTALL)
_BLANKS = r"\s"
_STUCK = re.compile(r".*\w[,;:]|[(\[{][^)\]}]*")
_REWRITE = "give each edge a row of its own"
_OR_EDGES = "; or, if each row is one edge, pass --format edgelist"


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


def _are_padded(rows: Sequence[Sequence[str]], *, named: bool) -> bool:
    """Whether each row is a node and its neighbours, and then empty cells."""
    lists = [[cell for cell in row if cell] for row in rows]
    if not all(ids and all(row[: len(ids)]) for row, ids in zip(rows, lists, strict=True)):
        return False
    known = {cell for ids in lists for cell in ids[:2]}
    later = [cell for ids in lists for cell in ids[2:]]
    varied = len(set(map(len, lists))) >= (VARIED if named or numeric(later) else 2)
    again = sum(cell in known for cell in later) > _FAIR_PART * len(later)
    return varied and again and is_key([ids[0] for ids in lists])


def refuse_other_tables(table: Rows) -> None:
    """Refuse a table whose rows each hold several edges."""
    names, rows = table.names or [], list(zip(*table.head, strict=True))
    if headings.best_pairs(names)[0] <= Match.IDS:
        return
    if matrices.resembles(names, rows):
        cure = "pass --format matrix" if table.dialect else "make a SciPy sparse array of it"
        raise ReadError(f"it looks like an adjacency matrix, or a two-mode matrix; if so, {cure}")
    if _are_padded(rows, named=not all(map(headings.is_made_up, names))):
        cure = _REWRITE + _OR_EDGES * bool(table.dialect)
        raise ReadError(f"its rows look like adjacency lists, padded with empty cells; {cure}")
    if not names and matrices.is_on_its_side(rows):
        raise ReadError(f"it looks like edges in long rows; {_REWRITE}")


def refuse_other_cells(table: Rows, ends: Pair) -> None:
    """Refuse two columns whose cells are more than one id each."""
    one, two = (table.head[place] for place in ends)
    if are_in_cells(one, two) or are_in_cells(two, one):
        cure = f"{_REWRITE}, as explode() does" + _OR_EDGES * bool(table.dialect)
        raise ReadError(f"its cells hold lists of neighbours; {cure}")
    if table.dialect and one and any(all(map(_STUCK.fullmatch, cells)) for cells in (one, two)):
        raise ReadError("its ids are bracketed, or have a comma stuck to them; remove the marks")
