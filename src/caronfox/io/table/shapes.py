"""Telling a table of edges from a matrix, and from nodes that each list their neighbours."""

import re
from collections.abc import Sequence
from itertools import takewhile

from caronfox.errors import ReadError
from caronfox.io.cells import Column, is_key, mostly, numeric
from caronfox.io.table import headings, matrices
from caronfox.io.table.headings import Match, Pair
from caronfox.io.table.rows import Rows

VARIED = 3
"""Rows of this many lengths are not just edges, with and without a weight."""

_WIDE = 6  # A table of edges with this many columns has more rows than that.
_FAIR_PART = 0.25  # Of cells that hold several ids, and of neighbours that come again.
_BRACKETED = re.compile(r"\[.*\]|\{.*\}|\(.*\)", re.DOTALL)
_BLANKS = r"\s"
_STUCK = re.compile(r".*\w[,;:]|[(\[{][^)\]}]*")
_REWRITE = "give each edge a row of its own"
_OR_EDGES = "; or, if each row is one edge, pass --format edgelist"


def marks_in(cells: Column) -> str:
    """What parts the ids in these lists, as the inside of a class of characters."""
    return next(filter("".join(cells).__contains__, ",;|"), _BLANKS)


def members(cell: str, marks: str) -> list[str]:
    """The ids in a list such as `2 3`, `2;3` or `['Bo', 'Cy']`."""
    cell = cell.strip()
    cell = cell[1:-1] if _BRACKETED.fullmatch(cell) else cell
    found = re.findall(rf""" ?(?:'([^']*)'|"([^"]*)")(?![^{marks}])|([^{marks}]+)""", cell)
    return [single or double or bare.strip() for single, double, bare in found]


def _are_lists(nodes: Column, cells: Column) -> bool:
    """Whether `cells` may list the neighbours of `nodes`. Names hold commas and blanks too."""
    marks, known = marks_in(cells), set(nodes)
    text = "".join(cells)
    if not re.search(f"[{marks}]", text) or marks_in(nodes) != _BLANKS or numeric(cells):
        return False
    long = [ids for cell in cells if cell not in known and len(ids := members(cell, marks)) > 1]
    listed = [member for ids in long for member in ids]
    if marks != _BLANKS and cells[0][:1] != "(" and mostly({*nodes, *cells}.__contains__, listed):
        return True  # As when some messages have several recipients.
    if not long or len(known) < len(nodes) or len(long) < _FAIR_PART * len(cells):
        return False
    if len(long) == len(cells) and len(set(map(len, long))) == 1:
        return False  # Tuples of one length name nodes, as in a grid.
    bracketed = all(map(_BRACKETED.fullmatch, cells))
    return bracketed or marks in ";|" or numeric(listed) or mostly(known.__contains__, listed)


def _are_padded(rows: Sequence[Sequence[str]], *, named: bool) -> bool:
    """Whether each row is a node and its neighbours, and then empty cells."""
    lists = [list(takewhile(bool, row)) for row in rows]
    known = {cell for ids in lists for cell in ids[:2]}
    later = [cell for ids in lists for cell in ids[2:]]
    varied = len(set(map(len, lists))) >= (VARIED if named or numeric(later) else 2)
    again = sum(cell in known for cell in later) > _FAIR_PART * len(later)
    return varied and again and is_key([row[0] for row in rows])


def refuse_other_tables(table: Rows) -> None:
    """Refuse a table whose rows each hold several edges."""
    names, rows = table.names or [], list(zip(*table.head, strict=True))
    if headings.best_pairs(names)[0] <= Match.IDS:
        return
    cure = "pass --format matrix" if table.dialect else "make a SciPy sparse array of it"
    if matrices.resembles(names, rows):
        raise ReadError(f"it looks like an adjacency matrix, or a two-mode matrix; if so, {cure}")
    if not names and len(table.head) >= max(_WIDE, len(rows)) and len(rows) > 1:
        raise ReadError(f"if it is a matrix, {cure}; if it has edges in long rows, {_REWRITE}")
    if _are_padded(rows, named=not all(map(headings.is_made_up, names))):
        cure = _REWRITE + _OR_EDGES * bool(table.dialect)
        raise ReadError(f"its rows look like adjacency lists, padded with empty cells; {cure}")


def refuse_other_cells(table: Rows, ends: Pair) -> None:
    """Refuse two columns whose cells are more than one id each."""
    one, two = (table.head[place] for place in ends)
    if _are_lists(one, two) or _are_lists(two, one):
        cure = f"{_REWRITE}, as explode() does" + _OR_EDGES * bool(table.dialect)
        raise ReadError(f"its cells hold lists of neighbours; {cure}")
    if table.dialect and one and any(all(map(_STUCK.fullmatch, cells)) for cells in (one, two)):
        raise ReadError("its ids are bracketed, or have a comma stuck to them; remove the marks")
